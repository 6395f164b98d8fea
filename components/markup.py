"""Small pieces of HTML. Each escapes the text that it is given."""

import re
from base64 import b64encode
from collections.abc import Iterable
from html import escape

PRIVACY = "Nothing that you enter is logged, and uploads are deleted after about an hour."


def error(message: object) -> str:
    return f'<p class="message error" role="alert">{escape(str(message))}</p>'


def hint(message: str) -> str:
    return f'<p class="message hint" role="status">{escape(message)}</p>'


def note(text: str) -> str:
    return f'<p class="note">{escape(text)}</p>'


def section(title: str, text: str) -> str:
    return f'<h3 class="section">{escape(title)}</h3>{note(text)}'


def notices(messages: Iterable[str]) -> str:
    items = "".join(f"<li>{escape(message)}</li>" for message in messages)
    return f'<ul class="notices">{items}</ul>' if items else ""


def bar(
    label_html: str,
    value: float,
    threshold: float | None = None,
    called: bool = False,
    colour_class: str = "",
    text: str = "",
) -> str:
    tick = (
        ""
        if threshold is None
        else f'<span class="tick" style="left:{threshold:.1%}" title="Threshold {threshold:.3g}"></span>'
    )
    return (
        f'<div class="bar {colour_class} {"called" if called else ""}"><span class="name">{label_html}</span>'
        f'<span class="track"><span class="fill" style="width:{value:.1%}"></span>{tick}</span>'
        f'<span class="value">{text or format(value, ".2f")}</span></div>'
    )


def download(label: str, stem: str, suffix: str, text: str) -> str:
    """The file travels inside the link, so the server keeps no copy of a result."""
    name = re.sub(r"[^\w-]+", "_", stem).strip("_-")[:80] or "locus"
    address = f"data:text/plain;base64,{b64encode(text.encode(errors='replace')).decode()}"
    return f'<a class="download" download="{name}.{suffix}" href="{address}">{escape(label)}</a>'


def download_row(*links: str) -> str:
    return f'<p class="downloads">{"".join(links)}</p>'


def listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))

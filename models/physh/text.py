"""One plain form for a title or abstract, whether it came as LaTeX, MathML, HTML or out of a PDF."""

import re
import unicodedata
from collections.abc import Container
from functools import lru_cache

from bs4 import BeautifulSoup
from pylatexenc.latex2text import LatexNodes2Text

_TAG_NAMES = (
    "a|b|i|p|u|br|em|tt|sc|div|sub|sup|span|bold|italic|small|strong|title|h[1-6]|inline-formula|tex-math|"
    "alternatives|math|semantics|annotation|none|m(?:[inos]|row|text|sub|sup|subsup|frac|sqrt|root|over|under|"
    "underover|style|space|padded|fenced|multiscripts|prescripts|table|t[rd])"
)
# Only real tags count, since physicists write "T<Tc" and "<n>".
_TAG = re.compile(rf"""</?(?:\w+:)?((?:{_TAG_NAMES})(?:\s+[\w:-]+=(?:"[^"<]*"|'[^'<]*'|\w+))*)\s*/?>""", re.I)
_MATH = re.compile(r"\$(?=[^\s$])[^$]{1,200}(?<=\S)\$(?!\d)")
_REFERENCE = re.compile(r"\\(?:cite[pt]?|ref|label|begin|end|href)\{[^{}]*\}")
_FRACTION = re.compile(r"\\[dt]?frac\s*\{([^{}]*)\}\s*\{([^{}]*)\}")
_MACRO = re.compile(r"""\\(?:['"`^~=.]|[cvuHk](?=\{))\{?[a-zA-Z]\}?|\\([a-zA-Z]+)|\\.""")
_SYMBOLS = {"sqrt": "√", "deg": "°"}
_LABEL = re.compile(r"^(?:(?i:abstract|title)\s*[:.—–]|ABSTRACT\b|Abstract[ \t]*\n)\s*")
_SAME_MARKS = str.maketrans(
    dict.fromkeys("‐‑‒–—−", "-")
    | dict.fromkeys("‘’′`", "'")
    | dict.fromkeys("“”", '"')
    | {"⁄": "/", "~": "∼"}
    # Scripts lose their marks, as they do when copied from a typeset page.
    | dict.fromkeys("${}^_\ufeff\u200b\u2060\u2061\u2062\u2063", "")
)  # fmt: skip
_BROKEN_WORD = re.compile(r"\b([^\W\d_]+)- (?!(?:and|or|to|nor|as|vs|versus)\b)([^\W\d_]+)")


def plain(text: str) -> str:
    text = _without_latex(_without_markup(text))
    text = _LABEL.sub("", unicodedata.normalize("NFKC", text).strip())
    text = re.sub(r"\u00ad\s*", "", text).translate(_SAME_MARKS).replace("''", '"')
    text = re.sub("-{2,}", "-", " ".join(text.split()))
    return re.sub(" ?([=<>+±×≈∼≃≤≥→]) ?", r"\1", text)


def rejoin(text: str, words: Container[str]) -> str:
    """Mend words broken at a line's end. Only a dictionary tells "super- fluid" from "spin- orbit"."""

    def mend(match: re.Match[str]) -> str:
        first, second = match.groups()
        compound = (
            (first + second).lower() not in words and first.lower() in words and second.lower() in words
        )
        return f"{first}-{second}" if compound or second.istitle() else first + second

    return _BROKEN_WORD.sub(mend, text)


def _without_markup(text: str) -> str:
    if not _TAG.search(text) and not re.search(r"&#?\w+;", text):
        return text
    escaped = re.sub("<", lambda found: "<" if _TAG.match(text, found.start()) else "&lt;", text)
    page = BeautifulSoup("<div>" + re.sub(r"(</?)\w+:", r"\1", escaped), "html.parser")
    for tag in reversed(page.find_all(True)):
        parts = [part.get_text() for part in tag.children]
        if tag.name.startswith("m") or tag.name == "semantics":
            parts = [part.strip() for part in parts if part.strip()]
        tag.string = _flatten(tag.name, parts)
    return page.get_text()


def _flatten(tag: str, parts: list[str]) -> str:
    match tag:
        case "annotation":
            return ""
        case "alternatives" | "mover":
            return next(filter(str.strip, parts), "")
        case "mfrac":
            return "/".join(parts)
        case "msqrt":
            return "√" + "".join(parts)
        case "mprescripts":
            return "\0"
        case "mmultiscripts":
            return "".join(reversed("".join(parts).split("\0")))
        case "title" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "p" | "div" | "br":
            return f"\n{''.join(parts)}\n"
    return "".join(parts)


def _without_latex(text: str) -> str:
    """Macro by macro, since abstracts are rarely valid LaTeX: a parser drops what follows a bare %."""

    def convert(source: str) -> str:
        source = _FRACTION.sub(r"\1/\2", _REFERENCE.sub("", source))
        return _MACRO.sub(lambda found: _SYMBOLS.get(found[1]) or _symbol(found[0]), source)

    text = _MATH.sub(lambda found: "".join(convert(found[0]).split()), text)
    return convert(re.sub(r"(?<=[\w.$}])~(?=[\w$\\(\[])", " ", text))


@lru_cache(maxsize=2048)
def _symbol(macro: str) -> str:
    if macro in ("\\(", "\\)", "\\[", "\\]"):
        return ""
    known = _CONVERTER.latex_context.get_macro_spec(macro[1:])
    if macro[1:].isalpha():
        replacement = known.simplify_repl if known else ""
        # Anything else takes arguments, which stay in the text.
        return replacement if isinstance(replacement, str) and "%" not in replacement else ""
    return _CONVERTER.latex_to_text(macro)


_CONVERTER = LatexNodes2Text()

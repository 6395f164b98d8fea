"""A paper's tags as HTML."""

from html import escape

from components import markup
from models.cards import Card
from models.physh.tags import PaperScores, Tag, tag_table
from models.physh.taxonomy import AREAS, CONCEPT_ADDRESS, DISCIPLINES

_TITLES = {DISCIPLINES: "Disciplines", AREAS: "Research areas"}
_RUNNERS_UP = 3


def answer(paper: PaperScores, threshold: float, card: Card) -> str:
    discipline, area = (paper.ranked(level, threshold)[0][0] for level in _TITLES)
    table = markup.download("Tags (CSV)", "physh_tags", "csv", tag_table([paper], threshold))
    lead = "Best guess" if discipline.fallback else "Best fit"
    return (
        f'<h2 class="answer">{lead}: <strong>{escape(discipline.label)}</strong>, '
        f"{'perhaps ' if area.fallback else ''}in the area <strong>{escape(area.label)}</strong></h2>"
        + markup.notices(paper.notices)
        + "".join(_level(paper, level, threshold, card) for level in _TITLES)
        + f'<p class="downloads">{table}</p>'
    )


def _level(paper: PaperScores, level: str, threshold: float, card: Card) -> str:
    tags, others = paper.ranked(level, threshold)
    bars = [markup.bar(_name(tag), tag.score, threshold, tag in tags) for tag in tags + others[:_RUNNERS_UP]]
    return (
        f'<section class="tags" id="{level}"><h3 class="section">{_TITLES[level]}</h3>'
        f"{''.join(bars)}{_reliability(card, level, threshold)}</section>"
    )


def _name(tag: Tag) -> str:
    address = escape(CONCEPT_ADDRESS + tag.id)
    link = f'<a href="{address}" target="_blank" rel="noreferrer">{escape(tag.label)}</a>'
    return link + (' <span class="badge">best guess, below threshold</span>' if tag.fallback else "")


def _reliability(card: Card, level: str, threshold: float) -> str:
    figures = card.figures.get("validation", {}).get(level)
    if not figures or not figures.precision_recall:
        return ""
    point = min(figures.precision_recall, key=lambda point: abs(point.threshold - threshold))
    return markup.note(
        f"On {figures.count:,} validation papers, a threshold of {point.threshold:.2f} gave "
        f"precision {point.precision:.0%} and recall {point.recall:.0%}."
    )

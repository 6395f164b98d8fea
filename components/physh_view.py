"""A paper's tags as HTML."""

import json
from collections.abc import Sequence
from html import escape

from components import markup, tradeoff
from components.batch import Digest
from models.cards import Card
from models.files import csv_text
from models.physh.tags import TABLE_HEADER, TITLES, PaperScores, Tag, tag_names
from models.physh.taxonomy import AREAS, CONCEPT_ADDRESS, CONCEPTS, DISCIPLINES, LEVELS

BATCH_COLUMNS = {"Title": "39%", "Disciplines": "26%", "Research areas": "26%"}
FEW_EXAMPLES = 25

_NOUNS = {DISCIPLINES: tradeoff.Nouns("disciplines", "paper"), AREAS: tradeoff.Nouns("areas", "paper")}
_NEAR_MISSES = 4
_CONCEPT_NEAR_MISS = 0.1
_STRONGEST_WORDS = 6


def answer(paper: PaperScores, threshold: float, named: bool) -> str:
    title = (
        markup.note(f"{paper.paper.id}: {paper.paper.title or paper.paper.abstract}"[:200]) if named else ""
    )
    if paper.objection:
        return f'<h2 class="answer">{paper.objection.sentence}</h2>{title}{markup.notices(paper.notices)}'
    discipline, area = (paper.tags(level, threshold)[0] for level in LEVELS)
    return (
        f'<h2 class="answer">{"Best guess" if discipline.fallback else "Best fit"}: '
        f"<strong>{escape(discipline.label)}</strong>, "
        f"{'perhaps ' if area.fallback else ''}in the area <strong>{escape(area.label)}</strong></h2>"
        + title
        + markup.notices(paper.notices)
    )


def explorer(paper: PaperScores, threshold: float, card: Card) -> str:
    return "".join(_level(paper, level, threshold, card) for level in LEVELS) + _provenance(card, threshold)


def hierarchy(paper: PaperScores, threshold: float) -> str:
    """Each area hangs from the best of the disciplines that it belongs to, and has its concepts below it."""
    suggested = {tag.index: tag for tag in paper.tags(DISCIPLINES, threshold)}
    branches: dict[int | None, list[Tag]] = {index: [] for index in suggested}
    for area in paper.tags(AREAS, threshold):
        parents = paper.labels[AREAS][area.index].parents
        branches.setdefault(max(parents, key=paper.scores[DISCIPLINES].__getitem__, default=None), []).append(
            area
        )
    concepts, others = paper.ranked(CONCEPTS, threshold, _NEAR_MISSES)
    leaves = concepts + [tag for tag in others if tag.score >= _CONCEPT_NEAR_MISS]

    def branch(node: str, below: list[str]) -> str:
        return f"<li>{node}{'<ul>' + ''.join(below) + '</ul>' if below else ''}</li>"

    def area_branch(area: Tag) -> str:
        own = [tag for tag in leaves if area.index in paper.labels[CONCEPTS][tag.index].parents]
        nodes = [_node(tag.id, tag.label, tag.score, tag in concepts and not tag.fallback) for tag in own]
        return branch(
            _node(area.id, area.label, area.score, not area.fallback), [branch(node, []) for node in nodes]
        )

    def root(index: int | None) -> str:
        if index is None:
            return '<span class="node">Research areas</span>'
        label, passed = paper.labels[DISCIPLINES][index], index in suggested and not suggested[index].fallback
        return _node(label.id, label.name, paper.scores[DISCIPLINES][index], passed)

    tree = "".join(branch(root(index), list(map(area_branch, areas))) for index, areas in branches.items())
    caption = "From discipline to the specific concepts that APS asks for. Dashed: below the threshold."
    return f'{markup.section("Where the tags sit in PhySH", caption)}<ul class="tree">{tree}</ul>'


def explainable(paper: PaperScores) -> list[tuple[str, str]]:
    """Choices for "why this tag": areas first, each level best first."""
    falls = paper.support.falls if paper.support else {}
    return [
        (f"{tag.label} ({TITLES[level].lower()[:-1]}, {tag.score:.2f})", tag.id)
        for level in (AREAS, DISCIPLINES, CONCEPTS)
        for tag in paper.tags(level, tradeoff.LOWEST)
        if tag.id in falls
    ]


def support(paper: PaperScores, label_id: str | None) -> str:
    if not paper.support or label_id not in paper.support.falls:
        return ""
    falls, text = paper.support.falls[label_id], paper.paper.text
    peak = max(float(falls.max()), 1e-6)

    def highlighted(start: int, stop: int) -> str:
        pieces = []
        for first, last, word in paper.support.places if paper.support else []:
            if start <= first < stop and (strength := falls[word] / peak) > 0.08:
                pieces += [
                    escape(text[start:first]),
                    f'<mark style="--strength:{strength**0.7:.0%}" title="Without it, the log-odds fall by '
                    f'{falls[word]:.2f}">{escape(text[first:last])}</mark>',
                ]
                start = last
        return "".join(pieces) + escape(text[start:stop])

    spelling = {word: text[first:last] for first, last, word in reversed(paper.support.places)}
    strongest = [
        spelling[word] for word in (-falls).argsort()[:_STRONGEST_WORDS] if falls[word] > 0.08 * peak
    ]
    title = highlighted(0, len(paper.paper.title))
    abstract = highlighted(len(text) - len(paper.paper.abstract), len(text))
    note = f"Strongest: {', '.join(strongest)}. " if strongest else ""
    return f'<div class="passage"><p><b>{title}</b></p><p>{abstract}</p></div>' + markup.note(
        f"{note}The deeper a word's colour, the further the score falls when it is left out."
    )


def downloads(papers: Sequence[PaperScores], threshold: float, stem: str, many: bool = False) -> str:
    records = [paper.record(threshold) for paper in papers]
    table = csv_text([TABLE_HEADER, *(row for paper in papers for row in paper.rows(threshold, True))])
    if many:
        structured = "JSON Lines", "jsonl", "".join(json.dumps(record) + "\n" for record in records)
    else:
        structured = "JSON", "json", json.dumps(records[0], indent=1)
    links = (
        markup.download(f"{'All tags' if many else 'Tags'} ({name})", stem, suffix, text)
        for name, suffix, text in (("CSV", "csv", table), structured)
    )
    return markup.download_row(*links)


def digest(papers: list[PaperScores], threshold: float) -> Digest:
    def names(paper: PaperScores, level: str) -> str:
        if paper.objection:
            return f"({paper.objection})"
        return tag_names(paper.tags(level, threshold))

    rows: list[list[object]] = [
        [(paper.paper.title or paper.paper.abstract)[:150], *(names(paper, level) for level in LEVELS)]
        for paper in papers
    ]
    calls = [
        tag.label for paper in papers if not paper.objection for tag in paper.tags(DISCIPLINES, threshold)
    ]
    return Digest(rows, calls, downloads(papers, threshold, "physh_tags_all", many=True))


def _level(paper: PaperScores, level: str, threshold: float, card: Card) -> str:
    tags, others = paper.ranked(level, threshold, _NEAR_MISSES)

    def bars(listed: list[Tag], called: bool) -> str:
        return "".join(markup.bar(_name(paper, level, tag), tag.score, threshold, called) for tag in listed)

    figures = card.figures.get("validation", {}).get(level)
    words = (
        f'<p class="in-words">{tradeoff.in_words(figures, threshold, _NOUNS[level])}</p>' if figures else ""
    )
    return (
        f'<section class="tags" id="{level}"><h3 class="section">{TITLES[level]}</h3>{words}'
        f'<div class="beside"><div class="ranked">{bars(tags, True)}'
        f'<div class="misses">{bars(others, False)}</div></div>'
        f"{tradeoff.chart(figures, threshold, _NOUNS[level]) if figures else ''}</div></section>"
    )


def _provenance(card: Card, threshold: float) -> str:
    if not (validation := card.figures.get("validation", {}).get(AREAS)):
        return ""
    text = (
        f"The curves were measured on {validation.count:,} held-out {card.training.label_source or 'papers'}."
    )
    if (test := card.figures.get("test", {}).get(AREAS)) and card.training.test_source:
        point = tradeoff.point_at(test, threshold)
        text += (
            f" On {test.count:,} {card.training.test_source}, areas have precision {point.precision:.0%} "
            f"and recall {point.recall:.0%} at this threshold."
        )
    return markup.note(text)


def _name(paper: PaperScores, level: str, tag: Tag) -> str:
    badges = ["best guess, below threshold"] if tag.fallback else []
    if (examples := paper.labels[level][tag.index].examples) is not None and examples < FEW_EXAMPLES:
        badges.append(f"only {examples} training example{'s' * (examples != 1)}")
    return _link(tag.id, tag.label) + "".join(f' <span class="badge">{text}</span>' for text in badges)


def _node(key: str, name: str, score: float, passed: bool) -> str:
    return f'<span class="node {"passed" * passed}">{_link(key, name)} <small>{score:.2f}</small></span>'


def _link(key: str, name: str) -> str:
    return f'<a href="{escape(CONCEPT_ADDRESS + key)}" target="_blank" rel="noreferrer">{escape(name)}</a>'

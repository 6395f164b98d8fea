"""Figures as Markdown tables."""

from collections.abc import Iterable, Sequence

from models.cards import Figures


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    cells = [[f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in line] for line in lines]
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def figure_table(figures: dict[str, Figures]) -> str:
    return markdown_table(
        ["", "Count", "Exact match", "Jaccard", "Micro-F1", "Macro-F1"],
        [[name, f.count, f.exact_match, f.jaccard, f.micro_f1, f.macro_f1] for name, f in figures.items()],
    )


def mcc_table(figures: dict[str, Figures]) -> str:
    """One column for each set of figures, which must share their labels."""
    labels = next(iter(figures.values())).mcc
    return markdown_table(
        ["MCC", *figures], [[label, *(f.mcc[label] for f in figures.values())] for label in labels]
    )

"""Figures as Markdown tables."""

from collections.abc import Iterable, Sequence

from models.cards import Figures, Table


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    cells = [[f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in line] for line in lines]
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def figure_table(figures: dict[str, Figures]) -> str:
    def row(name: str, f: Figures) -> list[object]:
        interval = "–".join(f"{bound:.3f}" for bound in f.micro_f1_interval or ())
        return [
            name,
            f.count,
            f.exact_match,
            f.jaccard,
            f.micro_f1,
            f.macro_f1,
            interval,
            f.calibration_error,
        ]

    header = ["", "Count", "Exact match", "Jaccard", "Micro-F1", "Macro-F1"]
    header += ["Micro-F1, 95% interval", "Calibration error"]
    return markdown_table(header, [row(*item) for item in figures.items()])


def titled_tables(tables: dict[str, Table]) -> list[str]:
    def draw(title: str, table: Table) -> str:
        columns = list(dict.fromkeys(column for row in table.values() for column in row))
        rows = [[name, *(row.get(column, "") for column in columns)] for name, row in table.items()]
        return markdown_table([title, *columns], rows)

    return [draw(title, table) for title, table in tables.items() if table]


def mcc_table(figures: dict[str, Figures]) -> str:
    """One column for each set of figures, which must share their labels."""
    labels = next(iter(figures.values())).mcc
    return markdown_table(
        ["MCC", *figures], [[label, *(f.mcc[label] for f in figures.values())] for label in labels]
    )

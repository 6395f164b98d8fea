"""The command line on ten times the records, and the bulk tagger against the default one.

Run from the repository's root: python -m benchmarks.streaming PAPERS.jsonl
"""

import itertools
import json
import os
import sys
import tempfile
import time
from pathlib import Path

from commands.report import markdown_table
from models.cards import Tier
from models.errors import collect
from models.physh.papers import stream_papers
from models.registry import Registry
from tests.helpers import random_sequence


def run(*arguments: str) -> tuple[float, float]:
    """Seconds and peak megabytes."""
    start = time.perf_counter()
    quiet = [(os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)]
    pid = os.posix_spawn(
        sys.executable, [sys.executable, "cli.py", *arguments], os.environ, file_actions=quiet
    )
    _, status, usage = os.wait4(pid, 0)
    if status:
        raise RuntimeError(f"cli.py {' '.join(arguments)} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1000


def scale(command: list[str], records: list[str]) -> list[object]:
    with tempfile.TemporaryDirectory() as folder:
        measured = []
        for count in (len(records) // 10, len(records)):
            (path := Path(folder) / "input").write_text("".join(records[:count]))
            measured.append(run(*command, str(path), "-o", f"{folder}/output"))
    cells = [f"{a:.0f} → {b:.0f} ({b / a:.2f}×)" for a, b in zip(*measured, strict=True)]
    return [" ".join(command), f"{len(records) // 10:,} → {len(records):,}", *cells]


if __name__ == "__main__":
    papers = collect(itertools.islice(stream_papers(Path(sys.argv[1])), 1000)).records
    proteins = [f">p{seed}\n{random_sequence(50 + seed * 7 % 300, seed)}\n" for seed in range(500)]
    lines = [json.dumps(vars(paper)) + "\n" for paper in papers]
    rows = [scale(["localize"], proteins), scale(["tag", "--bulk"], lines)]
    print(markdown_table(["Command", "Records", "Seconds", "Peak MB"], rows))
    rates = []
    for tier in (Tier.FAST, Tier.BULK):
        tagger = Registry().tagger(tier)
        tagger.score(papers[-1])
        start = time.perf_counter()
        rates.append(len(list(map(tagger.score, papers[:60]))) / (time.perf_counter() - start))
    print(f"\nPapers a second: {rates[0]:.1f}, and {rates[1]:.1f} with --bulk ({rates[1] / rates[0]:.1f}×).")

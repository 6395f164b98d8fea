"""ESM-2 as Locus runs it, against transformers, on 300 test proteins.

Run from the repository's root: python -m benchmarks.encoder DEEPLOC_TABLE [COUNT]
"""

import sys
import time
from collections import Counter, defaultdict

import numpy as np
import pandas as pd
import torch

from commands.report import markdown_table
from models.protein.aggregators import Tokens
from models.protein.backbone import load_esm
from models.protein.evaluation import evaluate
from models.protein.labels import COMPARTMENTS
from models.protein.runtime import CompiledEsm
from models.protein.sequences import cut_middle
from models.registry import Registry

PADDED, UNPADDED, OURS = (
    "transformers float32, padded batches of 8",
    "transformers float32, unpadded",
    "Locus",
)


@torch.no_grad()
def main(table: str, count: int) -> None:
    proteins = pd.read_csv(table).query("Partition == 0").sample(count, random_state=0)
    sequences = list(map(cut_middle, proteins.Sequence))
    localizer = Registry().localizer()
    model, tokenizer = load_esm(localizer.backbone.name)

    def plain(batch: list[str]) -> np.ndarray:
        return model(**tokenizer(batch, padding=True, return_tensors="pt")).last_hidden_state.numpy()

    paths = {
        PADDED: plain,
        UNPADDED: lambda batch: [plain([sequence])[0] for sequence in batch],
        OURS: lambda batch: list(map(localizer.backbone.embed, batch)),
    }
    precision = localizer.backbone.compiled.precision
    if precision != "f32":
        in_float32 = CompiledEsm(model, "f32")
        paths["Locus, held to float32"] = lambda batch: [
            in_float32(tokenizer(sequence, return_tensors="pt").input_ids).numpy() for sequence in batch
        ]
    for path in paths.values():
        path([sequences[0][1:]])
    seconds, scores = Counter(), defaultdict(list)
    # In turns, so that a busy spell slows all alike.
    for first in range(0, count, 8):
        for name, path in paths.items():
            start = time.perf_counter()
            embeddings = path(sequences[first : first + 8])
            seconds[name] += time.perf_counter() - start
            for embedding in embeddings if name in (UNPADDED, OURS) else []:
                positions = np.arange(len(embedding) - 2)
                tokens = Tokens.from_arrays(
                    embedding[0], embedding[1:-1], positions, None, torch.device("cpu")
                )
                scores[name].append(
                    localizer.committee.judge(tokens, localizer.thresholds, False).probabilities
                )

    lengths = np.array(list(map(len, sequences)))
    rows = [
        [name, round(lengths.sum() / taken), f"{seconds[UNPADDED] / taken:.2f}×"]
        for name, taken in seconds.items()
    ]
    print(markdown_table(["", "Residues a second", "Against unpadded"], rows))
    truth = proteins[list(COMPARTMENTS)].to_numpy() > 0
    ours, theirs = np.array(scores[OURS]), np.array(scores[UNPADDED])
    change = np.subtract(*(evaluate(found, localizer.thresholds, truth).micro_f1 for found in (ours, theirs)))
    print(f"\nPrecision: {precision}. Seconds a protein: {seconds[OURS] / count:.2f}.")
    print(f"Largest probability change: {abs(ours - theirs).max():.4f}. Micro-F1: {change:.4f}.")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 300)

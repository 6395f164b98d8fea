"""GLOT's dense attention against edge lists, and our contact map against graphein's graph builder.

Run from the repository's root: python -m benchmarks.graphs DEEPLOC_TABLE
"""

import sys
import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import gemmi
import numpy as np
import pandas as pd
import torch
from graphein.protein.config import ProteinGraphConfig
from graphein.protein.edges.distance import add_distance_threshold
from graphein.protein.graphs import construct_graph

from commands.report import markdown_table
from components.examples import EXAMPLES, PROTEINS
from models.protein.aggregators import GLOTPooling, Tokens
from models.protein.aggregators.glot import edge_list_attention
from models.protein.contacts import contact_map
from models.protein.labels import DEFAULT_BACKBONE
from models.protein.sequences import cut_middle
from models.protein.structures import read_chains
from models.registry import Registry


class EdgeListGLOT(GLOTPooling):
    attend = staticmethod(edge_list_attention)


def compare(name: str, baseline: Callable[[], object], ours: Callable[[], object]) -> list[object]:
    slow, fast = (min(timeit.repeat(job, number=1, repeat=3)) for job in (baseline, ours))
    return [name, slow, fast, f"{slow / fast:.0f}×"]


def glot(name: str, sequences: list[str]) -> list[object]:
    backbone = Registry().backbone(DEFAULT_BACKBONE)
    proteins = []
    for sequence in map(cut_middle, sequences):
        embedding, positions = backbone.embed(sequence), np.arange(len(sequence))
        proteins.append(
            Tokens.from_arrays(embedding[0], embedding[1:-1], positions, None, torch.device("cpu"))
        )
    dense, edge_lists = GLOTPooling(backbone.size), EdgeListGLOT(backbone.size)
    edge_lists.load_state_dict(dense.state_dict())

    def train_step(aggregator: GLOTPooling) -> None:
        for protein in proteins:
            aggregator.pool(protein).vector.sum().backward()

    edges = np.mean([dense.graph(protein).sum() for protein in proteins])
    name = f"GLOT forward and backward, {len(proteins)} {name} (mean {edges:,.0f} edges)"
    return compare(name, partial(train_step, edge_lists), partial(train_step, dense))


def contacts() -> list[object]:
    """Eight copies of interleukin-2, side by side in one chain."""
    structure = gemmi.read_structure(str(EXAMPLES / "il2.pdb"))
    structure.remove_hydrogens()
    chain = structure[0][0]
    chain.name, originals = "A", [residue.clone() for residue in chain]
    for copy in range(1, 8):
        for original in originals:
            residue = chain.add_residue(original)
            residue.seqid.num += 200 * copy
            for atom in residue:
                atom.pos.x += 40 * copy
    edges = partial(add_distance_threshold, long_interaction_threshold=0, threshold=8)
    config = ProteinGraphConfig(edge_construction_functions=[edges])
    with tempfile.TemporaryDirectory() as folder:
        structure.write_minimal_pdb(str(path := Path(folder) / "copies.pdb"))
        return compare(
            f"File to contact graph, {len(chain):,} residues",
            lambda: construct_graph(config, path=path, verbose=False),
            lambda: contact_map(read_chains(path.read_text())[0].alpha_carbons),
        )


if __name__ == "__main__":
    sample = pd.read_csv(sys.argv[1]).Sequence.sample(25, random_state=0).tolist()
    examples = [example.sequence for example in PROTEINS]
    rows = [glot("random proteins", sample), glot("page examples", examples), contacts()]
    print(markdown_table(["", "Baseline (s)", "Locus (s)", "Ratio"], rows))

"""Results as files."""

from collections.abc import Iterable, Sequence
from typing import Any

import gemmi
import numpy as np

from models.files import csv_text
from models.protein.labels import COMPARTMENTS
from models.protein.results import Localization
from models.protein.structures import WEIGHTS_TITLE, Chain

# DeepLoc 2's columns, then ours.
TABLE_HEADER = (
    *("Protein_ID", "Localizations", "Signals", *COMPARTMENTS),
    *("Fallback", "Aggregator", "Notices", "Signal_positions", "Membrane"),
)


def record(result: Localization) -> dict[str, Any]:
    return {
        "id": result.protein.id,
        "sequence": result.protein.sequence,
        "localizations": result.localizations,
        "fallback": result.fallback,
        "probabilities": dict(zip(COMPARTMENTS, _probabilities(result), strict=True)),
        "signals": [
            {"type": s.kind, "name": s.name, "start": s.start + 1, "end": s.stop, "score": round(s.score, 4)}
            for s in result.signals
        ],
        "membrane": None if result.membrane is None else round(result.membrane, 4),
        "aggregator": result.aggregator,
        "residue_weights": _weights(result),
        "residue_weight_kind": result.weight_kind,
        "notices": list(result.notices),
    }


def table_row(result: Localization) -> list[object]:
    return [
        result.protein.id,
        "|".join(result.localizations),
        "|".join(signal.name for signal in result.signals),
        *_probabilities(result),
        str(result.fallback).lower(),
        result.aggregator,
        "|".join(result.notices),
        "|".join(f"{signal.kind}:{signal.start + 1}-{signal.stop}" for signal in result.signals),
        result.membrane_call,
    ]


def localization_table(results: Iterable[Localization]) -> str:
    return csv_text([TABLE_HEADER, *map(table_row, results)])


def weight_table(result: Localization) -> str:
    protein = result.protein
    numbers = [int(number) if number.lstrip("-").isdigit() else number for number in protein.file_numbers()]
    rows = zip(range(1, len(numbers) + 1), protein.sequence, numbers, _weights(result) or [], strict=True)
    return csv_text([["position", "residue", "file_number", str(result.weight_kind)], *rows])


def weighted_structure(chain: Chain, weights: np.ndarray) -> tuple[str, str]:
    """The chain in its own format and numbering, and that format's suffix.

    B-factors have two decimals, so the strongest weight is scaled to 99.
    """
    scaled = np.nan_to_num(weights)
    scaled *= 99 / (np.abs(scaled).max() or 1)
    residues = [residue.clone() for residue in chain.residues]
    for residue, weight in zip(residues, scaled, strict=True):
        for atom in residue:
            atom.b_iso, atom.aniso = weight, gemmi.SMat33f(0, 0, 0, 0, 0, 0)
    structure = _single_chain(chain.name, residues)
    structure.info["_struct.title"] = WEIGHTS_TITLE
    if chain.from_mmcif:
        return structure.make_mmcif_document().as_string(), "cif"
    return structure.make_pdb_string(), "pdb"


def backbone_trace(chain: Chain) -> str:
    """PDB text with residues numbered from 1 along the chain, and none of the upload's own words."""
    residues = []
    for number, (source, letter) in enumerate(
        zip(chain.residues, chain.resolved_sequence, strict=True), start=1
    ):
        residue = gemmi.Residue()
        residue.name = gemmi.expand_one_letter(letter, gemmi.ResidueKind.AA) or "UNK"
        residue.seqid, residue.het_flag = gemmi.SeqId(number, " "), "A"
        for name in ("N", "CA", "C", "O"):
            if found := source.find_atom(name, "*"):
                atom = gemmi.Atom()
                atom.name, atom.element, atom.pos = name, gemmi.Element(name[0]), found.pos
                residue.add_atom(atom)
        residues.append(residue)
    return _single_chain("A", residues).make_pdb_string(
        gemmi.PdbWriteOptions(minimal=True, cryst1_record=False)
    )


def _single_chain(name: str, residues: Sequence[gemmi.Residue]) -> gemmi.Structure:
    chain, model, structure = gemmi.Chain(name), gemmi.Model(1), gemmi.Structure()
    chain.append_residues(residues)
    model.add_chain(chain)
    structure.add_model(model)
    structure.name = "locus"
    structure.setup_entities()
    return structure


def _probabilities(result: Localization) -> list[float]:
    return [round(float(value), 4) for value in result.probabilities]


def _weights(result: Localization) -> list[float | None] | None:
    if result.weights is None:
        return None
    return [None if np.isnan(weight) else float(f"{weight:.4g}") for weight in result.weights]

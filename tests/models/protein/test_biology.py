"""Textbook cases, each over a group of proteins from the test partition."""

import numpy as np
import pandas as pd
import pytest

from models.protein.labels import COMPARTMENTS
from models.protein.mutations import mutate
from models.protein.records import Protein
from tests.helpers import shared

GROUP = 10


@pytest.fixture(scope="module")
def held_out():
    table = pd.read_csv(shared("protein/Swissprot_Train_Validation_dataset.csv.gz"))
    spans = pd.read_csv(shared("protein/sorting_signal_spans.csv.gz"))
    table = table[(table.Partition == 0) & (table.Sequence.str.len() < 650)].sample(frac=1, random_state=0)
    return table.merge(spans, how="left", left_on="ACC", right_on="accession")


def with_peptide(table, kind, compartment):
    rows = table[(table.signal == kind) & (table[compartment] == 1)].head(GROUP)
    return [(Protein(row.ACC, row.Sequence), int(row.end)) for row in rows.itertuples()]


def assert_lowered(localizer, cases, compartment):
    label = COMPARTMENTS.index(compartment)
    before, after = np.transpose(
        [
            [
                localizer.localize(form, explain=False).probabilities[label]
                for form in (protein, mutate(protein, change))
            ]
            for protein, change in cases
        ]
    )
    assert len(cases) >= 5 and (after < before).mean() >= 0.8 and after.mean() < 0.8 * before.mean()


@pytest.mark.parametrize(("kind", "compartment"), [("SP", "Extracellular"), ("MT", "Mitochondrion")])
def test_a_peptide_is_found_holds_the_weights_and_is_missed_when_removed(
    registry, held_out, kind, compartment
):
    localizer, group = registry.localizer(), with_peptide(held_out, kind, compartment)
    results = [(localizer.localize(protein), end) for protein, end in group]
    assert np.median([abs(r.weights[:end]).mean() / abs(r.weights).mean() for r, end in results]) >= 3
    errors = [abs(s.stop - end) for result, end in results for s in result.signals if s.kind == kind]
    assert len(errors) >= 0.7 * GROUP and np.median(errors) <= 5
    assert_lowered(localizer, [(protein, f"del 1-{end}") for protein, end in group], compartment)


@pytest.mark.parametrize(("motif", "compartment"), [("SKL", "Peroxisome"), ("KDEL", "Endoplasmic reticulum")])
def test_removing_a_c_terminal_motif_lowers_its_compartment(registry, held_out, motif, compartment):
    rows = held_out[held_out.Sequence.str.endswith(motif) & (held_out[compartment] == 1)].drop_duplicates(
        "ACC"
    )
    cases = [
        (Protein("p", sequence), f"del {len(sequence) - len(motif) + 1}-{len(sequence)}")
        for sequence in rows.Sequence.head(GROUP)
    ]
    assert_lowered(registry.localizer(), cases, compartment)

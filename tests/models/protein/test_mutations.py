import pytest

from models.errors import InputError
from models.protein.mutations import mutate
from models.protein.records import Protein

PROTEIN = Protein("p", "MKTAYIAKQRQISFVKSHFS")


@pytest.mark.parametrize(
    ("changes", "sequence"),
    [
        ("K2A", "MATAYIAKQRQISFVKSHFS"),
        ("del 1-5", "IAKQRQISFVKSHFS"),
        ("Δ1–5; k8e", "IAEQRQISFVKSHFS"),
        ("del M1-Y5/S20A del 6", "AKQRQISFVKSHFA"),
        ("S13*", "MKTAYIAKQRQI"),
    ],
)
def test_positions_are_those_of_the_unchanged_sequence(changes, sequence):
    assert mutate(PROTEIN, changes).sequence == sequence


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ("", "Write a change"),
        ("K2A and more", "Write a change"),
        ("K2Ala", "Write a change"),
        ("R2A", "Residue 2 is K, not R"),
        ("del 0-3", "no residue 0"),
        ("del 5-21", "no residue 21"),
        ("del 5-3", "ends before"),
        ("del 1-3, K2A", "Residue 2 is changed twice"),
        ("del 1-15", "too short"),
    ],
)
def test_a_change_that_does_not_fit_names_the_cause(changes, cause):
    with pytest.raises(InputError, match=cause):
        mutate(PROTEIN, changes)

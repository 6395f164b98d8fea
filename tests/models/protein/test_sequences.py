import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.errors import InputError
from models.protein.sequences import cut_middle, kept_positions, read_sequences
from tests.helpers import IL2, random_sequence, shared


def refusal(text):
    try:
        reading = read_sequences(text)
    except InputError as error:
        return str(error)
    assert not reading.records
    return reading.refusals[0]


@given(
    length=st.integers(20, 300),
    width=st.integers(10, 90),
    newline=st.sampled_from(["\n", "\r\n", "\r", "\n\n", " \n"]),
    header=st.sampled_from(["", ">id words\n", "\ufeff> id\n;comment\n", "My proteins, May 2026\n\n>id\n"]),
    case=st.sampled_from([str.upper, str.lower]),
    end=st.sampled_from(["", "*", "\n"]),
)
def test_a_sequence_reads_the_same_however_it_was_saved(length, width, newline, header, case, end):
    sequence = random_sequence(length, length)
    reading = read_sequences(header + newline.join(textwrap.wrap(case(sequence), width)) + end)
    assert [protein.sequence for protein in reading.records] == [sequence]
    assert not reading.refusals


def test_numbered_blocks_from_genbank_and_uniprot_pages():
    blocks = [" ".join(textwrap.wrap(line, 10)) for line in textwrap.wrap(IL2, 60)]
    genbank = "ORIGIN\n" + "".join(f"{60 * i + 1:9} {line.lower()}\n" for i, line in enumerate(blocks)) + "//"
    uniprot = "".join(f"   10   20   30\n{line}\n" for line in blocks)
    assert read_sequences(genbank).records[0].sequence == read_sequences(uniprot).records[0].sequence == IL2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("  \n", "no sequence"),
        (">empty", "too short"),
        ("MKTAYIAK", "too short"),
        ("ATGGCCATTGTAATGGGCCGC", "DNA"),
        ("MKTAYIAKQR*ISFVK", "position 11 is a stop codon"),
        ("MKTAYIAKQR<mask>", "'<'"),
        ("MKTAYIAKQRß", "'ß'"),
        ("where does this protein go", "words"),
        ("Human interleukin", "words"),
        ("Interleukin\n" + IL2, "title"),
        (f"{IL2}\n{IL2[:40]}\n{IL2[:90]}", "several sequences"),
        (f"{IL2}\n{IL2[:40]}", "several sequences"),
        ("human insulin", "words"),
        ("MET LYS THR ALA TYR", "words"),
        ("Met-Lys-Thr-Ala-Tyr", "three-letter"),
        ("X" * 30, "unknown"),
        pytest.param(random_sequence(40_001), "limit", id="too long"),
    ],
)
def test_what_is_not_one_protein_is_refused_with_the_cause(text, cause):
    assert cause in refusal(text)


def test_a_bad_record_is_named_and_the_others_go_on():
    reading = read_sequences(f"{IL2}\n>good\nMKTAY-IAKJRQ\n>bad\nMK1\n>\n{IL2}")
    assert [(protein.id, len(protein.notices)) for protein in reading.records] == [
        ("good", 2),
        ("sequence_3", 0),
    ]
    assert reading.records[0].sequence == "MKTAYIAKXRQ"
    assert "above the first" in reading.refusals[0] and reading.refusals[1].startswith("bad:")


@pytest.mark.parametrize("length", [10, 1022, 1023, 3000])
def test_the_cut_keeps_both_ends(length):
    sequence = random_sequence(length)
    cut = cut_middle(sequence)
    assert len(cut) == min(length, 1022) and cut[:511] == sequence[:511] and cut[-511:] == sequence[-511:]
    assert cut == "".join(sequence[i] for i in kept_positions(length))


def test_no_real_protein_is_refused():
    import pandas as pd

    sequences = pd.read_csv(shared("protein/Swissprot_Train_Validation_dataset.csv.gz")).Sequence
    assert [found for sequence in sequences for found in read_sequences(sequence).refusals] == []

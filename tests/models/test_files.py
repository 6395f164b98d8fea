import csv
import gzip
import os

import numpy as np
import pytest

from models.cache import EmbeddingCache
from models.errors import InputError
from models.files import csv_text, read_text, write_atomically


def test_the_size_limit_counts_unpacked_bytes(tmp_path):
    (tmp_path / "big.GZ").write_bytes(gzip.compress(b"A" * 1_000_001))
    with pytest.raises(InputError, match="limit of 1 MB"):
        read_text(tmp_path / "big.GZ", max_megabytes=1)


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.gz", gzip.compress(b"ACD" * 99)[:-9], "can't be read"),
        ("a.txt", "é".encode("utf-16"), "not UTF-8"),
    ],
    ids=["cut short", "UTF-16"],
)
def test_an_unreadable_file_names_the_cause(tmp_path, name, data, cause):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=cause):
        read_text(tmp_path / name)


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    write_atomically(tmp_path / "file", b"old")
    monkeypatch.setattr(os, "fsync", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        write_atomically(tmp_path / "file", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_text_cells_are_not_formulas_and_numbers_stay_numbers():
    assert next(csv.reader([csv_text([["=1+1", "@x", "plain", -0.5]])])) == ["'=1+1", "'@x", "plain", "-0.5"]


def test_the_cache_resumes_and_keeps_encoders_and_prompts_apart():
    embedded = []

    def embed(text):
        if len(embedded) == 1 and text == "bb":
            embedded.append("killed")
            raise KeyboardInterrupt
        embedded.append(text)
        return np.array([len(text)])

    with pytest.raises(KeyboardInterrupt):
        EmbeddingCache("one").fill(["a", "bb"], embed)
    EmbeddingCache("one").fill(["a", "bb", "bb"], embed)
    EmbeddingCache("two").fill(["a"], embed)
    EmbeddingCache("one", "prompt: ").fill(["a"], embed)
    assert embedded == ["a", "killed", "bb", "a", "a"]
    assert EmbeddingCache("one")["bb"] == [2]

import gzip
import os
import threading

import pytest

from commands.output import resumable
from models.errors import InputError
from models.protein.localizer import Localizer
from tests.helpers import random_sequence, run


def fasta_text(count):
    return "".join(f">same\n{random_sequence(20, seed)}\n" for seed in range(count))


def test_an_interrupted_run_keeps_the_old_output_and_goes_on_where_it_stopped(
    small_heads, tmp_path, monkeypatch
):
    (fasta := tmp_path / "in.fa").write_text(">bad\nMK\n" + fasta_text(6))
    (output := tmp_path / "out.csv").write_text("earlier results")
    command = ["localize", fasta, "--heads", small_heads]
    whole, scored, localize = run(*command).stdout, [], Localizer.localize

    def interrupted_once(self, protein, **options):
        scored.append(protein.sequence)
        if len(scored) == 4:
            raise KeyboardInterrupt
        return localize(self, protein, **options)

    monkeypatch.setattr(Localizer, "localize", interrupted_once)
    assert run(*command, "-o", output).exit_code == 130
    (partial,) = tmp_path.glob("out.csv.*.partial")
    assert (
        output.read_text() == "earlier results" and partial.read_text().splitlines() == whole.splitlines()[:4]
    )

    with partial.open("a") as stream:
        stream.write("half a ro")
    resumed = run(*command, "-o", output)
    assert resumed.exit_code == 1 and "bad: too short" in resumed.stderr
    assert output.read_text() == whole and len(scored) == 7
    assert sorted(tmp_path.iterdir()) == [fasta, output]


def test_rows_that_the_disk_lost_are_written_again_and_other_runs_keep_apart(tmp_path):
    output = tmp_path / "out"
    with pytest.raises(KeyboardInterrupt), resumable(output, "first") as sink:
        for text in ("a\n", "b\n", "c\n"):
            sink.add(text)
        with pytest.raises(InputError, match="already writing"), resumable(output, "first"):
            pass
        raise KeyboardInterrupt
    with resumable(output, "other") as sink:
        assert sink.done == 0
    os.truncate(tmp_path / "out.first.partial", 3)
    with resumable(output, "first") as sink:
        assert sink.done == 1
        sink.add("B\n")
    assert output.read_text() == "a\nB\n"


def test_a_file_that_breaks_off_leaves_the_old_output(tmp_path):
    (fasta := tmp_path / "in.fa.gz").write_bytes(gzip.compress(fasta_text(3000).encode())[:-200])
    (output := tmp_path / "out.csv").write_text("earlier results")
    assert run("localize", fasta, "-o", output).exit_code == 2 and output.read_text() == "earlier results"


def test_a_pipe_is_read_like_a_file(small_heads, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=[fasta_text(3)], daemon=True).start()
    assert run("localize", pipe, "--heads", small_heads).stdout.count("\nsame,") == 3

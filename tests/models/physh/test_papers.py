import csv
import gzip
import io
import json
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from models.errors import InputError, collect
from models.physh.formats import text_entries
from models.physh.papers import Paper, make_paper, papers_in, stream_papers

texts = st.text(alphabet='ab ,;|\t"\nαé\u2028', max_size=30).map(lambda text: f"two words {text}")


def read(text):
    return collect(papers_in(text_entries(io.StringIO(text, newline=None))))


@given(
    texts, texts, st.sampled_from(",;\t"), st.sampled_from(["", "My papers\n\n", "Title\n"]), st.booleans()
)
def test_every_format_gives_the_same_papers(title, abstract, separator, heading, upper):
    keys = [key.upper() if upper else key for key in ("id", "title", "abstract")]
    values = ["x1", title, abstract]
    table = io.StringIO()
    csv.writer(table, delimiter=separator).writerows([keys, ["", "", ""], values, values])
    line = json.dumps(dict(zip(keys, values, strict=True)), ensure_ascii=False)
    entry = f"@Article{{x1,\n  {keys[1]} = {{{title}}},\n  {keys[2]} = {{{abstract}}},\n  year = 2020\n}}\n"
    expected = [Paper("x1", " ".join(title.split()), " ".join(abstract.split()))] * 2
    for text in (
        heading + table.getvalue(),
        f"{line}\n\n{line}\n",
        f"[{line},\n{line}]",
        heading + entry * 2,
    ):
        reading = read(text)
        assert (reading.records, reading.refusals) == (expected, [])


def test_a_workbook_with_a_cover_sheet_and_a_title_above_the_header(tmp_path):
    book = Workbook()
    book.active.append(["Notes for the editor"])
    sheet = book.create_sheet()
    for row in (
        ["My papers"],
        [],
        ["ID", "Title", "ABSTRACT"],
        [7, "Spin ice", "We study it."],
        [],
        [8, "Spin glass"],
    ):
        sheet.append(row)
    book.save(tmp_path / "papers.XLSX")
    expected = [Paper("7", "Spin ice", "We study it."), Paper("8", "Spin glass", "")]
    assert list(stream_papers(tmp_path / "papers.XLSX")) == expected


def test_a_table_may_have_titles_alone():
    assert read("Year;Title\n2020;Spin ice, frustrated").records == [Paper(1, "Spin ice, frustrated", "")]


@pytest.mark.parametrize(
    ("lines", "ids", "places"),
    [
        (
            [
                '{"id": 2101.10000, "title": "Spin ice", "abstract": null}',
                '{"title": "cut sho',
                '{"id": "b", "title": 7, "abstract": "two words"}',
                '{"summary": "under neither name"}',
                '{"title": "", "abstract": "Spin ice"}',
            ],
            ["2101.10000", 5],
            ["Line 2", "Line 3 (b)", "Line 4"],
        ),
        (
            ["title,abstract", "Spin ice, frustrated,We study it", '"Spin" ice,a', "Spin glass,b"],
            [3],
            ["Line 2", "Line 3"],
        ),
        (["@article{a, title = {Spin {ice},", "@article{b, title = {Spin glass}}"], ["b"], ["Line 1"]),
    ],
)
def test_bad_records_are_named_and_the_rest_go_on(lines, ids, places, caplog):
    reading = read("\n".join(lines))
    assert [paper.id for paper in reading.records] == ids
    assert [refusal.split(":")[0] for refusal in reading.refusals] == places
    assert "Spin" not in caplog.text


def test_a_stray_byte_spoils_only_its_own_record(tmp_path):
    (tmp_path / "a.csv").write_bytes("title,abstract\nMoiré bands,\nSpin ice,\n".encode("latin-1"))
    reading = collect(stream_papers(tmp_path / "a.csv"))
    assert [paper.title for paper in reading.records] == ["Spin ice"] and "UTF-8" in reading.refusals[0]


def packed_workbook():
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", b" " * 51_000_000)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", lambda: b" ", "no papers"),
        ("a.csv", lambda: b"name,summary\na,b", "title or abstract"),
        ("a.json", lambda: b'[{"title": "a"', "cut short"),
        ("a.csv", lambda: b"title\n\x89PNG\0\0", "Line 2 holds binary data"),
        ("a.xlsx", lambda: b"title,abstract", "not a whole Excel workbook"),
        ("a.csv", lambda: b"title\n" + b"Spin ice\n" * 2001, "more than 2,000 papers"),
        ("a.csv.gz", lambda: gzip.compress(b"a" * 51_000_000, 1), "limit of 50 MB"),
        ("a.csv", lambda: b"\n" * 2_000_001, "2,000,000 lines"),
        ("a.json", lambda: b'// Mine\n[{"title": "Spin ice"}]', "comment"),
        ("a.xlsx", packed_workbook, "limit of 50 MB"),
    ],
)
def test_an_unusable_file_names_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content())
    with pytest.raises(InputError, match=cause):
        list(stream_papers(tmp_path / name, on_page=True))


def test_the_encoders_input_and_its_limits():
    assert make_paper(" Spin\nice ", "We  study it.").text == "Spin ice [SEP] We study it."
    for abstract, cause in [
        (None, "at least 2 words"),
        ("12 34 ...", "at least 2 words"),
        ("word " * 4001, "limit"),
    ]:
        with pytest.raises(InputError, match=cause):
            make_paper("", abstract)

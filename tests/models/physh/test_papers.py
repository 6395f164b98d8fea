import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.errors import InputError
from models.physh.papers import Paper, make_paper, read_papers

texts = st.text(alphabet='ab ,;|\t"\n{}αé\u2028', max_size=30).map(lambda text: f"two words {text}")


@given(texts, texts, st.sampled_from(",;\t"), st.sampled_from(["", "My papers\n\n"]), st.booleans())
def test_every_format_gives_the_same_papers(title, abstract, separator, heading, upper):
    keys = [key.upper() if upper else key for key in ("id", "title", "abstract")]
    values = ["x1", title, abstract]
    table = io.StringIO()
    csv.writer(table, delimiter=separator).writerows([keys, ["", "", ""], values, values])
    line = json.dumps(dict(zip(keys, values, strict=True)), ensure_ascii=False)
    expected = [Paper("x1", " ".join(title.split()), " ".join(abstract.split()))] * 2
    for text in (heading + table.getvalue(), f"{line}\n\n{line}\n", f"[{line},\n{line}]"):
        reading = read_papers(text)
        assert (reading.records, reading.refusals) == (expected, [])


def test_bad_records_are_named_and_the_rest_go_on():
    lines = [
        '{"id": 2101.10000, "title": "Spin ice", "abstract": null}',
        '{"title": "cut sho',
        '{"id": "b", "title": 7, "abstract": "two words"}',
        '{"title": "Spin ice", "summary": "not under the name abstract"}',
        '{"title": "", "abstract": "Spin ice"}',
    ]
    reading = read_papers("\n".join(lines))
    assert [paper.id for paper in reading.records] == ["2101.10000", 5]
    assert [refusal.split(":")[0] for refusal in reading.refusals] == ["Line 2", "Line 3 (b)", "Line 4"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" ", "no papers"),
        ("name,summary\na,b", "title, abstract"),
        ("title,abstract\nSpin ice, frustrated,We study it", "Line 2 has more cells"),
        ('title,abstract\n"Spin ice,We study it\nSpin glass,We study that', "Line 3"),
        ('[{"title": "a"', "cut short"),
    ],
)
def test_an_ambiguous_file_names_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read_papers(text)


def test_the_encoders_input_and_its_limits():
    assert make_paper(" Spin\nice ", "We  study it.").text == "Spin ice [SEP] We study it."
    for abstract, cause in [
        (None, "at least 2 words"),
        ("12 34 ...", "at least 2 words"),
        ("word " * 4001, "limit"),
    ]:
        with pytest.raises(InputError, match=cause):
            make_paper("", abstract)

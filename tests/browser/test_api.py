import json

import pytest
from gradio_client import Client
from gradio_client.exceptions import AppError

from components.examples import PAPERS
from tests.helpers import IL2, json_lines, run


@pytest.fixture(scope="module")
def client(address):
    return Client(address, analytics_enabled=False)


def test_only_the_two_endpoints_are_listed(client):
    assert set(client.view_api(return_format="dict")["named_endpoints"]) == {"/localize", "/tag"}


def test_localize_equals_the_command_line(client, tmp_path):
    (path := tmp_path / "in.fasta").write_text(f">a\n{IL2}\n>b\n{IL2[20:]}\n")
    expected = json_lines(run("localize", path, "--format", "jsonl").stdout)
    assert client.predict(path.read_text(), api_name="/localize") == expected


def test_tag_equals_the_command_line(client, tmp_path):
    title, abstract = PAPERS[2].fields()
    (path := tmp_path / "in.jsonl").write_text(json.dumps({"title": title, "abstract": abstract}))
    assert [client.predict(title, abstract, api_name="/tag")] == json_lines(
        run("tag", path, "--threshold", 0.35).stdout
    )


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("/localize", [None], "must be text"),
        ("/localize", ["MK"], "too short"),
        ("/tag", ["a b", "cd ef", 7], "0 to 1"),
    ],
)
def test_bad_input_gets_its_reason(client, name, arguments, cause):
    with pytest.raises(AppError, match=cause):
        client.predict(*arguments, api_name=name)

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote

import httpx
import pytest
from gradio_client import Client
from gradio_client.exceptions import AppError

from benchmarks.serving import serving
from components.examples import PAPERS
from tests.helpers import IL2, ROOT


@pytest.fixture
def listener():
    """A server of the test's own, which accepts everything and notes each request."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            requests.append(self.path)
            self.send_response(200 if self.path == "/startup-report" else 503)
            self.end_headers()

        do_GET = do_HEAD = do_POST = do_CONNECT = answer

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()


def test_no_file_outside_the_served_folders_can_be_read(address, tmp_path):
    (tmp_path / "secret.txt").write_text("secret")
    examples = ROOT / "assets" / "examples"
    assert httpx.get(f"{address}/gradio_api/file={examples}/il2.pdb").status_code == 200
    for path in (tmp_path / "secret.txt", ROOT / "app.py", f"{examples}/%2E%2E/heads/physh.json"):
        assert httpx.get(f"{address}/gradio_api/file={path}").status_code == 403


def test_the_server_fetches_no_address_for_a_caller(address, listener):
    elsewhere, requests = listener
    for route in (
        f"file={elsewhere}/a",
        f"file={quote(elsewhere, safe='')}",
        f"proxy={elsewhere}",
        "deep_link",
    ):
        assert httpx.get(f"{address}/gradio_api/{route}").text == "Locus does not offer this."
    as_file = {"path": f"{elsewhere}/a", "meta": {"_type": "gradio.FileData"}}
    with pytest.raises(AppError, match="fetches no files"):
        Client(address, analytics_enabled=False).predict(as_file, api_name="/localize")
    assert requests == []


def test_an_oversized_request_is_refused(address):
    assert httpx.post(f"{address}/gradio_api/queue/join", content=b" " * 53_000_000).status_code == 413


def test_on_zerogpu_with_no_hub_it_starts_answers_and_neither_logs_nor_sends_input(
    registry, listener, tmp_path
):
    registry.localizer(), registry.tagger()  # Into the cache.
    elsewhere, requests = listener
    outside = dict.fromkeys(
        ["HF_ENDPOINT", "SPACES_ZERO_DEVICE_API_URL", "http_proxy", "https_proxy"], elsewhere
    )
    # ZeroGPU has a CUDA build of torch, and the spaces package needs these parts of one.
    (tmp_path / "sitecustomize.py").write_text(
        "import torch; torch.version.cuda = '13.0'; torch._C._cuda_init = torch.cuda._is_in_bad_fork = bool"
    )
    settings = {
        "PYTHONPATH": str(tmp_path),
        "SPACES_ZERO_GPU": "true",
        "ZEROGPU_OFFLOAD_DIR": str(tmp_path / "tensors"),
        "no_proxy": "127.0.0.1,localhost",
    }
    with (tmp_path / "log").open("wb") as log, serving(log, **outside, **settings) as (address, _):
        client = Client(address, analytics_enabled=False)
        assert client.predict(f">unpublished\n{IL2}", api_name="/localize")[0]["localizations"] == [
            "Extracellular"
        ]
        assert client.predict("unpublished", PAPERS[0].abstract * 9, api_name="/tag")["disciplines"]
        with pytest.raises(AppError, match="unpublished"):
            client.predict(">unpublished\nMK", api_name="/localize")
    assert requests == ["/startup-report"]
    assert "unpublished" not in (tmp_path / "log").read_text()

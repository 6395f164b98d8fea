import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from hypothesis import settings

from models.protein.databases import Databases
from models.registry import Registry
from tests.helpers import SMALL_ESM, run, write_protein_table

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LOCUS_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("LOCUS_HEADS", raising=False)
        yield


@pytest.fixture(scope="session")
def registry(private_cache):
    return Registry()


@pytest.fixture(scope="session")
def protein_table(tmp_path_factory):
    return write_protein_table(tmp_path_factory.mktemp("data") / "proteins.csv")


@pytest.fixture(scope="session")
def small_heads(protein_table, tmp_path_factory):
    """A folder with one head, trained on ESM-2 8M."""
    folder = tmp_path_factory.mktemp("heads")
    result = run("train", "protein", protein_table, "--encoder", SMALL_ESM, "--heads", folder, "--epochs", 30)
    assert result.exit_code == 0, result.output
    return folder


@pytest.fixture
def stand_in():
    """The three databases on loopback: `replies` maps a path to text or (status, headers, chunks)."""
    replies = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            reply = replies.get(self.path, (404, {}, []))
            status, headers, chunks = (200, {}, [reply]) if isinstance(reply, str) else reply
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            for chunk in chunks:
                time.sleep(chunk) if isinstance(chunk, float) else self.wfile.write(chunk.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *_: None  # A client that gives up breaks the pipe.
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        yield Databases(address, address, address), replies
        server.shutdown()

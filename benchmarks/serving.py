"""Running the app and a browser, for benchmarks and browser tests."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import httpx

ROOT = Path(__file__).parent.parent


def chromium() -> dict[str, Any]:
    """Playwright's launch options."""
    path = os.environ.get("LOCUS_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    return {
        "executable_path": path,
        "args": ["--enable-unsafe-swiftshader", "--disable-background-networking"],
    }


@contextmanager
def serving(log: IO[bytes] | None = None, **environment: str) -> Iterator[tuple[str, int]]:
    """The address and process id of `python app.py`."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    address = f"http://127.0.0.1:{port}"
    variables = os.environ | environment | {"GRADIO_SERVER_PORT": str(port), "PYTHONUNBUFFERED": "1"}
    with subprocess.Popen(
        [sys.executable, "app.py"], cwd=ROOT, env=variables, stdout=log, stderr=log
    ) as process:
        try:
            for _ in range(600):
                if process.poll() is not None:
                    raise RuntimeError("app.py exited")
                try:
                    httpx.get(address)
                    break
                except httpx.TransportError:
                    time.sleep(0.2)
            yield address, process.pid
        finally:
            process.kill()

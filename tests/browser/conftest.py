import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.helpers import ROOT

expect.set_options(timeout=90_000)


@contextmanager
def _serve(**environment):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    address = f"http://127.0.0.1:{port}"
    environment = os.environ | environment | {"GRADIO_SERVER_PORT": str(port)}
    with subprocess.Popen([sys.executable, "app.py"], cwd=ROOT, env=environment) as process:
        try:
            for _ in range(600):
                assert process.poll() is None, "app.py exited"
                try:
                    httpx.get(address)
                    break
                except httpx.TransportError:
                    time.sleep(0.2)
            yield address
        finally:
            process.kill()


@pytest.fixture
def serve():
    return _serve


@pytest.fixture(scope="session")
def address():
    with _serve() as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("LOCUS_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if not path and not os.environ.get("CI"):
        pytest.skip("needs chromium on PATH, or its path in LOCUS_CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--enable-unsafe-swiftshader"])


@pytest.fixture
def blank_page(browser):
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.set_default_timeout(90_000)
    yield page
    page.close()


@pytest.fixture
def page(blank_page, address):
    """The app's page. An error in the console fails the test."""
    errors = []
    blank_page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    blank_page.on("pageerror", lambda error: errors.append(str(error)))
    blank_page.goto(address)
    yield blank_page
    assert errors == []

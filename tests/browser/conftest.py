import os

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.serving import chromium, serving

expect.set_options(timeout=90_000)


@pytest.fixture(scope="session")
def address():
    with serving() as (address, _):
        yield address


@pytest.fixture(scope="module")
def browser():
    if not chromium()["executable_path"] and not os.environ.get("CI"):
        pytest.skip("needs chromium on PATH, or its path in LOCUS_CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(**chromium())


@pytest.fixture
def blank_page(browser):
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.set_default_timeout(90_000)
    yield page
    page.close()


@pytest.fixture
def page(blank_page, address):
    """The app's page. An error in the console, or a request to another server, fails the test."""
    errors = []
    blank_page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    blank_page.on("pageerror", lambda error: errors.append(str(error)))
    own = (address, "data:", "blob:")
    blank_page.on("request", lambda request: request.url.startswith(own) or errors.append(request.url))
    blank_page.goto(address)
    yield blank_page
    assert errors == []

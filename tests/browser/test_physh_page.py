import csv
import json

import pytest
from playwright.sync_api import expect

import app
from components.examples import PAPERS
from models.physh.encoder import TextEncoder
from models.protein.databases import Databases
from tests.browser.actions import click, download, pick, upload


@pytest.fixture
def tab(page):
    page.get_by_role("tab", name="PhySH").click()
    return page


def test_dragging_the_slider_moves_tags_line_and_figures_and_runs_no_model(blank_page, registry, monkeypatch):
    calls, encode = [], TextEncoder.encode
    monkeypatch.setattr(TextEncoder, "encode", lambda *arguments: calls.append(1) or encode(*arguments))
    served = app.build(registry, Databases())
    try:
        app.server.launch(served, prevent_thread_lock=True, quiet=True)
        page = blank_page
        page.goto(served.local_url)
        page.get_by_role("tab", name="PhySH").click()
        click(page, "Superconductivity")
        areas = page.locator("#research_areas")
        expect(areas).to_contain_text("At 0.35, about")
        track = page.locator("#physh-threshold input[type=range]").bounding_box()
        middle = track["y"] + track["height"] / 2
        page.mouse.move(track["x"] + track["width"] / 3, middle)
        page.mouse.down()
        seen = []
        # The button stays down throughout.
        for x, threshold in ((-20, 0.05), (track["width"] / 2, 0.5), (track["width"] + 20, 0.95)):
            page.mouse.move(track["x"] + x, middle, steps=10)
            expect(areas).to_contain_text(f"At {threshold:.2f}, about")
            seen.append(
                (
                    areas.locator(".called").count(),
                    -areas.locator(".tick").first.bounding_box()["x"],
                    -areas.locator("path.now").bounding_box()["x"],
                    -int(areas.locator("span.precision b").inner_text().strip("%")),
                    int(areas.locator("span.recall b").inner_text().strip("%")),
                )
            )
        page.mouse.up()
    finally:
        served.close()
    for low, half, high in zip(*seen, strict=True):
        assert low >= half >= high and low > high
    assert calls == [1]


def test_a_paper_is_tagged_explained_and_exported_and_an_edit_clears_it(tab):
    expect(tab.get_by_text("Training data: model-labelled")).to_be_visible()
    click(tab, "Superconductivity")
    expect(tab.locator("#disciplines .called").first).to_contain_text("Condensed Matter")
    expect(tab.locator("#hierarchy li li li").first).to_contain_text("Superconducting")
    expect(tab.locator("#passage mark", has_text="superconducting")).to_be_visible()
    before = tab.locator("#passage").inner_text()
    pick(tab, "why", "Condensed Matter")
    expect(tab.locator("#passage")).not_to_have_text(before, use_inner_text=True)
    click(tab, "Batch labelling")
    expect(tab.locator("#research_areas")).to_contain_text("At 0.85")
    assert "Research areas: Superconductivity" in tab.locator("#physh-evidence textarea").input_value()
    (area, *_) = json.loads(download(tab, "Tags (JSON)"))["research_areas"]
    link = tab.locator("#research_areas .called a").first
    expect(link).to_have_attribute("href", f"https://doi.org/10.29172/{area['id']}")
    tab.get_by_label("Abstract").fill("Something else")
    expect(tab.locator("#research_areas")).to_be_hidden()
    expect(tab.locator("#passage")).to_be_hidden()


def test_text_that_is_not_physics_gets_tags_only_on_request(tab):
    tab.get_by_label("Abstract").fill("We derive option prices and calibrate them to stock market data.")
    click(tab, "Suggest headings")
    expect(tab.locator("#physh-answer")).to_contain_text("not read as a physics paper")
    expect(tab.locator("#research_areas")).to_be_hidden()
    tab.get_by_label("Show the tags anyway").check()
    expect(tab.locator("#research_areas")).to_be_visible()


def test_a_table_of_papers(tab, tmp_path):
    rows = [["ID", "Title", "Abstract"], ["bad", "", ""], *(["=1+1", *paper.fields()] for paper in PAPERS)]
    rows[-1][1] += " <img src=x onerror=alert(1)>"
    with (tmp_path / "papers.csv").open("w") as stream:
        csv.writer(stream, delimiter=";").writerows(rows)
    upload(tab, "papers", tmp_path / "papers.csv")
    expect(tab.locator("#physh-threshold input[type=number]")).to_have_value("0.85")
    click(tab, "Suggest headings")
    batch = tab.locator("#paper-batch")
    expect(batch).to_contain_text("3 of 3 papers done")
    expect(batch).to_contain_text("Skipped Line 2 (bad)")
    batch.get_by_text("Decoding the surface code").last.click()
    expect(tab.locator("#physh-answer")).to_contain_text("Quantum Information")
    expect(tab.locator("img[src=x]")).to_have_count(0)
    tags = list(csv.DictReader(download(tab, "All tags (CSV)").splitlines()))
    assert {tag["id"] for tag in tags} == {"'=1+1"}
    assert all(float(tag["score"]) >= 0.85 or tag["fallback"] == "true" for tag in tags)

import csv
import io
import json

import gemmi
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from benchmarks.serving import serving
from components.viewer import LOCAL_SCRIPT
from tests.browser.actions import click, download, pick, upload
from tests.helpers import IL2, IL2_PDB, helix_pdb, random_sequence

needs_viewer = pytest.mark.skipif(
    not LOCAL_SCRIPT.exists(), reason="needs 3Dmol.js; make install gets it with npm"
)


def plotted(page, plot):
    """How many values the plot's last trace has, once it is drawn."""
    expect(page.locator(f"#{plot} .main-svg").first).to_be_visible()
    return page.locator(f"#{plot} .js-plotly-plot").evaluate(
        "p => (t => (t.z ?? t.y).length)(p._fullData.at(-1))"
    )


def expect_drawn_pixels(page, count):
    """WebGL paints some time after its canvas appears, and an empty frame has no dark pixel."""
    for _ in range(40):
        expect(page.frame_locator("iframe.viewer").locator("canvas")).to_be_visible()
        pixels = np.asarray(Image.open(io.BytesIO(page.locator("#structure").screenshot())).convert("RGB"))
        drawn = (pixels[5:410, 5:-5].min(axis=2) < 200).sum()
        if drawn > count:
            break
        page.wait_for_timeout(250)
    assert drawn > count


def test_a_protein_example_is_answered_and_an_edit_or_error_leaves_nothing_stale(page):
    expect(page.get_by_text("eukaryotic proteins only")).to_be_visible()
    expect(page.locator("#evidence")).to_be_hidden()
    click(page, "Malate dehydrogenase")
    expect(page.locator("#protein-answer h2")).to_have_text("Predicted location: Mitochondrion")
    assert plotted(page, "track") == 338

    page.get_by_label("Sequence or FASTA").fill("ATGGCCATTGTAATGGGCCGC")
    expect(page.locator("#protein-answer h2")).to_be_hidden()
    click(page, "Predict location")
    expect(page.get_by_role("alert")).to_contain_text("DNA")
    expect(page.locator("#evidence")).to_be_hidden()
    expect(page.get_by_label("Sequence or FASTA")).to_have_value("ATGGCCATTGTAATGGGCCGC")


def test_a_result_that_arrives_after_an_edit_is_dropped(page):
    field = page.get_by_label("Sequence or FASTA")
    field.fill("".join(f">p{seed}\n{random_sequence(1000, seed)}\n" for seed in range(4)))
    click(page, "Predict location")
    expect(page.locator("#protein-answer")).to_contain_text("Reading")
    field.fill(IL2)
    expect(page.locator("#protein-answer")).to_contain_text("appears here")
    page.evaluate("""() => {
        window.stale = false;
        new MutationObserver(() => { stale ||= document.body.innerText.includes("1,000 residues") })
            .observe(document.body, {childList: true, subtree: true});
    }""")
    page.wait_for_timeout(6000)
    click(page, "Predict location")
    expect(page.locator("#protein-answer h2")).to_contain_text("Extracellular")
    assert not page.evaluate("stale")


@needs_viewer
def test_an_uploaded_structure_through_chains_aggregators_and_downloads(page, tmp_path):
    structure = gemmi.read_structure(str(IL2_PDB))
    structure[0][0].name = "B"
    structure[0].add_chain(gemmi.read_pdb_string(helix_pdb(random_sequence(40)))[0][0], 0)
    structure.write_minimal_pdb(str(tmp_path / "complex.pdb"))
    upload(page, "upload", tmp_path / "complex.pdb")
    click(page, "Predict location")
    expect(page.locator("#protein-answer")).to_contain_text("complex_A")
    expect_drawn_pixels(page, 1000)

    page.locator("#protein-batch").get_by_text("complex_B").last.click()
    expect(page.locator("#protein-answer")).to_contain_text("complex_B")
    expect(page.locator("#protein-answer")).to_contain_text("fragment")
    click(page, "Settings")
    pick(page, "aggregator", "glot (")
    expect(page.locator("#graph-caption")).to_contain_text("cosine similarity")
    pick(page, "aggregator", "glot_residue")
    expect(page.locator("#graph-caption")).to_contain_text("glot_residue used this graph")
    expect(page.locator("#graph-caption")).to_contain_text("Cα contacts")
    expect_drawn_pixels(page, 5000)
    click(page, "Compare aggregators")
    sizes = [plotted(page, plot) for plot in ("comparison", "track", "graph-map", "graph-network")]
    assert sizes == [10, 126, 126, 126]
    expect(page.locator("#comparison g.xtick")).to_have_count(7)

    with page.expect_download() as started:
        page.get_by_role("link", name="Structure with weights").click()
    assert started.value.suggested_filename == "complex_B_glot_residue_weights.pdb"
    chain = gemmi.read_pdb_string(started.value.path().read_text())[0]["B"]
    assert max(residue[0].b_iso for residue in chain) == 99

    pick(page, "aggregator", "cls")
    expect(page.locator("#weights-caption")).to_contain_text("No residue weights")
    expect(page.locator("#track")).to_be_hidden()


def test_predicted_contacts_are_labelled_as_predicted(page):
    click(page, "RuBisCO")
    page.get_by_label("Predict contacts").check()
    expect(page.locator("#graph-caption")).to_contain_text("predicted by ESM-2")
    assert plotted(page, "graph-map") == 180


def test_on_a_phone_the_answer_comes_into_view(page):
    page.set_viewport_size({"width": 390, "height": 780})
    click(page, "RuBisCO")
    expect(page.locator("#protein-answer h2")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_viewer_that_cannot_load_says_so(blank_page, address):
    blank_page.route("**/3Dmol-min.js", lambda route: route.abort())
    blank_page.goto(address)
    click(blank_page, "Interleukin-2")
    expect(blank_page.frame_locator("iframe.viewer").get_by_text("could not be loaded")).to_be_visible()


def test_a_broken_head_disables_its_own_tab_only(blank_page, tmp_path):
    (tmp_path / "future.json").write_text(json.dumps({"task": "protein", "format_version": 99}))
    with serving(LOCUS_HEADS=str(tmp_path)) as (address, _):
        blank_page.goto(address)
        expect(blank_page.locator("#protein-status")).to_contain_text("format version 99")
        expect(blank_page.get_by_role("button", name="Predict location")).to_be_disabled()
        blank_page.get_by_role("tab", name="PhySH").click()
        click(blank_page, "Gravitational waves")
        expect(blank_page.locator("#physh-answer h2")).to_contain_text("Gravitation")


def test_a_deletion_is_shown_beside_the_original_and_the_threshold_decides_again(page):
    click(page, "Malate dehydrogenase")
    expect(page.locator("#track")).to_contain_text("Mitochondrial transit peptide 1–")
    page.get_by_placeholder("K12A").fill("K12A")
    click(page, "Predict the variant")
    expect(page.get_by_role("alert")).to_contain_text("Residue 12 is A, not K")
    page.get_by_placeholder("K12A").fill("del 1-24")
    click(page, "Predict the variant")
    expect(page.locator("#variant h4")).to_have_text(["As given: Mitochondrion", "del 1-24: Cytoplasm"])
    click(page, "Settings")
    # Gradio sets a folded field's value again just after it first appears.
    page.wait_for_timeout(1000)
    page.locator("#protein-threshold input[type=number]").fill("0.05")
    expect(page.get_by_label("its own tuned threshold")).not_to_be_checked()
    expect(page.locator("#protein-curves")).to_contain_text("At 0.05")
    expect(page.locator("#variant h4").last).to_contain_text("Nucleus")


def test_a_batch_does_not_hold_up_another_visitor_and_can_be_cancelled_sorted_and_opened(
    page, browser, address
):
    fasta = "".join(f">p{seed:03}<b>\n{random_sequence(400, seed)}\n" for seed in range(499))
    page.get_by_label("Sequence or FASTA").fill(f">broken\nMKTAYIAKQR*MKT\n{fasta}")
    click(page, "Predict location")
    batch = page.locator("#protein-batch")
    expect(batch).to_contain_text("Scoring")
    expect(batch).to_contain_text("Skipped broken")

    other = browser.new_page()
    other.goto(address)
    click(other, "RuBisCO")
    expect(other.locator("#protein-answer h2")).to_contain_text("Plastid")
    expect(other.locator("#protein-batch")).to_be_hidden()
    other.close()

    page.wait_for_function("document.querySelector('#protein-batch progress').value >= 3")
    click(page, "Cancel")
    expect(batch.locator(".summary .bar").first).to_be_visible()
    page.wait_for_timeout(2000)
    rows = list(csv.DictReader(download(page, "All proteins").splitlines()))
    page.wait_for_timeout(2000)
    expect(batch).to_contain_text(f"Cancelled. {len(rows)} of 499 proteins done")

    batch.get_by_test_id("header-1").get_by_label("Open cell menu").click()
    page.get_by_text("Sort descending").click()
    first_row = batch.locator("[aria-rowindex='2'][data-col='1']").last
    expect(first_row).to_contain_text(rows[-1]["Protein_ID"])
    first_row.click()
    expect(page.locator("#protein-answer")).to_contain_text(f"{rows[-1]['Protein_ID']} · 400 residues")

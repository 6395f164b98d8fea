import base64
import csv
import re
from dataclasses import replace

import gemmi
import numpy as np
import pytest

from components import physh_view, plots, protein_view, viewer
from models.physh.papers import make_paper
from models.protein import export
from models.protein.inputs import read_structure
from models.protein.records import Protein
from models.protein.signals.kinds import Signal
from models.protein.structures import read_chains
from tests.helpers import IL2, helix_pdb, helix_position, random_sequence, shared

SEQUENCE = random_sequence(1200)
RESOLVED = [*range(15, 300), *range(320, 1000), *range(1003, 1190)]
KEPT = [*range(511), *range(689, 1200)]


@pytest.fixture(scope="module")
def protein():
    return read_structure(helix_pdb(SEQUENCE, RESOLVED, first_number=101), "long").records[0]


@pytest.mark.parametrize("position", [15, 299, 320, 510, 689, 1003, 1189])
def test_a_residue_is_the_same_one_everywhere_across_gaps_and_the_cut(registry, protein, position):
    result = registry.localizer("glot_residue").localize(protein)
    assert "(512–689) was cut" in result.notices[-1]
    assert np.flatnonzero(np.isfinite(result.weights)).tolist() == KEPT
    index, place = KEPT.index(position), helix_position(position)

    linked = {KEPT[i] for i in np.flatnonzero(result.graph.links[index])}
    touching = {i for i in RESOLVED if np.linalg.norm(helix_position(i) - place) <= 8}
    unplaced_neighbours = set(range(position - 5, position + 6)) - set(RESOLVED)
    assert linked == (touching | unplaced_neighbours) & set(KEPT)

    spike = replace(result, weights=result.weights * 0 + (np.arange(1200) == position))
    for trace in plots.weight_track(spike).data[0], plots.graph_network(spike, result.graph).data[1]:
        label = trace.hovertext[np.argmax(trace.marker.color)]
        assert label == f"{SEQUENCE[position]}{position + 1}<br>file number {position + 101}<br>attention 1"

    colours, _ = viewer.colouring(spike, protein.chain, show_plddt=False)
    drawn = gemmi.read_pdb_string(export.backbone_trace(protein.chain))[0][0][
        str(colours.index("#c73e0a") + 1)
    ][0]
    np.testing.assert_allclose(drawn["CA"][0].pos.tolist(), place, atol=1e-3)

    text, _ = export.weighted_structure(protein.chain, protein.along_chain(spike.weights))
    assert [r.seqid.num for r in gemmi.read_pdb_string(text)[0][0] if r[0].b_iso] == [position + 101]
    row = list(csv.reader(export.weight_table(spike).splitlines()))[position + 1]
    assert row == [str(position + 1), SEQUENCE[position], str(position + 101), "1.0"]


def test_a_weight_belongs_to_the_embedding_of_its_own_residue(registry, protein):
    """Max pooling gives no weight to a residue that wins no feature."""
    localizer = registry.localizer("max")
    embedding = localizer.backbone.embed("".join(SEQUENCE[i] for i in KEPT))[1:-1]
    weighted = np.flatnonzero(np.nan_to_num(localizer.localize(protein).weights))
    assert set(weighted) == {KEPT[i] for i in embedding.argmax(axis=0)}


def test_a_complete_graph_at_full_length_stays_under_two_megabytes(registry, protein):
    result = registry.localizer("glot").localize(protein)
    graph = result.graph._replace(links=np.ones((1022, 1022), dtype=bool))
    assert sum(len(plot(result, graph).to_json()) for plot in (plots.graph_map, plots.graph_network)) < 2e6


def test_cls_draws_no_weights(registry):
    result = registry.localizer("cls").localize(Protein("a", IL2))
    assert not plots.weight_track(result).data[0].y.any()
    assert plots.weight_track(replace(result, signals=())) is None
    assert "No residue weights" in protein_view.weights_caption(result)
    assert "Residue weights" not in protein_view.weight_downloads(result)


def test_a_signal_is_drawn_on_its_own_residues_across_the_cut(registry, protein):
    signal = Signal("GPI", 1180, 1200, 0.9)
    result = replace(registry.localizer().localize(protein), signals=(signal,))
    band = plots.weight_track(result).layout.shapes[0]
    assert (band.x0, band.x1) == (KEPT.index(1180) + 0.5, 1022.5)
    assert viewer.signal_residues(result) == {signal: [RESOLVED.index(i) + 1 for i in range(1180, 1190)]}


def test_a_rare_area_and_a_fallback_are_marked_and_a_papers_words_stay_text(registry):
    tagger = registry.tagger()
    paper = tagger.score(
        make_paper("<script>x</script> Spin ice", "We study <img src=x> monopoles."), explain=True
    )
    assert not re.search(
        "<script|<img",
        physh_view.answer(paper, 0.35, True) + physh_view.support(paper, physh_view.explainable(paper)[0][1]),
    )
    examples = np.array([label.examples for label in paper.labels["research_areas"]])
    unsure = replace(paper, scores=paper.scores | {"research_areas": 0.2 * (examples == examples.min())})
    drawn = physh_view.explorer(unsure, 0.35, tagger.card)
    assert "below threshold" in drawn and f"only {examples.min()} training example" in drawn


def test_a_users_words_stay_text(registry):
    words = '"><script>../x</script>'
    text = f"TITLE     {words}\n" + helix_pdb(IL2)
    result = registry.localizer("mean").localize(read_structure(text, words).records[0])
    downloads = protein_view.downloads(result, protein_view.weight_downloads(result))
    page = protein_view.answer(result) + protein_view.variant(result, result) + downloads
    assert "<script" not in page and "../x" not in viewer.structure_view(result, False)
    assert all(re.fullmatch(r"[\w-]+\.\w+", name) for name in re.findall('download="(.*?)"', downloads))
    assert b"<script>" in base64.b64decode(re.search('base64,(.*?)"', downloads)[1])


def test_plddt_colours_a_predicted_model_but_not_our_own_download(registry):
    (protein,) = read_structure(shared("protein/structures/O15552_FFAR2.cif").read_text(), "model").records
    result = registry.localizer("mean").localize(protein)
    colours, legend = viewer.colouring(result, protein.chain, show_plddt=True)
    assert "pLDDT" in legend
    assert [colour == "#0053d6" for colour in colours] == [
        r["CA"][0].b_iso >= 90 for r in protein.chain.residues
    ]
    text, suffix = export.weighted_structure(protein.chain, np.linspace(1, 2, len(colours)))
    assert suffix == "cif" and read_chains(text)[0].plddt is None

import sys

import numpy as np
import pytest
import torch
from transformers import AutoTokenizer, EsmModel

from components.examples import PROTEINS
from models.protein import runtime
from models.protein.aggregators import Tokens
from models.protein.backbone import load_esm
from models.protein.records import Protein
from tests.helpers import IL2, SMALL_ESM


def test_embeddings_and_contacts_equal_those_of_transformers(registry):
    sequence = IL2[:90] + "XBUZO"
    reference = EsmModel.from_pretrained(SMALL_ESM, add_pooling_layer=False, attn_implementation="eager")
    inputs = AutoTokenizer.from_pretrained(SMALL_ESM)(sequence, return_tensors="pt")
    with torch.no_grad():
        hidden = reference(**inputs).last_hidden_state[0]
        contacts = reference.predict_contacts(inputs["input_ids"], inputs["attention_mask"])[0]
    backbone = registry.backbone(SMALL_ESM)
    np.testing.assert_allclose(backbone.contact_probabilities(sequence), contacts, atol=1e-4)
    in_float32 = runtime.CompiledEsm(backbone.model, "f32")(inputs["input_ids"])
    np.testing.assert_allclose(in_float32, hidden, rtol=1e-3, atol=1e-4)
    assert np.linalg.norm(backbone.embed(sequence) - hidden.numpy()) < 0.04 * hidden.norm()
    assert len(backbone.embed(sequence)) == len(sequence) + 2


@pytest.mark.parametrize("length", [10, 338, 1022])
def test_the_fast_path_moves_no_probability(registry, length):
    sequence, localizer = "".join(example.sequence for example in PROTEINS)[:length], registry.localizer()
    model, tokenizer = load_esm(localizer.backbone.name)
    hidden = model(**tokenizer(sequence, return_tensors="pt")).last_hidden_state[0]
    tokens = Tokens(hidden[0], hidden[1:-1], torch.arange(length))
    expected = localizer.committee.judge(tokens, localizer.thresholds).probabilities
    assert abs(localizer.localize(Protein("a", sequence)).probabilities - expected).max() < 0.03


@pytest.mark.parametrize(("error", "precision"), [(0.005, "bf16"), (0.28, "f32"), (float("nan"), "f32")])
def test_bfloat16_is_used_only_if_it_agrees_with_float32(monkeypatch, error, precision):
    model, _ = load_esm(SMALL_ESM)

    class Imprecise:
        def __init__(self, _, precision):
            self.precision = precision

        def __call__(self, tokens):
            return model(tokens).last_hidden_state[0] * (1 + error)

    monkeypatch.setattr(runtime, "has_bfloat16", lambda: True)
    monkeypatch.setattr(runtime, "CompiledEsm", Imprecise)
    assert runtime.compile_esm(model).precision == precision


def test_openvinos_telemetry_is_never_imported():
    assert "openvino" in sys.modules and "openvino_telemetry" not in sys.modules

import numpy as np
import torch
from transformers import AutoTokenizer, EsmModel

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
    np.testing.assert_allclose(backbone.embed(sequence), hidden, rtol=1e-3, atol=1e-4)
    assert len(backbone.embed(sequence)) == len(sequence) + 2

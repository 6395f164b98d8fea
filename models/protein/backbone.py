"""Frozen ESM-2: an embedding for each residue, and contacts read from its attention."""

import threading
from functools import lru_cache, partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoTokenizer, EsmForMaskedLM

from models.protein.runtime import compile_esm
from models.protein.sequences import MAX_RESIDUES


def load_esm(name: str, offline: bool = False) -> tuple[Any, Any]:
    """The frozen model and its tokenizer."""
    if AutoConfig.from_pretrained(name, local_files_only=offline).model_type != "esm":
        raise ValueError("it is not an ESM-2 model")
    # Loading the whole checkpoint, then dropping its language-model head, leaves no weight unaccounted for.
    model = EsmForMaskedLM.from_pretrained(name, dtype=torch.float32, local_files_only=offline).esm
    tokenizer = AutoTokenizer.from_pretrained(
        name, model_max_length=MAX_RESIDUES + 2, local_files_only=offline
    )
    return model.eval().requires_grad_(False), tokenizer


class Backbone:
    def __init__(self, name: str, device: torch.device, offline: bool = False) -> None:
        self.name, self.device = name, device
        model, self._tokenizer = load_esm(name, offline)
        self.model = model.to(device)
        self.size: int = model.config.hidden_size
        self.compiled = compile_esm(model) if device.type == "cpu" else None
        # The compiled model has one set of buffers, and predicting contacts switches the attention kernel.
        self._running = threading.Lock()
        # Remembered, so that another aggregator only scores again.
        self.embed = lru_cache(maxsize=32)(self._embed)
        self.predict_contacts = lru_cache(maxsize=16)(self._predict_contacts)

    def _embed(self, sequence: str) -> np.ndarray:
        """[residues + 2, size], from <cls> to <eos>. Half precision, as heads are trained on."""
        with self._running, torch.no_grad():
            tokens = self._tokens(sequence)
            hidden = self.compiled(tokens) if self.compiled else self.model(tokens).last_hidden_state[0]
            return hidden.half().cpu().numpy()

    def _predict_contacts(self, sequence: str) -> np.ndarray:
        """Pairs that ESM-2 puts in contact. Its contact head ignores close neighbours, so they are added."""
        index = np.arange(len(sequence))
        return (self.contact_probabilities(sequence) > 0.5) | (abs(index[:, None] - index) <= 2)

    def contact_probabilities(self, sequence: str) -> np.ndarray:
        """ESM-2's contact regression, summed layer by layer: all maps at once take gigabytes."""
        layers, regression = self.model.encoder.layer, self.model.contact_head.regression
        logits = regression.bias.expand(len(sequence), len(sequence)).clone()

        def add_layer(weights: Tensor, _module: nn.Module, _inputs: Any, outputs: tuple[Tensor, ...]) -> None:
            maps = outputs[1][0, :, 1:-1, 1:-1]
            totals = maps.sum(dim=1) + maps.sum(dim=2)
            mixed = torch.einsum("h,hij->ij", weights, maps)
            average_product = (totals.T * weights / totals.sum(dim=1)) @ totals
            logits.add_(mixed + mixed.T - average_product)

        with self._running, torch.no_grad():
            hooks = [
                layer.attention.self.register_forward_hook(partial(add_layer, weights))
                for layer, weights in zip(layers, regression.weight.view(len(layers), -1), strict=True)
            ]
            self.model.set_attn_implementation("eager")
            try:
                self.model(self._tokens(sequence))
            finally:
                self.model.set_attn_implementation("sdpa")
                for hook in hooks:
                    hook.remove()
        return logits.sigmoid().cpu().numpy()

    def _tokens(self, sequence: str) -> Tensor:
        tokens = self._tokenizer.convert_tokens_to_ids(["<cls>", *sequence, "<eos>"])
        return torch.tensor([tokens], device=self.device)

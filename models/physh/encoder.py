"""A frozen text encoder."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from huggingface_hub import try_to_load_from_cache
from sentence_transformers import SentenceTransformer
from torch import Tensor
from torch.nn import functional

DEFAULT_ENCODER = "sentence-transformers/all-mpnet-base-v2"
BULK_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


class Encoded(NamedTuple):
    embedding: np.ndarray
    token_vectors: Tensor
    # Where each token ends in the text; negative for the prompt and for special tokens.
    token_places: np.ndarray
    # Before any were cut.
    token_count: int


class TextEncoder:
    """sentence-transformers runs the model's whole pipeline, with any Dense layers after the pooling."""

    def __init__(self, name: str, device: torch.device, offline: bool = False) -> None:
        self.name, self.device = name, device
        # EmbeddingGemma overflows in half precision.
        self._model = SentenceTransformer(
            name, device=str(device), local_files_only=offline, model_kwargs={"dtype": torch.float32}
        )
        if offline and not Path(name).is_dir() and try_to_load_from_cache(name, "modules.json") is None:
            raise OSError("the cache has the transformer without its pooling stages")
        self.size: int = self._model.get_embedding_dimension()
        self.max_tokens: int = self._model.max_seq_length
        # The tokenizer keeps its truncation setting between calls.
        self._running = threading.Lock()

    def embed(self, text: str, prompt: str) -> np.ndarray:
        return self.encode(text, prompt).embedding

    def encode(self, text: str, prompt: str) -> Encoded:
        with self._running:
            outputs = self._model.encode(text, prompt=prompt, output_value=None, show_progress_bar=False)
            spans = self._model.tokenizer(
                prompt + text, return_offsets_mapping=True, verbose=False
            ).offset_mapping
        vectors = outputs["token_embeddings"]
        places = np.array([stop - 1 - len(prompt) if stop else -1 for _, stop in spans[: len(vectors)]])
        embedding = functional.normalize(outputs["sentence_embedding"], dim=0).cpu().numpy()
        return Encoded(embedding, vectors, places, len(spans))

    @torch.no_grad()
    def repool(self, encoded: Encoded, kept: Sequence[np.ndarray]) -> np.ndarray:
        """An embedding for each mask over the tokens, by the stages that follow the transformer."""
        embeddings = []
        for masks in torch.from_numpy(np.stack(kept)).long().to(self.device).split(8):
            features = {
                "token_embeddings": encoded.token_vectors.expand(len(masks), -1, -1),
                "attention_mask": masks,
            }
            for stage in list(self._model)[1:]:
                features = stage(features)
            embeddings.append(functional.normalize(features["sentence_embedding"], dim=1))
        return torch.cat(embeddings).cpu().numpy()

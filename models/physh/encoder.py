"""A frozen text encoder."""

import threading

import numpy as np
import torch
from sentence_transformers import SentenceTransformer


class TextEncoder:
    """sentence-transformers runs the model's whole pipeline, with any Dense layers after the pooling."""

    def __init__(self, name: str, device: torch.device) -> None:
        self.name, self.device = name, device
        # EmbeddingGemma overflows in half precision.
        self._model = SentenceTransformer(name, device=str(device), model_kwargs={"dtype": torch.float32})
        self.size: int = self._model.get_embedding_dimension()
        self.max_tokens: int = self._model.max_seq_length
        # The tokenizer keeps its truncation setting between calls.
        self._running = threading.Lock()

    def embed(self, text: str, prompt: str) -> np.ndarray:
        with self._running:
            return self._model.encode(text, prompt=prompt, normalize_embeddings=True, show_progress_bar=False)

    def count_tokens(self, text: str, prompt: str) -> int:
        with self._running:
            return len(self._model.tokenizer(prompt + text, verbose=False).input_ids)

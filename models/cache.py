"""Embeddings on disk, one file for each input, so that a killed run loses at most a few."""

import io
import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path
from tqdm import tqdm

from models.files import checksum, write_atomically


class EmbeddingCache:
    def __init__(self, encoder: str, prompt: str = "") -> None:
        root = Path(os.environ.get("LOCUS_CACHE") or user_cache_path("locus"))
        self._folder = root / "embeddings" / re.sub(r"[^\w.-]", "--", encoder)
        self._prompt = prompt

    def fill(self, texts: Sequence[str], embed: Callable[[str], np.ndarray]) -> None:
        missing = [text for text in dict.fromkeys(texts) if text not in self]
        for text in tqdm(missing, desc="Encoding", disable=not missing, mininterval=1):
            buffer = io.BytesIO()
            np.save(buffer, embed(text))
            write_atomically(self._path(text), buffer.getvalue())

    def __contains__(self, text: str) -> bool:
        return self._path(text).exists()

    def __getitem__(self, text: str) -> np.ndarray:
        return np.load(self._path(text))

    def _path(self, text: str) -> Path:
        key = checksum((self._prompt + text).encode())
        return self._folder / key[:2] / f"{key}.npy"

"""The one way to a model: which heads exist, and each encoder loaded once, on first use."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Hashable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from models.cards import Task, Tier
from models.checkpoints import Checkpoint, find_checkpoints
from models.errors import InputError, ModelError
from models.files import ASSETS

if TYPE_CHECKING:
    from models.physh.encoder import TextEncoder
    from models.physh.tagger import Tagger
    from models.protein.backbone import Backbone
    from models.protein.localizer import Localizer
    from models.protein.signals.finder import SignalFinder

Loaded = TypeVar("Loaded")


class Registry:
    def __init__(self, folder: Path | None = None, shipped: Path = ASSETS / "heads") -> None:
        """Heads in `folder`, or else in $LOCUS_HEADS, come before the shipped ones."""
        own = folder or os.environ.get("LOCUS_HEADS")
        self._folders = [Path(own), shipped] if own else [shipped]
        self._loaded: dict[Hashable, Any] = {}
        # One lock for all: transformers neither imports nor builds models safely from two threads.
        self._loading = threading.RLock()
        self._found: dict[Task, list[Checkpoint]] = {}

    def checkpoints(self, task: Task, tier: Tier = Tier.FAST) -> list[Checkpoint]:
        """The default head first: the best on validation data in the first folder that has any."""
        if not (heads := self.installed(task, tier)):
            raise ModelError(f"No {tier} {task} head is installed. docs/training.md says how to train one.")
        return heads

    def installed(self, task: Task, tier: Tier = Tier.FAST) -> list[Checkpoint]:
        if task not in self._found:
            by_name: dict[str, Checkpoint] = {}
            for folder in self._folders:
                found = find_checkpoints(folder, task)
                for head in sorted(found, key=lambda head: -head.card.validation_quality):
                    by_name.setdefault(head.card.name, head)
            self._found[task] = list(by_name.values())
        return [head for head in self._found[task] if head.card.tier == tier]

    def localizer(self, aggregator: str | None = None, tier: Tier = Tier.FAST) -> Localizer:
        heads = self.checkpoints("protein", tier)
        head = next((head for head in heads if not aggregator or head.card.aggregator == aggregator), None)
        if head is None:
            names = ", ".join(str(head.card.aggregator) for head in heads)
            raise InputError(f"No trained head uses the aggregator {aggregator!r}. Choose from {names}.")
        return self._localizer(head)

    def partner(self, aggregator: str, beside: Path) -> Localizer:
        """The fast head in that folder, or else the shipped one. A user's never joins a shipped head."""
        for folder in (beside, self._folders[-1]):
            for head in find_checkpoints(folder, "protein"):
                if (head.card.tier, head.card.aggregator) == (Tier.FAST, aggregator):
                    return self._localizer(head)
        raise ModelError(f"There is no fast head with the aggregator {aggregator!r} to average with.")

    def _localizer(self, head: Checkpoint) -> Localizer:
        def load() -> Localizer:
            from models.protein.averaging import AveragedLocalizer
            from models.protein.localizer import Localizer

            backbone = _fitting(head, self.backbone(head.card.encoder))
            if head.card.tier == Tier.ACCURATE and head.card.averaged_with:
                partner = self.partner(head.card.averaged_with, head.path.parent)
                return AveragedLocalizer(head, backbone, partner)
            # Signals come free from the same pass. Only the accurate model is worth a second encoder.
            encoders = [signals.card.encoder for signals in self.installed("signals")]
            with_signals = head.card.encoder in encoders or (
                bool(encoders) and head.card.tier == Tier.ACCURATE
            )
            return Localizer(head, backbone, self.signal_finder() if with_signals else None)

        return self._once(head.path, load)

    def signal_finder(self) -> SignalFinder:
        head = self.checkpoints("signals")[0]

        def load() -> SignalFinder:
            from models.protein.signals.finder import SignalFinder

            return SignalFinder(head, _fitting(head, self.backbone(head.card.encoder)))

        return self._once(head.path, load)

    def tagger(self, tier: Tier = Tier.FAST) -> Tagger:
        head = self.checkpoints("physh", tier)[0]

        def load() -> Tagger:
            from models.physh.tagger import Tagger

            return Tagger(head, _fitting(head, self.text_encoder(head.card.encoder)))

        return self._once(head.path, load)

    def backbone(self, name: str) -> Backbone:
        def load() -> Backbone:
            from models.protein.backbone import Backbone

            return _load_encoder(Backbone, name)

        return self._once(("protein", name), load)

    def text_encoder(self, name: str) -> TextEncoder:
        def load() -> TextEncoder:
            from models.physh.encoder import TextEncoder

            return _load_encoder(TextEncoder, name)

        return self._once(("physh", name), load)

    def _once(self, key: Hashable, load: Callable[[], Loaded]) -> Loaded:
        """A failure is not remembered, so a download that broke off is tried again."""
        if key not in self._loaded:
            with self._loading:
                if key not in self._loaded:
                    self._loaded[key] = load()
        return self._loaded[key]


Encoder = TypeVar("Encoder", "Backbone", "TextEncoder")


def _fitting(head: Checkpoint, encoder: Encoder) -> Encoder:
    if encoder.size != head.card.embedding_size:
        raise head.refusal(
            f"it takes embeddings of size {head.card.embedding_size}, and {encoder.name} gives {encoder.size}"
        )
    return encoder


def on_zero_gpu() -> bool:
    return os.environ.get("SPACES_ZERO_GPU", "").lower() in ("1", "t", "true")


def _load_encoder(kind: type[Encoder], name: str) -> Encoder:
    import torch
    from huggingface_hub import constants

    # Its telemetry calls the hub even for a cached model, and reads its variable only on import.
    constants.HF_HUB_DISABLE_TELEMETRY = True
    # ZeroGPU claims to have a GPU, but lends it only inside a decorated call.
    found = None if on_zero_gpu() else torch.accelerator.current_accelerator(check_available=True)
    device = found or torch.device("cpu")
    # From the cache if it is all there, so that a start needs no network and sends nothing.
    with suppress(Exception):
        return kind(name, device, offline=True)
    try:
        return kind(name, device, offline=False)
    except Exception as error:  # The hub, the network and the disk each fail in their own types.
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        raise ModelError(f"The encoder {name} can't be loaded: {reason}") from error

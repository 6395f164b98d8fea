"""Trained heads on disk: a JSON card that names safetensors files beside it."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import ValidationError

from models.cards import READABLE_VERSIONS, Card, Task
from models.errors import ModelError
from models.files import checksum, write_atomically

if TYPE_CHECKING:
    from torch import Tensor, nn

# Git hosts refuse, or want special storage for, files over 10 MB.
_SHARD_BYTES = 9_500_000


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    card: Card

    def tensors(self) -> dict[str, Tensor]:
        from safetensors import SafetensorError, safe_open

        tensors: dict[str, Tensor] = {}
        for name in self.card.weight_files:
            try:
                with safe_open(self.path.with_name(name), framework="pt") as stored:
                    trained_for = json.loads((stored.metadata() or {}).get("trained_for", "{}"))
                    tensors |= stored.get_tensors()
            except (OSError, ValueError, SafetensorError) as error:
                raise self.refusal(f"its weights file {name} is missing or damaged") from error
            for key, value in _identity(self.card).items():
                if trained_for.get(key) != value:
                    raise self.refusal(f"its weights were trained for other {key} than its card names")
        return tensors

    def load_into(self, network: nn.Module) -> None:
        try:
            network.load_state_dict(self.tensors())
        except RuntimeError as error:
            raise self.refusal("its weights don't have the sizes that its card states") from error
        network.eval().requires_grad_(False)

    def refusal(self, reason: str) -> ModelError:
        return _refusal(self.path, reason)


def find_checkpoints(folder: Path, task: Task) -> list[Checkpoint]:
    """The folder's heads for a task. A damaged one raises, so that no other answers in its place."""
    if not folder.is_dir():
        raise ModelError(f"The heads folder {folder.name} does not exist.")
    found = []
    for path in sorted(folder.glob("*.json")):
        try:
            fields = json.loads(path.read_bytes())
        except (OSError, ValueError) as error:
            if path.name.startswith(task):
                raise _refusal(path, "its card is not readable JSON") from error
            continue
        if isinstance(fields, dict) and fields.get("task") == task:
            found.append(Checkpoint(path, _validate(path, fields)))
    return found


def save_checkpoint(folder: Path, card: Card, network: nn.Module) -> Checkpoint:
    """Weights are named by their content and written first, so replacing the card is the one switch."""
    from safetensors.torch import save

    metadata = {"trained_for": json.dumps(_identity(card))}
    contents = [save(shard, metadata) for shard in _shards(network)]
    names = [f"{card.name}.{checksum(content)[:8]}.safetensors" for content in contents]
    card = card.model_copy(update={"weights": names[0], "more_weights": names[1:]})
    path = folder / f"{card.name}.json"
    replaced = {
        name
        for old in find_checkpoints(folder, card.task)
        if old.path == path
        for name in old.card.weight_files
    }
    for name, content in zip(names, contents, strict=True):
        write_atomically(folder / name, content)
    write_atomically(path, card.model_dump_json(indent=1, exclude_none=True).encode() + b"\n")
    for name in replaced.difference(
        *(kept.card.weight_files for kept in find_checkpoints(folder, card.task))
    ):
        (folder / name).unlink(missing_ok=True)
    return Checkpoint(path, card)


def _shards(network: nn.Module) -> list[dict[str, Tensor]]:
    shards: list[dict[str, Tensor]] = [{}]
    for name, tensor in network.state_dict().items():
        tensor = _compact(tensor.cpu().contiguous())
        if shards[-1] and sum(held.nbytes for held in shards[-1].values()) + tensor.nbytes > _SHARD_BYTES:
            shards.append({})
        shards[-1][name] = tensor
    return shards


def _compact(tensor: Tensor) -> Tensor:
    """Matrices in half precision, where that loses nothing."""
    return (
        tensor.half()
        if tensor.ndim > 1 and tensor.is_floating_point() and tensor.half().float().equal(tensor)
        else tensor
    )


def _validate(path: Path, fields: dict[str, object]) -> Card:
    if (version := fields.get("format_version")) not in READABLE_VERSIONS:
        raise _refusal(
            path, f"it has format version {version}, and this Locus reads up to {READABLE_VERSIONS[-1]}"
        )
    try:
        card = Card.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        raise _refusal(path, f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from error
    if not all(name.endswith(".safetensors") and Path(name).name == name for name in card.weight_files):
        raise _refusal(path, "its weights must be a safetensors file beside the card")
    if any(len(card.thresholds.get(level, [])) != len(labels) for level, labels in card.labels.items()):
        raise _refusal(path, "its labels and thresholds differ in number")
    return card


def _identity(card: Card) -> dict[str, object]:
    """What the weights can't do without, and their shapes don't reveal."""
    return {
        "encoder settings": [card.encoder, card.prompt],
        "aggregator settings": [card.aggregator, card.aggregator_options],
        "labels": {level: [label.id for label in labels] for level, labels in card.labels.items()},
    }


def _refusal(path: Path, reason: str) -> ModelError:
    return ModelError(f"The head {path.name} can't be used: {reason}.")

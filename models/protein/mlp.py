"""The feed-forward head from one embedding to ten compartments."""

import json
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from models.protein.labels import COMPARTMENTS

DEFAULT_LABEL_FILE = Path("embeddings/esm2_t33_650M/label_columns.json")


class ProteinLocalizationClassifier(nn.Module):
    """Logits [batch, labels] from embeddings [batch, embedding_dim].

    Label names are `label_names`, else those in `label_columns_path`, else DeepLoc's ten.
    """

    def __init__(
        self,
        embedding_dim: int = 1280,
        num_labels: int | None = None,
        label_names: Sequence[str] | None = None,
        label_columns_path: str | Path = DEFAULT_LABEL_FILE,
    ) -> None:
        super().__init__()
        self.label_names = (
            _read_labels(Path(label_columns_path)) if label_names is None else list(label_names)
        )
        self.embedding_dim, self.num_labels = embedding_dim, len(self.label_names)
        if num_labels not in (None, self.num_labels):
            raise ValueError(f"num_labels is {num_labels}, but there are {self.num_labels} label names.")
        if not _valid_labels(self.label_names):
            raise ValueError("label_names must be one or more distinct strings.")

        layers: list[nn.Module] = []
        for inputs, outputs, dropout in ((embedding_dim, 512, 0.3), (512, 256, 0.3), (256, 128, 0.2)):
            layers += [nn.Linear(inputs, outputs), nn.BatchNorm1d(outputs), nn.ReLU(), nn.Dropout(dropout)]
        self.net = nn.Sequential(*layers, nn.Linear(128, self.num_labels))
        for layer in self.net:
            if isinstance(layer, nn.Linear):
                nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")
                nn.init.zeros_(layer.bias)

    def forward(self, x: Tensor) -> Tensor:
        return self.net(x)

    def predict_proba(self, embedding: Tensor) -> dict[str, float] | list[dict[str, float]]:
        """Probabilities by label name, for one embedding or a batch."""
        return self._by_name(self._probabilities(embedding))

    def predict(
        self, embedding: Tensor, thresholds: Mapping[str, float] | Tensor | None = None
    ) -> dict[str, float] | list[dict[str, float]]:
        """0 or 1 by label name. A label with no threshold gets 0.5."""
        if thresholds is None or isinstance(thresholds, Mapping):
            named = thresholds or {}
            if unknown := set(named) - set(self.label_names):
                raise ValueError(f"thresholds names unknown labels: {sorted(unknown)}")
            thresholds = torch.tensor([named.get(name, 0.5) for name in self.label_names])
        if thresholds.shape != (self.num_labels,):
            raise ValueError(f"thresholds must have length {self.num_labels}.")
        return self._by_name((self._probabilities(embedding) >= thresholds.cpu()).int())

    @torch.no_grad()
    def _probabilities(self, embedding: Tensor) -> Tensor:
        if embedding.ndim not in (1, 2) or embedding.shape[-1] != self.embedding_dim:
            raise ValueError(
                f"Expected embeddings of size {self.embedding_dim}, got {tuple(embedding.shape)}."
            )
        was_training = self.training
        self.eval()
        try:
            logits = self(torch.atleast_2d(embedding).to(next(self.parameters())))
        finally:
            self.train(was_training)
        return logits.sigmoid().cpu().view(*embedding.shape[:-1], self.num_labels)

    def _by_name(self, values: Tensor) -> dict[str, float] | list[dict[str, float]]:
        rows = [dict(zip(self.label_names, row, strict=True)) for row in torch.atleast_2d(values).tolist()]
        return rows[0] if values.ndim == 1 else rows


def count_parameters(model: nn.Module) -> None:
    """Print the total and the trainable number of parameters."""
    print(f"Total parameters: {sum(p.numel() for p in model.parameters()):,}")
    print(f"Trainable parameters: {sum(p.numel() for p in model.parameters() if p.requires_grad):,}")


def load_model(
    path: str | Path,
    embedding_dim: int | None = None,
    num_labels: int | None = None,
    device: str | torch.device = "cpu",
) -> ProteinLocalizationClassifier:
    """A classifier in eval mode from `{"state_dict": ..., "label_names": ...}` or a plain state dict."""
    checkpoint = torch.load(path, map_location=device, weights_only=True)
    state, names = checkpoint.get("state_dict", checkpoint), checkpoint.get("label_names")
    if num_labels is None:
        num_labels = len(names or state["net.12.weight"])
    if not names:
        names = _read_labels(DEFAULT_LABEL_FILE)
        if len(names) != num_labels:
            names = [f"label_{index}" for index in range(num_labels)]
    model = ProteinLocalizationClassifier(embedding_dim or state["net.0.weight"].shape[1], num_labels, names)
    model.load_state_dict(state)
    return model.to(device).eval()


def _read_labels(path: Path) -> list[str]:
    if path == DEFAULT_LABEL_FILE and not path.exists():
        return list(COMPARTMENTS)
    try:
        names = json.loads(path.read_bytes())
    except (OSError, ValueError):
        names = None
    if isinstance(names, dict):
        names = names.get("label_columns")
    if _valid_labels(names):
        return names
    warnings.warn(f"{path} holds no list of distinct label names; using DeepLoc's ten.", stacklevel=3)
    return list(COMPARTMENTS)


def _valid_labels(names: object) -> bool:
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        return False
    return 0 < len(names) == len(set(names))

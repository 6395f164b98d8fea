"""ESM-2, an aggregator and a small head in one module, for training on tasks of your own."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from models.errors import InputError
from models.protein.aggregators import GLOTResidueGraphPooling, build_aggregator
from models.protein.backbone import load_esm
from models.protein.contacts import contact_map
from models.protein.inputs import read_file
from models.protein.labels import DEFAULT_BACKBONE
from models.protein.records import Protein
from models.protein.sequences import clean_residues, cut_middle

StructurePaths = Sequence[str | Path | None]


class ProteinSequenceClassifier(nn.Module):
    """The aggregator and the head start untrained. The backbone stays frozen and in eval mode."""

    def __init__(
        self,
        esm2_model_name: str = DEFAULT_BACKBONE,
        aggregation: str = "mean",
        num_classes: int = 10,
        aggregator_kwargs: Mapping[str, Any] | None = None,
        classifier_hidden: int | None = None,
        dropout: float = 0.1,
    ) -> None:
        super().__init__()
        self.backbone, self.tokenizer = load_esm(esm2_model_name)
        self.aggregator = build_aggregator(
            aggregation, self.backbone.config.hidden_size, **aggregator_kwargs or {}
        )
        size = self.aggregator.out_dim
        hidden = [nn.Linear(size, classifier_hidden), nn.ReLU()] if classifier_hidden else []
        self.classifier = nn.Sequential(
            *hidden, nn.Dropout(dropout), nn.Linear(classifier_hidden or size, num_classes)
        )

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.backbone.eval()
        return self

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        labels: Tensor | None = None,
        pdb_paths: StructurePaths | None = None,
    ) -> dict[str, Tensor]:
        """`logits`, `embeddings` and `loss`: cross-entropy for class indices, BCE for multi-hot labels."""
        embeddings = self._pool(input_ids, attention_mask, pdb_paths)
        logits = self.classifier(embeddings)
        outputs = {"logits": logits, "embeddings": embeddings}
        if labels is not None and labels.ndim == 1:
            outputs["loss"] = functional.cross_entropy(logits, labels)
        elif labels is not None:
            outputs["loss"] = functional.binary_cross_entropy_with_logits(logits, labels.to(logits.dtype))
        return outputs

    @torch.no_grad()
    def encode(self, sequences: Sequence[str] | str, pdb_paths: StructurePaths | None = None) -> Tensor:
        """A vector for each sequence [B, out_dim]. A long one loses its middle."""
        batch = [sequences] if isinstance(sequences, str) else sequences
        cleaned = [cut_middle(clean_residues(sequence)[0]) for sequence in batch]
        inputs = self.tokenizer(cleaned, padding=True, return_tensors="pt").to(self.backbone.device)
        return self._pool(inputs["input_ids"], inputs["attention_mask"], pdb_paths)

    def _pool(
        self, input_ids: Tensor, attention_mask: Tensor | None, pdb_paths: StructurePaths | None
    ) -> Tensor:
        if (input_ids == self.tokenizer.unk_token_id).any():
            raise InputError("The tokens hold <unk>. ESM-2's tokenizer needs upper-case amino-acid letters.")
        present = (
            input_ids != self.tokenizer.pad_token_id if attention_mask is None else attention_mask.bool()
        )
        residues = (
            present & (input_ids != self.tokenizer.cls_token_id) & (input_ids != self.tokenizer.eos_token_id)
        )
        with torch.no_grad():
            hidden = self.backbone(input_ids, attention_mask=present.long()).last_hidden_state
        contacts = None
        if pdb_paths and isinstance(self.aggregator, GLOTResidueGraphPooling):
            contacts = [
                self._contacts(ids[mask], Path(path), self.aggregator.contact_threshold) if path else None
                for ids, mask, path in zip(input_ids, residues, pdb_paths, strict=True)
            ]
        return self.aggregator(hidden, residues, contacts)

    def _contacts(self, residue_ids: Tensor, path: Path, distance: float) -> Tensor:
        tokens = self.tokenizer.convert_ids_to_tokens(residue_ids.tolist())
        sequence = "".join(token if len(token) == 1 else "X" for token in tokens)
        chains = read_file(path, [Protein("sequence", sequence)]).records
        matching = next((protein for protein in chains if protein.sequence_given), None)
        if matching is None:
            raise InputError(f"{path.name} has no chain with this sequence.")
        return torch.from_numpy(contact_map(matching.coordinates(), distance)).to(residue_ids.device)

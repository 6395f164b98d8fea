"""From a protein to its compartments and the residues behind them."""

import numpy as np
import torch

from models.checkpoints import Checkpoint
from models.protein.aggregators import Tokens
from models.protein.backbone import Backbone
from models.protein.contacts import CONTACT_DISTANCE, contact_map
from models.protein.labels import COMPARTMENTS, LEVEL
from models.protein.network import LocalizationNetwork
from models.protein.records import Protein
from models.protein.results import GraphKind, Localization, ResidueGraph, WeightKind
from models.protein.sequences import MAX_RESIDUES, cut_middle, kept_positions
from models.thresholds import decide


class Localizer:
    def __init__(self, checkpoint: Checkpoint, backbone: Backbone) -> None:
        self.card, self.backbone = checkpoint.card, backbone
        if tuple(label.name for label in self.card.labels.get(LEVEL, [])) != COMPARTMENTS:
            raise checkpoint.refusal("its labels are not DeepLoc's ten compartments, in order")
        self.aggregator = str(self.card.aggregator)
        try:
            self.network = LocalizationNetwork(self.aggregator, backbone.size, **self.card.aggregator_options)
        except (ValueError, TypeError) as error:
            raise checkpoint.refusal(f"this Locus has no such aggregator as {self.aggregator}") from error
        checkpoint.load_into(self.network)
        self.network.to(backbone.device)
        self.thresholds = np.array(self.card.thresholds[LEVEL])

    @torch.no_grad()
    def localize(self, protein: Protein, predict_contacts: bool = False) -> Localization:
        kept = kept_positions(len(protein.sequence))
        embedding = self.backbone.embed(cut_middle(protein.sequence))
        contacts = self.contacts(protein, predict_contacts) if self.network.reads_contacts else None
        links = contacts.links if contacts else None
        tokens = Tokens.from_arrays(embedding[0], embedding[1:-1], kept, links, self.backbone.device)
        pooled = self.network.aggregator.pool(tokens)
        probabilities = self.network(pooled.vector[None])[0].sigmoid().cpu().numpy()

        kind, kept_weights, weights = WeightKind.ATTENTION, pooled.attention, None
        if kept_weights is None:
            kind = WeightKind.CONTRIBUTION
            top_call = int((probabilities * decide(probabilities, self.thresholds)[0]).argmax())
            kept_weights = self.network.contributions(tokens, pooled.vector, top_call)
        if kept_weights is not None:
            weights = np.full(len(protein.sequence), np.nan)
            weights[kept] = kept_weights.cpu().numpy()

        graph = None
        if pooled.graph is not None:
            own = GraphKind.NEIGHBOURS if self.network.reads_contacts else GraphKind.SIMILARITY
            graph = ResidueGraph(contacts.kind if contacts else own, pooled.graph.cpu().numpy())
        return Localization(
            protein=protein,
            aggregator=self.aggregator,
            probabilities=probabilities,
            thresholds=self.thresholds,
            weights=weights,
            weight_kind=None if weights is None else kind,
            graph=graph,
            notices=(*protein.notices, *_cut_notice(len(protein.sequence))),
        )

    def contacts(self, protein: Protein, predict: bool) -> ResidueGraph | None:
        """The structure's contacts; for a bare sequence, ESM-2's guess if asked for."""
        if protein.chain:
            distance = getattr(self.network.aggregator, "contact_threshold", CONTACT_DISTANCE)
            coordinates = protein.coordinates()[kept_positions(len(protein.sequence))]
            return ResidueGraph(GraphKind.CONTACTS, contact_map(coordinates, distance))
        if predict:
            return ResidueGraph(
                GraphKind.PREDICTED, self.backbone.predict_contacts(cut_middle(protein.sequence))
            )
        return None


def _cut_notice(length: int) -> list[str]:
    if length <= MAX_RESIDUES:
        return []
    half = MAX_RESIDUES // 2
    return [
        f"ESM-2 reads {MAX_RESIDUES:,} residues at most. Both ends were kept, "
        f"and the middle ({half + 1}–{length - half:,}) was cut."
    ]

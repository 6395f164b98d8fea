"""From a protein to its compartments and the residues behind them."""

import numpy as np

from models.checkpoints import Checkpoint
from models.protein.aggregators import Tokens
from models.protein.backbone import Backbone
from models.protein.contacts import CONTACT_DISTANCE, contact_map
from models.protein.labels import COMPARTMENTS, LEVEL
from models.protein.network import Committee, LocalizationNetwork, Verdict
from models.protein.records import Protein
from models.protein.results import GraphKind, Localization, ResidueGraph
from models.protein.sequences import cut_middle, kept_positions
from models.protein.signals.finder import SignalFinder


class Localizer:
    def __init__(self, checkpoint: Checkpoint, backbone: Backbone, finder: SignalFinder | None) -> None:
        self.card, self.backbone, self.finder = checkpoint.card, backbone, finder
        card = checkpoint.card
        if tuple(label.name for label in card.labels.get(LEVEL, [])) != COMPARTMENTS:
            raise checkpoint.refusal("its labels are not DeepLoc's ten compartments, in order")
        self.aggregator = str(card.aggregator)
        try:
            self.committee = Committee(
                [
                    LocalizationNetwork(self.aggregator, backbone.size, **card.aggregator_options)
                    for _ in range(card.members)
                ]
            )
        except (ValueError, TypeError) as error:
            raise checkpoint.refusal(f"this Locus has no such aggregator as {self.aggregator}") from error
        checkpoint.load_into(self.committee.stored)
        self.committee.stored.to(backbone.device)
        self.thresholds = np.array(card.thresholds[LEVEL])

    def localize(
        self, protein: Protein, predict_contacts: bool = False, explain: bool = True
    ) -> Localization:
        length, limit = len(protein.sequence), self.card.max_residues
        contacts = self.contacts(protein, predict_contacts) if self.committee.reads_contacts else None
        verdict = self.judge(protein, contacts.links if contacts else None, explain)
        graph = None
        if verdict.graph is not None:
            own = GraphKind.NEIGHBOURS if self.committee.reads_contacts else GraphKind.SIMILARITY
            graph = ResidueGraph(contacts.kind if contacts else own, verdict.graph)
        signals, membrane = self.finder.find(protein.sequence) if self.finder else ([], None)
        return Localization(
            protein=protein,
            aggregator=self.aggregator,
            probabilities=verdict.probabilities,
            thresholds=self.thresholds,
            signals=tuple(signals),
            membrane=membrane,
            max_residues=limit,
            weights=verdict.weights,
            weight_kind=verdict.weight_kind,
            explained=COMPARTMENTS[verdict.explained],
            graph=graph,
            notices=(*protein.notices, *_cut_notice(length, limit)),
        )

    def judge(
        self,
        protein: Protein,
        links: np.ndarray | None = None,
        explain: bool = True,
        towards: int | None = None,
    ) -> Verdict:
        """This head's verdict, with weights along the full sequence: NaN where the middle was cut."""
        length, limit = len(protein.sequence), self.card.max_residues
        kept = kept_positions(length, limit)
        embedding = self.backbone.embed(cut_middle(protein.sequence, limit))
        tokens = Tokens.from_arrays(embedding[0], embedding[1:-1], kept, links, self.backbone.device)
        verdict = self.committee.judge(tokens, self.thresholds, explain, towards)
        if verdict.weights is None:
            return verdict
        weights = np.full(length, np.nan)
        weights[kept] = verdict.weights
        return verdict._replace(weights=weights)

    def contacts(self, protein: Protein, predict: bool) -> ResidueGraph | None:
        """The structure's contacts; for a bare sequence, ESM-2's guess if asked for."""
        limit = self.card.max_residues
        if protein.chain:
            distance = getattr(self.committee.aggregator, "contact_threshold", CONTACT_DISTANCE)
            coordinates = protein.coordinates()[kept_positions(len(protein.sequence), limit)]
            return ResidueGraph(GraphKind.CONTACTS, contact_map(coordinates, distance))
        if predict:
            links = self.backbone.predict_contacts(cut_middle(protein.sequence, limit))
            return ResidueGraph(GraphKind.PREDICTED, links)
        return None


def _cut_notice(length: int, limit: int) -> list[str]:
    if length <= limit:
        return []
    return [
        f"This model reads {limit:,} residues at most. Both ends were kept, "
        f"and the middle ({limit // 2 + 1}–{length - limit // 2:,}) was cut."
    ]

"""An accurate head and a fast one, answering as one."""

from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from models.cards import Card
from models.checkpoints import Checkpoint
from models.errors import InputError
from models.protein.aggregators import AGGREGATORS, Aggregator
from models.protein.backbone import Backbone
from models.protein.labels import COMPARTMENTS
from models.protein.localizer import Localizer
from models.protein.records import Protein
from models.protein.results import Localization, ResidueGraph

_CERTAIN = 1e-7


def average(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Of the logits, so that the residues' contributions average too."""
    return expit(logit(np.clip(np.stack([first, second]), _CERTAIN, 1 - _CERTAIN)).mean(axis=0))


def check_partner(aggregator: str, max_residues: int, partner: Card) -> None:
    for name in (aggregator, str(partner.aggregator)):
        if AGGREGATORS.get(name, Aggregator).shares is Aggregator.shares:
            raise InputError(f"Heads are averaged only if both give contributions, and {name} gives none.")
    if partner.max_residues < max_residues:
        raise InputError(f"The fast head reads only {partner.max_residues} residues, fewer than this one.")


class AveragedLocalizer(Localizer):
    """The partner reads at least as much of the protein, and supplies the signals, contacts and notices."""

    def __init__(self, checkpoint: Checkpoint, backbone: Backbone, partner: Localizer) -> None:
        super().__init__(checkpoint, backbone, partner.finder)
        check_partner(self.aggregator, self.card.max_residues, partner.card)
        self.partner, self.thresholds = partner, average(self.thresholds, partner.thresholds)

    def localize(
        self, protein: Protein, predict_contacts: bool = False, explain: bool = True
    ) -> Localization:
        fast = self.partner.localize(protein, explain=False)
        probabilities = average(self.judge(protein, explain=False).probabilities, fast.probabilities)
        result = replace(
            fast, aggregator=self.aggregator, probabilities=probabilities, thresholds=self.thresholds
        )
        result = replace(result, explained=result.localizations[0])
        if not explain:
            return result
        towards = COMPARTMENTS.index(result.explained)
        own, other = (head.judge(protein, towards=towards) for head in (self, self.partner))
        # A residue that this head did not read adds nothing to its logit.
        weights = np.mean([np.nan_to_num(np.array(own.weights)), np.array(other.weights)], axis=0)
        return replace(result, weights=weights, weight_kind=own.weight_kind)

    def contacts(self, protein: Protein, predict: bool) -> ResidueGraph | None:
        return self.partner.contacts(protein, predict)

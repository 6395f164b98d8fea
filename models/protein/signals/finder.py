"""From a protein to its sorting signals."""

import torch

from models.checkpoints import Checkpoint
from models.protein.backbone import Backbone
from models.protein.sequences import cut_middle, kept_positions
from models.protein.signals.kinds import KINDS, SIGNALS, Signal, find_signals
from models.protein.signals.network import SignalNetwork


class SignalFinder:
    def __init__(self, checkpoint: Checkpoint, backbone: Backbone) -> None:
        self.card, self.backbone = checkpoint.card, backbone
        if [label.id for label in self.card.labels.get(SIGNALS, [])] != list(KINDS):
            raise checkpoint.refusal("its labels are not DeepLoc's nine signals, in order")
        self.network = SignalNetwork(backbone.size)
        checkpoint.load_into(self.network)
        self.network.to(backbone.device)
        self._thresholds = dict(zip(KINDS, self.card.thresholds[SIGNALS], strict=True))

    def find(self, sequence: str) -> tuple[list[Signal], float]:
        """Signals of the kinds that work, and the probability of being in a membrane."""
        residues = self.backbone.embed(cut_middle(sequence))[1:-1]
        logits, membrane = self.network(torch.from_numpy(residues).to(self.backbone.device, torch.float32))
        signals = find_signals(logits.cpu().numpy(), kept_positions(len(sequence)))
        working = [signal for signal in signals if min(signal.score, 1) > self._thresholds[signal.kind]]
        return working, float(membrane.sigmoid())

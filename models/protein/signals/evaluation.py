"""Scoring the signal head."""

import numpy as np
import torch
from sklearn import metrics

from models.cards import Table
from models.protein.signals.annotations import Annotations
from models.protein.signals.kinds import KINDS, Signal, find_signals
from models.protein.signals.network import SignalNetwork

SIGNAL_TABLE = "signals"


@torch.no_grad()
def evaluate(network: SignalNetwork, known: Annotations, rows: np.ndarray) -> dict[str, Table]:
    """Signals are judged on the listed proteins and the cytoplasmic ones; membrane on all."""
    table = known.table
    table.encode(rows)
    found, membrane = {}, []
    for row in rows.tolist():
        logits, membrane_logit = network(table.tokens(row).residues)
        found[row] = {signal.kind: signal for signal in find_signals(logits.cpu().numpy(), table.kept(row))}
        membrane.append(bool(membrane_logit > 0))
    cytoplasmic = known.cytoplasmic(rows).tolist()
    signals: Table = {}
    for kind, name in KINDS.items():
        spans = {row: known.spans[row].get(kind, []) for row in found if row in known.spans}
        if kind == "SP":  # Theirs is often not listed.
            spans = {row: own for row, own in spans.items() if own or "GPI" not in known.spans[row]}
        if any(spans.values()):
            calls = {row: own[kind] for row, own in found.items() if kind in own}
            signals[name] = _figures(spans, calls, cytoplasmic)
    tables = {SIGNAL_TABLE: signals}
    if (stated := np.isfinite(table.membrane[rows])).any():
        truth, called = table.membrane[rows][stated] == 1, np.array(membrane)[stated]
        figures = {
            "Accuracy": metrics.accuracy_score,
            "F1": metrics.f1_score,
            "MCC": metrics.matthews_corrcoef,
        }
        scored = {title: round(float(figure(truth, called)), 4) for title, figure in figures.items()}
        tables["membrane"] = {"Membrane or soluble": {"Count": len(truth)} | scored}
    return tables


def _figures(
    spans: dict[int, list[tuple[int, int]]], calls: dict[int, Signal], cytoplasmic: list[int]
) -> dict[str, float]:
    """A call is right if it overlaps a known span of its kind."""
    errors = [
        max(abs(call.start - start), abs(call.stop - stop))
        for row, call in calls.items()
        for start, stop in [
            span for span in spans.get(row, []) if call.start < span[1] and span[0] < call.stop
        ][:1]
    ]
    known, alarms = sum(map(bool, spans.values())), sum(row in calls for row in cytoplasmic)
    figures = {
        "Known": known,
        "F1": round(2 * len(errors) / (known + alarms + sum(row in calls for row in spans)), 4),
        "False alarms": round(alarms / max(len(cytoplasmic), 1), 4),
    }
    if errors:
        figures["Boundary error, median"] = float(np.median(errors))
        figures["Boundary error, mean"] = round(float(np.mean(errors)), 4)
    return figures

import numpy as np
import pytest

from models.errors import InputError
from models.metrics import measure
from models.thresholds import check_threshold, choose_thresholds, decide


def test_each_label_has_its_own_threshold_and_an_empty_row_falls_back():
    chosen, fallback = decide(np.array([[0.5, 0.3, 0.1], [0.4, 0.1, 0.45]]), np.array([0.5, 0.2, 0.9]))
    assert chosen.tolist() == [[True, True, False], [False, False, True]]
    assert fallback.tolist() == [False, True]


def test_chosen_thresholds_separate_labels_whose_scores_are_on_different_scales():
    truth = np.random.default_rng(0).random((300, 2)) < 0.6
    truth = truth[truth.any(axis=1)]
    scores = np.where(truth, [0.35, 0.95], [0.1, 0.55])
    assert (decide(scores, choose_thresholds(scores, truth))[0] == truth).all()


@pytest.mark.parametrize("value", [-0.1, 35, float("nan"), None, "0.5"])
def test_a_threshold_outside_zero_to_one_is_refused(value):
    with pytest.raises(InputError):
        check_threshold(value)


def test_figures_match_a_count_by_hand():
    truth = np.array([[1, 0], [1, 1], [0, 1], [1, 0]], dtype=bool)
    chosen = np.array([[1, 0], [1, 0], [0, 1], [0, 1]], dtype=bool)
    figures = measure(chosen * 0.9, chosen, truth, ["a", "b"])
    assert (figures.exact_match, figures.jaccard, figures.micro_f1, figures.macro_f1) == (
        0.5,
        0.625,
        0.6667,
        0.65,
    )
    assert figures.mcc == {"a": 0.5774, "b": 0}

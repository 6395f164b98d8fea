import numpy as np
import pytest
from sklearn.metrics import f1_score, precision_score, recall_score

from models.metrics import calibration_error, measure, micro_f1_gain
from models.thresholds import decide


def test_true_probabilities_are_calibrated_and_a_bias_is_measured():
    random = np.random.default_rng(0)
    chances = random.uniform(0.1, 0.8, (20_000, 3))
    truth = random.random(chances.shape) < chances
    assert calibration_error(chances, truth) < 0.01
    assert calibration_error(chances + 0.1, truth) == pytest.approx(0.1, abs=0.01)


def test_the_curve_agrees_with_scikit_learn_and_the_interval_narrows_with_more_records():
    random = np.random.default_rng(0)
    scores = random.random((1600, 4))
    truth, (chosen, _) = random.random(scores.shape) < scores, decide(scores, 0.35)
    few, many = (measure(scores[:n], chosen[:n], truth[:n], "abcd") for n in (100, 1600))
    point = many.precision_recall[35]
    expected = [figure(truth, chosen, average="micro") for figure in (precision_score, recall_score)]
    assert [point.precision, point.recall, point.f1] == pytest.approx([*expected, many.micro_f1], abs=2e-4)
    assert np.ptp(few.micro_f1_interval) / np.ptp(many.micro_f1_interval) == pytest.approx(4, rel=0.25)


def test_a_small_steady_gain_shows_when_both_are_judged_on_the_same_records():
    random = np.random.default_rng(0)
    truth = random.random((1000, 4)) < 0.4
    baseline = truth ^ (random.random(truth.shape) < 0.2)
    better = np.concatenate([truth[:20], baseline[20:]])
    low, high = micro_f1_gain(better, baseline, truth)
    assert (
        0 < low < f1_score(truth, better, average="micro") - f1_score(truth, baseline, average="micro") < high
    )
    assert high < 0.01 and micro_f1_gain(baseline, baseline, truth) == (0, 0)

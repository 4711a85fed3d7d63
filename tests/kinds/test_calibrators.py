"""Calibrators against the truth from which their data were drawn."""

import msgspec
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import softmax

from panelist.kinds.classes.outcome import Classes
from panelist.kinds.continuous.outcome import Continuous
from panelist.kinds.survival.outcome import Survival
from panelist.outcomes.base import Aim

NOISES = {
    "normal": lambda x, noise: x + noise,
    "skewed": lambda x, noise: x + np.exp(noise) - 1.65,
    "growing": lambda x, noise: x * np.exp(0.5 * noise - 0.125),
}


def fitted(outcome, scores, weights=None, aim=None):
    weights = np.ones(len(outcome), np.int64) if weights is None else weights
    calibrator = outcome.calibrator.fit(scores, outcome, weights, aim or Aim())
    assert msgspec.json.decode(msgspec.json.encode(calibrator), type=type(calibrator)) == calibrator
    return calibrator


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("count", [25, 60, 300])
def test_intervals_cover_new_values_small_and_large(noise, count):
    rng, covered = np.random.default_rng(0), []
    for _ in range(200):
        scores = rng.lognormal(0, 0.6, count + 300)
        values = NOISES[noise](scores, rng.normal(size=len(scores)))
        limits = fitted(Continuous(values[:count]), scores[:count]).predictions(scores)
        inside = (limits["low"] <= values) & (values <= limits["high"])
        covered.append(inside[count:][np.argsort(scores[count:])])
    assert 0.935 < np.mean(covered) < 0.965
    assert np.reshape(covered, (-1, 3, 100)).mean(axis=(0, 2)).min() > 0.9


def survival_cohort(rng, count):
    scores = rng.normal(size=count)
    failure, end = rng.exponential(np.exp(-scores)), rng.exponential(1.0, count)
    return Survival(np.minimum(failure, end), failure < end), scores


def test_risks_are_the_true_ones_whatever_the_scores_scale():
    outcome, scores = survival_cohort(np.random.default_rng(1), 6000)
    found = fitted(outcome, 7 + 30 * scores, aim=Aim(horizon=0.5)).predictions(7 + 30 * scores)
    assert_allclose(found["risk"], -np.expm1(-0.5 * np.exp(scores)), atol=0.025)
    assert found["group"][np.argsort(scores)].tolist() == [0] * 2000 + [1] * 2000 + [2] * 2000


def test_risks_of_perfect_backward_and_tied_scores():
    outcome, falling = Survival(np.arange(20), np.ones(20, int)), -np.arange(20.0)
    perfect = fitted(outcome, falling).predictions(falling)["risk"]
    assert (np.diff(perfect) <= 0).all()
    assert 0 < perfect[-1] < 0.05 < 0.95 < perfect[0]
    assert fitted(outcome, -falling).slope == 0
    marker = 1.0 * (falling > -10)
    assert fitted(outcome, marker).predictions(marker)["group"].tolist() == [2] * 10 + [0] * 10
    assert set(fitted(outcome, 0 * marker).predictions(0 * marker)["group"]) == {1}


def class_cohort(rng, count):
    shares = np.array([0.7, 0.2, 0.1])
    y = rng.choice(3, count, p=shares)
    evidence = np.eye(3)[y] + rng.normal(size=(count, 3))
    return Classes(y, ("A", "B", "C")), evidence, softmax(evidence + np.log(shares), axis=1)


def test_class_probabilities_are_the_true_ones_and_rare_classes_are_called():
    outcome, evidence, truth = class_cohort(np.random.default_rng(2), 8000)
    scores = 40 * evidence + [5, -90, 0]
    found = fitted(outcome, scores).predictions(scores)
    assert_allclose(found["probability"], truth, atol=0.04)
    assert np.mean(found["predicted"] == evidence.argmax(axis=1)) > 0.97
    assert fitted(outcome, -scores).slope == 0


@pytest.mark.parametrize("kind", ["continuous", "survival", "classes"])
def test_rows_of_no_weight_and_models_that_failed(kind):
    rng = np.random.default_rng(3)
    outcome, scores, *_ = (class_cohort if kind == "classes" else survival_cohort)(rng, 80)
    if kind == "continuous":
        outcome = Continuous(outcome.time)
    weights = rng.integers(0, 3, 80)
    kept = weights > 0
    expected = fitted(outcome.take(kept), scores[kept], weights[kept])
    assert fitted(outcome, scores, weights) == expected
    blank = outcome.calibrator.uninformed(outcome, weights, Aim())
    for column in blank.predictions(outcome.blank_scores(weights, 4)).values():
        assert np.isfinite(column).all()
        assert not np.ptp(column, axis=0).any()

import json

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import norm

from panelist.kinds.binary.curves import GRID, expected_curves, observed_curves
from panelist.kinds.binary.outcome import Binary
from panelist.validation.intervals import Interval, external_interval


def expected(score, y, auc=None):
    groups = np.arange(len(y))
    return expected_curves(
        expit(score), y, groups, auc or external_interval(score, Binary(y), groups)
    )


@pytest.mark.parametrize("shift", [0, 1.5])
def test_bands_cover_the_curves_of_two_normal_classes(shift):
    rng, y, at = np.random.default_rng(0), (np.arange(60) < 20).astype(int), [5, 10, 50]
    sensitivity = norm.cdf(shift + norm.ppf(GRID[at]))
    precision = 0.5 / (0.5 + 2 * norm.sf(shift))  # at a recall of a half
    covered = []
    for score in rng.standard_normal((100, 60)) + shift * y:
        for found in observed_curves(score, y, np.arange(60)), expected(score, y):
            roc, curve = found["roc"], found["precision_recall"]
            low, high = (
                np.append(np.take(roc[end], at), curve[end][49]) for end in ("low", "high")
            )
            truth = np.append(sensitivity, precision)
            covered.append((low <= truth) & (truth <= high))
    assert np.reshape(covered, (100, -1)).mean(axis=0).min() >= 0.9


def test_copies_of_a_sample_do_not_narrow_the_band():
    y = np.arange(40) % 2
    score, groups = np.random.default_rng(0).standard_normal(40) + y, np.arange(40)
    once = observed_curves(score, y, groups)["roc"]
    copies = score.repeat(5), y.repeat(5)
    assert observed_curves(*copies, groups.repeat(5))["roc"] == once
    assert observed_curves(*copies, np.arange(200))["roc"]["low"][20] > once["low"][20] + 0.1


@pytest.mark.parametrize("area", [0.4, 0.5, 0.75, 0.95])
def test_the_area_is_the_corrected_auc(area):
    y = np.arange(200) % 2
    score = np.random.default_rng(0).standard_normal(200) + y
    roc = expected(score, y, Interval(area, area - 0.04, area + 0.04))["roc"]
    assert np.trapezoid(roc["sensitivity"], GRID) == pytest.approx(area, abs=0.005)


def test_a_marker_of_half_the_cases_keeps_its_shape():
    y = np.arange(2000) % 2
    score = np.random.default_rng(0).standard_normal(2000) + 8 * (np.arange(2000) % 4 == 1)
    drawn = expected(score, y)["roc"]["sensitivity"]
    assert drawn[1:] == pytest.approx(0.5 + GRID[1:] / 2, abs=0.04)


@pytest.mark.parametrize("slope", [-2000, 0, 2000])
@pytest.mark.parametrize("samples", [2, 6, 40])
def test_degenerate_scores_give_valid_curves(slope, samples):
    y = np.arange(samples) % 2
    score, area = slope * (y - 0.5), (np.sign(slope) + 1) / 2
    auc = Interval(area, max(area - 0.3, 0), min(area + 0.3, 1))
    for found in observed_curves(score, y, np.arange(samples)), expected(score, y, auc):
        json.dumps(found, allow_nan=False)
        for name, key in ("roc", "sensitivity"), ("precision_recall", "precision"):
            stacked = [found[name][each] for each in ("low", key, "high")]
            assert (np.diff(stacked, axis=0, prepend=0, append=1) >= 0).all()
        assert found["roc"]["sensitivity"][50] == pytest.approx(area, abs=0.01)

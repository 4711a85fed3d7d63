import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from panelist.kinds.binary.platt import fit_calibration

Y = (np.arange(60) < 15).astype(int)
ONCE = np.ones(60, int)


@pytest.mark.parametrize("shift", [1.0, 50.0])
def test_fit_is_logistic_regression_on_platts_targets_of_repeated_rows(shift):
    rng = np.random.default_rng(0)
    scores, weights = rng.normal(shift * Y), rng.integers(3, size=60)
    x, y = scores.repeat(weights), Y.repeat(weights)
    targets = np.where(y, (y.sum() + 1) / (y.sum() + 2), 1 / ((1 - y).sum() + 2))
    fit = LogisticRegression(C=1e12, tol=1e-10).fit(
        np.r_[x, x][:, None], np.repeat([1, 0], len(x)), np.r_[targets, 1 - targets]
    )
    scores[weights == 0] = np.nan
    expected = fit.coef_.item(), fit.intercept_.item()
    assert fit_calibration(scores, Y, weights) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("scores", [np.zeros(60), np.full(60, 0.1), 0.3 + 1e-16 * Y, -1.0 * Y])
def test_constant_or_reversed_scores_give_the_share_of_positives(scores):
    slope, intercept = fit_calibration(scores, Y, ONCE)
    assert slope == 0
    assert expit(intercept) == pytest.approx(0.25, abs=0.005)


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_the_scores_units_do_not_matter(unit):
    scores = np.random.default_rng(0).normal(Y)
    slope, intercept = fit_calibration(scores, Y, ONCE)
    assert fit_calibration(unit * scores, Y, ONCE) == pytest.approx((slope / unit, intercept))

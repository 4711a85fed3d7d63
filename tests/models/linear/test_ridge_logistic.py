from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from panelist.data.preparation.training import Training
from panelist.models.linear.logistic import COVARIATE_PENALTY, RidgeLogistic


@pytest.mark.parametrize("width", [1, 12, 80, 1100])
@pytest.mark.parametrize(("penalty", "forced"), [(0.01, 0), (1.0, 1), (50.0, 1)])
def test_equals_scikit_learn_on_repeated_standardised_rows(width, penalty, forced):
    rng = np.random.default_rng(width)
    X = rng.standard_normal((60, width)) + rng.standard_normal((60, 1))
    y, weights = X[:, 0] + rng.standard_normal(60) > 0.5, rng.poisson(1, 60)
    X = X * rng.lognormal(0, 3, width) + 100
    data = replace(Training.of(X, y, weights), forced=forced)
    rule = RidgeLogistic(penalty).train(data, rng)

    rows = np.repeat(np.arange(60), weights)
    penalties = np.where(np.arange(width) < forced, COVARIATE_PENALTY, penalty)
    Z = StandardScaler().fit(X[rows]).transform(X) / np.sqrt(penalties)
    reference = LogisticRegression(solver="newton-cg", tol=1e-11).fit(Z[rows], y[rows])
    assert_allclose(rule.score(data.columns), reference.decision_function(Z), atol=1e-5)


@pytest.mark.parametrize("width", [2, 40])
def test_constant_terms_give_the_base_rate(width):
    X = np.full((4, width), 0.1)
    model = RidgeLogistic().fit(X, [0, 0, 0, 1])
    assert not model.coef_.any()
    assert_allclose(model.predict_proba(X)[:, 1], 0.25)


def test_a_covariate_that_separates_the_classes_stays_finite():
    X = np.random.default_rng(0).standard_normal((50, 3))
    data = replace(Training.of(X, X[:, 0] > 0), forced=1)
    rule = RidgeLogistic().train(data, np.random.default_rng(0))
    assert 5 < rule.coefficients[0] < 100
    assert_array_equal(rule.score(data.columns) > 0, data.y)


@pytest.mark.parametrize("penalty", [0, -1.0, np.nan, "high"])
def test_a_bad_penalty_is_named(penalty):
    with pytest.raises(ValueError, match="penalty must be a positive number"):
        RidgeLogistic(penalty).fit(np.eye(2), [0, 1])

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import zscore
from sklearn.linear_model import LinearRegression, LogisticRegression, lars_path

from panelist.classifiers.stagewise import CONTENDERS, Contest, Stagewise
from panelist.data.preparation.training import Training


def skewed(rows=200, width=5):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((rows, width)) + 0.5 * rng.standard_normal((rows, 1))
    y = X[:, :4] @ [1.5, 1, -1, 0.5] + rng.logistic(size=rows) > 0
    return 100 + np.exp(X / 2) * rng.lognormal(0, 2, width), y


def train(data, **parameters):
    return Stagewise(**parameters).train(data, np.random.default_rng(0))


def direction(coefficients):
    return coefficients / np.linalg.norm(coefficients)


@pytest.mark.parametrize("forced", [0, 2, 5])
def test_without_shrinkage_it_is_least_squares_put_on_the_logit_scale(forced):
    X, y = skewed()
    Z = zscore(X)
    Z[:, forced:] = np.arcsinh(Z[:, forced:] / 2)
    index = zscore(LinearRegression().fit(Z, y).predict(Z))[:, None]
    expected = LogisticRegression(tol=1e-10).fit(index, y).decision_function(index)
    data = replace(Training.of(X, y), forced=forced)
    assert_allclose(train(data, shrinkage=0).score(data.columns), expected, atol=0.01)


def test_it_is_the_lasso_soon_after_the_last_entry():
    X, y = skewed(width=4)
    softened = np.arcsinh(zscore(X) / 2)
    knots, _, path = lars_path(zscore(softened), zscore(y * 1.0), method="lasso")
    expected = (0.7 * path[:, -2] + 0.3 * path[:, -1]) / softened.std(axis=0)
    assert len(knots) == 5
    found = train(Training.of(X, y)).linear.coefficients
    assert_allclose(direction(found), direction(expected), atol=0.02)
    assert found.all()


def test_blended_correlations_give_the_solution_of_their_normal_equations():
    X, y = skewed()
    softened = np.arcsinh(zscore(X) / 2)
    r = np.corrcoef(softened.T, y)
    expected = np.linalg.solve((0.6 * r + 0.4 * r**5)[:-1, :-1], r[-1, :-1]) / softened.std(axis=0)
    found = Contest.of(Training.of(X, y)).walk(0.4, None, 0.0)[0]
    assert_allclose(direction(found), direction(expected), atol=1e-3)


def test_covariates_are_never_shrunk():
    X, y = skewed()
    data = replace(Training.of(X, y), forced=2)
    coefficients = train(data).linear.coefficients
    markers = np.arcsinh(zscore(X[:, 2:]) / 2) @ coefficients[2:]
    # Up to the common scale, their coefficients are those of y less the markers' part.
    on_y, on_markers = LinearRegression().fit(zscore(X[:, :2]) / 2, np.c_[y, markers]).coef_
    assert_allclose(direction(coefficients[:2] + on_markers), direction(on_y), atol=1e-8)


@pytest.mark.parametrize(("width", "forced"), [(6, 0), (6, 2), (CONTENDERS + 50, 1)])
def test_a_weight_is_repeated_rows_and_absent_rows_influence_nothing(width, forced):
    X, y = skewed(60, width)
    weights = np.random.default_rng(1).poisson(1, 60)
    rows = np.repeat(np.arange(60), weights)
    X[weights == 0] *= 50
    weighted = train(replace(Training.of(X, y, weights), forced=forced))
    repeated = train(replace(Training.of(X[rows], y[rows]), forced=forced))
    assert_allclose(weighted.score(X.T.copy()), repeated.score(X.T.copy()), atol=1e-6)


def test_a_row_scores_the_same_alone_and_among_others():
    X, y = skewed(37)
    model = Stagewise().fit(X, y)
    alone = [model.decision_function(row[None])[0] for row in X]
    assert_array_equal(model.decision_function(X), alone)


def test_constant_terms_give_the_base_rate():
    X = np.full((4, 3), 0.1)
    assert_allclose(Stagewise().fit(X, [0, 0, 0, 1]).predict_proba(X)[:, 1], 0.25)


def test_a_covariate_that_equals_the_outcome_leaves_the_markers_nothing():
    X, y = skewed()
    rule = train(replace(Training.of(np.c_[y, y, X], y), forced=2))
    assert not rule.linear.coefficients[2:].any()
    assert_array_equal(rule.score(np.c_[y, y, X].T.copy()) > 0, y)


@pytest.mark.parametrize("damage", [{"centre": np.zeros(2)}, {"forced": 6}, {"forced": 0.5}])
def test_a_damaged_rule_is_rejected(damage):
    rule = train(Training.of(*skewed()))
    rule.check(5)
    with pytest.raises(ValueError, match="match the terms"):
        replace(rule, **damage).check(5)


def test_a_bad_shrinkage_is_named():
    with pytest.raises(ValueError, match="shrinkage must be a number from 0 to 1"):
        Stagewise(shrinkage=1.5).fit(*skewed())

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize_scalar
from scipy.special import logsumexp
from scipy.stats import zscore
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LinearRegression, LogisticRegression, lars_path

from panelist.classifiers import Stagewise
from panelist.data.preparation.training import Training
from panelist.kinds.binary.outcome import Binary
from panelist.kinds.classes.outcome import Classes
from panelist.kinds.continuous.outcome import Continuous
from panelist.kinds.survival.outcome import Survival
from panelist.models.linear.stagewise import CONTENDERS, Contest

KINDS = ["binary", "continuous", "survival", "classes"]


def skewed(rows=200, width=5):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((rows, width)) + 0.5 * rng.standard_normal((rows, 1))
    y = X[:, :4] @ [1.5, 1, -1, 0.5] + rng.logistic(size=rows) > 0
    return 100 + np.exp(X / 2) * rng.lognormal(0, 2, width), y


def outcome_of(kind, X):
    rng = np.random.default_rng(1)
    signal = zscore(X[:, :3]) @ [1, -0.7, 0.5]
    values = signal + rng.standard_normal(len(X))
    return {
        "binary": Binary((values > 0) * 1),
        "continuous": Continuous(50 + 1e-3 * values),
        "survival": Survival(rng.exponential(np.exp(-signal)), rng.random(len(X)) < 0.7),
        "classes": Classes(np.digitize(values, [-0.5, 1]), ("a", "b", "c")),
    }[kind]


def softened(X):
    return np.arcsinh(zscore(X) / 2)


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


@pytest.mark.parametrize("forced", [0, 2])
def test_without_shrinkage_a_continuous_outcome_gets_least_squares(forced):
    X, _ = skewed()
    outcome, Z = outcome_of("continuous", X), np.c_[X[:, :forced], softened(X)[:, forced:]]
    data = replace(Training.of(X, outcome), forced=forced)
    expected = LinearRegression().fit(Z, outcome.values).predict(Z)
    assert_allclose(train(data, shrinkage=0).score(data.columns) - 50, expected - 50, atol=3e-6)


def test_survival_scores_are_log_relative_hazards():
    X = np.random.default_rng(0).standard_normal((1000, 4))
    outcome = outcome_of("survival", X)
    scores = train(Training.of(X, outcome)).score(X.T.copy())
    latest_first = np.argsort(-outcome.time)

    def partial_loss(slope):
        logs = slope * scores[latest_first]
        return outcome.event[latest_first] @ (np.logaddexp.accumulate(logs) - logs)

    assert minimize_scalar(partial_loss).x == pytest.approx(1, abs=0.01)
    assert np.corrcoef(scores, X[:, :3] @ [1, -0.7, 0.5])[0, 1] > 0.98


def test_without_shrinkage_several_classes_get_discriminant_analysis():
    X, _ = skewed()
    outcome = outcome_of("classes", X)
    scores = train(Training.of(X, outcome), shrinkage=0).score(X.T.copy())
    reference = LinearDiscriminantAnalysis(solver="lsqr").fit(softened(X), outcome.y)
    assert_allclose(logsumexp(scores, axis=1), 0, atol=1e-12)
    assert_allclose(np.exp(scores), reference.predict_proba(softened(X)), atol=0.02)


def test_classes_that_separate_or_are_absent_get_finite_scores():
    y = np.arange(30) % 3
    X = np.eye(3)[y]
    scores = train(Training.of(X, Classes(y, tuple("abcd")))).score(X.T.copy())
    assert np.isfinite(scores).all()
    assert_array_equal(scores.argmax(axis=1), y)


@pytest.mark.parametrize("rows", [200, 5000])
def test_it_is_the_lasso_soon_after_the_last_entry_or_near_the_noise(rows):
    X, y = skewed(rows, width=4)
    knots, _, path = lars_path(zscore(softened(X)), zscore(y * 1.0), method="lasso")
    assert len(knots) == 5
    end = 0.5 * min(1, 3 / np.sqrt(rows) / knots[-2])
    expected = (end * path[:, -2] + (1 - end) * path[:, -1]) / softened(X).std(axis=0)
    found = train(Training.of(X, y)).linear.coefficients
    assert_allclose(direction(found), direction(expected), atol=0.02)
    assert found.all()


def test_blended_correlations_give_the_solution_of_their_normal_equations():
    X, y = skewed()
    r = np.corrcoef(softened(X).T, y)
    expected = np.linalg.solve((0.6 * r + 0.4 * r**5)[:-1, :-1], r[-1, :-1])
    (found,), _ = Contest.of(Training.of(X, y), np.ones(5)).walk(5, 0.4, 0.0)
    assert_allclose(found, expected, atol=1e-3)


def test_covariates_are_never_shrunk():
    X, y = skewed()
    data = replace(Training.of(X, y), forced=2)
    coefficients = train(data).linear.coefficients
    markers = np.arcsinh(zscore(X[:, 2:]) / 2) @ coefficients[2:]
    # Up to the common scale, their coefficients are those of y less the markers' part.
    on_y, on_markers = LinearRegression().fit(zscore(X[:, :2]) / 2, np.c_[y, markers]).coef_
    assert_allclose(direction(coefficients[:2] + on_markers), direction(on_y), atol=1e-8)


@pytest.mark.parametrize(("width", "forced"), [(6, 0), (6, 2), (CONTENDERS + 50, 1)])
@pytest.mark.parametrize("kind", KINDS)
def test_a_weight_is_repeated_rows_and_absent_rows_influence_nothing(kind, width, forced):
    X, _ = skewed(60, width)
    y = outcome_of(kind, X)
    weights = np.random.default_rng(1).poisson(1, 60)
    rows = np.repeat(np.arange(60), weights)
    X[weights == 0] *= 50
    weighted = train(replace(Training.of(X, y, weights), forced=forced))
    repeated = train(replace(Training.of(X[rows], y.take(rows)), forced=forced))
    assert_allclose(weighted.score(X.T.copy()), repeated.score(X.T.copy()), atol=1e-6)


def test_a_row_scores_the_same_alone_and_among_others():
    X, y = skewed(37)
    model = Stagewise().fit(X, y)
    alone = [model.decision_function(row[None])[0] for row in X]
    assert_array_equal(model.decision_function(X), alone)


def test_constant_terms_give_the_base_rate():
    X = np.full((4, 3), 0.1)
    assert_allclose(Stagewise().fit(X, [0, 0, 0, 1]).predict_proba(X)[:, 1], 0.25)


@pytest.mark.parametrize("kind", KINDS[1:])
def test_constant_terms_give_what_the_outcomes_alone_say(kind):
    outcome, ones = outcome_of(kind, skewed()[0]), np.ones(200, np.int64)
    scores = train(Training.of(np.ones((200, 2)), outcome)).score(np.ones((2, 1)))
    means = outcome.response(ones).mean(axis=1)
    assert_allclose(np.exp(scores[0]) if kind == "classes" else scores, means, atol=1e-12)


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

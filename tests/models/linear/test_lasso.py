from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit

from panelist.classifiers import LogisticLasso
from panelist.data.preparation.training import Training
from panelist.kinds.binary.outcome import Binary
from panelist.models.linear import lasso_path
from panelist.models.linear.lasso_path import LassoProblem

REFERENCE = Path(__file__).parents[2] / "reference" / "lasso"
CASES = ["wide", "tall", "separable", "bootstrap", "covariates"]


def glmnet_case(name):
    table = pd.read_csv(REFERENCE / f"{name}_data.csv")
    data = Training.of(table.iloc[:, 3:].to_numpy(), table.y, table.weight)
    data = replace(data, forced=2 if name == "covariates" else 0)
    return data, table.fold.to_numpy() - 1, pd.read_csv(REFERENCE / f"{name}_path.csv")


def coefficients(path):
    rules = [path.rule(step) for step in range(len(path.penalties))]
    return np.array([[rule.intercept, *rule.coefficients] for rule in rules])


def awkward(seed):
    """Weighted rows with copied, dependent, constant, rare and heavy-tailed columns."""
    rng = np.random.default_rng(seed)
    rows, width = rng.integers(6, 70), rng.integers(1, 12)
    normal = rng.standard_normal((rows, width))
    levels = rng.integers(3, size=(rows, width))
    kinds = [
        normal,
        -2 * normal[:, :1],
        normal + 1e-3 * rng.standard_normal((rows, width)),
        np.hstack([levels == level for level in range(3)]),
        rng.random((rows, 5 * width)) < 0.05,
        rng.standard_cauchy((rows, width)),
        np.full((rows, 1), 0.1),
    ]
    X = np.hstack([kinds[kind] for kind in rng.permutation(7)[: rng.integers(2, 8)]])
    y = rng.random(rows) < expit(rng.choice([0, 2, 30]) * (normal[:, 0] + levels[:, 0] - 1))
    weights = rng.poisson(1, rows)
    y[:2], weights[:2] = [False, True], 1
    return Training.of(X, y, weights)


def optimality_gap(data, rule, penalty):
    """How far the gradient is from the lasso's optimality conditions."""
    shares = data.weights / data.weights.sum()
    centred = data.columns - (data.columns @ shares)[:, None]
    scale = np.sqrt(centred**2 @ shares)
    residual = shares * (data.y - expit(rule.score(data.columns)))
    gradient = centred @ residual / np.where(scale > 1e-12, scale, np.inf)
    sign = np.sign(rule.coefficients)
    gaps = np.where(sign == 0, np.abs(gradient) - penalty, np.abs(gradient - penalty * sign))
    return max(gaps.max(), abs(residual.sum()))


@pytest.mark.parametrize("name", CASES)
def test_path_and_cross_validated_deviance_are_glmnets(name):
    data, folds, expected = glmnet_case(name)
    problem = LassoProblem.of(data)
    path = problem.path()
    assert_allclose(path.penalties, expected.penalty, rtol=1e-5)
    assert_allclose(coefficients(path), expected.iloc[:, 2:], atol=1e-3)
    deviance = problem.deviance(path, folds)
    assert_allclose(deviance, expected.deviance, rtol=1e-3)
    assert np.argmin(deviance) == np.argmin(expected.deviance)


@pytest.mark.parametrize("name", ["wide", "tall", "covariates"])
def test_the_routes_for_large_problems_give_the_same_path(name, monkeypatch):
    monkeypatch.setattr(lasso_path, "NEWTON_SLOTS", 2 if name == "covariates" else 6)
    monkeypatch.setattr(lasso_path, "PATH_TOLERANCE", 1e-7)  # as glmnet needed for the reference
    monkeypatch.setattr(lasso_path, "LARGEST_COPY", 0)
    data, _, expected = glmnet_case(name)
    assert_allclose(coefficients(LassoProblem.of(data).path()), expected.iloc[:, 2:], atol=1e-3)


@pytest.mark.parametrize("seed", range(40))
def test_every_step_is_optimal_on_awkward_data(seed):
    data = awkward(seed)
    path = LassoProblem.of(data).path()
    for step, penalty in enumerate(path.penalties):
        assert optimality_gap(data, path.rule(step), penalty) < 2e-5 + 1e-3 * penalty


@pytest.mark.parametrize("penalty", [5.0, 0.1, 1e-3, 1e-6])
def test_a_fixed_penalty_is_met_exactly(penalty):
    data, _, _ = glmnet_case("wide")
    model = LogisticLasso(penalty=penalty).fit(data.columns.T, data.y)
    assert model.penalty_ == pytest.approx(penalty)
    assert optimality_gap(data, model.rule_, penalty) < 1e-3 * penalty


def test_fit_keeps_the_path_and_predicts_at_its_least_deviance():
    data, _, expected = glmnet_case("tall")
    X = data.columns.T
    model = LogisticLasso(random_state=0).fit(X, data.y)
    assert_allclose(model.coef_path_, expected.iloc[:, 3:], atol=1e-3)
    best = np.argmin(model.cv_deviance_)
    assert model.penalty_ == model.penalties_[best]
    logits = X @ model.coef_path_[best] + model.intercept_path_[best]
    assert_allclose(model.predict_proba(X)[:, 1], expit(logits))


@pytest.mark.parametrize("largest_copy", [0, 10**6])
def test_rows_of_weight_zero_influence_nothing(largest_copy, monkeypatch):
    monkeypatch.setattr(lasso_path, "LARGEST_COPY", largest_copy)
    data, _, _ = glmnet_case("bootstrap")
    absent = data.weights == 0
    changed = replace(
        data, columns=np.where(absent, 1e6, data.columns), outcome=Binary(data.y ^ absent)
    )
    one, other = (LogisticLasso().train(each, np.random.default_rng(0)) for each in (data, changed))
    assert one.coefficients.any()
    assert_array_equal(one.coefficients, other.coefficients)


@pytest.mark.parametrize("column", [[1, 1, 1, 1, 1, 1, 1, 1], [0, 1, 0, 1, 0, 1, 0, 1]])
def test_a_useless_term_gives_a_constant_score(column):
    X, y = np.c_[column], [0, 0, 0, 0, 0, 0, 1, 1]
    assert_allclose(LogisticLasso().fit(X, y).predict_proba(X)[:, 1], 0.25)


def test_a_class_of_one_row_needs_no_folds():
    X, y = np.c_[[9.0, *np.linspace(0, 1, 19)]], np.arange(20) == 0
    assert_array_equal(LogisticLasso().fit(X, y).predict(X), y)


def test_covariates_that_separate_the_classes_stay_finite():
    data, _, _ = glmnet_case("tall")
    data = replace(data, outcome=Binary((data.columns[0] > 0).astype(np.int64)), forced=1)
    rule = LogisticLasso().train(data, np.random.default_rng(0))
    assert np.isfinite(rule.coefficients).all()
    assert_array_equal(rule.score(data.columns) > 0, data.y)


@pytest.mark.parametrize("bad", [{"penalty": 0}, {"penalty": "min"}, {"folds": 1}])
def test_bad_parameters_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        LogisticLasso(**bad).fit(np.eye(4), [0, 0, 1, 1])


@pytest.mark.parametrize(("effect", "ends_early"), [(0.0, True), (3.0, False)])
def test_many_indicators_end_a_path_only_past_its_best_penalty(effect, ends_early):
    rng = np.random.default_rng(0)
    level, numbers = np.arange(2400) % 300, rng.normal(size=(2400, 3))
    y = rng.random(2400) < expit(numbers[:, 0] + effect * rng.choice([-1, 0, 1, 2], 300)[level])
    apart = Training.of(np.column_stack([numbers, np.eye(300)[level]]), y)
    data = replace(apart, feature_of_term=np.minimum(np.arange(303), 3), nominal=np.arange(4) == 3)
    (path, deviance), (whole, expected) = (
        lasso_path.cross_validate(each, 3, np.random.default_rng(1)) for each in (data, apart)
    )
    assert (len(deviance) < len(expected)) == ends_early
    assert deviance.argmin() == expected.argmin()
    assert_allclose(deviance, expected[: len(deviance)])
    assert_allclose(coefficients(path), coefficients(whole)[: len(deviance)])

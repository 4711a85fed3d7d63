"""The lasso, ridge, forest and filter for continuous outcomes, survival and several classes."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import spearmanr
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeRegressor

from panelist.data.preparation.training import Training
from panelist.kinds.classes.outcome import Classes
from panelist.kinds.continuous.outcome import Continuous
from panelist.kinds.survival.outcome import Survival
from panelist.methods import available, load
from panelist.models.kind import constant_rule
from panelist.models.linear.lasso_path import LassoProblem
from panelist.models.outside import as_classifier

REFERENCE = Path(__file__).parents[1] / "reference" / "group_lasso"
FAMILIES = {"continuous": "gaussian", "survival": "cox", "classes": "multinomial"}
every_kind = pytest.mark.parametrize("kind", FAMILIES)


def outcome_of(kind, y, time):
    if kind == "continuous":
        return Continuous(y)
    codes = y.astype(np.int64)
    return Survival(time, codes) if kind == "survival" else Classes(codes, ("a", "b", "c"))


def cohort(kind, rows=90, terms=8, seed=0):
    """The first two terms matter. Times and values have ties, and rows have 0 to 2 copies."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((rows, terms)).round(1)
    signal = X[:, 0] - X[:, 1] + 0.5 * rng.standard_normal(rows)
    y = {
        "continuous": (100 + 10 * signal).round(),
        "survival": rng.random(rows) < 0.7,
        "classes": np.digitize(signal, [-0.6, 0.6]),
    }[kind]
    outcome = outcome_of(kind, y, (3 * np.exp(-signal / 2)).round())
    return Training.of(X, outcome, rng.integers(3, size=rows))


def copies(data):
    rows = np.repeat(np.arange(len(data.weights)), data.weights)
    return data.columns.T[rows], data.outcome.take(rows)


def method(role, kind, name, **parameters):
    return load(available(role, kind)[name])(**parameters)


def trained(name, data, **parameters):
    model = method("classifier", data.outcome.kind, name, **parameters)
    return model.train(data, np.random.default_rng(0))


def selected(name, data, depth=None, **parameters):
    selector = method("selector", data.outcome.kind, name, **parameters)
    return selector.select(data, depth, np.random.default_rng(0))


def gradient(rule, data):
    """Of the log-likelihood in the coefficients of z-scores (lines, terms), and those."""
    X, outcome = copies(data)
    scores = rule.score(X.T.copy())
    if outcome.kind == "continuous":
        residuals = outcome.values - scores
    elif outcome.kind == "classes":
        residuals = np.eye(3)[outcome.y] - softmax(scores, axis=1)
    else:
        at_risk = outcome.time >= outcome.time[outcome.event == 1, None]
        residuals = outcome.event - softmax(np.where(at_risk, scores, -np.inf), axis=1).sum(axis=0)
    spread = X.std(axis=0)
    z = (X - X.mean(axis=0)) / np.where(spread > 0, spread, 1)
    return np.atleast_2d(residuals.T @ z), np.atleast_2d(rule.coefficients) * spread


@every_kind
@pytest.mark.parametrize("case", ["wide", "bootstrap", "covariates"])
def test_the_path_and_its_deviance_are_glmnets(kind, case):
    stem = REFERENCE / f"{FAMILIES[kind]}_{case}"
    table = np.loadtxt(f"{stem}_data.csv", delimiter=",", skiprows=1)
    expected = np.loadtxt(f"{stem}_path.csv", delimiter=",")
    (y, time, weights, fold), X = table.T[:4], table[:, 4:]
    data = Training.of(X, outcome_of(kind, y, time), weights)
    problem = LassoProblem.of(replace(data, forced=2 * (case == "covariates")))
    path = problem.path()
    unit = path.loss.unit
    np.testing.assert_allclose(path.penalties * unit, expected[:, 0], rtol=1e-4)
    found = [path.rule(step).coefficients.ravel() for step in range(len(expected))]
    np.testing.assert_allclose(found, expected[:, 2:], atol=1e-3)
    deviance = problem.deviance(path, fold.astype(np.int64) - 1) * unit**2
    # Later on, glmnet's limit on held-out probabilities tells.
    early = slice(np.argmin(expected[:, 1]) + 10)
    np.testing.assert_allclose(deviance[early], expected[early, 1], rtol=1e-3)


@every_kind
@pytest.mark.parametrize("rows, terms", [(40, 150), (120, 20)])
def test_every_step_is_optimal_among_awkward_columns(kind, rows, terms):
    data = cohort(kind, rows, terms)
    columns = data.columns
    columns[2], columns[3], columns[4] = -3 * columns[0], columns[0] + columns[1], 7
    columns[5], columns[6] = np.arange(rows) < 3, np.exp(3 * columns[6])
    columns[7] += 1e6
    path = LassoProblem.of(data).path()
    for step, penalty in enumerate(path.penalties * path.loss.unit):
        pull, beta = gradient(path.rule(step), data)
        pull, length = pull / data.weights.sum(), np.linalg.norm(beta, axis=0)
        slack = 2e-4 * path.loss.unit
        assert np.linalg.norm(pull, axis=0).max() < penalty + slack
        unit_vectors = beta[:, length > 0] / length[length > 0]
        np.testing.assert_allclose(pull[:, length > 0], penalty * unit_vectors, atol=slack)
        assert length[0] * length[2] == length[4] == 0


@every_kind
@pytest.mark.parametrize("terms, forced", [(2, 2), (8, 1), (300, 0)])
def test_ridge_is_optimal_and_spares_covariates(kind, terms, forced):
    data = replace(cohort(kind, terms=terms), forced=forced)
    pull, beta = gradient(trained("ridge", data), data)
    penalties = np.where(np.arange(terms) < forced, 0.01, terms - forced)
    np.testing.assert_allclose(pull, penalties * beta, atol=1e-3)


def test_ridge_is_scikit_learns():
    data = cohort("continuous")
    X, outcome = copies(data)
    z = (X - X.mean(axis=0)) / X.std(axis=0)
    expected = Ridge(alpha=3).fit(z, outcome.values).predict(z)
    np.testing.assert_allclose(trained("ridge", data, penalty=3).score(X.T.copy()), expected, 1e-6)
    data = cohort("classes")
    X, outcome = copies(data)
    z = (X - X.mean(axis=0)) / X.std(axis=0)
    expected = LogisticRegression(C=1 / 3, tol=1e-10).fit(z, outcome.y).predict_proba(z)
    scores = trained("ridge", data, penalty=3).score(X.T.copy())
    np.testing.assert_allclose(softmax(scores, axis=1), expected, atol=1e-5)


@every_kind
@pytest.mark.parametrize("name", ["lasso", "ridge", "rf"])
def test_rows_of_weight_zero_change_no_model(kind, name):
    data = cohort(kind)
    other, absent = cohort(kind, seed=1), data.weights == 0
    fields = {
        field: np.where(absent, other.outcome.arrays[field], values)
        for field, values in data.outcome.arrays.items()
    }
    columns = np.where(absent, 50 * other.columns, data.columns)
    spoilt = Training.of(columns.T, replace(data.outcome, **fields), data.weights)
    rule = trained(name, data)
    rule.check(data.terms)
    with pytest.raises(ValueError, match="term"):
        rule.check(1)
    expected = rule.score(other.columns)
    assert expected.shape == ((90, 3) if kind == "classes" else (90,))
    np.testing.assert_allclose(trained(name, spoilt).score(other.columns), expected, atol=1e-7)


@every_kind
@pytest.mark.parametrize("name", ["lasso", "ridge", "rf"])
def test_constant_terms_and_perfect_covariates_give_finite_scores(kind, name):
    data = cohort(kind, rows=40, terms=3)
    constant = Training.of(np.ones((40, 2)), data.outcome, data.weights)
    scores = trained(name, constant).score(data.columns[:2])
    assert np.isfinite(scores).all() and not np.ptp(scores, axis=0).any()
    data.columns[0] = next(iter(data.outcome.arrays.values()))
    assert np.isfinite(trained(name, replace(data, forced=1)).score(data.columns)).all()


@every_kind
@pytest.mark.parametrize(
    "name, parameters", [("lasso", {}), ("lasso", {"tuning": "size"}), ("rf", {}), ("auc", {})]
)
def test_selectors_find_the_markers_and_count_features(kind, name, parameters):
    data = cohort(kind, rows=150, terms=30)
    data.columns[5] = data.weights == 0
    assert set(selected(name, data, 2, **parameters).panel(2)) == {0, 1}
    assert 5 not in selected(name, data, **parameters).order
    paired = replace(data, feature_of_term=np.arange(30) // 2, nominal=np.zeros(15, bool))
    selection = selected(name, paired, 3, **parameters)
    assert selection.panel(3)[0] == 0 and len(selection.scores) == 15


def test_a_class_in_one_group_is_still_cross_validated():
    data = cohort("classes", terms=100)
    groups = np.where(data.outcome.y == 1, 90, np.arange(90))
    assert set(selected("lasso", replace(data, groups=groups), 2).order) == {0, 1}


def harrell(x, outcome):
    time, event = outcome.time, outcome.event == 1
    pairs = event[:, None] & ((time[:, None] < time) | ((time[:, None] == time) & ~event))
    return ((np.sign(x[:, None] - x) + 1) / 2)[pairs].mean()


@every_kind
def test_the_filter_is_the_rank_measure_of_the_repeated_rows(kind):
    def folded(value):
        return max(value, 1 - value)

    data = cohort(kind)
    X, outcome = copies(data)
    measure = {
        "continuous": lambda x: abs(spearmanr(x, outcome.values).statistic),
        "survival": lambda x: folded(harrell(x, outcome)),
        "classes": lambda x: np.mean([folded(roc_auc_score(outcome.y == c, x)) for c in range(3)]),
    }[kind]
    np.testing.assert_allclose(selected("auc", data).scores, [measure(x) for x in X.T], atol=1e-11)


@every_kind
def test_the_forest_predicts_as_scikit_learns_on_the_same_responses(kind):
    data = cohort(kind, terms=12)
    new = cohort(kind, terms=12, seed=1).columns + 0.01  # off the midpoints, where rounding decides
    rows = np.repeat(np.arange(90), data.weights)
    responses = np.squeeze(data.outcome.response(data.weights).T[rows])
    peer = RandomForestRegressor(150, max_features=9, random_state=0)
    expected = peer.fit(data.columns.T[rows], responses).predict(new.T)
    scores = trained("rf", data, mtry=9, node_size=1).score(new)
    found = softmax(scores, axis=1) if kind == "classes" else scores
    assert np.sqrt(np.mean((found - expected) ** 2)) < 0.15 * expected.std()


def test_a_forest_cuts_where_a_regression_tree_does():
    x = np.repeat(np.arange(10.0), 200)
    y = np.repeat([0, 0, 1, 0, 1, 1, 9, 8, 9, 9.0], 200)
    rule = trained("rf", Training.of(x[:, None], Continuous(y)), trees=5, node_size=1999)
    stump = DecisionTreeRegressor(max_depth=1).fit(x[:, None], y)
    np.testing.assert_allclose(rule.threshold[rule.roots], stump.tree_.threshold[0])


def test_a_damaged_forest_is_refused():
    rule = trained("rf", cohort("classes"), trees=3)
    for damage in ({"means": rule.means[1:]}, {"means": -rule.means}, {"left": rule.left * 0}):
        with pytest.raises(ValueError, match="tree"):
            replace(rule, **damage).check(8)


def test_a_panel_without_terms_predicts_the_training_rows():
    weights, nothing = np.array([1, 0, 2, 1]), np.empty((0, 2))
    rule = constant_rule(Continuous(np.array([1.0, 50, 2, 7])), weights)
    assert rule.score(nothing).tolist() == [3, 3]
    rule = constant_rule(Classes(np.array([0, 0, 1, 2]), ("a", "b", "c")), weights)
    rule.check(0)
    np.testing.assert_allclose(np.exp(rule.score(nothing)), [[0.25, 0.5, 0.25]] * 2)


def test_estimators_from_elsewhere_score_each_kind():
    rng, data = np.random.default_rng(0), cohort("continuous")
    X, outcome = copies(data)
    scores = as_classifier(LinearRegression()).train(data, rng).score(X.T)
    np.testing.assert_allclose(scores, LinearRegression().fit(X, outcome.values).predict(X))
    data = cohort("classes")
    X, outcome = copies(data)
    scores = as_classifier(LogisticRegression()).train(data, rng).score(X.T)
    expected = LogisticRegression().fit(X, outcome.y).predict_proba(X)
    np.testing.assert_allclose(np.exp(scores), expected, atol=1e-5)

from dataclasses import replace

import numpy as np
import pytest
from reference.cpl_highs import highs_fit, prices

from panelist.data.preparation.training import Training
from panelist.kinds.binary.methods import Classifier
from panelist.models.cpl import solver as cpl_solver
from panelist.models.cpl.classifier import CPL
from panelist.models.cpl.leave_one_out import left_out_errors, left_out_fits, misclassified
from panelist.models.cpl.solver import Criterion, Solver

RNG = np.random.default_rng(0)
KINDS = ["gaussian", "binary", "genotypes", "duplicates", "contradictions", "unscaled", "separable"]


def awkward(kind, seed, most_rows=60):
    """X, y, row weights, the cost level and feature costs of a seeded problem."""
    rng = np.random.default_rng([KINDS.index(kind), seed])
    rows, terms = rng.integers(6, most_rows), rng.choice([1, 3, 8, 25, 60, 250])
    X = rng.standard_normal((rows, terms))
    y = rng.integers(2, size=rows)
    y[:4] = 0, 1, 0, 1
    if kind in ("binary", "duplicates", "contradictions"):
        X = (rng.uniform(-1, 1.5, terms) < X).astype(float)
    if kind == "genotypes":
        X = np.eye(3)[rng.integers(3, size=(rows, terms))].reshape(rows, -1)
    if kind == "duplicates":
        X = np.c_[X, X[:, ::2], 1 - X[:, ::3], np.full(rows, 0.1), np.zeros(rows)]
    if kind == "contradictions":
        copied = rng.integers(1, rows + 1)
        X, y = np.r_[X, X[:copied]], np.r_[y, 1 - y[:copied]]
    if kind == "unscaled":
        X = (X + rng.uniform(-20, 20, terms)) * 10 ** rng.uniform(-3, 3, terms)
    if kind == "separable":
        X[:, 0] = (2 * y - 1) * rng.uniform(0.05, 2, rows)
    weights = rng.integers(4, size=len(y)) if rng.random() < 0.5 else np.ones(len(y), int)
    weights[:4] = np.maximum(weights[:4], 1)
    costs = rng.uniform(0.2, 5, X.shape[1]) if rng.random() < 0.5 else np.ones(X.shape[1])
    return X, y, weights, rng.choice([None, None, 1e-3, 0.03, 0.3]), costs


def attained(rule, X, y, weights, cost, costs):
    alphas, level = prices(y, weights, cost)
    shortfalls = np.maximum(0, 1 - (2 * y - 1) * (X @ rule.coefficients + rule.intercept))
    return alphas @ shortfalls + level * costs @ np.abs(rule.coefficients)


def assert_minimal(X, y, weights, cost, costs):
    rule = CPL(cost, costs).train(Training.of(X, y, weights), RNG)
    expected = highs_fit(X, y, weights, cost, costs)[0]
    assert attained(rule, X, y, weights, cost, costs) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("kind", KINDS)
def test_the_minimum_equals_that_of_highs(kind):
    for seed in range(40):
        assert_minimal(*awkward(kind, seed))


@pytest.mark.parametrize(("rows", "terms"), [(150, 200), (400, 40)])
def test_long_degenerate_walks_reach_the_minimum(rows, terms):
    rng = np.random.default_rng(1)
    X, y = rng.integers(2, size=(rows, terms)).astype(float), np.arange(rows) % 2
    assert_minimal(X, y, np.ones(rows, int), None, np.ones(terms))


def test_a_walk_cut_short_goes_on_from_a_new_factorisation(monkeypatch):
    minimise, outcomes = cpl_solver.minimise, []

    def impatient(tableau, rounds):
        outcomes.append(minimise(tableau, 2))
        return outcomes[-1]

    monkeypatch.setattr(cpl_solver, "minimise", impatient)
    X = np.random.default_rng(2).integers(2, size=(90, 120)).astype(float)
    assert_minimal(X, np.arange(90) % 2, np.ones(90, int), None, np.ones(120))
    assert not all(outcomes)


@pytest.mark.parametrize("kind", KINDS)
def test_warm_leave_one_out_reaches_the_objectives_of_fresh_fits(kind):
    for seed in range(10):
        X, y, weights, cost, costs = awkward(kind, seed, most_rows=30)
        problem = Criterion.of(Training.of(X, y, weights), cost, costs)
        objectives = left_out_fits(Solver(problem))[1]
        for row, objective in zip(problem.rows, objectives, strict=True):
            rest = weights * (np.arange(len(y)) != row)
            rule = CPL(cost, costs).train(Training.of(X, y, rest), RNG)
            assert objective == pytest.approx(attained(rule, X, y, rest, cost, costs), rel=1e-6)


@pytest.mark.parametrize("terms", [4, 30, 200])
def test_leave_one_out_margins_equal_those_of_fresh_fits(terms):
    rng = np.random.default_rng(terms)
    y = np.arange(45) % 2
    X = rng.standard_normal((45, terms)) + 0.5 * y[:, None]
    data = Training.of(X, y, rng.integers(3, size=45))
    expected = Classifier.leave_one_out(CPL(), data, RNG)
    np.testing.assert_allclose(CPL().leave_one_out(data, RNG), expected, atol=1e-6)


@pytest.mark.parametrize("kind", KINDS)
def test_counting_errors_skips_only_what_cannot_change_the_count(kind):
    for seed in range(10):
        X, y, weights, cost, costs = awkward(kind, seed, most_rows=30)
        problem = Criterion.of(Training.of(X, y, weights), cost, costs)
        solver, drops = Solver(problem), np.zeros(len(problem.rows))
        expected = misclassified(left_out_fits(solver)[0], problem.y)
        count = problem.copies @ expected
        np.testing.assert_array_equal(left_out_errors(solver, count, drops), expected)
        assert left_out_errors(solver, count - 1, drops) is None


def test_the_only_row_of_a_class_is_misclassified_when_left_out():
    data = Training.of(np.arange(5.0)[:, None], [0, 0, 0, 0, 1])
    assert CPL().leave_one_out(data, RNG)[4] < 0


@pytest.mark.parametrize("terms", [6, 300])
def test_covariates_are_free_and_a_study_s_costs_count(terms):
    rng = np.random.default_rng(3)
    X, y, costs = rng.standard_normal((40, terms)), np.arange(40) % 2, rng.uniform(1, 3, terms)
    rule = CPL(cost=0.1).train(replace(Training.of(X, y), costs=costs, forced=2), RNG)
    expected = highs_fit(X, y, cost=0.1, feature_costs=np.r_[0, 0, costs[2:]])[1]
    np.testing.assert_allclose(rule.coefficients, expected, atol=1e-7)
    assert rule.coefficients[:2].all()


def test_fitted_attributes_are_in_the_units_of_x():
    X, y, *_ = awkward("unscaled", 3)
    model = CPL(cost=0.01).fit(X, np.array(["no", "yes"])[y])
    objective, weights, intercept = highs_fit(X, y, cost=0.01)
    assert model.objective_ == pytest.approx(objective, rel=1e-6)
    np.testing.assert_allclose(model.coef_[0], weights, atol=1e-7)
    np.testing.assert_allclose(model.decision_function(X), X @ weights + intercept, atol=1e-6)


@pytest.mark.parametrize("terms", [30, 300])
def test_without_a_cost_the_criterion_is_zero_on_separable_classes(terms):
    X = np.random.default_rng(4).standard_normal((25, terms))
    assert CPL(cost=0).fit(X, np.arange(25) % 2).objective_ == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize(
    "bad", [{"cost": -1}, {"cost": "low"}, {"feature_costs": [1]}, {"feature_costs": [1, -1]}]
)
def test_a_bad_parameter_is_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        CPL(**bad).fit(np.eye(2), [0, 1])

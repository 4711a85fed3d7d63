from math import isqrt

import numpy as np
import pytest
from sklearn.base import clone
from tree_cases import (
    NAMES,
    RPART,
    SETTINGS,
    X,
    Y,
    gaps_to_random_forest,
    leaf_of,
    mixed,
    planted,
    rng,
)

from panelist.data.preparation.training import Training
from panelist.models.trees.growth import Growth
from panelist.selectors.trees.cart import CARTSelector
from panelist.selectors.trees.forest import ForestSelector
from panelist.selectors.trees.varselrf import VarSelRF

ALL = [
    CARTSelector(size=3),
    ForestSelector(size=3, trees=100, random_state=0),
    VarSelRF(size=3, trees=200, refit_trees=50, random_state=0),
]


@pytest.mark.parametrize("case", range(len(RPART)))
def test_cart_importance_is_that_of_caret(case):
    row = RPART.iloc[case]
    scores = CARTSelector(**row[SETTINGS]).select(mixed(row["weights"]), None, rng()).scores
    np.testing.assert_allclose(scores, row[NAMES].to_numpy(float), atol=1e-7)


@pytest.mark.parametrize("weights", ["plain", "double_bag"])
def test_gini_importance_is_within_the_spread_of_random_forest(weights):
    ours = [ForestSelector().select(mixed(weights), 5, rng(seed)).scores for seed in range(40)]
    assert gaps_to_random_forest(weights, "gini", ours).max() < 1


@pytest.mark.parametrize("weights", ["plain", "double_bag"])
def test_permutation_importance_is_within_the_spread_of_random_forest(weights):
    rows = np.repeat(np.arange(len(Y)), mixed(weights).weights)
    scores = VarSelRF(trees=15_000).select(Training.of(X[rows], Y[rows]), 5, rng()).scores
    assert gaps_to_random_forest(weights, "permutation", [scores]).max() < 1


def plain_error(data, trees, random):
    """The out-of-bag error, by walking each row down each tree."""
    values, y, weights = data.columns.T, data.y, data.weights
    margins, voted = np.zeros(len(y)), np.zeros(len(y), bool)
    plan = Growth.plan(data, random)
    assert plan.mtry == isqrt(data.terms)
    for rule, in_bag in plan.batches(trees):
        for root, drawn in zip(rule.roots, in_bag, strict=True):
            for row in np.flatnonzero(~drawn):
                margins[row] += 1 if rule.value[leaf_of(rule, root, values[row])] == y[row] else -1
                voted[row] = True
    return np.average((margins < 0) + (margins == 0) / 2, weights=weights * voted)


@pytest.mark.parametrize("standard_errors", [0, 1, 3])
def test_varselrf_follows_a_plain_elimination(standard_errors):
    data = mixed("bag")
    selector = VarSelRF(trees=40, refit_trees=15, standard_errors=standard_errors)
    selection = selector.select(data, None, rng())

    random = rng()
    errors = {24: plain_error(data, 40, random)}
    random.integers(2**63)  # the seed of the shuffles
    kept = list(np.argsort(-selection.scores, kind="stable"))
    while len(kept) > 2:
        kept = kept[: -max(1, round(0.2 * len(kept)))]
        subset = Training.of(X[:, sorted(kept)], Y, data.weights)
        errors[len(kept)] = plain_error(subset, 15, random)
    lowest = min(errors.values())
    bar = lowest + standard_errors * np.sqrt(lowest * (1 - lowest) / len(Y))

    assert selection.details()["sizes"] == list(errors) == [24, 19, 15, 12, 10, 8, 6, 5, 4, 3, 2]
    assert selection.details()["optimistic_oob_error"] == pytest.approx(list(errors.values()))
    assert len(selection.panel(None)) == min(size for size in errors if errors[size] <= bar)
    np.testing.assert_array_equal(selector.select(data, 5, rng()).order, selection.panel(5))


def test_varselrf_stops_near_the_planted_features():
    values, y = planted(120, 40, signals=4)
    selector = VarSelRF(size=None, trees=500, refit_trees=200, random_state=0).fit(values, y)
    chosen = set(selector.get_support(indices=True))
    assert len(chosen & {0, 1, 2, 3}) >= 3
    assert len(chosen) <= 8


@pytest.mark.parametrize("selector", ALL)
def test_planted_features_are_found_in_any_order_and_units(selector):
    values, y = planted(150, 60)
    fitted = clone(selector).fit(values, y)
    assert list(fitted.get_support(indices=True)) == [0, 1, 2]
    order = rng().permutation(60)
    changed = clone(selector).fit(values[:, order] * np.geomspace(1e-6, 1e6, 60), y)
    np.testing.assert_array_equal(changed.ranking_, fitted.ranking_[order])


@pytest.mark.parametrize("selector", ALL)
def test_absent_rows_influence_nothing_and_constant_features_are_never_ranked(selector):
    weights = mixed("double_bag").weights
    values = np.column_stack([np.ones(len(Y)), X])
    scrambled = np.where(weights[:, None] > 0, values, rng().normal(size=values.shape))
    one, other = (
        selector.select(Training.of(table, Y, weights), None, rng())
        for table in (values, scrambled)
    )
    np.testing.assert_array_equal(one.scores, other.scores)
    np.testing.assert_array_equal(one.panel(None), other.panel(None))
    assert 0 not in other.order


@pytest.mark.parametrize("selector", ALL)
@pytest.mark.parametrize("size", [1, None])
def test_a_feature_brings_all_its_terms(selector, size):
    values, y = planted(100, 12, signals=1, shift=3)
    fitted = (
        clone(selector).set_params(size=size).fit(values, y, feature_of_term=np.arange(12) // 2)
    )
    assert list(fitted.ranking_[:2]) == [1, 1]
    assert fitted.get_support()[:2].all()


def test_forest_importance_is_the_same_on_any_number_of_threads():
    one, three = (ForestSelector(n_jobs=jobs, random_state=0).fit(X, Y) for jobs in (1, 3))
    np.testing.assert_array_equal(one.scores_, three.scores_)


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [
        (CARTSelector, "competitors", -1),
        (ForestSelector, "trees", 1.5),
        (VarSelRF, "drop", 2),
        (VarSelRF, "refit_trees", 0),
        (VarSelRF, "standard_errors", np.nan),
    ],
)
def test_a_bad_parameter_is_named(kind, name, value):
    with pytest.raises(ValueError, match=f"{name} must be"):
        kind(**{name: value}).check_parameters()

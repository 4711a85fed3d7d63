from dataclasses import fields, replace

import numpy as np
import pandas as pd
import pytest
from tree_cases import (
    FOLDER,
    NAMES,
    RPART,
    SETTINGS,
    X,
    Y,
    gaps_to_random_forest,
    gini_gains,
    leaf_of,
    mixed,
    planted,
    rng,
)

from panelist.data.preparation.training import Training
from panelist.kernels.trees.forest import draw_below, tree_state
from panelist.kinds.binary.methods import Classifier
from panelist.models.base import generator
from panelist.models.trees.cart import CART
from panelist.models.trees.forest import RandomForest
from panelist.models.trees.growth import Growth

BOTH = [CART(), RandomForest(trees=30, random_state=0)]


def assert_same_rule(one, other):
    for field in fields(one):
        np.testing.assert_array_equal(getattr(one, field.name), getattr(other, field.name))


@pytest.mark.parametrize("case", range(len(RPART)))
def test_cart_makes_the_splits_of_rpart(case):
    settings = RPART.iloc[case]
    data = mixed(settings["weights"])
    rule = CART(**settings[SETTINGS]).train(data, rng())
    rule.check(data.terms)
    ours = [
        (NAMES[term], round(threshold, 6), *counts)
        for term, threshold, counts in zip(rule.term, rule.threshold, rule.counts, strict=True)
        if term >= 0
    ]
    splits = pd.read_csv(FOLDER / "rpart_splits.csv", index_col="case").loc[[case + 1]]
    assert sorted(ours) == sorted(splits.itertuples(index=False, name=None))


@pytest.mark.parametrize("weights", ["plain", "double_bag"])
def test_forest_is_within_the_spread_of_random_forest(weights):
    rows = np.repeat(np.arange(len(Y)), mixed(weights).weights)
    forests = [RandomForest(random_state=seed).fit(X[rows], Y[rows]) for seed in range(40)]
    figures = {
        "gini": [forest.feature_importances_ for forest in forests],
        "error": [1 - forest.oob_score_ for forest in forests],
        "nodes": [len(forest.rule_.term) / 500 for forest in forests],
        "score": [forest.predict_proba(X[:20] + 0.5)[:, 1] for forest in forests],
    }
    for figure, ours in figures.items():
        gaps = gaps_to_random_forest(weights, figure, ours)
        assert gaps.max() < 1, (figure, gaps)


@pytest.mark.parametrize(
    ("rows", "copies", "positive_share", "terms"),
    [
        (5, 1, 0.5, slice(None)),
        (60, 1, 0.5, slice(0, 3)),
        (120, 1, 0.1, slice(0, 12)),
        (60, 40, 0.5, slice(6, 15)),
        (60, 1, 0.5, slice(12, 24)),
        (30, 1200, 0.2, slice(12, 24)),
        (119, 1, 0.4, slice(0, 1)),
        (90, 20, 0.3, slice(4, 8)),
        (120, 1, 0.4, slice(20, 24)),
    ],
)
def test_every_forest_split_is_the_best_at_its_node(rows, copies, positive_share, terms):
    values, y = X[:rows, terms], (np.arange(rows) < positive_share * rows).astype(int)
    data = Training.of(values, y, np.full(rows, copies))
    plan = Growth.plan(data, rng(), mtry=data.terms)
    for tree in range(2):
        rule, in_bag = next(plan.batches(1, first=tree))
        members = {0: bootstrap_of(plan, tree)}
        np.testing.assert_array_equal(in_bag[0], members[0] > 0)
        for node, term in enumerate(rule.term):
            weights = members[node]
            assert list(rule.counts[node]) == [weights @ (1 - y), weights @ y]
            gains = [gini_gains(column, y, weights) for column in values.T]
            if term < 0:
                assert rule.counts[node].min() == 0 or not any(gains)
                continue
            best = max(gain for cuts in gains for gain in cuts.values())
            midpoint = np.nextafter(rule.threshold[node], -np.inf)
            assert gains[term][midpoint] == pytest.approx(best, rel=1e-5, abs=1e-9)
            goes_left = values[:, term] <= midpoint
            members[rule.left[node]] = weights * goes_left
            members[rule.left[node] + 1] = weights * ~goes_left


@np.errstate(over="ignore")
def bootstrap_of(plan, tree):
    """The copies of each row that a tree drew, replayed from its random numbers."""
    state, y = tree_state(plan.seed, tree), plan.data.y
    while True:
        drawn = np.zeros(len(y), int)
        for _ in range(plan.draws):
            state, copy = draw_below(state, len(plan.pool))
            drawn[plan.pool[copy]] += 1
        if 0 < drawn @ y < plan.draws:
            return drawn


@pytest.mark.parametrize("rows", [9, 17, 33, 100, 129, 600, 1100, 70_000])
def test_the_best_cut_is_found_at_any_number_of_rows(rows):
    values, y = planted(rows, 2, signals=1, seed=rows)
    rule = CART(2, 1, 0.0, 1).train(Training.of(values[:, :1], y), rng())
    order = np.argsort(values[:, 0])
    left, positives = np.arange(1, rows), np.cumsum(y[order])[:-1]
    rest = y.sum() - positives
    impurity = positives * (1 - positives / left) + rest * (1 - rest / (rows - left))
    place = np.argmin(impurity)
    assert rule.threshold[0] == pytest.approx(values[order[place : place + 2], 0].mean())


@pytest.mark.parametrize("classifier", BOTH)
@pytest.mark.parametrize("weights", ["double_bag", "heavy"])
def test_a_weight_means_repeated_rows_and_absent_rows_influence_nothing(classifier, weights):
    data = mixed(weights)
    rows = np.repeat(np.arange(len(Y)), data.weights)
    scrambled = np.where(data.weights[:, None] > 0, X, rng().normal(size=X.shape))
    expected = classifier.train(Training.of(X[rows], Y[rows]), rng())
    assert_same_rule(classifier.train(data, rng()), expected)
    assert_same_rule(classifier.train(Training.of(scrambled, Y, data.weights), rng()), expected)


@pytest.mark.parametrize("classifier", BOTH)
def test_a_score_is_the_mean_value_of_the_leaves_reached(classifier):
    rule = classifier.train(mixed("bag"), rng())
    new = X[:37] + 0.5
    expected = [
        np.mean([rule.value[leaf_of(rule, root, row)] for root in rule.roots]) for row in new
    ]
    np.testing.assert_allclose(rule.score(new.T.copy()), expected)


@pytest.mark.parametrize("classifier", BOTH)
@pytest.mark.parametrize("low", [1.0, np.nextafter(1, 2), 0.0, 1.7e308, -1.7e308])
def test_neighbouring_floats_are_told_apart(classifier, low):
    y = np.arange(40) % 2
    data = Training.of(np.where(y, np.nextafter(low, np.inf), low)[:, None], y)
    np.testing.assert_array_equal(classifier.train(data, rng()).score(data.columns), y)


@pytest.mark.parametrize("rows", [3, 18, 67, 300, 1100, 9000])
def test_a_forest_cuts_a_few_terms_as_it_cuts_many(rows):
    """Up to four candidates have a search of their own. Copies of a term offer the same cuts."""
    values, y = planted(rows, 1, signals=1, seed=rows)
    y[:2] = 0, 1
    values = values.round(2)
    few, many = (
        RandomForest(1, mtry=terms).train(Training.of(np.tile(values, terms), y), rng())
        for terms in (4, 5)
    )
    np.testing.assert_array_equal(few.threshold, many.threshold)
    np.testing.assert_array_equal(few.counts, many.counts)


@pytest.mark.parametrize("values", [2, 3, 4])
def test_terms_of_few_values_give_the_tree_that_sorting_gives(values):
    X = rng().integers(values, size=(300, 11)) * 1.0
    y = X[:, 0] + X[:, 10] + rng(1).normal(size=300) > values - 1
    # Absent rows of other values leave no term with few.
    more = np.vstack([X, np.tile(np.arange(5, 10)[:, None], 11)])
    sorted_data = Training.of(more, np.append(y, [0] * 5), np.arange(305) < 300)
    for classifier in (CART(cp=0.0), RandomForest(20), RandomForest(20, mtry=9)):
        assert_same_rule(*(classifier.train(d, rng()) for d in (Training.of(X, y), sorted_data)))


def test_large_trees_vote_by_the_leaves_reached():
    values, y = planted(1000, 3, signals=1, seed=0)
    forest = RandomForest(3, random_state=0).fit(values, y)
    rule = forest.rule_
    assert len(rule.term) > 3 * 200
    votes = np.array(
        [[rule.value[leaf_of(rule, root, row)] for row in values] for root in rule.roots]
    )
    np.testing.assert_allclose(forest.predict_proba(values)[:, 1], votes.mean(axis=0))
    _, in_bag = next(Growth.plan(Training.of(values, y), generator(forest)).batches(3))
    agreement = np.sign(((2 * votes - 1) * ~in_bag).sum(axis=0)) * (2 * y - 1)
    assert forest.oob_score_ == pytest.approx((1 + agreement[~in_bag.all(axis=0)].mean()) / 2)


def test_constant_columns_give_a_single_leaf():
    data = Training.of(np.ones((40, 3)), np.arange(40) < 10)
    assert set(CART().train(data, rng()).score(data.columns)) == {0.25}
    assert len(RandomForest(trees=7).train(data, rng()).term) == 7


def test_node_size_stops_splitting():
    rule = RandomForest(trees=20, node_size=15).train(mixed(), rng())
    assert rule.counts[rule.term >= 0].sum(axis=1).min() == 16


def test_the_forest_is_the_same_on_any_number_of_threads():
    one, three = (RandomForest(100, n_jobs=jobs, random_state=0).fit(X, Y) for jobs in (1, 3))
    assert_same_rule(one.rule_, three.rule_)
    three.rule_.check(X.shape[1])
    assert one.oob_score_ == three.oob_score_
    np.testing.assert_array_equal(one.feature_importances_, three.feature_importances_)


def test_leave_one_out_has_the_distribution_of_refitting():
    weights = np.array([1] * 12 + [2] * 10 + [5, 0])
    data = Training.of(X[:24, :4], Y[:24], weights)
    forest, runs = RandomForest(trees=50), 100
    shortcut = np.array([forest.leave_one_out(data, rng(seed)) for seed in range(runs)])
    refits = np.array(
        [Classifier.leave_one_out(forest, data, rng(runs + seed)) for seed in range(runs)]
    )
    error = np.sqrt((shortcut.var(axis=0) + refits.var(axis=0)) / runs)
    assert (np.abs(shortcut.mean(axis=0) - refits.mean(axis=0)) <= 4 * error).all()
    assert shortcut.var(axis=0).sum() == pytest.approx(refits.var(axis=0).sum(), rel=0.15)
    np.testing.assert_allclose(shortcut * 50, np.round(shortcut * 50), atol=1e-9)
    assert not shortcut[:, -1].any()


def test_leave_one_out_copes_with_a_class_of_one_row():
    data = Training.of(X[:10], np.arange(10) == 0)
    assert RandomForest(trees=10).leave_one_out(data, rng())[0] == -0.5


@pytest.mark.parametrize(
    ("field", "place", "number"),
    [
        ("term", 0, 24),
        ("term", 0, -2),
        ("left", 0, 0),
        ("left", 0, 2**31 - 1),
        ("roots", 0, -1),
        ("roots", 1, 1),
        ("roots", 1, 10**6),
        ("threshold", 0, np.nan),
        ("value", 0, 2),
    ],
)
def test_a_damaged_rule_is_rejected(field, place, number):
    rule = RandomForest(trees=2).train(mixed(), rng())
    array = getattr(rule, field)
    for wrong in (array[:0], array.astype(np.float32)):
        with pytest.raises(ValueError, match="shape or type"):
            replace(rule, **{field: wrong}).check(24)
    array[place] = number
    with pytest.raises(ValueError, match="tree"):
        rule.check(24)


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [
        (CART, "cp", -1),
        (CART, "cp", "small"),
        (CART, "min_leaf", 0),
        (CART, "max_depth", 2.5),
        (RandomForest, "trees", 0),
        (RandomForest, "mtry", "sqrt"),
        (RandomForest, "node_size", True),
    ],
)
def test_a_bad_parameter_is_named(kind, name, value):
    with pytest.raises(ValueError, match=f"{name} must be"):
        kind(**{name: value}).check_parameters()

import json
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from reference.cpl_highs import highs_fit
from sklearn.metrics import confusion_matrix
from sklearn.preprocessing import StandardScaler

from panelist.data.preparation.training import Training
from panelist.models.cpl.classifier import CPL
from panelist.selectors.cpl import rls_sequence
from panelist.selectors.cpl.rls import RLS

RNG = np.random.default_rng(0)


def noise(rows, terms, seed=0):
    X = np.random.default_rng(seed).standard_normal((rows, terms))
    return (X - X.mean(axis=0)) / X.std(axis=0, ddof=1), (np.arange(rows) < 0.45 * rows).astype(int)


def genotypes(rows, sites, seed):
    rng = np.random.default_rng(seed)
    levels = rng.choice(["AA", "AG", "GG"], (rows, sites), p=[0.6, 0.3, 0.1])
    return pd.get_dummies(pd.DataFrame(levels)).astype(float), np.arange(rows) % 2


def first_to_vanish(X, y, costs):
    """With HiGHS, by visiting every vertex of the path: a weight can vanish and come back."""

    def vertex(level):
        objective, weights, _ = highs_fit(X, y, cost=level, feature_costs=costs)
        penalty = costs @ np.abs(weights)
        return objective - level * penalty, penalty, np.abs(weights) < 1e-9

    def search(low, high):
        if low[1] - high[1] < 1e-8:
            return high[2]
        level = (high[0] - low[0]) / (low[1] - high[1])
        middle = vertex(level)
        if (low[0] - middle[0]) + level * (low[1] - middle[1]) < 1e-10:
            return high[2]
        vanished = search(low, middle)
        return vanished if vanished.any() else search(middle, high)

    return np.flatnonzero(search(vertex(0.0005 / len(y)), vertex(10.0)))


def smallest_weight(X, y, costs):
    return np.argmin(costs * np.abs(highs_fit(X, y, feature_costs=costs)[1]))


@pytest.mark.parametrize(
    ("step", "leaving"), [("raise-cost", first_to_vanish), ("smallest-weight", smallest_weight)]
)
@pytest.mark.parametrize("shape", [(24, 6), (18, 100)])
def test_the_sequence_equals_one_made_with_highs(step, leaving, shape):
    X, y = noise(*shape)
    costs = np.random.default_rng(1).uniform(0.5, 2, shape[1])
    columns = np.arange(shape[1])
    expected = [columns.tolist()]
    while len(columns) > 1:
        weights = highs_fit(X[:, columns], y, feature_costs=costs[columns])[1]
        columns = columns[np.abs(weights) > 1e-9]
        if len(columns) < len(expected[-1]):
            expected.append(columns.tolist())
        columns = np.delete(columns, leaving(X[:, columns], y, costs[columns]))
    if len(columns):
        expected.append(columns.tolist())
    fitted = RLS(step=step, feature_costs=costs).fit(X, y)
    assert [columns.tolist() for columns in fitted.sequence_] == expected


def test_curves_and_confusions_equal_those_of_fresh_fits():
    X, y = noise(36, 25)
    fitted = RLS(size=None).fit(X, y)
    for index, columns in enumerate(fitted.sequence_):
        part = X[:, columns]
        rules = [CPL().train(Training.of(part, y, rest), RNG) for rest in 1 - np.eye(len(y))]
        predicted = [rule.score(part.T)[row] > 0 for row, rule in enumerate(rules)]
        np.testing.assert_array_equal(fitted.confusion_[index], confusion_matrix(y, predicted))
        assert fitted.loo_error_[index] == pytest.approx(np.mean(predicted != y))
        assert fitted.apparent_error_[index] == pytest.approx(1 - CPL().fit(part, y).score(part, y))
    separable = [
        len(fitted.sequence_[index]) for index in np.flatnonzero(fitted.apparent_error_ == 0)
    ]
    assert fitted.separable_ == [25, min(separable)]
    np.testing.assert_array_equal(fitted.get_support(indices=True), fitted.best_subspace_)


@pytest.mark.parametrize("seed", range(8))
def test_the_shortcut_finds_the_last_lowest_point_of_the_curve(seed):
    X, y = genotypes(60, 5 + 8 * seed, seed) if seed % 2 else noise(50, 6 + 30 * seed, seed)
    errors = RLS().fit(X, y).loo_error_
    assert RLS(size=None).fit(X, y).best_index_ == np.flatnonzero(errors == errors.min())[-1]


@pytest.mark.parametrize("seed", range(6))
def test_every_subspace_of_indicators_is_nested_and_at_its_minimum(seed):
    X, y = genotypes(50, 4 + 10 * seed, seed)
    X = StandardScaler().fit_transform(X)
    subspaces = RLS().select(Training.of(X, y), 5, RNG).sequence.subspaces
    for larger, smaller in pairwise(subspaces[1:]):
        assert set(smaller.terms) < set(larger.terms)
    for subspace in subspaces[1:]:
        part = X[:, subspace.terms]
        scores, signs = part @ subspace.weights, 2 * y - 1
        # Some row is on the margin at the best intercept.
        losses = np.maximum(0, 1 - signs * (scores + (signs - scores)[:, None])).mean(axis=1)
        attained = losses.min() + 0.0005 / 50 * np.abs(subspace.weights).sum()
        assert attained == pytest.approx(highs_fit(part, y)[0], rel=1e-6)


def test_a_panel_is_the_first_subspace_small_enough_in_order_of_weight():
    X, y = noise(60, 40)
    selection = RLS().select(Training.of(X, y), 40, RNG)
    counts = np.array(selection.details()["features"])
    for size in (1, 7, 20):
        panel = selection.panel(size)
        assert len(panel) == counts[counts <= size][0]
        assert np.all(np.diff(np.abs(CPL().fit(X[:, panel], y).coef_[0])) <= 0)


def test_single_terms_leave_and_a_size_counts_features():
    X, y = genotypes(80, 12, 0)
    site = np.array([int(name.split("_")[0]) for name in X.columns])
    fitted = RLS(size=6).fit(X, y, feature_of_term=site)
    chosen = fitted.get_support()
    first = next(columns for columns in fitted.sequence_ if len(set(site[columns])) <= 6)
    np.testing.assert_array_equal(np.flatnonzero(chosen), first)
    assert chosen.sum() < np.isin(site, site[chosen]).sum()


def test_weights_mean_repeated_rows():
    X, y = noise(50, 20)
    weights = np.random.default_rng(2).integers(3, size=50)
    X[weights > 0, 0] = 1
    weighted = RLS().select(Training.of(X, y, weights), 20, RNG)
    repeated = RLS().select(Training.of(X.repeat(weights, axis=0), y.repeat(weights)), 20, RNG)
    np.testing.assert_allclose(weighted.scores, repeated.scores)
    assert 0 not in weighted.panel(20)


def test_a_given_size_needs_no_leave_one_out(monkeypatch):
    monkeypatch.delattr(rls_sequence, "left_out_errors")
    assert RLS(size=3).fit(*noise(30, 10)).get_support().sum() == 3


def test_details_are_plain_lists_from_the_full_space_down():
    details = RLS().select(Training.of(*noise(80, 5)), None, RNG).details()
    assert json.loads(json.dumps(details)) == details
    assert details["terms"] == details["features"] == [5, 4, 3, 2, 1]
    assert details["separable"] is None
    assert np.sum(details["confusion"], axis=2).tolist() == [[44, 36]] * 5


def test_a_dear_feature_gives_way_to_its_cheap_twin():
    X, y = noise(60, 5)
    X[:, 0] = X[:, 1] = X[:, 0] + 3 * y
    for costs, cheap in (([9, 1, 1, 1, 1], 1), ([1, 9, 1, 1, 1], 0)):
        assert RLS(size=1, feature_costs=costs).fit(X, y).get_support(indices=True) == [cheap]


def test_free_features_still_leave_one_by_one():
    fitted = RLS(feature_costs=np.zeros(5)).fit(*noise(80, 5))
    assert [len(columns) for columns in fitted.sequence_] == [5, 4, 3, 2, 1]


@pytest.mark.parametrize("X", [np.ones((4, 2)), np.array([[0, 0], [1, 1], [0, 1], [1, 0]])])
def test_useless_features_give_an_empty_panel(X):
    assert not RLS(size=None).fit(X, [0, 0, 1, 1]).get_support().any()


def test_leave_one_out_error_is_far_too_low_on_noise():
    assert RLS().fit(*noise(225, 285)).loo_error_.min() < 0.15


def test_twelve_genes_separate_van_t_veer_s_patients(real_data):
    table = pd.read_csv(real_data / "tidy" / "vantveer.csv.gz")
    genes = table.iloc[:, 2:].dropna(axis=1, how="all").to_numpy(float)
    X = np.nan_to_num(StandardScaler().fit_transform(genes))
    panel = RLS(size=12).fit_transform(X, table["outcome"])
    assert panel.shape[0] == 97
    assert panel.shape[1] <= 12
    assert CPL().fit(panel, table["outcome"]).score(panel, table["outcome"]) == 1


@pytest.mark.parametrize("bad", [{"step": "B"}, {"cost": 0}, {"feature_costs": [1]}])
def test_a_bad_parameter_is_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        RLS(**bad).fit(*noise(10, 2))

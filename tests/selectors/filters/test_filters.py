from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import entropy
from sklearn.metrics import roc_auc_score

from panelist.data.preparation.training import Training
from panelist.selectors.filters import relieff
from panelist.selectors.filters.auc import AUCSelector
from panelist.selectors.filters.cfs import CFS
from panelist.selectors.filters.mrmr import MRMR
from panelist.selectors.filters.relieff import ReliefF
from panelist.selectors.linear.lasso import LassoSelector

REFERENCE = Path(__file__).parents[2] / "reference" / "filters"
CASES = ["numeric", "nominal", "mixed", "rare", "repeated"]
every_selector = pytest.mark.parametrize(
    "selector",
    [
        AUCSelector(4),
        ReliefF(4),
        CFS(4),
        MRMR(4),
        MRMR(4, form="quotient"),
        LassoSelector(4, random_state=0),
        LassoSelector(4, tuning="size"),
    ],
    ids=repr,
)


def weka_case(name):
    X = pd.read_csv(REFERENCE / f"{name}_data.csv")
    y = (X.pop("y") == "yes").to_numpy()
    return X, y, pd.read_csv(REFERENCE / f"{name}_weka.csv")


def planted(seed=0, rows=80):
    """Two strong features among noise, with bootstrap weights."""
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % 2
    X = rng.standard_normal((rows, 30))
    X[:, [7, 20]] += 2 * y[:, None]
    return X, y, rng.poisson(1, rows)


def select(selector, data, depth=None):
    return selector.select(data, depth, np.random.default_rng(0))


def plain_mrmr(table, y, form, size):
    def information(a, b):
        joint = np.unique(np.c_[a, b], axis=0, return_counts=True)[1]
        bits = [entropy(counts, base=2) for counts in (np.bincount(a), np.bincount(b), joint)]
        return bits[0] + bits[1] - bits[2]

    def states(column):
        if column.dtype.kind != "f" or column.nunique() <= 5:
            return pd.factorize(column)[0]
        return np.digitize((column - column.mean()) / column.std(), [-1, 1])

    columns = [states(table[name]) for name in table]
    relevance = np.array([information(column, y) for column in columns])
    chosen, overlaps = [np.argmax(relevance)], []
    while len(chosen) < size:
        overlaps.append([information(column, columns[chosen[-1]]) for column in columns])
        redundancy = np.mean(overlaps, axis=0)
        merit = relevance - redundancy if form == "difference" else relevance / (redundancy + 1e-4)
        merit[chosen] = -np.inf
        chosen.append(np.argmax(merit))
    return chosen


def test_auc_is_scikit_learns_with_weights_and_ties():
    X, y, weights = planted()
    X = -X.round()
    aucs = np.array([roc_auc_score(y, column, sample_weight=weights) for column in X.T])
    scores = select(AUCSelector(), Training.of(X, y, weights)).scores
    assert_allclose(scores, np.maximum(aucs, 1 - aucs))


@pytest.mark.parametrize("name", CASES)
def test_relieff_weights_are_wekas(name):
    X, y, weka = weka_case(name)
    assert_allclose(ReliefF().fit(X, y).scores_, weka.relieff, atol=1e-9)


def test_relieff_is_the_same_in_pieces(monkeypatch):
    for limit in ("DISTANCES_AT_ONCE", "BLOCK_VALUES", "LEAST_BLOCK_WIDTH"):
        monkeypatch.setattr(relieff, limit, 1)
    X, y, weka = weka_case("mixed")
    assert_allclose(ReliefF().fit(X, y).scores_, weka.relieff, atol=1e-9)


def test_relieff_counts_copies_as_neighbours_of_other_rows_only():
    X, y, weights = planted()
    source = np.repeat(np.arange(len(y)), weights)
    unit = X[source] / np.ptp(X[source], axis=0)
    expected = np.zeros(X.shape[1])
    for values, row in zip(unit, source, strict=True):
        for label in (0, 1):
            gaps = np.abs(unit[(y[source] == label) & (source != row)] - values)
            mean = gaps[np.argsort(gaps.sum(axis=1))[:3]].mean(axis=0)
            expected += (-mean if label == y[row] else mean) / len(source)
    scores = select(ReliefF(neighbours=3), Training.of(X, y, weights)).scores
    assert_allclose(scores, expected, atol=1e-9)


@pytest.mark.parametrize("name", CASES)
def test_cfs_picks_wekas_subset(name):
    X, y, weka = weka_case(name)
    assert_array_equal(CFS(None).fit(X, y).get_support(), weka.cfs)
    searched = CFS(None, locally_predictive=False).fit(X, y)
    assert_array_equal(searched.get_support(), weka.cfs_search_only)


def test_cfs_under_a_size_keeps_the_first_to_join():
    X, y, _ = weka_case("mixed")
    assert_array_equal(CFS(3).fit(X, y).get_support(), CFS(None).fit(X, y).ranking_ <= 3)


@pytest.mark.parametrize("form", ["difference", "quotient"])
@pytest.mark.parametrize("name", ["numeric", "nominal", "mixed"])
def test_mrmr_follows_a_plain_version(name, form):
    X, y, _ = weka_case(name)
    X["dose"] = np.minimum(np.arange(len(y)) % 4 + y, 3.0)
    ranking = MRMR(6, form=form).fit(X, y).ranking_
    assert_array_equal(np.argsort(ranking)[:6], plain_mrmr(X, y, form, 6))


def test_mrmr_leaves_a_balanced_binary_column_alone():
    X, y, _ = planted()
    X[:, 3] = y
    assert MRMR(1).fit(X, y).get_support(indices=True) == [3]


def test_mrmr_stops_at_its_depth_or_its_candidates():
    data = Training.of(*planted())
    assert_array_equal(select(MRMR(), data, 5).order, select(MRMR(), data).order[:5])
    assert set(select(MRMR(candidates=2), data).order) == {7, 20}


@pytest.mark.parametrize("selector", [ReliefF(), CFS(), MRMR()], ids=repr)
def test_one_indicator_serves_for_two_levels(selector):
    X, y, _ = planted()
    X = (X > 0.5) * 3.0 - 1.2
    single = replace(Training.of(X, y), nominal=np.ones(30, bool))
    both = Training.of(np.stack([X, -X], axis=2).reshape(len(y), -1), y)
    both = replace(both, feature_of_term=np.arange(60) // 2, nominal=single.nominal)
    assert_allclose(select(selector, single).scores, select(selector, both).scores)


@pytest.mark.parametrize("selector", [CFS(), MRMR(), LassoSelector(tuning="size")], ids=repr)
def test_a_weight_means_repeated_rows(selector):
    X, y, weights = planted()
    rows = np.repeat(np.arange(len(y)), weights)
    weighted = select(selector, Training.of(X, y, weights), 8)
    assert_array_equal(weighted.order, select(selector, Training.of(X[rows], y[rows]), 8).order)


@every_selector
def test_finds_planted_features_and_none_that_is_constant_in_the_bag(selector):
    X, y, weights = planted()
    X[:, 0] = np.where(weights > 0, 0.3, y)
    order = select(selector, Training.of(X, y, weights)).order
    assert {7, 20} <= set(order[:3])
    assert 0 not in order


@every_selector
def test_rows_of_weight_zero_influence_nothing(selector):
    X, y, weights = planted()
    changed = Training.of(np.where(weights[:, None], X, 50 * X), y ^ (weights == 0), weights)
    assert_array_equal(
        select(selector, changed).scores, select(selector, Training.of(X, y, weights)).scores
    )


@every_selector
def test_order_and_units_of_columns_do_not_matter(selector):
    X, y, _ = weka_case("mixed")
    changed = X.iloc[:, ::-1].assign(x3=1e3 * X.x3 + 7, x4=1e-3 * X.x4)
    panel = set(selector.fit(X, y).get_feature_names_out())
    assert set(selector.fit(changed, y).get_feature_names_out()) == panel


@pytest.mark.parametrize(
    ("kind", "bad"),
    [
        (ReliefF, {"neighbours": 0}),
        (CFS, {"locally_predictive": "no"}),
        (MRMR, {"form": "sum"}),
        (MRMR, {"threshold": -1}),
        (MRMR, {"levels": 0}),
        (MRMR, {"candidates": 2.5}),
        (LassoSelector, {"tuning": "aic"}),
    ],
)
def test_bad_parameters_are_named(kind, bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        kind(**bad).fit(*planted()[:2])

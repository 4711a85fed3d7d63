from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import zscore
from sklearn.linear_model import lars_path

from panelist.classifiers.stagewise import CONTENDERS
from panelist.data.preparation.training import Training
from panelist.selectors.stagewise import StagewiseSelector


def planted(rows, width, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((rows, width)) + 0.6 * rng.standard_normal((rows, 1))
    return X, X[:, :4] @ [2, -1.5, 1, -0.7] + rng.standard_normal(rows) > 0


def select(data, depth=10, **parameters):
    return StagewiseSelector(**parameters).select(data, depth, np.random.default_rng(0))


@pytest.mark.parametrize("seed", range(4))
def test_without_blend_features_enter_where_least_angle_regression_has_them(seed):
    X, y = planted(150, 30, seed)
    Z = zscore(np.arcsinh(zscore(X) / 2))
    knots, entrants, _ = lars_path(Z, zscore(y * 1.0), method="lar", max_iter=4)
    selection = select(Training.of(X, y), 4, blend=0)
    assert set(selection.order) == set(entrants)
    assert_allclose(selection.scores[entrants], knots[:4], rtol=0.08)


@pytest.mark.parametrize("width", [20, CONTENDERS + 300])
def test_a_weight_is_repeated_rows_and_absent_rows_influence_nothing(width):
    X, y = planted(80, width)
    weights = np.random.default_rng(1).poisson(1, 80)
    rows = np.repeat(np.arange(80), weights)
    X[weights == 0] *= 1e3
    weighted, repeated = select(Training.of(X, y, weights)), select(Training.of(X[rows], y[rows]))
    assert_array_equal(weighted.order, repeated.order)
    assert_allclose(weighted.scores, repeated.scores, atol=1e-9)


def test_every_size_gets_a_full_panel_whatever_the_depth():
    data = Training.of(*planted(60, 200))
    deepest = select(data, 20)
    for size in range(1, 21):
        assert len(set(deepest.panel(size))) == size
        assert_array_equal(deepest.panel(size), select(data, size).panel(size))


def test_markers_are_found_beyond_the_first_thousand_columns():
    X, y = planted(200, 2 * CONTENDERS)
    assert {X.shape[1] - 1, X.shape[1] - 2} <= set(select(Training.of(X[:, ::-1], y), 4).order)


def test_copies_complements_and_constants_take_no_place():
    X, y = planted(100, 6)
    X = np.hstack([X > 0, X > 0, X <= 0, np.ones((100, 1))])
    assert sorted(select(Training.of(X, y), None).order) == list(range(6))


def test_the_size_counts_features_and_not_terms():
    X, y = planted(200, 12)
    data = replace(Training.of(X, y), feature_of_term=np.arange(12) // 2, nominal=np.zeros(6, bool))
    order = select(data, 3).order
    assert order[:2].tolist() == [0, 1]
    assert len(set(order)) == 3


def test_a_few_outliers_do_not_hide_a_marker():
    rng = np.random.default_rng(0)
    y = np.arange(400) % 2
    X = rng.standard_normal((400, 2)) + np.outer(y, [1.5, 0.75])
    X[:4, 0] = 24
    correlations = np.corrcoef(X.T, y)[-1]
    assert correlations[0] < correlations[1]
    assert select(Training.of(X, y), 1).order.tolist() == [0]


def test_blending_keeps_more_of_a_group_of_similar_markers():
    kept = {0.0: 0, 0.5: 0}
    for seed in range(10):
        rng = np.random.default_rng(seed)
        y = np.arange(80) % 2
        X = rng.standard_normal((80, 100))
        X[:, :8] += 1.5 * (rng.standard_normal(80) + 1.5 * y)[:, None]
        for blend in kept:
            kept[blend] += np.sum(select(Training.of(X, y), 8, blend=blend).order < 8)
    assert kept[0.5] > kept[0.0] + 10


@pytest.mark.parametrize("blend", [-0.1, 2, np.nan, "some"])
def test_a_bad_blend_is_named(blend):
    with pytest.raises(ValueError, match="blend must be a number from 0 to 1"):
        StagewiseSelector(blend=blend).fit(*planted(20, 5))

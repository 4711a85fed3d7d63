from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import zscore
from sklearn.linear_model import lars_path

from panelist.data.preparation.training import Training
from panelist.kernels.glm.stagewise import forward_ranking
from panelist.kinds.classes.outcome import Classes
from panelist.kinds.continuous.outcome import Continuous
from panelist.kinds.survival.outcome import Survival
from panelist.models.linear.stagewise import CONTENDERS, Contest
from panelist.selectors.linear.stagewise import StagewiseSelector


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
    _, entrants, _ = lars_path(Z, zscore(y * 1.0), method="lar", max_iter=4)
    assert set(Contest.of(Training.of(X, y), np.ones(30)).walk(4, 0.0)[1]) == set(entrants)


def test_the_ranking_is_forward_selection_by_ridge_regression():
    rng = np.random.default_rng(0)
    r = np.corrcoef(rng.standard_normal((10, 30)) + rng.standard_normal(30))
    ridged, relevance, beta = r[2:, 2:] + np.eye(8), r[:2, 2:], rng.random((2, 8))

    def explained(terms):
        part = relevance[:, terms]
        return np.trace(part @ np.linalg.solve(ridged[np.ix_(terms, terms)], part.T))

    expected = []
    for _ in range(8):
        gains = np.full(8, -1.0)
        for term in set(range(8)) - set(expected):
            gain = explained([*expected, term]) - explained(expected)
            gains[term] = gain * np.sum(beta[:, term] ** 2)
        expected.append(gains.argmax())
    assert_array_equal(
        forward_ranking(ridged, relevance.copy(), np.eye(8), beta, np.ones(8)), expected
    )


def test_a_small_panel_prefers_another_signal_to_more_of_the_same():
    rng = np.random.default_rng(0)
    y = np.arange(2000) % 2
    X = rng.standard_normal((2000, 30))
    X[:, :4] = 0.5 * X[:, :4] + (rng.standard_normal(2000) + 1.5 * y)[:, None]
    X[:, 4] += 0.8 * y
    data = Training.of(X, y)
    assert Contest.of(data, np.ones(30)).walk(2, 0.35)[1].max() < 4
    assert 4 in select(data, 2).order


def test_near_copies_of_the_best_marker_neither_hide_it_nor_fill_the_panel():
    rng = np.random.default_rng(0)
    y = np.arange(2000) % 2
    X = rng.standard_normal((2000, 30))
    X[:, :8] = 0.15 * X[:, :8] + (rng.standard_normal(2000) + 1.2 * y)[:, None]
    X[:, 8] += 0.8 * y
    first, second = select(Training.of(X, y), 2).order
    assert first < 8
    assert second == 8


def test_every_kind_of_outcome_finds_its_markers():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((200, 300))
    signal = X[:, [7, 70, 170]] @ [1, -1, 1]
    apart = 2 * X[:, [7, 70, 170]] + rng.gumbel(size=(200, 3))
    for outcome in [
        Continuous(1e-9 * (signal + rng.standard_normal(200))),
        Survival(rng.exponential(np.exp(-signal)).round(1), rng.random(200) < 0.6),
        Classes(apart.argmax(axis=1), ("a", "b", "c")),
    ]:
        assert set(select(Training.of(X, outcome), 3).order) == {7, 70, 170}


@pytest.mark.parametrize("cost", [0, 0.3, 70])
def test_equal_costs_change_nothing(cost):
    X, y = planted(80, 50)
    priced = StagewiseSelector(feature_costs=np.full(50, cost)).fit(X, y)
    assert_array_equal(priced.ranking_, StagewiseSelector().fit(X, y).ranking_)


@pytest.mark.parametrize(("costs", "first"), [([1, 1], 0), ([2, 1], 1), ([1, 0], 1), ([1, 2], 0)])
def test_a_dear_marker_must_earn_more(costs, first):
    rng = np.random.default_rng(0)
    y = np.arange(4000) % 2
    X = rng.standard_normal((4000, 2)) + np.outer(y, [1.0, 0.85])
    assert StagewiseSelector(1, feature_costs=costs).fit(X, y).ranking_.argmin() == first


def test_a_dear_marker_still_beats_cheap_noise():
    X, y = planted(300, 60)
    costs = np.r_[3, np.ones(59)]
    assert StagewiseSelector(4, feature_costs=costs).fit(X, y).get_support()[0]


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
    deepest = select(data, None)
    for size in range(1, 31):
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


def test_blending_lets_more_of_a_group_of_similar_markers_enter():
    kept = {0.0: 0, 0.5: 0}
    for seed in range(10):
        rng = np.random.default_rng(seed)
        y = np.arange(80) % 2
        X = rng.standard_normal((80, 100))
        X[:, :8] += 1.5 * (rng.standard_normal(80) + 1.5 * y)[:, None]
        for blend in kept:
            _, entrants = Contest.of(Training.of(X, y), np.ones(100)).walk(8, blend)
            kept[blend] += np.sum(entrants < 8)
    assert kept[0.5] > kept[0.0] + 10


@pytest.mark.parametrize("blend", [-0.1, 2, np.nan, "some"])
def test_a_bad_blend_is_named(blend):
    with pytest.raises(ValueError, match="blend must be a number from 0 to 1"):
        StagewiseSelector(blend=blend).fit(*planted(20, 5))

import numpy as np
import pytest
from sklearn.impute import KNNImputer, SimpleImputer

from panelist.data.preparation.cohort import ALL, Cohort, ColumnValues
from panelist.data.preparation.imputation import Imputer
from panelist.data.preparation.prepare import Panel, PreparedBlock, prepare_panel
from panelist.data.preparation.training import Training
from panelist.kinds.binary.outcome import Binary

GAP = np.nan


def table(values, levels=None, genotypes=()):
    values = np.array(values, float)
    levels = np.zeros(len(values), np.int64) if levels is None else np.array(levels)
    return ColumnValues(values, levels, np.isin(np.arange(len(values)), genotypes))


def cohort(features, blocks=None, covariates=None):
    count, samples = features.values.shape
    blocks = blocks or {"one": np.arange(count)}
    covariates = covariates or table(np.empty((0, samples)))
    of_features = np.ones(count), np.arange(count), np.zeros(count, bool)
    return Cohort(features, covariates, np.arange(samples), blocks, *of_features)


def filled(training, new, levels=None, weights=None, nearest=False):
    training, new = table(training, levels), np.array(new, float)
    weights = np.ones(training.values.shape[1], np.int64) if weights is None else np.array(weights)
    Imputer.fit(training.values, weights, training.levels, nearest).fill(new)
    return new


def gappy(rng, rows):
    values = rng.standard_normal((6, rows)) * rng.uniform(0.1, 50, (6, 1))
    values[1:][rng.random((5, rows)) < 0.25] = GAP
    return values


def test_mean_imputation_treats_weights_as_repeated_rows():
    rng = np.random.default_rng(0)
    training, new, weights = gappy(rng, 30), gappy(rng, 10), rng.integers(1, 4, 30)
    expected = SimpleImputer().fit(training.T.repeat(weights, axis=0)).transform(new.T).T
    np.testing.assert_allclose(filled(training, new, weights=weights), expected)


def test_nearest_imputation_matches_scikit_learn_on_z_scores():
    values = gappy(np.random.default_rng(1), 60)
    training, new = values[:, :40], values[:, 40:]
    scale = np.nanstd(training, axis=1)
    expected = KNNImputer(n_neighbors=1).fit(training.T / scale).transform(new.T / scale) * scale
    np.testing.assert_allclose(filled(training, new, nearest=True), expected.T)


def test_equally_near_donors_pool_whatever_their_order():
    training = np.array([[0, 0, 0, 1], [10, 20, 60, 999], [2, 1, 1, 0]])
    for donors in (training, training[:, ::-1].copy()):
        result = filled(donors, [[0], [GAP], [GAP]], levels=[2, 0, 3], nearest=True)
        assert result.ravel().tolist() == [0, 30, 1]


def test_values_beyond_the_range_take_the_training_extremes():
    result = filled([[4, 8, -np.inf, 6]], [[-np.inf, np.inf, GAP]])
    assert result.tolist() == [[2, 8, 5]]


def test_a_level_unseen_in_training_becomes_the_commonest():
    assert filled([[1, 1, 0]], [[2, 0]], levels=[3]).tolist() == [[1, 0]]


def test_each_genotype_seen_gets_an_indicator_and_two_categories_get_one():
    features = table([[0, 2, 2, 0, 1], [0, 1, 1, 0, 1]], levels=[3, 2], genotypes=[0])
    y, weights = np.array([0, 1, 0, 1, 1]), np.array([1, 1, 1, 1, 0])
    preparation, data = prepare_panel(cohort(features), Binary(y), weights, Panel((0, 1)), "mean")
    assert preparation.encoding.level_of_term.tolist() == [0, 2, 1]
    assert data.feature_of_term.tolist() == [0, 0, 1]


def test_gappy_features_go_first_and_then_gappy_training_samples():
    values = np.random.default_rng(2).standard_normal((5, 10))
    values[:2, :6] = GAP
    values[2:4, 9] = GAP
    values[2, 0] = GAP  # 3 of 5 before the features go, 1 of 3 after
    pool = PreparedBlock.prepare(
        cohort(table(values)), Binary(np.arange(10) % 2), np.ones(10, int), ALL, "mean", 0.5
    )
    assert sorted(pool.feature) == [2, 3, 4]
    assert pool.weights.tolist() == [1] * 9 + [0]


def test_selection_imputes_within_each_block():
    values = [[0, 0.1, 9, 9.1], [GAP, 1, 2, 3], [0, 50, 0, 50], [0, 50, 0, 50]]
    blocks = {"a": np.array([0, 1]), "b": np.array([2, 3])}
    y = np.array([0, 1, 0, 1])
    pool = PreparedBlock.prepare(
        cohort(table(values), blocks), Binary(y), np.ones(4, int), ALL, "nearest", 0.5
    )
    imputed = pool.training.columns[pool.feature.tolist().index(1)]
    assert imputed[0] == pytest.approx(imputed[1])


@pytest.mark.parametrize("nearest", [False, True])
def test_imputation_is_blind_to_the_outcome(nearest):
    rng = np.random.default_rng(3)
    data, panel = cohort(table(gappy(rng, 30))), Panel((1, 2, 3))
    first, second = (
        prepare_panel(
            data,
            Binary(rng.permutation(30) % 2),
            np.ones(30, int),
            panel,
            "nearest" if nearest else "mean",
        )[1].columns
        for _ in range(2)
    )
    np.testing.assert_array_equal(first, second)


def test_selectors_see_only_what_the_covariates_leave_unexplained():
    rng = np.random.default_rng(4)
    age, noise, other = rng.standard_normal((3, 200))
    data = cohort(table([3 * age + 1, age + 0.3 * noise, other]), covariates=table([age]))
    pool = PreparedBlock.prepare(
        data, Binary((age > 0).astype(int)), np.ones(200, int), ALL, "mean", 0.5
    )
    terms = dict(zip(pool.feature.tolist(), pool.training.columns, strict=True))
    assert sorted(terms) == [1, 2]
    assert np.corrcoef(terms[1], age)[0, 1] == pytest.approx(0, abs=1e-9)
    assert np.corrcoef(terms[2], other)[0, 1] == pytest.approx(1)


def test_only_bulky_shared_arrays_are_forgotten(monkeypatch):
    monkeypatch.setattr("panelist.data.preparation.training.BULKY_BYTES", 0)
    data = Training.of(np.eye(8), np.arange(8) % 2)
    small = data.shared("small", lambda: np.zeros(8))
    data.shared("bulky", lambda: np.zeros((8, 8)))
    data.forget_bulky()
    assert data.shared("small", lambda: None) is small
    assert data.shared("bulky", lambda: None) is None

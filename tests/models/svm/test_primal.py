import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.svm import SVC
from svm_cases import shifted

from panelist.data.preparation.training import Training
from panelist.models.svm.linear import LinearSVM
from panelist.models.svm.primal import solve_primal
from panelist.selectors.svm.weights import SVMSelector

RNG = np.random.default_rng(0)


def with_levels(X, levels):
    indicators = np.arange(len(X))[:, None] % levels == np.arange(levels)
    return np.column_stack([X[:, :1], (indicators - 0.1) * 3, X[:, 1:]])


@settings(max_examples=60)
@given(
    features=st.sampled_from([1, 5, 30]),
    cost=st.sampled_from([0.01, 1.0, 1000.0]),
    shift=st.sampled_from([0.0, 1.0, 6.0]),
    change=st.sampled_from(
        [
            lambda X: X,
            lambda X: (X > 0.5) * 1.0,
            lambda X: np.column_stack([100 * X[:, 0], X, X, 0 * X]),
            lambda X: with_levels(X, 40),
        ]
    ),
    seed=st.integers(0, 1000),
)
def test_leaves_no_duality_gap(features, cost, shift, change, seed):
    X, y, bag = shifted(400, features, seed, shift)
    X, signs, prices = change(X), 2.0 * y - 1, cost * (1 + bag)
    weights, intercept, dual = solve_primal(X.T.copy(), signs, signs * prices)
    assert np.all((dual * signs >= 0) & (np.abs(dual) <= prices))
    assert abs(dual.sum()) <= 1e-7 * np.abs(dual).sum()
    loss = weights @ weights / 2 + prices @ np.maximum(0, 1 - signs * (X @ weights + intercept))
    assert loss - (signs @ dual - np.sum((dual @ X) ** 2) / 2) <= 1e-6 * prices.sum()


def test_many_weighted_rows_get_the_weights_of_libsvm():
    X, y, bag = shifted(900, 6)
    reference = SVC(kernel="linear", tol=1e-7).fit(X[bag > 0], y[bag > 0], bag[bag > 0])
    scores = SVMSelector().select(Training.of(X, y, bag), None, RNG).scores
    np.testing.assert_allclose(scores, np.abs(reference.coef_[0]), atol=1e-4)
    expected = SVC(kernel="linear", tol=1e-7).fit(X, y).decision_function(X)
    np.testing.assert_allclose(LinearSVM().fit(X, y).decision_function(X), expected, atol=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_a_rare_class_in_noise_selects_nothing(seed):
    X, _, _ = shifted(2000, 4, seed, shift=0)
    data = Training.of(X, np.arange(2000) < 200)
    assert not len(SVMSelector().select(data, 3, RNG).order)


def test_many_rows_need_no_matrix_of_all_pairs():
    data = Training.of(*shifted(10_000, 5)[:2])
    SVMSelector().select(data, 3, RNG)
    tracemalloc.start()
    assert set(SVMSelector().select(data, 3, RNG).order) == {0, 1, 2}
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 * data.columns.nbytes

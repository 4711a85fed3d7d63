import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from svm_cases import shifted

from panelist.kernels.svm.dual import solve


def assert_optimal(gram, signs, limit, dual):
    """Feasible with no duality gap, which proves optimality without a second solver."""
    fitted, intercept = solve(gram, signs, limit, dual)
    assert np.all((dual * signs >= 0) & (np.abs(dual) <= np.abs(limit)))
    assert abs(dual.sum()) <= 1e-9 * np.abs(dual).sum()
    np.testing.assert_allclose(fitted, gram @ dual, atol=1e-6)
    hinge = np.abs(limit) @ np.maximum(0, 1 - signs * (fitted + intercept))
    assert dual @ fitted + hinge - signs @ dual <= 1e-6 * np.abs(limit).sum()


@settings(max_examples=300)
@given(
    rows=st.integers(4, 150),
    features=st.sampled_from([1, 2, 5, 30, 200]),
    cost=st.sampled_from([0.01, 1.0, 10.0, 1000.0]),
    shift=st.sampled_from([0.0, 1.0, 5.0]),
    binary=st.booleans(),
    warm=st.booleans(),
    seed=st.integers(0, 1000),
)
def test_reaches_the_optimum_from_any_start(rows, features, cost, shift, binary, warm, seed):
    X, y, weights = shifted(rows, features, seed, shift)
    X = (X > 0.5) * 1.0 if binary else X
    weights[[y.argmin(), y.argmax()]] += 1
    signs = 2.0 * y - 1
    start = warm * cost * np.random.default_rng(seed).standard_normal(rows)
    assert_optimal(X @ X.T, signs, cost * signs * weights, start)


def test_reaches_the_optimum_with_many_overlapping_rows():
    X, y, _ = shifted(1200, 150, shift=0.3)
    signs = 2.0 * y - 1
    assert_optimal(X @ X.T, signs, 10 * signs, np.zeros(1200))


@pytest.mark.parametrize("sign", [-1.0, 1.0])
def test_one_class_alone_is_predicted_everywhere(sign):
    X, y, _ = shifted(10, 2)
    signs = 2.0 * y - 1
    fitted, intercept = solve(X @ X.T, signs, signs * (signs == sign), signs / 2)
    np.testing.assert_array_equal(fitted + intercept, sign)

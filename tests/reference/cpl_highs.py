"""The perceptron criterion as a linear programme for SciPy's HiGHS."""

import numpy as np
from scipy import sparse
from scipy.optimize import linprog


def prices(y, weights, cost):
    alphas = weights / (2 * np.bincount(y, weights)[y])
    return alphas, 0.0005 / weights.sum() if cost is None else cost


def highs_fit(X, y, weights=None, cost=None, feature_costs=None):
    """The minimum, its weights and its intercept. HiGHS is accurate on the criterion over λ."""
    rows, terms = X.shape
    alphas, level = prices(y, np.ones(rows) if weights is None else weights, cost)
    gammas = np.ones(terms) if feature_costs is None else feature_costs
    signs = (2.0 * y - 1)[:, None]
    signed = sparse.csc_array(signs * X)
    solved = linprog(
        np.concatenate([gammas, gammas, alphas / level, [0]]),
        A_ub=-sparse.hstack([signed, -signed, sparse.eye_array(rows), signs]),
        b_ub=-np.ones(rows),
        bounds=[(0, None)] * (2 * terms + rows) + [(None, None)],
    )
    assert solved.success, solved.message
    return solved.fun * level, solved.x[:terms] - solved.x[terms : 2 * terms], solved.x[-1]

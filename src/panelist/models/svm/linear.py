"""The linear support vector machine."""

from collections.abc import Callable
from typing import ClassVar

import numpy as np

from panelist.arrays import Floats
from panelist.data.preparation.training import Training
from panelist.kernels.svm.dual import solve
from panelist.kernels.svm.linear import flat_level, leave_one_out
from panelist.kinds.binary.methods import Classifier
from panelist.methods import Traits
from panelist.models.rules import LinearRule
from panelist.models.scaled import SCALING, Scaled
from panelist.models.svm.primal import solve_primal
from panelist.models.svm.radial import signs_and_limits
from panelist.parameters import POSITIVE

# The dual cannot leave a term unpenalised. Stretching one divides its penalty by the square.
COVARIATE_STRETCH = 100.0
# With more rows than both of these, the primal is faster and needs no matrix of all pairs.
MOST_DUAL_ROWS = 500
MOST_DUAL_ROWS_A_TERM = 5


def fit_hyperplane(
    columns: Floats, signs: Floats, limit: Floats, gram: Callable[[], Floats]
) -> tuple[Floats, float]:
    """The weights and the intercept. `gram` gives the products of all rows, if they are needed.

    Where classes overlap the best weights can all be zero, and they are then exactly zero.
    """
    terms, rows = columns.shape
    is_tall = rows > max(MOST_DUAL_ROWS, MOST_DUAL_ROWS_A_TERM * terms)
    if is_tall and limit.min() < 0 < limit.max():
        present = np.flatnonzero(limit)
        columns, limit = columns.take(present, axis=1), limit[present]
        weights, intercept, dual = solve_primal(columns, signs[present], limit)
        fitted = weights @ columns
    else:
        dual = np.zeros(rows)
        fitted, intercept = solve(gram(), signs, limit, dual)
        weights = columns @ dual
    level = flat_level(fitted, limit, dual)
    return (weights, intercept) if np.isnan(level) else (np.zeros(terms), intercept + level)


class LinearSVM(Classifier):
    """Linear support vector machine with hinge loss and a free intercept.

    The score is the decision value. `rule_.coefficients` are in the units of X.

    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> round(LinearSVM().fit(X[::2], y[::2]).score(X[1::2], y[1::2]), 2)
    0.96

    Parameters
    ----------
    cost : float, default 1
        The price of a unit of margin violation.
    scaling : "standard" or "minmax", default "standard"
        Whether terms are divided by their standard deviation or their range on the training rows.
    """

    traits = Traits("a linear SVM", compares_all_samples=True)
    constraints: ClassVar = {"cost": POSITIVE, "scaling": SCALING}

    def __init__(self, cost: float = 1.0, scaling: str = "standard") -> None:
        self.cost = cost
        self.scaling = scaling

    def train(self, data: Training, rng: np.random.Generator) -> LinearRule:
        scaled, signs, limit = self._problem(data)
        columns = scaled.columns
        weights, intercept = fit_hyperplane(columns, signs, limit, lambda: columns.T @ columns)
        coefficients = weights * scaled.factor
        return LinearRule(coefficients, float(intercept - coefficients @ scaled.centre))

    def leave_one_out(self, data: Training, rng: np.random.Generator) -> Floats:
        """Refits only without support vectors. The scaling stays that of all the rows."""
        scaled, signs, limit = self._problem(data)
        margins = np.zeros(len(data.y))
        margins[scaled.rows] = leave_one_out(scaled.columns.T @ scaled.columns, signs, limit)
        return margins

    def _problem(self, data: Training) -> tuple[Scaled, Floats, Floats]:
        signs, limit = signs_and_limits(data, self.cost)
        scaled = Scaled.of(data, self.scaling)
        scaled.columns[: data.forced] *= COVARIATE_STRETCH
        scaled.factor[: data.forced] *= COVARIATE_STRETCH
        return scaled, signs[scaled.rows], limit[scaled.rows]

"""Logistic regression with a ridge penalty."""

from typing import ClassVar

import numpy as np

from panelist.arrays import Floats
from panelist.data.preparation.training import Training
from panelist.kernels.glm.logistic import ridge
from panelist.kernels.glm.terms import Scaled, scaled
from panelist.kinds.binary.methods import Classifier
from panelist.methods import Traits
from panelist.models.linear.base import COVARIATE_PENALTY, LinearModel
from panelist.models.rules import LinearRule
from panelist.parameters import POSITIVE

# The dual form pays off with far more terms than rows, while its Gram matrix is small.
DUAL_TERMS_PER_ROW = 4
MOST_DUAL_ROWS = 500
BLOCK_TERMS = 1024


class RidgeLogistic(Classifier, LinearModel):
    """Logistic regression that minimises −log-likelihood + penalty × Σβ² / 2 over z-scores.

    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> round(RidgeLogistic().fit(X[::2], y[::2]).score(X[1::2], y[1::2]), 2)
    0.95

    Parameters
    ----------
    penalty : float, default 1
        The precision of a normal prior on each standardised coefficient; scikit-learn's 1 / C.

    Attributes
    ----------
    coef_ : (1, columns), and intercept_ : (1,), in the units of X.
    """

    traits = Traits("ridge logistic regression")
    constraints: ClassVar = {"penalty": POSITIVE}

    def __init__(self, penalty: float = 1.0) -> None:
        self.penalty = penalty

    def train(self, data: Training, rng: np.random.Generator) -> LinearRule:
        penalties = np.full(data.terms, float(self.penalty))
        penalties[: data.forced] = COVARIATE_PENALTY
        y, weights = data.y.astype(float), data.weights.astype(float)
        terms = scaled(data.columns, weights)
        rows = np.count_nonzero(data.weights)
        is_wide = rows <= MOST_DUAL_ROWS and data.terms > DUAL_TERMS_PER_ROW * rows
        solve = _ridge_in_dual if is_wide else ridge
        beta, intercept = solve(terms, y, weights, penalties)
        coefficients = beta * terms.factor
        return LinearRule(coefficients, float(intercept - coefficients @ terms.centre))


def _ridge_in_dual(
    data: Scaled, y: Floats, weights: Floats, penalties: Floats
) -> tuple[Floats, float]:
    """Fit to principal components, of which there are no more than rows, and rotate back."""
    rows = np.flatnonzero(weights)
    y, weights, factor = y[rows], weights[rows], data.factor / np.sqrt(penalties)
    gram = np.zeros((len(rows), len(rows)))
    for start in range(0, len(penalties), BLOCK_TERMS):
        terms = slice(start, start + BLOCK_TERMS)
        block = data.columns[terms].take(rows, axis=1)
        block -= data.centre[terms, np.newaxis]
        block *= factor[terms, np.newaxis]
        gram += block.T @ block
    variances, axes = np.linalg.eigh(gram)
    is_real = variances > 1e-12 * variances[-1]
    lengths, axes = np.sqrt(variances[is_real]), axes[:, is_real]
    components = Scaled(np.ascontiguousarray(axes.T), np.zeros(len(lengths)), lengths)
    gamma, intercept = ridge(components, y, weights, np.ones(len(lengths)))
    dual = np.zeros(data.columns.shape[1])
    dual[rows] = axes @ (gamma / lengths)
    return (data.columns @ dual - data.centre * dual.sum()) * data.factor / penalties, intercept

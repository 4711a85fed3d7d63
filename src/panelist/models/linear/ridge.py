"""Ridge regression for continuous outcomes, survival and several classes."""

from typing import ClassVar

import numpy as np

from panelist.data.preparation.training import Training
from panelist.kernels.glm.ridge import fit_ridge
from panelist.kernels.glm.terms import scaled
from panelist.methods import Traits
from panelist.models.kind import kind_of
from panelist.models.linear.base import COVARIATE_PENALTY, LinearModel
from panelist.models.rules import Linear
from panelist.parameters import POSITIVE

# It matters only for a class without rows.
INTERCEPT_PENALTY = 1e-6


class Ridge(LinearModel):
    """Minimises loss + penalty × Σβ² / 2 over z-scores, with the losses of the lasso times n.

    >>> from sklearn.datasets import load_diabetes
    >>> X, y = load_diabetes(return_X_y=True)
    >>> round(GaussianRidge().fit(X[::2], y[::2]).score(X[1::2], y[1::2]), 2)
    0.42

    Parameters
    ----------
    penalty : float or None, default None
        The precision of a normal prior on each standardised coefficient. None takes the number
        of columns that vary, so that the prior spread of the score does not grow with them.

    Attributes
    ----------
    coef_ : (columns,) or (classes, columns), and intercept_, in the units of X and y.
    """

    traits = Traits("ridge regression")
    constraints: ClassVar = {"penalty": POSITIVE.or_none()}

    def __init__(self, penalty: float | None = None) -> None:
        self.penalty = penalty

    def train(self, data: Training, rng: np.random.Generator) -> Linear:
        weights = data.weights.astype(np.float64)
        terms, loss = (
            scaled(data.within_sets().columns, weights),
            kind_of(data.outcome).loss(data.outcome, data.weights),
        )
        varying = max(1, int(np.count_nonzero(terms.factor[data.forced :])))
        penalties = np.full(data.terms + 1, float(self.penalty or varying))
        penalties[: data.forced], penalties[-1] = COVARIATE_PENALTY, INTERCEPT_PENALTY
        room = np.zeros((5, data.terms + 1, loss.lines))
        fit_ridge(terms, loss.target, weights, penalties, float(weights.sum()) / 4, room)
        return loss.rule(terms, room[0])

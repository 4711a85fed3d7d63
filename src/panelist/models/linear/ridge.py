"""Ridge regression for continuous outcomes, survival and several classes."""

from typing import ClassVar

import numpy as np

from panelist.data.preparation.training import Training
from panelist.kernels.glm.logistic import scaled
from panelist.kernels.glm.ridge import fit_ridge
from panelist.methods import Traits
from panelist.models.base import MulticlassModel, Regressor, SurvivalModel
from panelist.models.linear.likelihood import Likelihood, Linear, LinearModel
from panelist.models.linear.logistic import COVARIATE_PENALTY
from panelist.parameters import POSITIVE

# It matters only for a class without rows.
INTERCEPT_PENALTY = 1e-6


class _Ridge(LinearModel):
    constraints: ClassVar = {"penalty": POSITIVE.or_none()}

    def __init__(self, penalty: float | None = None) -> None:
        self.penalty = penalty

    def train(self, data: Training, rng: np.random.Generator) -> Linear:
        weights = data.weights.astype(np.float64)
        terms, likelihood = scaled(data.columns, weights), Likelihood.of(data.outcome, data.weights)
        varying = max(1, int(np.count_nonzero(terms.factor[data.forced :])))
        penalties = np.full(data.terms + 1, float(self.penalty or varying))
        penalties[: data.forced], penalties[-1] = COVARIATE_PENALTY, INTERCEPT_PENALTY
        room = np.zeros((5, data.terms + 1, len(likelihood.target)))
        fit_ridge(terms, likelihood.start(weights), penalties, float(weights.sum()) / 4, room)
        return likelihood.rule(terms, room[0])


class GaussianRidge(Regressor, _Ridge):
    """Minimises Σ error² + penalty × Σβ² over z-scores.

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
    coef_ : (columns,), and intercept_, in the units of X and y.
    """

    traits = Traits("ridge regression")


class CoxRidge(SurvivalModel, _Ridge):
    """Minimises −log partial likelihood + penalty × Σβ² / 2 over z-scores, with Breslow's ties.

    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> X = rng.standard_normal((200, 5))
    >>> time = rng.exponential(np.exp(-X[:, 0]))
    >>> y = np.rec.fromarrays([time < 2, np.minimum(time, 2)])
    >>> round(CoxRidge().fit(X[::2], y[::2]).score(X[1::2], y[1::2]), 2)
    0.68

    The parameter is that of `GaussianRidge`. `coef_` holds log hazard ratios in the units of X,
    and `predict` gives the log hazard relative to a sample at the training means.
    """

    traits = Traits("ridge Cox regression")


class MultinomialRidge(MulticlassModel, _Ridge):
    """Minimises −log-likelihood + penalty × Σβ² / 2 over z-scores and classes.

    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> round(MultinomialRidge().fit(X[::2], y[::2]).score(X[1::2], y[1::2]), 2)
    0.97

    The parameter is that of `GaussianRidge`. `coef_` (classes, columns) and `intercept_`
    (classes,) are in the units of X.
    """

    traits = Traits("ridge multinomial regression")

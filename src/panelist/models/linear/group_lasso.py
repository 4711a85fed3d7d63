"""The lasso for continuous outcomes, survival and several classes, tuned by cross-validation."""

from typing import Any, ClassVar, Self

import numpy as np

from panelist.arrays import Floats
from panelist.data.preparation.training import Training
from panelist.methods import Traits
from panelist.models.base import MulticlassModel, Regressor, SurvivalModel, generator
from panelist.models.linear.group_lasso_path import GroupPath, GroupProblem, cross_validate
from panelist.models.linear.lasso import LogisticLasso
from panelist.models.linear.likelihood import Linear, LinearModel


class _Lasso(LinearModel):
    constraints: ClassVar = LogisticLasso.constraints

    def __init__(
        self, penalty: float | None = None, folds: int = 10, random_state: Any = None
    ) -> None:
        self.penalty = penalty
        self.folds = folds
        self.random_state = random_state

    def train(self, data: Training, rng: np.random.Generator) -> Linear:
        path, step, _ = self._tune(data, rng)
        return path.rule(step)

    def fit(self, X: Any, y: Any) -> Self:
        """Fit to X (samples, columns) and the outcomes y, and keep the whole path."""
        path, step, deviance = self._tune(self._training(X, y), generator(self))
        unit = path.likelihood.unit
        self.penalties_ = path.trail.penalties * unit
        self.cv_deviance_ = None if deviance is None else deviance * unit**2
        rules = [path.rule(each) for each in range(len(self.penalties_))]
        self.rule_, self.penalty_ = rules[step], self.penalties_[step]
        self.coef_path_ = np.array([rule.coefficients for rule in rules])
        return self

    def _tune(
        self, data: Training, rng: np.random.Generator
    ) -> tuple[GroupPath, int, Floats | None]:
        if self.penalty is not None:
            path = GroupProblem.of(data).path(down_to=float(self.penalty))
            return path, len(path.trail.penalties) - 1, None
        path, deviance = cross_validate(data, int(self.folds), rng)
        return path, int(np.argmin(deviance)), deviance


class GaussianLasso(Regressor, _Lasso):
    """Minimises Σ error² / 2n + λ × Σ|β| over z-scores, as R's cv.glmnet does.

    >>> from sklearn.datasets import load_diabetes
    >>> X, y = load_diabetes(return_X_y=True)
    >>> round(GaussianLasso(random_state=0).fit(X[::2], y[::2]).score(X[1::2], y[1::2]), 2)
    0.42

    Parameters
    ----------
    penalty : float or None, default None
        λ. None takes the one with the least cross-validated deviance (lambda.min).
    folds : int, default 10
        Folds of that cross-validation.
    random_state : int, RandomState or None
        Draws the folds.

    Attributes
    ----------
    coef_ : (columns,), and intercept_, in the units of X and y.
    penalty_ : the λ in use.
    penalties_ : (steps,) the path's falling λ.
    coef_path_ : `coef_` at each λ.
    cv_deviance_ : (steps,) mean held-out deviance, or None under a fixed penalty.
    """

    traits = Traits("lasso regression")


class CoxLasso(SurvivalModel, _Lasso):
    """Minimises −log partial likelihood / n + λ × Σ|β| over z-scores, with Breslow's ties.

    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> X = rng.standard_normal((200, 5))
    >>> time = rng.exponential(np.exp(-X[:, 0]))
    >>> y = np.rec.fromarrays([time < 2, np.minimum(time, 2)])
    >>> round(CoxLasso(random_state=0).fit(X[::2], y[::2]).score(X[1::2], y[1::2]), 2)
    0.69

    Parameters and attributes are those of `GaussianLasso`. `predict` gives the log hazard relative
    to a sample at the training means.
    """

    traits = Traits("lasso Cox regression")


class MultinomialLasso(MulticlassModel, _Lasso):
    """Minimises −log-likelihood / n + λ × Σ‖β‖, so a column serves all classes or none.

    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> round(MultinomialLasso(random_state=0).fit(X[::2], y[::2]).score(X[1::2], y[1::2]), 2)
    0.97

    Parameters and attributes are those of `GaussianLasso`, with `coef_` (classes, columns).
    """

    traits = Traits("grouped lasso multinomial regression")

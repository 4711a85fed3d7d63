"""Regression with a lasso penalty, chosen by cross-validation."""

from typing import Any, ClassVar, Self

import numpy as np

from panelist.arrays import Floats
from panelist.data.preparation.training import Training
from panelist.methods import Traits
from panelist.models.base import generator
from panelist.models.linear.base import LinearModel, intercept_of
from panelist.models.linear.lasso_path import LassoPath, LassoProblem, cross_validate
from panelist.models.rules import Linear
from panelist.parameters import POSITIVE, at_least


class Lasso(LinearModel):
    """Minimises loss / n + λ × Σ|β| over z-scores, as R's cv.glmnet does.

    The loss is the negative log-likelihood: logistic, Gaussian, multinomial, or Cox's partial one
    with Breslow's ties. With several classes |β| is the length of a column's coefficients, so that
    it serves all classes or none.

    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> round(LogisticLasso(random_state=0).fit(X[::2], y[::2]).score(X[1::2], y[1::2]), 2)
    0.96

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
    coef_ and intercept_ : in the units of X and y.
    penalty_ : the λ in use.
    penalties_ : (steps,) the path's falling λ.
    coef_path_ and intercept_path_ : the model at each λ.
    cv_deviance_ : (steps,) mean held-out deviance, or None under a fixed penalty.
    """

    # With no fold to leave out, Akaike's criterion chooses. With many rows the two agree.
    traits = Traits("lasso regression", light={"folds": 1}, light_suits_large_cohorts=True)
    constraints: ClassVar = {"penalty": POSITIVE.or_none(), "folds": at_least(2)}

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
        path, step, self.cv_deviance_ = self._tune(self._training(X, y), generator(self))
        rules = [path.rule(each) for each in range(len(path.penalties))]
        self.penalties_ = path.penalties * path.loss.unit
        self.rule_, self.penalty_ = rules[step], self.penalties_[step]
        self.coef_path_ = np.array([rule.coefficients for rule in rules])
        self.intercept_path_ = np.array([intercept_of(rule) for rule in rules])
        return self

    def _tune(
        self, data: Training, rng: np.random.Generator
    ) -> tuple[LassoPath, int, Floats | None]:
        data = data.within_sets()
        if self.penalty is not None:
            path = LassoProblem.of(data).path(down_to=float(self.penalty))
            return path, len(path.penalties) - 1, None
        path, deviance = cross_validate(data, int(self.folds), rng)
        return path, int(np.argmin(deviance)), deviance * path.loss.unit**2

"""The CPL classifier of Bobrowski et al. (2014)."""

from typing import Any, ClassVar, Self

import numpy as np

from panelist.arrays import Floats
from panelist.data.preparation.training import Training
from panelist.kernels.cpl.restarts import ZERO
from panelist.kinds.binary.methods import Classifier
from panelist.methods import Traits
from panelist.models.cpl.leave_one_out import left_out_fits
from panelist.models.cpl.solver import Criterion, Solver, checked_costs
from panelist.models.rules import LinearRule
from panelist.parameters import COSTS, FINITE_NOT_NEGATIVE


class CPL(Classifier):
    """The hyperplane that minimises the perceptron criterion with feature costs, exactly.

    The criterion is Σ α·max(0, 1 - y·(w·x + b)) + λ·Σ γ·|w|, where α is 1 over twice the size of
    the row's class. X is used as given, so its units matter.

    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> round(CPL().fit(X[::2], y[::2]).score(X[1::2], y[1::2]), 2)
    0.94

    Parameters
    ----------
    cost : float or None
        The cost level λ. None means 0.0005 over the number of rows.
    feature_costs : array of shape (columns,) or None
        Each column's γ, such as its assay's price. None means 1, or the costs of a study.

    Attributes
    ----------
    coef_ : array of shape (1, columns)
    intercept_ : array of shape (1,)
    objective_ : float
        The criterion at the minimum.
    """

    traits = Traits(
        "the CPL linear classifier",
        heeds_costs=True,
        has_own_boundary=True,
        has_arbitrary_scale=True,
        has_map=True,
    )
    constraints: ClassVar = {"cost": FINITE_NOT_NEGATIVE.or_none(), "feature_costs": COSTS}

    def __init__(self, cost: float | None = None, feature_costs: Any = None) -> None:
        self.cost = cost
        self.feature_costs = feature_costs

    def _criterion(self, data: Training) -> Criterion:
        costs = data.costs
        if self.feature_costs is not None:
            costs = checked_costs(self.feature_costs, data.terms)
        return Criterion.of(data, self.cost, costs * (np.arange(data.terms) >= data.forced))

    def train(self, data: Training, rng: np.random.Generator) -> LinearRule:
        solver = Solver(self._criterion(data))
        coefficients = np.zeros(data.terms)
        coefficients[solver.terms] = solver.weights()
        return LinearRule(coefficients, solver.intercept())

    def leave_one_out(self, data: Training, rng: np.random.Generator) -> Floats:
        problem = self._criterion(data)
        margins = left_out_fits(Solver(problem))[0]
        scores = np.zeros(len(data.y))
        scores[problem.rows] = np.where(np.abs(margins) > ZERO, margins * problem.signs, 0.0)
        return scores

    def fit(self, X: Any, y: Any) -> Self:
        super().fit(X, y)
        assert isinstance(self.rule_, LinearRule)
        self.coef_ = self.rule_.coefficients[None, :]
        self.intercept_ = np.array([self.rule_.intercept])
        X = np.asarray(X, dtype=np.float64)
        problem = self._criterion(Training.of(X, np.asarray(y).ravel() == self.classes_[1]))
        alphas, level = problem.prices(problem.class_sizes)
        shortfalls = 1 - problem.signs * self.rule_.score(problem.columns)
        # On the margin, rounding could outweigh a tiny penalty.
        shortfalls[shortfalls < ZERO] = 0
        penalty = problem.term_costs @ np.abs(self.rule_.coefficients)
        self.objective_ = float(alphas @ shortfalls + level * penalty)
        return self

"""The support vector machine with a radial kernel."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from panelist.arrays import Floats
from panelist.data.preparation.training import Training
from panelist.kernels.svm.dual import solve
from panelist.kinds.binary.methods import Classifier
from panelist.methods import Traits
from panelist.models.rules import Rule
from panelist.models.scaled import Scaled, check_scaled, distances_in_blocks
from panelist.parameters import POSITIVE


def signs_and_limits(data: Training, cost: float) -> tuple[Floats, Floats]:
    """Each row's class as ±1, and the signed bound on its multiplier."""
    signs = 2.0 * data.y - 1.0
    return signs, float(cost) * signs * data.weights


@dataclass(frozen=True, eq=False)
class RadialRule(Rule):
    saved_as: ClassVar[str] = "radial"
    holds_training_values: ClassVar[bool] = True
    centre: Floats
    factor: Floats
    support: Floats  # (terms, support vectors), scaled
    multipliers: Floats
    gamma: float
    intercept: float

    def score(self, columns: Floats) -> Floats:
        scores = np.empty(columns.shape[1])
        for block, squares in distances_in_blocks(self.support, self.centre, self.factor, columns):
            scores[block] = (np.exp(-self.gamma * squares) * self.multipliers).sum(axis=1)
        return scores + self.intercept

    def check(self, terms: int) -> None:
        check_scaled(self.centre, self.factor, self.support, self.multipliers, terms)
        POSITIVE.check("gamma", self.gamma)


class SVM(Classifier):
    """Support vector machine with the kernel exp(-gamma × squared distance) on z-scores.

    The defaults are those of R's e1071. The score is the decision value.

    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> round(SVM().fit(X[::2], y[::2]).score(X[1::2], y[1::2]), 2)
    0.96

    Parameters
    ----------
    cost : float, default 1
        The price of a unit of margin violation.
    gamma : float or None, default None
        None means 1 / the number of terms that are not constant.
    """

    traits = Traits("a radial SVM", compares_all_samples=True)
    constraints: ClassVar = {"cost": POSITIVE, "gamma": POSITIVE.or_none()}

    def __init__(self, cost: float = 1.0, gamma: float | None = None) -> None:
        self.cost = cost
        self.gamma = gamma

    def train(self, data: Training, rng: np.random.Generator) -> RadialRule:
        signs, limit = signs_and_limits(data, self.cost)
        scaled = Scaled.of(data, "standard")
        gamma = 1 / max(1, int(np.count_nonzero(scaled.factor)))
        if self.gamma is not None:
            gamma = float(self.gamma)
        dual = np.zeros(len(scaled.rows))
        gram = _radial_gram(scaled.columns, gamma)
        _, intercept = solve(gram, signs[scaled.rows], limit[scaled.rows], dual)
        support = np.flatnonzero(dual)
        vectors = scaled.columns.take(support, axis=1)
        return RadialRule(scaled.centre, scaled.factor, vectors, dual[support], gamma, intercept)


def _radial_gram(columns: Floats, gamma: float) -> Floats:
    gram = columns.T @ columns
    halves = gram.diagonal() / 2
    gram -= halves
    gram -= halves[:, None]
    gram *= 2 * gamma
    return np.exp(gram, out=gram)

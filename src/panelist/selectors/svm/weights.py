"""Ranking by the weights of one linear support vector machine."""

from typing import ClassVar

import numpy as np

from panelist.arrays import Floats
from panelist.data.preparation.training import Training
from panelist.methods import Traits
from panelist.models.svm.linear import fit_hyperplane
from panelist.models.svm.radial import signs_and_limits
from panelist.parameters import POSITIVE
from panelist.selectors.base import Selection, Selector


def shared_gram(data: Training) -> Floats:
    """The products (rows, rows) of all rows over all terms. Not to be written to."""
    return data.shared("row products", lambda: data.columns.T @ data.columns)


def without_rounding_noise(scores: Floats) -> Floats:
    """Nine digits of the largest score, so that copies tie and constant terms score 0."""
    unit = 1e-9 * scores.max()
    return np.rint(scores / unit) * unit if unit > 0 else scores


class SVMSelector(Selector):
    """Ranks features by the absolute weights of a linear support vector machine on z-scores.

    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> SVMSelector(size=3).fit(X, y).get_support(indices=True)
    array([ 7, 21, 26])

    Parameters
    ----------
    size : int or None, default 10
        The number of features to keep; None keeps all that have a weight.
    cost : float, default 1
        The price of a unit of margin violation.
    """

    traits = Traits("linear SVM weights", classifier="svm", bags=50, compares_all_samples=True)
    constraints: ClassVar = {"cost": POSITIVE}

    def __init__(self, size: int | None = 10, cost: float = 1.0) -> None:
        self.size = size
        self.cost = cost

    def select(self, data: Training, depth: int | None, rng: np.random.Generator) -> Selection:
        signs, limit = signs_and_limits(data, self.cost)
        weights, _ = fit_hyperplane(data.columns, signs, limit, lambda: shared_gram(data))
        scores = without_rounding_noise(data.best_of_terms(np.abs(weights)))
        return Selection.from_scores(scores, depth)

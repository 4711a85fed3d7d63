"""Recursive feature elimination around several support vector machines (Duan et al. 2005)."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np

from panelist.arrays import Ints
from panelist.data.preparation.training import Training
from panelist.kernels.svm.linear import fold_errors
from panelist.methods import Source, Traits
from panelist.models.svm.radial import signs_and_limits
from panelist.parameters import COUNT, POSITIVE, at_least
from panelist.selectors.base import Selection, Selector
from panelist.selectors.svm.rfe import add_products, rank_by_elimination, survival_scores

EVERY_SIZE_UP_TO = 100


@dataclass(frozen=True, eq=False)
class SizedSelection(Selection):
    """With the inner errors that chose the size. They are optimistic: the ranking saw all rows."""

    sizes: list[int] = field(default_factory=list)
    errors: list[float] = field(default_factory=list)

    def details(self) -> dict[str, Any]:
        return {"sizes": self.sizes, "inner_errors": self.errors}


class MultipleSVMRFE(Selector):
    """SVM-RFE that scores a feature by mean / SD of its squared weight over several fits.

    Every step draws fresh folds, and fits one linear SVM without each.

    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> MultipleSVMRFE(size=3, random_state=0).fit(X, y).get_support(indices=True)
    array([21, 23, 26])

    Parameters
    ----------
    size : int or None, default 10
        The number of features to keep. None takes the size at which the linear SVM has the lowest
        cross-validated error along the ranking; ties go to fewer features.
    cost : float, default 10
        The price of a unit of margin violation.
    folds : int, default 10
        The number of folds, in each step and in the choice of size.
    halve_above : int, default 100
        While more features than this remain, a step removes the worse half.
    random_state : int, RandomState or None, default None
        Seeds the folds.
    """

    traits = Traits(
        "multiple SVM-RFE",
        source=Source(
            "Duan et al. 2005",
            "Multiple SVM-RFE for gene selection in cancer classification with expression data. "
            "IEEE Transactions on NanoBioscience 4:228–234.",
        ),
        classifier="linear-svm",
        has_stop_rule=True,
        compares_all_samples=True,
    )
    constraints: ClassVar = {"cost": POSITIVE, "folds": at_least(2), "halve_above": COUNT}

    def __init__(
        self,
        size: int | None = 10,
        cost: float = 10.0,
        folds: int = 10,
        halve_above: int = 100,
        random_state: Any = None,
    ) -> None:
        self.size = size
        self.cost = cost
        self.folds = folds
        self.halve_above = halve_above
        self.random_state = random_state

    def select(self, data: Training, depth: int | None, rng: np.random.Generator) -> Selection:
        folds = int(self.folds)
        order = rank_by_elimination(
            data, self.cost, self.halve_above, lambda: data.folds(folds, rng)
        )
        scores = survival_scores(order, data.features)
        if depth is not None or len(order) == 0:
            return Selection(order[:depth], scores)
        sizes = _sizes_to_try(len(order))
        errors = self._errors_along(data, order, sizes, data.folds(folds, rng))
        return SizedSelection(order, scores, sizes[int(np.argmin(errors))], sizes, errors)

    def _errors_along(
        self, data: Training, order: Ints, sizes: list[int], folds: Ints
    ) -> list[float]:
        signs, limit = signs_and_limits(data, self.cost)
        gram, duals = np.zeros((len(signs), len(signs))), np.zeros((folds.max() + 1, len(signs)))
        errors = []
        for smaller, size in pairwise([0, *sizes]):
            add_products(gram, data, data.terms_of(order[smaller:size]))
            wrong = fold_errors(gram, signs, limit, folds, duals)
            errors.append(float(wrong @ data.weights / data.weights.sum()))
        return errors


def _sizes_to_try(features: int) -> list[int]:
    """Every small size, then steps of a tenth, up to all the features."""
    sizes = list(range(1, min(features, EVERY_SIZE_UP_TO) + 1))
    while sizes[-1] < features:
        sizes.append(min(features, sizes[-1] + sizes[-1] // 10))
    return sizes

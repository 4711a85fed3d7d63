"""Selection by each feature's own AUC."""

import numpy as np

from panelist.data.preparation.training import Training
from panelist.kernels.stats.feature_auc import folded_aucs
from panelist.methods import Traits
from panelist.models.trees.base import shared_ranks
from panelist.selectors.base import Selection, Selector


class AUCSelector(Selector):
    """Scores each feature by max(AUC, 1 − AUC) of its values alone; tied pairs count half.

    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> AUCSelector(size=3).fit(X, y).get_support(indices=True)
    array([20, 22, 23])

    Parameters
    ----------
    size : int or None, default 10
        The most features to keep; None keeps all that score above 0.5.
    """

    traits = Traits("each feature's own AUC")

    def __init__(self, size: int | None = 10) -> None:
        self.size = size

    def select(self, data: Training, depth: int | None, rng: np.random.Generator) -> Selection:
        positives = np.flatnonzero(data.weights * data.y)
        negatives = np.flatnonzero(data.weights * (1 - data.y))
        aucs = folded_aucs(shared_ranks(data), positives, negatives, data.weights)
        return Selection.from_scores(data.best_of_terms(aucs), depth, floor=0.5)

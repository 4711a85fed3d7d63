"""Selection by each feature's own AUC, or the like for other kinds of outcome."""

import numpy as np

from panelist.data.preparation.training import Training
from panelist.methods import Traits
from panelist.models.kind import kind_of
from panelist.models.trees.base import shared_ranks
from panelist.selectors.base import Selection, Selector


class AUCSelector(Selector):
    """Scores each feature by max(AUC, 1 − AUC) of its values alone; tied pairs count half.

    For a continuous outcome the score is the size of Spearman's correlation, for survival
    max(C, 1 − C) with Harrell's C, and for several classes the mean over each against the rest.

    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> AUCSelector(size=3).fit(X, y).get_support(indices=True)
    array([20, 22, 23])

    Parameters
    ----------
    size : int or None, default 10
        The most features to keep; None keeps all that score above chance.
    """

    traits = Traits("each feature's own AUC")

    def __init__(self, size: int | None = 10) -> None:
        self.size = size

    def select(self, data: Training, depth: int | None, rng: np.random.Generator) -> Selection:
        kind = kind_of(data.outcome)
        scores = kind.marker_scores(shared_ranks(data), data.outcome, data.weights)
        return Selection.from_scores(data.best_of_terms(scores), depth, floor=kind.useless_marker)

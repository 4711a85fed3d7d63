"""Selection by a random forest's importance, for the outcomes other than two classes."""

from typing import Any, ClassVar

import numpy as np

from panelist.data.preparation.training import Training
from panelist.models.trees.mean_forest import MeanForest, grow
from panelist.selectors.base import Selection, Selector
from panelist.selectors.trees.forest import ForestSelector


class MeanForestSelector(Selector):
    """Ranks features by the fall in squared error at their splits.

    >>> from sklearn.datasets import load_diabetes
    >>> X, y = load_diabetes(return_X_y=True)
    >>> RegressionForestSelector(size=3, random_state=0).fit(X, y).get_support(indices=True)
    array([2, 3, 8])

    Parameters
    ----------
    size : the most features to keep; None keeps all that have any importance.
    trees, mtry, node_size, random_state, sample_size : as in
        `panelist.classifiers.RegressionForest`.
    """

    traits = ForestSelector.traits
    constraints: ClassVar = MeanForest.constraints

    def __init__(
        self,
        size: int | None = 10,
        trees: int = 500,
        mtry: int | None = None,
        node_size: int | None = None,
        random_state: Any = None,
        sample_size: int | None = None,
    ) -> None:
        self.size = size
        self.trees = trees
        self.mtry = mtry
        self.node_size = node_size
        self.random_state = random_state
        self.sample_size = sample_size

    def select(self, data: Training, depth: int | None, rng: np.random.Generator) -> Selection:
        importance = np.zeros(data.terms)
        for _, merits in grow(data, rng, self.trees, self.mtry, self.node_size, self.sample_size):
            importance += merits
        return Selection.from_scores(data.best_of_terms(importance), depth)

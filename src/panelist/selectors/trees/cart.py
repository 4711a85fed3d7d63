"""Selection by one classification tree, ranked as R's caret ranks an rpart tree."""

from typing import ClassVar

import numpy as np

from panelist.data.preparation.training import Training
from panelist.methods import Source, Traits
from panelist.models.trees.cart import CART
from panelist.parameters import at_least
from panelist.selectors.base import Selection, Selector


class CARTSelector(Selector):
    """Sums a feature's Gini improvement over the splits that it made or competed for.

    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> CARTSelector(size=3).fit(X, y).get_support(indices=True)
    array([ 7, 20, 27])

    Parameters
    ----------
    size : the most features to keep; None keeps all that have any importance.
    competitors : how many runners-up earn their improvement at each split.
    min_split, min_leaf, cp, max_depth : as in `panelist.classifiers.CART`.
    """

    traits = Traits(
        "CART importance",
        source=Source("Breiman et al. 1984", "Classification and Regression Trees. Wadsworth."),
        classifier="cart",
        bags=50,
    )
    constraints: ClassVar = {**CART.constraints, "competitors": at_least(0)}

    def __init__(
        self,
        size: int | None = 10,
        competitors: int = 4,
        min_split: int = 20,
        min_leaf: int = 7,
        cp: float = 0.01,
        max_depth: int = 30,
    ) -> None:
        self.size = size
        self.competitors = competitors
        self.min_split = min_split
        self.min_leaf = min_leaf
        self.cp = cp
        self.max_depth = max_depth

    def select(self, data: Training, depth: int | None, rng: np.random.Generator) -> Selection:
        tree = CART(self.min_split, self.min_leaf, self.cp, self.max_depth)
        _, importance = tree.grow(data, self.competitors)
        return Selection.from_scores(data.best_of_terms(importance), depth)

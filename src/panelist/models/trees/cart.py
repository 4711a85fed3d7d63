"""A classification tree with the defaults and the pruning of R's rpart."""

from typing import ClassVar

import numpy as np

from panelist.arrays import Floats
from panelist.data.preparation.training import Training
from panelist.kernels.trees.cart import grow_cart
from panelist.kernels.trees.entries import search_space
from panelist.methods import Traits
from panelist.models.trees.base import TreeClassifier, TreeRule, ranked_for_trees
from panelist.parameters import COUNT, SHARE


class CART(TreeClassifier):
    """One tree of Gini splits. A row's score is the positive share of its leaf.

    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> round(CART().fit(X[::2], y[::2]).score(X[1::2], y[1::2]), 2)
    0.92

    Parameters
    ----------
    min_split : the fewest rows in a node that may be split.
    min_leaf : the fewest rows in a leaf.
    cp : a branch stays only if each of its splits saves, on average, more than this share of
        the errors made with no split at all.
    max_depth : the most splits on the way to a leaf.
    """

    traits = Traits("a classification tree")
    constraints: ClassVar = {"min_split": COUNT, "min_leaf": COUNT, "cp": SHARE, "max_depth": COUNT}

    def __init__(
        self, min_split: int = 20, min_leaf: int = 7, cp: float = 0.01, max_depth: int = 30
    ) -> None:
        self.min_split = min_split
        self.min_leaf = min_leaf
        self.cp = cp
        self.max_depth = max_depth

    def train(self, data: Training, rng: np.random.Generator) -> TreeRule:
        return self.grow(data)[0]

    def grow(self, data: Training, competitors: int = 0) -> tuple[TreeRule, Floats]:
        """The tree, and each term's total improvement as a split or as a competitor."""
        term, threshold, left, counts, importance = grow_cart(
            data.columns,
            ranked_for_trees(data),
            search_space(len(data.y), int(data.weights.sum())),
            data.y,
            data.weights,
            int(self.min_split),
            int(self.min_leaf),
            float(self.cp),
            int(self.max_depth),
            min(1 + int(competitors), data.terms),
        )
        share = counts[:, 1] / (counts[:, 0] + counts[:, 1])
        return TreeRule(np.zeros(1, np.int32), term, threshold, left, counts, share), importance

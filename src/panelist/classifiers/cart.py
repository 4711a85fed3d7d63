"""A classification tree with the defaults and the pruning of R's rpart."""

import numpy as np

from panelist.arrays import Floats
from panelist.classifiers.trees import (
    TreeClassifier,
    TreeRule,
    shared_ranks,
)
from panelist.data.preparation.training import Training
from panelist.kernels.cart import grow_cart
from panelist.methods import Traits
from panelist.parameters import real_number, whole_number


class CART(TreeClassifier):
    """One tree of Gini splits. A row's score is the positive share of its leaf.

    Parameters
    ----------
    min_split : the fewest rows in a node that may be split.
    min_leaf : the fewest rows in a leaf.
    cp : a branch stays only if each of its splits saves, on average, more than this share of
        the errors made with no split at all.
    max_depth : the most splits on the way to a leaf.
    """

    traits = Traits("a classification tree")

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
            shared_ranks(data),
            data.y,
            data.weights,
            whole_number("min_split", self.min_split),
            whole_number("min_leaf", self.min_leaf),
            real_number("cp", self.cp, 1),
            whole_number("max_depth", self.max_depth),
            min(1 + whole_number("competitors", competitors, 0), data.terms),
        )
        share = counts[:, 1] / (counts[:, 0] + counts[:, 1])
        return TreeRule(np.zeros(1, np.int32), term, threshold, left, counts, share), importance

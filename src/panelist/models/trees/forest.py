"""Breiman's random forest with the defaults of R's randomForest."""

from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from joblib import effective_n_jobs

from panelist.arrays import Floats
from panelist.data.preparation.training import Training
from panelist.methods import Traits
from panelist.models.base import generator
from panelist.models.trees.base import TreeClassifier, TreeRule
from panelist.models.trees.growth import Growth, OutOfBag, gini_importance, joined
from panelist.parameters import COUNT, THREADS


class RandomForest(TreeClassifier):
    """Unpruned trees on bootstrap draws. A row's score is the share of positive votes.

    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> round(RandomForest(random_state=0).fit(X[::2], y[::2]).score(X[1::2], y[1::2]), 2)
    0.95

    Parameters
    ----------
    trees : how many trees to grow.
    mtry : columns tried at each node; None is the square root of their number, rounded down.
    node_size : a node with no more rows than this is not split.
    n_jobs : threads for `fit`; -1 is all cores. The result does not depend on it.
    random_state : the seed.
    sample_size : the most rows that a tree draws; None is as many as there are.

    Attributes
    ----------
    feature_importances_ : each column's mean decrease in Gini impurity, on randomForest's
        scale: it does not sum to 1.
    oob_score_ : the accuracy of the out-of-bag votes.
    """

    traits = Traits("a random forest", light={"trees": 50, "sample_size": 1000})
    constraints: ClassVar = {
        "trees": COUNT,
        "mtry": COUNT.or_none(),
        "node_size": COUNT,
        "n_jobs": THREADS,
        "sample_size": COUNT.or_none(),
    }

    def __init__(
        self,
        trees: int = 500,
        mtry: int | None = None,
        node_size: int = 1,
        n_jobs: int | None = None,
        random_state: Any = None,
        sample_size: int | None = None,
    ) -> None:
        self.trees = trees
        self.mtry = mtry
        self.node_size = node_size
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.sample_size = sample_size

    def train(self, data: Training, rng: np.random.Generator) -> TreeRule:
        growth = Growth.plan(data, rng, self.mtry, self.node_size, self.sample_size)
        return joined(rule for rule, _ in growth.batches(int(self.trees)))

    def fit(self, X: Any, y: Any) -> Self:
        data, trees = self._training(X, y), int(self.trees)
        growth = Growth.plan(data, generator(self), self.mtry, self.node_size, self.sample_size)
        out_of_bag = OutOfBag(data, np.full(len(data.y), trees))
        batches = growth.batches(trees, threads=effective_n_jobs(self.n_jobs))
        self.rule_ = forest = joined(map(out_of_bag.add, batches))
        self.feature_importances_ = gini_importance([forest], data.terms)
        self.oob_score_ = 1 - out_of_bag.error()
        return self

    def leave_one_out(self, data: Training, rng: np.random.Generator) -> Floats:
        """Each row's margin has the distribution that a refit without it would give.

        A tree on as many draws as the other rows have copies, given that it missed the row, is
        a tree of that refit. Rows of equal weight can thus share one sequence of trees.
        """
        trees = int(self.trees)
        copies = int(data.weights.sum())
        has_classmate = np.bincount(data.y, data.weights > 0)[data.y] > 1
        margins = np.zeros(len(data.y))
        for weight in np.unique(data.weights[data.weights > 0]).tolist():
            draws = min(copies - weight, int(self.sample_size or copies))
            chance_to_miss = (1 - weight / copies) ** draws
            sharing = (data.weights == weight) & has_classmate
            sharing &= sharing.sum() * chance_to_miss > 1
            growth = replace(Growth.plan(data, rng, self.mtry, self.node_size), draws=draws)
            out_of_bag, grown = OutOfBag(data, trees * sharing), 0
            while missing := out_of_bag.missing.max():
                more = int(missing / chance_to_miss) + 1
                for batch in growth.batches(more, first=grown):
                    out_of_bag.add(batch)
                grown += more
            margins[sharing] = out_of_bag.votes[sharing] / trees - TreeRule.neutral
            for row in np.flatnonzero((data.weights == weight) & ~sharing):
                others = data.reweighted(data.weights * (np.arange(len(data.y)) != row))
                score = self.train(others, rng).score(data.columns[:, [row]].copy())
                margins[row] = score[0] - TreeRule.neutral
        return margins

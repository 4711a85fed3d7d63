"""Random forests for continuous outcomes, survival and several classes."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import isqrt
from typing import Any, ClassVar, Self

import numpy as np

from panelist.arrays import Array, Floats
from panelist.data.preparation.training import Training
from panelist.kernels.runtime.lanes import LANES
from panelist.kernels.trees.mean_trees import (
    MOST_ROWS,
    Trees,
    Workshop,
    add_leaf_means,
    grow_mean_trees,
)
from panelist.models.base import Model, generator
from panelist.models.kind import kind_of
from panelist.models.rules import Rule
from panelist.models.trees.base import TreeRule, shared_ranks
from panelist.models.trees.forest import RandomForest
from panelist.parameters import COUNT

_BATCH_NODES = 2**17


@dataclass(frozen=True, eq=False)
class MeanTreesRule(Rule):
    """Trees laid out as in `TreeRule`, whose leaves hold the mean of each response."""

    saved_as: ClassVar[str] = "mean trees"
    roots: Array
    term: Array
    threshold: Floats
    left: Array
    means: Floats  # (nodes, responses); several responses are the shares of classes

    def score(self, columns: Floats) -> Floats:
        sums, trees = np.zeros((columns.shape[1], self.means.shape[1])), len(self.roots)
        nodes = Trees(self.roots, self.term, self.threshold, self.left, self.means)
        add_leaf_means(nodes, columns, sums)
        # Half a vote keeps the logarithm finite.
        return sums[:, 0] / trees if sums.shape[1] == 1 else np.log((sums + 0.5) / trees)

    def check(self, terms: int) -> None:
        nodes, means = self.term.size, self.means
        no_votes = np.zeros((nodes, 2), np.int32), np.zeros(nodes)
        TreeRule(self.roots, self.term, self.threshold, self.left, *no_votes).check(terms)
        if means.dtype != np.float64 or means.ndim != 2 or len(means) != nodes or not means.size:
            raise ValueError("the means of the trees have the wrong shape or type")
        if not np.isfinite(means).all() or (means.shape[1] > 1 and (means < 0).any()):
            raise ValueError("a tree has a mean that is out of range")


def grow(
    data: Training,
    rng: np.random.Generator,
    trees: int,
    mtry: int | None,
    node_size: int | None,
    sample_size: int | None = None,
) -> Iterator[tuple[Trees, Floats]]:
    """Batches of trees, each with what its splits add to the forest's importance of each term.

    The next batch overwrites the last.
    """
    rows, trees = len(data.weights), int(trees)
    if rows > MOST_ROWS:
        raise ValueError(f"This forest takes at most {MOST_ROWS:,} rows, not {rows:,}.")
    pool, responses = np.repeat(np.arange(rows), data.weights), data.outcome.response(data.weights)
    # A panel can have fewer terms than the user's mtry.
    mtry = isqrt(data.terms) if mtry is None else min(int(mtry), data.terms)
    node_size = kind_of(data.outcome).node_size if node_size is None else int(node_size)
    draws, seed = min(len(pool), int(sample_size or len(pool))), int(rng.integers(2**63))
    shop = Workshop(
        tags=(responses.argmax(axis=0) if len(responses) > 1 else np.arange(rows)).astype(np.int32),
        drawn=np.empty(draws, np.int32),
        spans=np.empty((2 * draws, 2), np.int64),
        terms=np.arange(data.terms),
        keys=np.zeros((2 * draws + 8) * LANES, np.int32),
        candidates=np.empty(LANES, np.int64),
        squares=np.empty(draws * LANES),
        merits=np.empty(LANES),
        cuts=np.empty(LANES, np.int32),
    )
    step = min(trees, 1 + _BATCH_NODES // (2 * rows))
    room = step * 2 * rows
    term, left = np.empty((2, room), np.int32)
    threshold, means = np.empty(room), np.empty((room, len(responses)))
    given = data.columns, shared_ranks(data), responses, pool, mtry, node_size, seed
    for first in range(0, trees, step):
        roots, merits = np.empty(min(step, trees - first), np.int32), np.zeros(data.terms)
        batch = Trees(roots, term, threshold, left, means)
        nodes = grow_mean_trees(*given, first, shop, batch, merits)
        yield Trees(roots, *(part[:nodes] for part in batch[1:])), merits / trees


class MeanForest(Model):
    """Regression trees on bootstrap draws. A row's score is the mean of its leaves.

    The trees are fitted to a continuous outcome's values, to the log-rank scores of survival, or
    to the indicators of several classes, which makes their splits Gini's.

    >>> from sklearn.datasets import load_diabetes
    >>> X, y = load_diabetes(return_X_y=True)
    >>> round(RegressionForest(random_state=0).fit(X[::2], y[::2]).score(X[1::2], y[1::2]), 2)
    0.4

    Parameters
    ----------
    trees : how many trees to grow.
    mtry : columns tried at each node; None is the square root of their number, rounded down.
    node_size : a node with no more rows than this is not split. None is 5 for a continuous
        outcome, 15 for survival and 1 for several classes.
    random_state : the seed.
    sample_size : the most rows that a tree draws; None is as many as there are.

    Attributes
    ----------
    feature_importances_ : the fall in squared error at each column's splits, as a mean over trees.
    """

    traits = RandomForest.traits
    constraints: ClassVar = {"trees": COUNT} | dict.fromkeys(
        ("mtry", "node_size", "sample_size"), COUNT.or_none()
    )

    def __init__(
        self,
        trees: int = 500,
        mtry: int | None = None,
        node_size: int | None = None,
        random_state: Any = None,
        sample_size: int | None = None,
    ) -> None:
        self.trees = trees
        self.mtry = mtry
        self.node_size = node_size
        self.random_state = random_state
        self.sample_size = sample_size

    def train(self, data: Training, rng: np.random.Generator) -> MeanTreesRule:
        return self._grown(data, rng)[0]

    def fit(self, X: Any, y: Any) -> Self:
        self.rule_, self.feature_importances_ = self._grown(self._training(X, y), generator(self))
        return self

    def _grown(self, data: Training, rng: np.random.Generator) -> tuple[MeanTreesRule, Floats]:
        parts, nodes, importance = [], 0, np.zeros(data.terms)
        for batch, merits in grow(
            data, rng, self.trees, self.mtry, self.node_size, self.sample_size
        ):
            left = batch.left + (batch.left > 0) * np.int32(nodes)
            own = batch.term.copy(), batch.threshold.copy(), left, batch.means.copy()
            parts.append((batch.roots + nodes, *own))
            nodes, importance = nodes + len(left), importance + merits
        return MeanTreesRule(*map(np.concatenate, zip(*parts, strict=True))), importance

"""The vote of the nearest neighbours."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.data.preparation.training import Training
from panelist.kernels.stats.distances import positive_shares
from panelist.kinds.binary.methods import Classifier
from panelist.methods import Traits
from panelist.models.rules import Rule
from panelist.models.scaled import SCALING, Scaled, check_scaled, distances_in_blocks
from panelist.parameters import COUNT


@dataclass(frozen=True, eq=False)
class NeighbourRule(Rule):
    saved_as: ClassVar[str] = "neighbours"
    neutral: ClassVar[float] = 0.5
    holds_training_values: ClassVar[bool] = True
    centre: Floats
    factor: Floats
    stored: Floats  # (terms, training rows), scaled
    y: Ints
    weights: Ints
    k: int

    def score(self, columns: Floats) -> Floats:
        return self.shares(columns, skip_own_row=False)

    def shares(self, columns: Floats, skip_own_row: bool) -> Floats:
        """The positive share of the votes. To skip own rows, `columns` are the training rows."""
        shares = np.empty(columns.shape[1])
        for block, squares in distances_in_blocks(self.stored, self.centre, self.factor, columns):
            if skip_own_row:
                np.fill_diagonal(squares[:, block], np.inf)
            shares[block] = positive_shares(squares, self.y, self.weights, self.k)
        return shares

    def check(self, terms: int) -> None:
        check_scaled(self.centre, self.factor, self.stored, self.y, terms)
        if self.weights.shape != self.y.shape or not self.weights.dtype == self.y.dtype == np.int64:
            raise ValueError("each stored row needs a class and a whole number of copies")
        if not np.isin(self.y, (0, 1)).all() or (self.weights < 1).any():
            raise ValueError("classes must be 0 or 1, and copies positive")
        COUNT.check("k", self.k)
        if self.k > self.weights.sum():
            raise ValueError("k exceeds the number of stored rows")


class NearestNeighbours(Classifier):
    """The k nearest training rows by Euclidean distance vote; the score is the positive share.

    Every row that ties with the kth votes too, so the order of the rows never matters.

    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> round(NearestNeighbours().fit(X[::2], y[::2]).score(X[1::2], y[1::2]), 2)
    0.95

    Parameters
    ----------
    k : int, default 5
        The number of neighbours.
    scaling : "standard" or "minmax", default "standard"
        Whether terms are divided by their standard deviation or their range on the training rows.
    """

    traits = Traits("k nearest neighbours", compares_all_samples=True)
    constraints: ClassVar = {"k": COUNT, "scaling": SCALING}

    def __init__(self, k: int = 5, scaling: str = "standard") -> None:
        self.k = k
        self.scaling = scaling

    def train(self, data: Training, rng: np.random.Generator) -> NeighbourRule:
        k = min(int(self.k), int(data.weights.sum()))
        scaled = Scaled.of(data, self.scaling)
        y, weights = data.y[scaled.rows], data.weights[scaled.rows]
        return NeighbourRule(scaled.centre, scaled.factor, scaled.columns, y, weights, k)

    def leave_one_out(self, data: Training, rng: np.random.Generator) -> Floats:
        """One search that skips each row's own copies. The scaling stays that of all the rows."""
        rule, rows = self.train(data, rng), np.flatnonzero(data.weights)
        margins = np.zeros(len(data.y))
        shares = rule.shares(data.columns.take(rows, axis=1), skip_own_row=True)
        margins[rows] = shares - rule.neutral
        return margins

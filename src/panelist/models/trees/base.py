"""What CART and the forest share: the fitted trees, and the ranks that they are grown on."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from panelist.arrays import Array, Floats
from panelist.data.preparation.training import Training
from panelist.kernels.stats.ranks import Ranked, dense_ranks
from panelist.kernels.trees.descent import Nodes, add_votes
from panelist.kernels.trees.entries import LEAF, MOST_ROWS
from panelist.kinds.binary.methods import Classifier
from panelist.models.rules import Rule


@dataclass(frozen=True, eq=False)
class TreeRule(Rule):
    """One or more trees in flat arrays. A row's score is the mean `value` of its leaves.

    A row goes to node `left` if its value of `term` is below `threshold`, else to `left + 1`.
    A tree's nodes are consecutive, and children come after their parent.
    """

    saved_as: ClassVar[str] = "trees"
    neutral: ClassVar[float] = 0.5
    roots: Array  # (trees,) int32: each tree's first node
    term: Array  # (nodes,) int32: the term that the node splits on, or -1 at a leaf
    threshold: Floats  # (nodes,) 0 at a leaf
    left: Array  # (nodes,) int32; 0 at a leaf
    counts: Array  # (nodes, 2) int32: the negative and the positive training rows, with copies
    value: Floats  # (nodes,) CART: the positive share; forest: the vote, 0 or 1

    @property
    def nodes(self) -> Nodes:
        return self.roots, self.term, self.threshold, self.left, self.value

    def score(self, columns: Floats) -> Floats:
        rows, trees = columns.shape[1], len(self.roots)
        votes = np.zeros(rows)
        add_votes(self.nodes, columns, np.empty((0, rows), bool), np.full(rows, trees), votes)
        return votes / trees

    def check(self, terms: int) -> None:
        nodes = self.term.size
        layout = [
            (self.roots, np.int32, (max(self.roots.size, 1),)),
            (self.term, np.int32, (nodes,)),
            (self.threshold, np.float64, (nodes,)),
            (self.left, np.int32, (nodes,)),
            (self.counts, np.int32, (nodes, 2)),
            (self.value, np.float64, (nodes,)),
        ]
        if any(array.dtype != dtype or array.shape != shape for array, dtype, shape in layout):
            raise ValueError("the arrays of the trees have the wrong shape or type")
        if ((self.term < LEAF) | (self.term >= terms)).any():
            raise ValueError("a tree splits on a term that does not exist")
        if self.roots[0] != 0 or (np.diff(self.roots, append=nodes) <= 0).any():
            raise ValueError("the trees do not follow one another among the nodes")
        splits = np.flatnonzero(self.term != LEAF)
        ends = np.append(self.roots, nodes)[np.searchsorted(self.roots, splits, side="right")]
        if ((self.left[splits] <= splits) | (self.left[splits] >= ends - 1)).any():
            raise ValueError("a node's children do not come after it in its tree")
        if not (np.isfinite(self.threshold) & (self.value >= 0) & (self.value <= 1)).all():
            raise ValueError("a tree has a threshold or a value that is out of range")


class TreeClassifier(Classifier):
    """A classifier whose score is a probability."""

    def predict_proba(self, X: Any) -> Floats:
        """The probabilities (samples, 2) of `classes_`."""
        positive = self._scores(X)
        return np.column_stack([1 - positive, positive])


def shared_ranks(data: Training) -> Array:
    if len(data.weights) > MOST_ROWS:
        raise ValueError(f"Trees take at most {MOST_ROWS:,} rows, not {len(data.weights):,}.")
    return data.shared("dense ranks", lambda: dense_ranks(data.columns))


def ranked_for_trees(data: Training) -> Ranked:
    return data.shared("ranks for trees", lambda: Ranked.of(shared_ranks(data)))

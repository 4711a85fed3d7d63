"""The trees of a random forest on one set of weighted rows, grown in batches."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, fields
from math import isqrt
from typing import Self

import numpy as np

from panelist.arrays import Array, Bools, Floats, Ints
from panelist.data.preparation.training import Training
from panelist.kernels.stats.ranks import fingerprints
from panelist.kernels.trees.descent import add_votes
from panelist.kernels.trees.forest import add_gini_decrease, grow_trees
from panelist.models.trees.base import TreeRule, ranked_for_trees, shared_ranks

# Trees × rows in one kernel call, which bounds its memory and its time.
_BATCH_ROWS = 2**17
_BATCH_CANDIDATES = 2**24

Batch = tuple[TreeRule, Bools]  # trees, and the rows (trees, rows) that each drew


@dataclass(frozen=True, eq=False)
class Growth:
    """An endless sequence of trees. Each depends on its index and on these fields alone."""

    data: Training
    pool: Ints  # a row once for each copy
    twins: Ints  # for each copy, the first row of the pool with the same values and class
    draws: int  # from the pool, for each tree
    mtry: int
    node_size: int
    seed: int

    @classmethod
    def plan(
        cls,
        data: Training,
        rng: np.random.Generator,
        mtry: int | None = None,
        node_size: int = 1,
        sample_size: int | None = None,
    ) -> Self:
        pool = np.repeat(np.arange(len(data.y)), data.weights)
        # A panel can have fewer terms than the user's mtry.
        mtry = isqrt(data.terms) if mtry is None else min(int(mtry), data.terms)
        draws, seed = min(len(pool), int(sample_size or len(pool))), int(rng.integers(2**63))
        return cls(data, pool, _twins(data, pool), draws, mtry, int(node_size), seed)

    def batches(
        self, trees: int, *, first: int = 0, threads: int = 1, with_thresholds: bool = True
    ) -> Iterator[Batch]:
        """So many trees from the index `first`, in order. Trees without thresholds cannot score."""
        data, ranked, stop = self.data, ranked_for_trees(self.data), first + trees
        most = min(_BATCH_ROWS, _BATCH_CANDIDATES // self.mtry) // len(data.y)
        step = 1 + min(most, (trees - 1) // threads)

        def grow(start: int) -> Batch:
            roots, term, threshold, left, counts, value, in_bag = grow_trees(
                data.columns,
                ranked,
                data.y,
                self.pool,
                self.twins,
                self.draws,
                self.mtry,
                self.node_size,
                self.seed,
                start,
                min(step, stop - start),
                with_thresholds,
            )
            return TreeRule(roots, term, threshold, left, counts, value), in_bag

        starts = range(first, stop, step)
        if threads == 1:
            yield from map(grow, starts)
        else:
            with ThreadPoolExecutor(threads) as executor:
                yield from executor.map(grow, starts)


def _twins(data: Training, pool: Ints) -> Ints:
    """Repeated rows give the same trees as weights do, and this way in the same time."""

    def marks() -> Array:
        marks = np.ones(len(data.y), np.uint64)
        fingerprints(shared_ranks(data), marks)
        return marks

    prints = data.shared("fingerprints of rows", marks) << 1 | data.y.astype(np.uint64)
    _, first, which = np.unique(prints[pool], return_index=True, return_inverse=True)
    return pool[first[which]]


class OutOfBag:
    """Each row's votes from the trees that drew none of its copies, up to `wanted` (rows,)."""

    def __init__(self, data: Training, wanted: Ints) -> None:
        self.data = data
        self.wanted = wanted
        self.missing = wanted.copy()
        self.votes = np.zeros(len(wanted))

    def add(self, batch: Batch) -> TreeRule:
        """Count the batch's votes and hand on its trees."""
        rule, in_bag = batch
        add_votes(rule.nodes, self.data.columns, in_bag, self.missing, self.votes)
        return rule

    def error(self) -> float:
        """The share of wrong majorities among rows that got a vote; a tie is half an error."""
        voters = self.wanted - self.missing
        weights = self.data.weights * (voters > 0)
        agreement = np.sign(2 * self.votes - voters) * (2 * self.data.y - 1)
        return float(weights @ (1 - agreement) / (2 * weights.sum())) if weights.any() else np.nan


def joined(rules: Iterable[TreeRule]) -> TreeRule:
    """All the trees as one rule, in arrays of its own."""
    whole: dict[str, Array] = {}
    nodes = 0
    for rule in rules:
        parts = {field.name: getattr(rule, field.name) for field in fields(rule)}
        parts["roots"] = rule.roots + nodes
        parts["left"] = rule.left + (rule.left > 0) * np.int32(nodes)
        for name, part in parts.items():
            array = whole.setdefault(name, part[:0].copy())
            # Grown in place, so that a large forest is never held twice.
            array.resize((len(array) + len(part), *part.shape[1:]), refcheck=False)
            array[-len(part) :] = part
        nodes += len(rule.term)
    return TreeRule(**whole)


def gini_importance(rules: Iterable[TreeRule], terms: int) -> Floats:
    """Each term's total fall in Gini impurity, weighted by rows, as a mean over the trees."""
    sums, trees = np.zeros(terms), 0
    for rule in rules:
        add_gini_decrease(rule.term, rule.left, rule.counts, sums)
        trees += len(rule.roots)
    return sums / trees

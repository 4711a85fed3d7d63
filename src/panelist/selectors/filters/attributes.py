"""What the filters see: a nominal feature as one attribute, and every other term as one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import xlogy

from panelist.arrays import Array, Floats, Ints
from panelist.data.preparation.training import Training
from panelist.kernels.stats.information import joint_entropies
from panelist.selectors.base import Selection

VALUES_AT_ONCE = 2**20


@dataclass(frozen=True, eq=False)
class Attributes:
    term: Ints  # (attributes,) the first term of each
    feature: Ints
    line: Ints  # (attributes,) its line of `levels`, or −1 for a numeric one
    levels: Array  # (nominal features, rows) level codes

    @classmethod
    def of(cls, data: Training) -> Self:
        return data.shared("attributes", lambda: cls._recover(data))

    @classmethod
    def _recover(cls, data: Training) -> Self:
        feature = data.feature_of_term
        is_nominal = data.nominal[feature]
        place = np.arange(data.terms) - np.searchsorted(feature, feature)
        line = np.where(is_nominal, np.cumsum(data.nominal)[feature] - 1, -1)
        # Code 0 is left for a level that has no indicator.
        levels = np.zeros((np.count_nonzero(data.nominal), len(data.y)), np.uint16)
        for terms in in_parts(np.flatnonzero(is_nominal), len(data.y)):
            values = data.columns[terms]
            which, rows = np.nonzero(values > values.min(axis=1, keepdims=True))
            levels[line[terms[which]], rows] = place[terms[which]] + 1
        term = np.flatnonzero(~is_nominal | (place == 0))
        return cls(term, feature[term], line[term], levels)

    def __len__(self) -> int:
        return len(self.term)

    def best(self, scores: Floats) -> Floats:
        """Each feature's score: that of its best attribute."""
        return np.maximum.reduceat(scores, np.flatnonzero(np.diff(self.feature, prepend=-1)))

    def in_order(self, chosen: list[int], relevance: Floats) -> Selection:
        """The selection of these attributes. They score above 1, the others their relevance."""
        order = np.array(list(dict.fromkeys(self.feature[chosen].tolist())), np.int64)
        scores = self.best(relevance)
        scores[order] = 1 + 1 / np.arange(1, len(order) + 1)
        return Selection(order, scores)


def in_parts(indices: Ints, rows: int, values: int = VALUES_AT_ONCE) -> list[Ints]:
    """Runs of `indices` short enough that a copy of their rows stays small."""
    step = 16 * (1 + values // (16 * rows))  # whole vectors
    return [indices[start : start + step] for start in range(0, len(indices), step)]


class Information:
    """Entropies, in bits, over the weighted rows. States are arrays (attributes, those rows)."""

    def __init__(self, data: Training) -> None:
        self.attributes = Attributes.of(data)
        self.rows = np.flatnonzero(data.weights)
        self.weights = data.weights[self.rows]
        self.y = data.y[self.rows]
        self.levels = max(len(self.rows), int(np.bincount(data.feature_of_term).max())) + 3
        counts = np.arange(self.weights.sum() + 1)
        self.n_log_n = xlogy(counts, counts) / np.log(2)

    @cached_property
    def class_entropy(self) -> float:
        return self.entropies(self.y.astype(np.uint16)[np.newaxis])[0]

    def states(self, which: Ints, cut: Callable[[Ints], Array]) -> Array:
        """The states of these attributes; `cut` gives those of numeric terms."""
        line = self.attributes.line[which]
        states = np.empty((len(which), len(self.rows)), np.uint16)
        states[line < 0] = cut(self.attributes.term[which[line < 0]])
        states[line >= 0] = self.attributes.levels[line[line >= 0]][:, self.rows]
        return states

    def joint(self, states: Array, which: Ints, other: Array) -> Floats:
        by_other = np.argsort(other, kind="stable")
        return joint_entropies(
            states, which, self.levels, other, by_other, self.weights, self.n_log_n
        )

    def entropies(self, states: Array) -> Floats:
        return self.joint(states, np.arange(len(states)), np.zeros(len(self.rows), np.uint16))

    def about_class(self, cut: Callable[[Ints], Array]) -> tuple[Floats, Floats]:
        """Every attribute's entropy, and its mutual information with the class."""
        own, joint = np.empty((2, len(self.attributes)))
        for part in in_parts(np.arange(len(own)), len(self.rows)):
            states = self.states(part, cut)
            own[part] = self.entropies(states)
            joint[part] = self.joint(states, np.arange(len(part)), self.y.astype(np.uint16))
        return own, np.abs(own + self.class_entropy - joint).round(12)

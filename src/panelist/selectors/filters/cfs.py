"""Correlation-based feature selection (Hall, 1999), as Weka runs it with a forward search."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from panelist.arrays import Array, Floats, Ints
from panelist.data.preparation.training import Training
from panelist.kernels.stats.information import class_states
from panelist.methods import Source, Traits
from panelist.models.trees.base import shared_ranks
from panelist.parameters import FLAG
from panelist.selectors.base import Selection, Selector
from panelist.selectors.filters.attributes import Information

# Weka takes a smaller correlation for none.
NEGLIGIBLE = 1e-6


class CFS(Selector):
    """Finds a subset whose features correlate with the class and little with each other.

    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> CFS(size=3).fit(X, y).get_support(indices=True)
    array([22, 23, 27])

    Parameters
    ----------
    size : int or None, default 10
        Keep at most this many, in the order that they joined; None keeps the whole subset.
    locally_predictive : bool, default True
        After the search, add each feature that correlates with the class at least as much as
        with any chosen feature.
    """

    traits = Traits(
        "correlation-based feature selection",
        source=Source(
            "Hall 1999",
            "Correlation-based feature selection for machine learning. PhD thesis, University "
            "of Waikato.",
        ),
        has_stop_rule=True,
    )
    constraints: ClassVar = {"locally_predictive": FLAG}

    def __init__(self, size: int | None = 10, locally_predictive: bool = True) -> None:
        self.size = size
        self.locally_predictive = locally_predictive

    def select(self, data: Training, depth: int | None, rng: np.random.Generator) -> Selection:
        information, ranks = Information(data), shared_ranks(data)
        rows, weights, y = information.rows, information.weights, information.y

        def cut(terms: Ints) -> Array:
            return class_states(ranks, terms, rows, weights, y, information.n_log_n)

        entropy, shared = information.about_class(cut)
        relevance = _uncertainty(shared, entropy + information.class_entropy)
        pool = np.flatnonzero(relevance >= NEGLIGIBLE)
        search = _Search(information, information.states(pool, cut), entropy[pool], relevance[pool])
        chosen: list[int] = []
        features: set[int] = set()
        for member in search.members(self.locally_predictive):
            chosen.append(pool[member])
            features.add(information.attributes.feature[pool[member]])
            if len(features) == depth:
                break
        selection = information.attributes.in_order(chosen, relevance)
        return replace(selection, own_size=len(features) if depth is None else None)


def _uncertainty(shared: Floats, entropies: Floats) -> Floats:
    """Symmetric uncertainty, in Weka's single precision, which also makes equal values tie."""
    return (2 * shared / entropies).astype(np.float32).astype(np.float64)


@dataclass(frozen=True, eq=False)
class _Search:
    information: Information
    states: Array
    entropy: Floats
    relevance: Floats

    def members(self, locally_predictive: bool) -> Iterator[int]:
        """The subset's attributes, in the order that they join."""
        left = np.arange(len(self.relevance))
        summed, closest = np.zeros((2, len(left)))
        signal = overlap = merit = 0.0
        while len(left):
            merits = (signal + self.relevance[left]) / np.sqrt(overlap + 1 + 2 * summed[left])
            if merits.max() <= merit:
                break
            best, merit = left[np.argmax(merits)], merits.max()
            yield best
            signal, overlap = signal + self.relevance[best], overlap + 1 + 2 * summed[best]
            left = left[left != best]
            correlations = self._correlations(left, best)
            summed[left] += correlations
            closest[left] = np.maximum(closest[left], correlations)
        left = left[closest[left] <= self.relevance[left]]
        left = left[np.argsort(-self.relevance[left], kind="stable")]
        while locally_predictive and len(left):
            best, left = left[0], left[1:]
            yield best
            left = left[self._correlations(left, best) <= self.relevance[left]]

    def _correlations(self, which: Ints, other: int) -> Floats:
        entropies = self.entropy[which] + self.entropy[other]
        joint = self.information.joint(self.states, which, self.states[other])
        correlations = _uncertainty(entropies - joint, entropies)
        # Weka's rule, meant for constant attributes, also catches exactly independent ones.
        return np.where(correlations < NEGLIGIBLE, 1.0, correlations)

"""Minimum redundancy, maximum relevance (Peng, Long and Ding, 2005)."""

from typing import ClassVar

import numpy as np

from panelist.arrays import Array, Ints
from panelist.data.preparation.training import Training
from panelist.kernels.stats.information import TIE, spread_states
from panelist.methods import Source, Traits
from panelist.parameters import COUNT, NOT_NEGATIVE, one_of
from panelist.selectors.base import Selection, Selector
from panelist.selectors.filters.attributes import Information

QUOTIENT_OFFSET = 1e-4
# The quotient magnifies the rounding of entropies.
MERIT_TIE = 1e-9


class MRMR(Selector):
    """Adds the feature that says most about the class and least about those already chosen.

    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> MRMR(size=3).fit(X, y).get_support(indices=True)
    array([ 1,  3, 27])

    Parameters
    ----------
    size : int or None, default 10
        The most features to keep; None ranks all candidates.
    form : "difference" or "quotient", default "difference"
        How relevance and mean redundancy combine (MID or MIQ).
    threshold : float, default 1
        Continuous values become three states, cut at the mean ± this many standard deviations.
    levels : int, default 5
        A column with at most this many distinct values is discrete, and is not cut.
    candidates : int, default 5000
        Only this many of the most relevant features compete.
    """

    traits = Traits(
        "mRMR",
        source=Source(
            "Peng et al. 2005",
            "Feature selection based on mutual information: criteria of max-dependency, "
            "max-relevance, and min-redundancy. IEEE Transactions on Pattern Analysis and "
            "Machine Intelligence 27:1226–1238.",
        ),
    )
    constraints: ClassVar = {
        "form": one_of("difference", "quotient"),
        "threshold": NOT_NEGATIVE,
        "levels": COUNT,
        "candidates": COUNT,
    }

    def __init__(
        self,
        size: int | None = 10,
        form: str = "difference",
        threshold: float = 1.0,
        levels: int = 5,
        candidates: int = 5000,
    ) -> None:
        self.size = size
        self.form = form
        self.threshold = threshold
        self.levels = levels
        self.candidates = candidates

    def select(self, data: Training, depth: int | None, rng: np.random.Generator) -> Selection:
        information = Information(data)
        rows, weights = information.rows, information.weights
        levels = int(min(self.levels, len(rows)))

        def cut(terms: Ints) -> Array:
            return spread_states(data.columns, terms, rows, weights, float(self.threshold), levels)

        entropy, relevance = information.about_class(cut)
        pool = np.sort(Selection.from_scores(relevance, self.candidates, TIE).order)
        states = information.states(pool, cut)
        left, redundancy = np.arange(len(pool)), np.zeros(len(pool))
        merit = relevance[pool]
        chosen: list[int] = []
        features: set[int] = set()
        while len(left) and len(features) != depth:
            best = left[np.argmax(merit >= merit.max() - MERIT_TIE)]
            chosen.append(pool[best])
            features.add(information.attributes.feature[pool[best]])
            left = left[left != best]
            joint = information.joint(states, left, states[best])
            redundancy[left] += entropy[pool[left]] + entropy[pool[best]] - joint
            gain, loss = relevance[pool[left]], redundancy[left] / len(chosen)
            merit = gain - loss if self.form == "difference" else gain / (loss + QUOTIENT_OFFSET)
        return information.attributes.in_order(chosen, relevance)

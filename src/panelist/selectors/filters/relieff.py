"""ReliefF, as Weka computes it."""

from typing import ClassVar

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.data.preparation.training import Training
from panelist.kernels.stats.relief import add_differences, add_distances, nearest, unit_block
from panelist.methods import Source, Traits
from panelist.parameters import COUNT
from panelist.selectors.base import Selection, Selector
from panelist.selectors.filters.attributes import Attributes, in_parts

DISTANCES_AT_ONCE = 2**22
# A block of values should fit the processor's cache, yet be wide enough to vectorise.
BLOCK_VALUES = 2**15
LEAST_BLOCK_WIDTH = 128


class ReliefF(Selector):
    """Scores how much more a feature differs from near rows of the other class than of its own.

    Only features of positive weight are selected.

    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> ReliefF(size=3).fit(X, y).get_support(indices=True)
    array([20, 22, 27])

    Parameters
    ----------
    size : int or None, default 10
        The most features to keep; None keeps all of positive weight.
    neighbours : int, default 10
        Nearest rows of each class.
    """

    traits = Traits(
        "ReliefF",
        source=Source(
            "Kononenko 1994",
            "Estimating attributes: analysis and extensions of RELIEF. European Conference on "
            "Machine Learning, 171–182.",
        ),
        compares_all_samples=True,
    )
    constraints: ClassVar = {"neighbours": COUNT}

    def __init__(self, size: int | None = 10, neighbours: int = 10) -> None:
        self.size = size
        self.neighbours = neighbours

    def select(self, data: Training, depth: int | None, rng: np.random.Generator) -> Selection:
        attributes, rows = Attributes.of(data), np.flatnonzero(data.weights)
        y, weights = data.y[rows], data.weights[rows]
        count = int(min(self.neighbours, weights.sum()))
        values = max(BLOCK_VALUES, LEAST_BLOCK_WIDTH * len(rows))
        parts = in_parts(np.arange(len(attributes)), len(rows), values)
        totals = np.zeros(len(attributes))
        for lines in in_parts(np.arange(len(rows)), len(rows), DISTANCES_AT_ONCE):
            distances = np.zeros((len(lines), len(rows)))
            for part in parts:
                add_distances(_block(data, attributes, part, rows), lines[0], distances)
            neighbours, shares = nearest(distances, lines[0], y, weights, count)
            for part in parts:
                block = _block(data, attributes, part, rows)
                add_differences(block, lines[0], neighbours, shares, totals[part[0] : part[-1] + 1])
        # Rounded, so that equal weights tie and a weight of 0 is exactly that.
        return Selection.from_scores(attributes.best(np.round(totals / weights.sum(), 12)), depth)


def _block(data: Training, attributes: Attributes, part: Ints, rows: Ints) -> Floats:
    block = unit_block(data.columns, attributes.term[part], rows)
    line = attributes.line[part]
    block[:, line >= 0] = attributes.levels[line[line >= 0]][:, rows].T
    return block

"""How each score ranks against the other class's scores in its own stratum."""

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.kernels.runtime.jit import inline_part, kernel


@inline_part
def _weight(weights: Floats | None, cell: int) -> float:
    if weights is None:
        return 1.0
    return float(weights[cell])


@kernel
def count_wins(
    scores: Floats, order: Ints, slot: Ints, slots: int, weights: Floats | None
) -> Floats:
    """For each cell, how many cells of its stratum's other class score lower; ties count half.

    Each row of `order` sorts that row of `scores`. `slot` is 2 × stratum + class, below `slots`.
    With `weights` (cells,), a cell that scores lower counts for its own.
    """
    configurations, cells = scores.shape
    wins = np.empty((configurations, cells))
    passed = np.empty(slots)
    for configuration in range(configurations):
        values, rising = scores[configuration], order[configuration]
        for index in range(slots):
            passed[index] = 0.0
        start = 0
        while start < cells:
            stop = start + 1
            while stop < cells and values[rising[stop]] == values[rising[start]]:
                stop += 1
            for place in range(start, stop):
                passed[slot[rising[place]]] += 0.5 * _weight(weights, rising[place])
            for place in range(start, stop):
                wins[configuration, rising[place]] = passed[slot[rising[place]] ^ 1]
            for place in range(start, stop):
                passed[slot[rising[place]]] += 0.5 * _weight(weights, rising[place])
            start = stop
    return wins

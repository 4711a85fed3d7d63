"""Warm restarts from a minimum of the perceptron criterion: a higher cost, or a row fewer."""

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.kernels.basis_exchange import FLUSH_INTERVAL, UNFINISHED, criterion, descend
from panelist.kernels.jit import kernel
from panelist.kernels.tableau import EXACT, LOSS, PENALTY, Tableau

ZERO = 1e-9  # weights of z-scored terms, and scores, below this are rounding
_NUDGE = 1e-6


@kernel
def _next_level(t: Tableau) -> float:
    """The cost level above which the current vertex is no longer the minimum."""
    rows, lowest = len(t.basic), np.inf
    for edge in range(len(t.nonbasic)):
        price, is_term = t.prices[t.nonbasic[edge]], t.nonbasic[edge] >= rows
        loss, penalty = t.slopes[LOSS, edge], t.slopes[PENALTY, edge]
        closing = abs(penalty) - price * is_term
        if closing > ZERO * abs(penalty):
            room = -loss if penalty > 0 else loss + price * (not is_term)
            lowest = min(lowest, room / closing)
    return lowest


@kernel
def raise_level(t: Tableau, terms: int) -> bool:
    """Raise λ from vertex to vertex until fewer than `terms` weights are left, or none can go.

    The intercept is not counted. False means that the pending exchanges filled up on the way.
    """
    rows, nudge = len(t.basic), _NUDGE
    while True:
        left = 0
        for place in range(rows):
            if t.basic[place] > rows:
                left += abs(t.values[EXACT, place]) > ZERO
        level = max(_next_level(t), t.level[0]) * (1 + nudge)
        if left < terms or not 0 < level < np.inf:
            return True
        t.level[0] = level
        exchanges = descend(t, np.int64(2 * FLUSH_INTERVAL), np.bool_(False))
        if exchanges == UNFINISHED:
            return False
        nudge = _NUDGE if exchanges else 2 * nudge


@kernel
def _copy_vertex(source: Tableau, target: Tableau) -> None:
    target.pending[0] = source.pending[0]
    for place in range(len(source.basic)):
        target.basic[place] = source.basic[place]
        target.sides[place] = source.sides[place]
        for kind in range(2):
            target.values[kind, place] = source.values[kind, place]
    for edge in range(len(source.nonbasic)):
        target.nonbasic[edge] = source.nonbasic[edge]
        target.lengths[edge] = source.lengths[edge]
        for part in range(2):
            target.slopes[part, edge] = source.slopes[part, edge]


@kernel
def leave_out(start: Tableau, t: Tableau, rows: Ints, margins: Floats, objectives: Floats) -> None:
    """For each of `rows`, y·score and the criterion at the minimum without it.

    `start` is a minimum with nothing pending, and `t` shares its table but not its vertex.
    A row whose walk is too long for the pending exchanges gets NaN.
    """
    for row in rows:
        _copy_vertex(start, t)
        price, t.prices[row] = t.prices[row], 0.0
        for place in range(len(t.basic)):
            if t.basic[place] == row and t.sides[place] > 0:
                for edge in range(len(t.nonbasic)):
                    t.slopes[LOSS, edge] -= price * t.table[edge, place]
        finished = descend(t, len(t.pending_edges), np.bool_(True)) != UNFINISHED
        margin = 1.0
        for place in range(len(t.basic)):
            if t.basic[place] == row:
                margin -= t.values[EXACT, place]
        margins[row] = margin if finished else np.nan
        objectives[row] = criterion(t)
        t.prices[row] = price

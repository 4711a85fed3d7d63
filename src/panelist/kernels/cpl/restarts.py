"""Warm restarts from a minimum of the perceptron criterion: a higher cost, or a row fewer."""

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.kernels.cpl.basis_exchange import (
    FLUSH_INTERVAL,
    UNFINISHED,
    criterion,
    cross,
    descend,
)
from panelist.kernels.cpl.tableau import EXACT, LOSS, PENALTY, PERTURBED, Tableau, flush
from panelist.kernels.runtime.jit import kernel

ZERO = 1e-9  # weights of z-scored terms, and scores, below this are rounding
_JUST_WRONG = -1e-6
_NUDGE = 1e-6
_UNCHECKED_LEVELS = 500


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

    The intercept is not counted. False asks for the vertex to be checked before going on.
    """
    rows, nudge = len(t.basic), _NUDGE
    for _ in range(_UNCHECKED_LEVELS):
        left = 0
        for place in range(rows):
            if t.basic[place] > rows:
                left += abs(t.values[EXACT, place]) > ZERO
        level = max(_next_level(t), t.level[0]) * (1 + nudge)
        if left < terms or not 0 < level < np.inf:
            return True
        t.level[0] = level
        if t.pending[0] >= FLUSH_INTERVAL:
            flush(t)
        exchanges = descend(t, np.int64(2 * FLUSH_INTERVAL), np.bool_(False))
        if exchanges == UNFINISHED:
            return False
        nudge = _NUDGE if exchanges else 2 * nudge
    return False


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
def _place_of(t: Tableau, row: int) -> int:
    for place, variable in enumerate(t.basic):
        if variable == row:
            return place
    return -1


@kernel
def leave_out(
    start: Tableau, t: Tableau, rows: Ints, signs_only: bool, margins: Floats, objectives: Floats
) -> None:
    """For each of `rows`, y·score and the criterion at the minimum without it.

    `start` is a minimum with nothing pending, and `t` shares its table but not its vertex.
    A row whose walk is too long for the pending exchanges gets NaN.

    With `signs_only`, the row stays in and asks for a margin just below zero. Where that binds,
    the minimum without the row misclassifies it too, and the rest of the walk is spared; its
    figures are then those of this nearer minimum. Where it does not bind, the two are the same.
    """
    capacity, amounts = len(t.pending_edges), np.empty(1)
    for row in rows:
        _copy_vertex(start, t)
        price, t.prices[row] = t.prices[row], 0.0
        place, target = _place_of(t, row), 1.0
        if place >= 0 and t.sides[place] > 0:
            for edge in range(len(t.nonbasic)):
                t.slopes[LOSS, edge] -= price * t.table[edge, place]
        # A target can move freely only while its row is basic, as it is after one exchange.
        if signs_only and descend(t, np.int64(1), np.bool_(True)) == UNFINISHED:
            place = _place_of(t, row)
            if place >= 0:
                target = _JUST_WRONG
                t.prices[row], t.sides[place] = price, -1.0
                for kind in range(2):
                    t.values[kind, place] += target - 1
                if t.values[PERTURBED, place] > 0:
                    cross(t, np.full(1, place), amounts)
        finished = descend(t, capacity, np.bool_(True)) != UNFINISHED
        place = _place_of(t, row)
        margin = target - t.values[EXACT, place] if place >= 0 else target
        margins[row] = margin if finished else np.nan
        objectives[row] = criterion(t)
        t.prices[row] = price

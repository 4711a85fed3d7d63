"""The dual of the weighted support vector machine, solved on a kernel matrix K.

With signs s = ±1 and signed multipliers b, minimise b'Kb/2 - s'b subject to sum(b) = 0 and each b
lying between 0 and its row's `limit`, which is s × cost × weight. The negative gradient s - Kb is
the `residual`. At the optimum it equals the intercept on every row that is strictly inside its
bounds (a free row).

Pair steps (sequential minimal optimisation) come close cheaply. They crawl when K is nearly
singular on the free rows, so an active-set method finishes once it promises to cost less.
"""

import numpy as np

from panelist.arrays import Floats
from panelist.kernels.runtime.jit import vector_kernel, vector_part
from panelist.kernels.svm.active_set import finish, subtract_row

TOLERANCE = 1e-6  # on the margin, which is 1
PAIR_STEPS = 32  # between two looks at whether to change method
MAX_ROUNDS = 200  # reached only where rounding exceeds the tolerance, as at a huge cost
ROW_BITS = (1 << 20) - 1
LARGEST = (1 << 63) - 1


@vector_kernel
def solve(gram: Floats, signs: Floats, limit: Floats, dual: Floats) -> tuple[Floats, float]:
    """Optimise `dual` in place from any start. Returns `gram @ dual` and the intercept.

    A row whose limit is 0 takes no part, but gets its fitted value like the others.
    """
    rows = len(signs)
    low, high, diagonal, residual = np.empty(rows), np.empty(rows), np.empty(rows), np.empty(rows)
    has_positive, has_negative = False, False
    for row in range(rows):
        has_positive |= limit[row] > 0
        has_negative |= limit[row] < 0
        low[row], high[row] = min(limit[row], 0.0), max(limit[row], 0.0)
        diagonal[row] = gram[row, row]
    _make_feasible(dual, low, high)
    if not (has_positive and has_negative):
        return np.zeros(rows), 1.0 if has_positive else -1.0
    _refresh(gram, signs, dual, residual)
    steps, rounds = 0, 0
    while rounds < MAX_ROUNDS and not _step_pairs(gram, diagonal, low, high, dual, residual):
        steps += PAIR_STEPS
        free = 0
        for row in range(rows):
            free += (low[row] < dual[row]) & (dual[row] < high[row])
        # Change over once the pair steps have cost about what the finish would (a measured fit).
        if steps * rows >= free * free * (2 + (free / 150) ** 2):
            finish(gram, low, high, dual, residual, TOLERANCE / 4)
            _refresh(gram, signs, dual, residual)
            steps, rounds = 0, rounds + 1
    _snap_to_bounds(dual, limit)
    rising, falling = _worst_pair(low, high, dual, residual)
    intercept = (residual[rising] + residual[falling]) / 2
    for row in range(rows):
        residual[row] = signs[row] - residual[row]
    return residual, intercept


@vector_part
def _make_feasible(dual: Floats, low: Floats, high: Floats) -> None:
    """Clip to the bounds, then take the excess from the heavier class, free rows first."""
    excess = 0.0
    for row in range(len(dual)):
        dual[row] = min(max(dual[row], low[row]), high[row])
        excess += dual[row]
    for sweep in range(2):
        for row in range(len(dual)):
            if dual[row] * excess > 0 and (sweep == 1 or low[row] < dual[row] < high[row]):
                taken = excess if abs(excess) < abs(dual[row]) else dual[row]
                dual[row] -= taken
                excess -= taken


@vector_part
def _refresh(gram: Floats, signs: Floats, dual: Floats, residual: Floats) -> None:
    for row in range(len(dual)):
        residual[row] = signs[row]
    for row in range(len(dual)):
        subtract_row(gram, row, dual[row], residual)


@vector_part
def _snap_to_bounds(dual: Floats, limit: Floats) -> None:
    """A row that only rounding keeps off its bound would pin the intercept to its residual."""
    dust = 0.0
    for row in range(len(dual)):
        dust = max(dust, 1e-11 * abs(dual[row]))
    for row in range(len(dual)):
        if abs(dual[row]) < dust:
            dual[row] = 0.0
        elif abs(dual[row] - limit[row]) < dust:
            dual[row] = limit[row]


@vector_part
def _key(value: float, row: int) -> int:
    """An integer that sorts as `value` and ends in `row`, so that an argmax vectorises."""
    bits = np.float64(value).view(np.int64)
    return ((bits ^ ((bits >> 63) & LARGEST)) & ~ROW_BITS) | row  # type: ignore[return-value]


@vector_part
def _worst_pair(low: Floats, high: Floats, dual: Floats, residual: Floats) -> tuple[int, int]:
    """The row that gains most by rising, and the one that gains most by falling."""
    top, bottom = ~LARGEST, LARGEST & ~ROW_BITS
    for row in range(len(dual)):
        key = _key(residual[row], row)
        top = max(top, key if dual[row] < high[row] else ~LARGEST)
        bottom = min(bottom, key if dual[row] > low[row] else LARGEST)
    return top & ROW_BITS, bottom & ROW_BITS


@vector_part
def _step_pairs(
    gram: Floats, diagonal: Floats, low: Floats, high: Floats, dual: Floats, residual: Floats
) -> bool:
    """Take some steps, choosing pairs by second-order gain. True at the optimum."""
    for _ in range(PAIR_STEPS):
        rising, falling = _worst_pair(low, high, dual, residual)
        top, own = residual[rising], diagonal[rising]
        if top - residual[falling] < TOLERANCE:
            return True
        least_curvature = 1e-12 * own + 1e-100
        best = 0
        for row in range(len(dual)):
            gap = top - residual[row]
            curvature = max(own + diagonal[row] - 2 * gram[rising, row], least_curvature)
            key = _key(gap * abs(gap) / curvature, row)
            best = max(best, key if dual[row] > low[row] else 0)
        falling = best & ROW_BITS
        curvature = max(own + diagonal[falling] - 2 * gram[rising, falling], least_curvature)
        headroom, legroom = high[rising] - dual[rising], dual[falling] - low[falling]
        step = min((top - residual[falling]) / curvature, min(headroom, legroom))
        dual[rising] = high[rising] if step == headroom else dual[rising] + step
        dual[falling] = low[falling] if step == legroom else dual[falling] - step
        for row in range(len(dual)):
            residual[row] -= step * (gram[rising, row] - gram[falling, row])
    return False

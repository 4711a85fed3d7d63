"""The lasso at one penalty, on the terms that have a slot.

Their lengths are steered by an inverse Hessian that is kept from penalty to penalty. Their unit
vectors need none, since the penalty's own curvature holds each of them.
"""

from typing import NamedTuple

import numpy as np

from panelist.arrays import Floats
from panelist.kernels.glm.lasso_slots import (
    COVARIATE_RIDGE,
    KNOWN,
    USED,
    WASTED,
    Slots,
    release,
    ridge_of,
)
from panelist.kernels.glm.losses import (
    GAUSSIAN,
    LOGISTIC,
    Fit,
    advance,
    bend,
    safe_step,
    shape_of,
)
from panelist.kernels.glm.matrices import add_outer, combine, multiply
from panelist.kernels.runtime.jit import allocating_part, vector_part

# Keeps the Hessian invertible. A step then runs along a dependence until one of its terms leaves.
DAMPING = 1e-7
# Building the inverse costs about this many iterations for each slot.
REBUILD_COST = 0.3
_TRUE_INVERSE = 1e-5  # how near to 1 the best length of its step then is


class Newton(NamedTuple):
    """An inverse Hessian that is edited as terms come and go, and room for an iteration."""

    inverse: Floats  # (slots, slots)
    metric: Floats  # the curvature that the inverse was built with
    basis: Floats  # (lines, slots) the unit vectors that it was built with
    stiffness: Floats  # (slots,) the diagonal of its Hessian
    descent: Floats  # (lines, slots) the negative gradient
    guess: Floats  # (lines, slots) the descent, preconditioned
    direction: Floats  # (lines, slots)
    along: Floats  # (slots,) scratch: a vector's part along each unit vector
    solved: Floats  # (slots,) scratch


@allocating_part
def new_newton(room: int, lines: int, rows: int) -> Newton:
    return Newton(
        np.empty((room, room)),
        np.empty((lines + 2, rows)),
        np.zeros((lines, room)),
        np.zeros(room),
        np.zeros((lines, room)),
        np.zeros((lines, room)),
        np.zeros((lines, room)),
        np.zeros(room),
        np.zeros(room),
    )


@vector_part
def _project(lines: int, vectors: Floats, units: Floats, count: int, out: Floats) -> None:
    for slot in range(count):
        out[slot] = vectors[0, slot] * units[0, slot]
    for line in range(1, lines):
        for slot in range(count):
            out[slot] += vectors[line, slot] * units[line, slot]


@vector_part
def _border(newton: Newton, slots: Slots, fit: Fit, slot: int) -> None:
    """Extend the inverse of the slots before `slot` to that one."""
    (lines, rows), cross, solved, inverse = (
        shape_of(fit),
        newton.along,
        newton.solved,
        newton.inverse,
    )
    for line in range(lines):
        part = newton.basis[line, slot] = slots.unit[line, slot]
        for row in range(rows):
            fit.move[line, row] = part * slots.design[slot, row]
    own = newton.stiffness[slot] = bend(fit, newton.metric)
    for line in range(lines):
        multiply(slots.design, slot, rows, fit.image[line], newton.descent[line])
    _project(lines, newton.descent, newton.basis, slot, cross)
    multiply(inverse, slot, slot, cross, solved)
    pivot = own
    for other in range(slot):
        pivot -= cross[other] * solved[other]
    pivot = max(pivot, 0.0) + DAMPING * own + (COVARIATE_RIDGE if slot < slots.free else 1e-14)
    add_outer(inverse, slot, solved, 1.0 / pivot)
    for other in range(slot):
        inverse[slot, other] = inverse[other, slot] = -solved[other] / pivot
    inverse[slot, slot] = 1.0 / pivot


@vector_part
def _cover(newton: Newton, slots: Slots, fit: Fit) -> bool:
    """Take in new slots, or start afresh once age has cost as much. Says whether it did either."""
    counts, grace = slots.counts, 0 if fit.family == LOGISTIC else 2
    if counts[KNOWN] == 0 or counts[WASTED] > REBUILD_COST * counts[USED] + grace:
        counts[KNOWN] = counts[WASTED] = 0
        for line in range(len(newton.metric)):
            for row in range(len(fit.weights)):
                newton.metric[line, row] = fit.curvature[line, row]
    known, counts[KNOWN] = counts[KNOWN], counts[USED]
    for slot in range(known, counts[USED]):
        _border(newton, slots, fit, slot)
    return known < counts[USED]


@vector_part
def _forget(newton: Newton, slots: Slots, slot: int) -> None:
    """Take a slot out of the inverse, as `release` takes it out of the model."""
    last, inverse = slots.counts[USED] - 1, newton.inverse
    for other in range(last + 1):
        newton.solved[other] = inverse[slot, other]
    add_outer(inverse, last + 1, newton.solved, -1.0 / inverse[slot, slot])
    for other in range(last):
        inverse[slot, other] = inverse[other, slot] = inverse[last, other]
    inverse[slot, slot], newton.stiffness[slot] = inverse[last, last], newton.stiffness[last]
    for line in range(len(newton.basis)):
        newton.basis[line, slot] = newton.basis[line, last]
    slots.counts[KNOWN] = last


@vector_part
def _precondition(newton: Newton, slots: Slots, fit: Fit, penalty: float) -> tuple[float, float]:
    """Set the descent and the guess. Returns the descent times this guess and the last."""
    (lines, rows), count = shape_of(fit), slots.counts[USED]
    descent, unit, length = newton.descent, slots.unit, slots.length
    for line in range(lines):
        multiply(slots.design, count, rows, fit.residual[line], descent[line])
        for slot in range(count):
            pull = ridge_of(slots, slot) * length[slot] if slot < slots.free else penalty
            descent[line, slot] -= pull * unit[line, slot]
    _project(lines, descent, unit, count, newton.along)
    multiply(newton.inverse, count, count, newton.along, newton.solved)
    size = overlap = 0.0
    for line in range(lines):
        for slot in range(count):
            guess = newton.solved[slot] * unit[line, slot]
            if lines > 1:
                give = length[slot] / (newton.stiffness[slot] * length[slot] + penalty)
                across = descent[line, slot] - newton.along[slot] * unit[line, slot]
                guess += 0.0 if slot < slots.free else give * across
            overlap += descent[line, slot] * newton.guess[line, slot]
            size += descent[line, slot] * guess
            newton.guess[line, slot] = guess
    return size, overlap


@vector_part
def _take_step(newton: Newton, slots: Slots, lines: int, step: float) -> None:
    """Add that share of the direction to the coefficients; `along` must hold its projection."""
    count, unit, squares = slots.counts[USED], slots.unit, newton.solved
    if lines == 1:
        for slot in range(count):
            length = slots.length[slot] + step * newton.along[slot]
            slots.length[slot] = length if slot < slots.free else max(length, 0.0)
        return
    for slot in range(count):
        squares[slot] = 0.0
    for line in range(lines):
        for slot in range(count):
            moved = slots.length[slot] * unit[line, slot] + step * newton.direction[line, slot]
            squares[slot] += moved * moved
    for slot in range(count):
        squares[slot] = np.sqrt(squares[slot])
    for line in range(lines):
        for slot in range(count):
            moved = slots.length[slot] * unit[line, slot] + step * newton.direction[line, slot]
            turns = (slot >= slots.free) & (squares[slot] > 1e-12)
            unit[line, slot] = moved / squares[slot] if turns else unit[line, slot]
    for slot in range(count):
        kept = slots.length[slot] + step * newton.along[slot]
        slots.length[slot] = kept if slot < slots.free else squares[slot]


@vector_part
def solve_by_newton(
    newton: Newton, slots: Slots, fit: Fit, penalty: float, tolerance: float
) -> None:
    """Conjugate gradients under the kept inverse. A term whose length reaches 0 leaves."""
    lines, direction, length, along = shape_of(fit)[0], newton.direction, slots.length, newton.along
    last_size, streak = np.inf, 0
    for _ in range(2000):
        if _cover(newton, slots, fit):
            last_size, streak = np.inf, 0
        count = slots.counts[USED]
        size, overlap = _precondition(newton, slots, fit, penalty)
        momentum = max(0.0, (size - overlap) / last_size)
        slope, far = 0.0, 0
        for line in range(lines):
            for slot in range(count):
                direction[line, slot] = newton.guess[line, slot] + momentum * direction[line, slot]
                slope += newton.descent[line, slot] * direction[line, slot]
        if not slope > 0.0:
            if momentum == 0.0:
                return
            last_size = np.inf
            continue
        for line in range(lines):
            combine(slots.design, count, direction[line], fit.move[line])
        bent = bend(fit, fit.curvature)
        _project(lines, direction, slots.unit, count, along)
        squares = newton.solved
        _project(lines, direction, direction, count, squares)
        for slot in range(min(slots.free, count)):
            bent += ridge_of(slots, slot) * along[slot] ** 2
        for slot in range(count if lines > 1 else 0):
            across = max(squares[slot] - along[slot] ** 2, 0.0) * (length[slot] > 1e-12)
            bent += 0.0 if slot < slots.free else penalty * across / max(length[slot], 1e-12)
        whole = slope / (bent + 1e-300)
        for slot in range(count):
            far += whole * whole * squares[slot] > tolerance * tolerance
        step, leaving = safe_step(fit, whole), -1
        for slot in range(slots.free, count):
            if -step * along[slot] > length[slot]:
                step, leaving = -length[slot] / along[slot], slot
        _take_step(newton, slots, lines, step)
        last_size, streak = size, streak + 1
        if leaving >= 0:
            _forget(newton, slots, leaving)
            release(slots, fit, leaving)
            last_size, streak = np.inf, 0
        advance(fit, step)
        # Squared error is a quadratic, so a whole Newton step under a true inverse is exact.
        is_exact = fit.family == GAUSSIAN and abs(whole - 1.0) < _TRUE_INVERSE
        if leaving < 0 and (is_exact or not far):
            return
        # Turning the unit vectors takes some iterations, however fresh the inverse is.
        slots.counts[WASTED] += streak > (1 if lines == 1 else 4)

"""The grouped lasso at one penalty, on the terms that are active.

A term's coefficients for all lines are a length times a unit vector, which for a single line is
its sign. The lengths are steered by an inverse Hessian that is kept from penalty to penalty. The
unit vectors need none, since the penalty's own curvature holds each of them.
"""

from typing import NamedTuple

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.kernels.glm.lasso_solvers import (
    DAMPING,
    REBUILD_COST,
    _add_outer,
    _combine,
    _multiply,
)
from panelist.kernels.glm.likelihoods import GAUSSIAN, Fit, advance, bend, safe_step
from panelist.kernels.runtime.jit import vector_part

# A ridge too small to see, which keeps covariates finite where they predict without error.
COVARIATE_RIDGE = 1e-7
_TRUE_INVERSE = 1e-5  # how near to 1 the best length of its step then is
USED, KNOWN, WASTED = range(3)


class Slots(NamedTuple):
    """The model's terms. The unpenalised come first, and keep their unit vectors."""

    free: int  # unpenalised slots
    counts: Ints  # slots in use; those that the inverse covers; iterations that its age has cost
    term: Ints  # −1 for an intercept
    design: Floats  # (slots, rows) z-scores
    length: Floats  # only a free slot's can be negative
    unit: Floats  # (lines, slots)
    previous: Floats  # (lines, slots) the coefficients at the penalty before
    due: Floats  # (terms,) when a term must next be checked for entry; infinite while it is active
    inverse: Floats  # (slots, slots)
    metric: Floats  # the curvature that the inverse was built with
    basis: Floats  # (lines, slots) the unit vectors that it was built with
    stiffness: Floats  # (slots,) the diagonal of its Hessian
    descent: Floats  # (lines, slots) the negative gradient
    guess: Floats  # (lines, slots) the descent, preconditioned
    direction: Floats  # (lines, slots)
    along: Floats  # (slots,) scratch: a vector's part along each unit vector
    solved: Floats  # (slots,) scratch


@vector_part
def _project(vectors: Floats, units: Floats, count: int, out: Floats) -> None:
    for slot in range(count):
        out[slot] = 0.0
    for line in range(len(vectors)):
        for slot in range(count):
            out[slot] += vectors[line, slot] * units[line, slot]


@vector_part
def _border(slots: Slots, fit: Fit, slot: int) -> None:
    """Extend the inverse of the slots before `slot` to that one."""
    (lines, rows), cross, solved, inverse = fit.move.shape, slots.along, slots.solved, slots.inverse
    for line in range(lines):
        part = slots.basis[line, slot] = slots.unit[line, slot]
        for row in range(rows):
            fit.move[line, row] = part * slots.design[slot, row]
    own = slots.stiffness[slot] = bend(fit, slots.metric)
    for line in range(lines):
        _multiply(slots.design, slot, rows, fit.image[line], slots.descent[line])
    _project(slots.descent, slots.basis, slot, cross)
    _multiply(inverse, slot, slot, cross, solved)
    pivot = own
    for other in range(slot):
        pivot -= cross[other] * solved[other]
    pivot = max(pivot, 0.0) + DAMPING * own + (COVARIATE_RIDGE if slot < slots.free else 1e-14)
    _add_outer(inverse, slot, solved, 1.0 / pivot)
    for other in range(slot):
        inverse[slot, other] = inverse[other, slot] = -solved[other] / pivot
    inverse[slot, slot] = 1.0 / pivot


@vector_part
def _cover(slots: Slots, fit: Fit) -> bool:
    """Take in new slots, or start afresh once age has cost as much. Says whether it did either."""
    counts = slots.counts
    if counts[KNOWN] == 0 or counts[WASTED] > REBUILD_COST * counts[USED] + 2:
        counts[KNOWN] = counts[WASTED] = 0
        for line in range(len(slots.metric)):
            for row in range(len(fit.weights)):
                slots.metric[line, row] = fit.curvature[line, row]
    known, counts[KNOWN] = counts[KNOWN], counts[USED]
    for slot in range(known, counts[USED]):
        _border(slots, fit, slot)
    return known < counts[USED]


@vector_part
def _release(slots: Slots, fit: Fit, slot: int) -> None:
    """Take what is left of a slot out of the scores and the inverse. The last takes its place."""
    (lines, rows), last, inverse = fit.move.shape, slots.counts[USED] - 1, slots.inverse
    for line in range(lines):
        left = slots.length[slot] * slots.unit[line, slot]
        for row in range(rows):
            fit.score[line, row] -= left * slots.design[slot, row]
        for each in (slots.unit, slots.previous, slots.basis):
            each[line, slot] = each[line, last]
    for other in range(last + 1):
        slots.solved[other] = inverse[slot, other]
    _add_outer(inverse, last + 1, slots.solved, -1.0 / inverse[slot, slot])
    for other in range(last):
        inverse[slot, other] = inverse[other, slot] = inverse[last, other]
    inverse[slot, slot] = inverse[last, last]
    for row in range(rows):
        slots.design[slot, row] = slots.design[last, row]
    slots.due[slots.term[slot]] = 0.0
    slots.term[slot], slots.length[slot] = slots.term[last], slots.length[last]
    slots.stiffness[slot] = slots.stiffness[last]
    slots.counts[USED] = slots.counts[KNOWN] = last


@vector_part
def _precondition(slots: Slots, fit: Fit, penalty: float) -> tuple[float, float]:
    """Set the descent and the guess. Returns the descent times this guess and the last."""
    (lines, rows), count = fit.move.shape, slots.counts[USED]
    descent, unit, length = slots.descent, slots.unit, slots.length
    for line in range(lines):
        _multiply(slots.design, count, rows, fit.residual[line], descent[line])
        for slot in range(count):
            pull = COVARIATE_RIDGE * length[slot] if slot < slots.free else penalty
            descent[line, slot] -= pull * unit[line, slot]
    _project(descent, unit, count, slots.along)
    _multiply(slots.inverse, count, count, slots.along, slots.solved)
    size = overlap = 0.0
    for line in range(lines):
        for slot in range(count):
            give = length[slot] / (slots.stiffness[slot] * length[slot] + penalty)
            across = descent[line, slot] - slots.along[slot] * unit[line, slot]
            guess = slots.solved[slot] * unit[line, slot]
            guess += 0.0 if slot < slots.free else give * across
            overlap += descent[line, slot] * slots.guess[line, slot]
            size += descent[line, slot] * guess
            slots.guess[line, slot] = guess
    return size, overlap


@vector_part
def spread_direction(slots: Slots, fit: Fit) -> None:
    """Set `fit.move` to what `slots.direction` does to the scores."""
    for line in range(len(fit.move)):
        _combine(slots.design, slots.counts[USED], slots.direction[line], fit.move[line])


@vector_part
def take_step(slots: Slots, step: float) -> None:
    """Add that share of the direction to the coefficients; `along` must hold its projection."""
    count, unit, squares = slots.counts[USED], slots.unit, slots.solved
    if len(unit) == 1:
        for slot in range(count):
            length = slots.length[slot] + step * slots.along[slot]
            slots.length[slot] = length if slot < slots.free else max(length, 0.0)
        return
    for slot in range(count):
        squares[slot] = 0.0
    for line in range(len(unit)):
        for slot in range(count):
            moved = slots.length[slot] * unit[line, slot] + step * slots.direction[line, slot]
            squares[slot] += moved * moved
    for slot in range(count):
        squares[slot] = np.sqrt(squares[slot])
    for line in range(len(unit)):
        for slot in range(count):
            moved = slots.length[slot] * unit[line, slot] + step * slots.direction[line, slot]
            turns = (slot >= slots.free) & (squares[slot] > 1e-12)
            unit[line, slot] = moved / squares[slot] if turns else unit[line, slot]
    for slot in range(count):
        kept = slots.length[slot] + step * slots.along[slot]
        slots.length[slot] = kept if slot < slots.free else squares[slot]


@vector_part
def solve(slots: Slots, fit: Fit, penalty: float, tolerance: float) -> None:
    """Conjugate gradients under the kept inverse. A term whose length reaches 0 leaves."""
    lines, direction, length, along = len(fit.move), slots.direction, slots.length, slots.along
    last_size, streak = np.inf, 0
    for _ in range(2000):
        if _cover(slots, fit):
            last_size, streak = np.inf, 0
        count = slots.counts[USED]
        size, overlap = _precondition(slots, fit, penalty)
        momentum = max(0.0, (size - overlap) / last_size)
        slope, far = 0.0, 0.0
        for line in range(lines):
            for slot in range(count):
                direction[line, slot] = slots.guess[line, slot] + momentum * direction[line, slot]
                slope += slots.descent[line, slot] * direction[line, slot]
        if not slope > 0.0:
            if momentum == 0.0:
                return
            last_size = np.inf
            continue
        spread_direction(slots, fit)
        bent = bend(fit, fit.curvature)
        _project(direction, slots.unit, count, along)
        _project(direction, direction, count, slots.solved)
        for slot in range(count):
            across = max(slots.solved[slot] - along[slot] ** 2, 0.0) * (length[slot] > 1e-12)
            turning = penalty * across / max(length[slot], 1e-12)
            bent += COVARIATE_RIDGE * along[slot] ** 2 if slot < slots.free else turning
        whole = slope / (bent + 1e-300)
        for slot in range(count):
            far += whole * whole * slots.solved[slot] > tolerance * tolerance
        step, leaving = safe_step(fit, whole), -1
        for slot in range(slots.free, count):
            if -step * along[slot] > length[slot]:
                step, leaving = -length[slot] / along[slot], slot
        take_step(slots, step)
        last_size, streak = size, streak + 1
        if leaving >= 0:
            _release(slots, fit, leaving)
            last_size, streak = np.inf, 0
        advance(fit, step)
        # Squared error is a quadratic, so a whole Newton step under a true inverse is exact.
        is_exact = fit.family == GAUSSIAN and abs(whole - 1.0) < _TRUE_INVERSE
        if leaving < 0 and (is_exact or not far):
            return
        # Turning the unit vectors takes some iterations, however fresh the inverse is.
        slots.counts[WASTED] += streak > (1 if lines == 1 else 4)

"""The logistic lasso at one penalty, on the terms that are active."""

from typing import NamedTuple

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.kernels.glm.logistic import (
    ResampleScores,
    Scaled,
    add_term,
    advance,
    product,
    safe_step,
    spread,
)
from panelist.kernels.runtime.jit import allocating_part, vector_part

# A ridge too small to see, which keeps covariates finite where they separate the classes.
COVARIATE_RIDGE = 1e-9
# Keeps the Hessian invertible. A step then runs along a dependence until one of its terms leaves.
DAMPING = 1e-7
# Building the inverse costs about this many iterations for each slot.
REBUILD_COST = 0.3


class Active(NamedTuple):
    """The model's terms, by slot. Slot 0 is the intercept; the covariates follow."""

    used: Ints  # (1,) slots in use
    term: Ints
    sign: Floats  # the side of 0 that the coefficient must keep to; 0 where it is not penalised
    beta: Floats
    previous: Floats  # beta at the penalty before
    previous_logit: Floats  # (rows,) what `previous` gives
    due: Floats  # (terms,) when a term must next be checked for entry; infinite while it is active


class Newton(NamedTuple):
    """An inverse Hessian that is kept from penalty to penalty, and edited as terms come and go."""

    known: Ints  # (1,) leading slots that it covers
    wasted: Floats  # (1,) iterations that its age has cost
    design: Floats  # (slots, rows) standardised terms
    inverse: Floats  # (slots, slots)
    metric: Floats  # (rows,) the curvatures that it was built with
    weighted: Floats  # (rows,) scratch
    descent: Floats  # (slots,) the negative gradient
    guess: Floats  # (slots,) inverse × descent
    last_guess: Floats
    direction: Floats


@allocating_part
def new_newton(slots: int, rows: int) -> Newton:
    return Newton(
        np.zeros(1, np.int64),
        np.zeros(1),
        np.empty((slots, rows)),
        np.empty((slots, slots)),
        np.empty(rows),
        np.empty(rows),
        np.zeros(slots),
        np.zeros(slots),
        np.zeros(slots),
        np.zeros(slots),
    )


@vector_part
def _multiply(matrix: Floats, height: int, width: int, vector: Floats, out: Floats) -> None:
    """out = matrix[:height, :width] @ vector, four rows at a time."""
    last = height - 1
    for a in range(0, height, 4):
        b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
        sum_a = sum_b = sum_c = sum_d = 0.0
        for at in range(width):
            sum_a += matrix[a, at] * vector[at]
            sum_b += matrix[b, at] * vector[at]
            sum_c += matrix[c, at] * vector[at]
            sum_d += matrix[d, at] * vector[at]
        out[a], out[b], out[c], out[d] = sum_a, sum_b, sum_c, sum_d


@vector_part
def _combine(matrix: Floats, height: int, amounts: Floats, out: Floats) -> None:
    """out = amounts @ matrix[:height], four rows at a time."""
    for at in range(len(out)):
        out[at] = 0.0
    for top in range(0, height - 3, 4):
        a, b, c, d = amounts[top], amounts[top + 1], amounts[top + 2], amounts[top + 3]
        for at in range(len(out)):
            upper = a * matrix[top, at] + b * matrix[top + 1, at]
            out[at] += upper + c * matrix[top + 2, at] + d * matrix[top + 3, at]
    for top in range(height - height % 4, height):
        a = amounts[top]
        for at in range(len(out)):
            out[at] += a * matrix[top, at]


@vector_part
def _add_outer(matrix: Floats, size: int, vector: Floats, scale: float) -> None:
    for slot in range(size):
        amount = scale * vector[slot]
        for other in range(size):
            matrix[slot, other] += amount * vector[other]


@vector_part
def _border(newton: Newton, slot: int, ridge: float) -> None:
    """Extend the inverse of the slots before `slot` to that one."""
    rows, cross, solved = len(newton.metric), newton.descent, newton.guess
    for row in range(rows):
        newton.weighted[row] = newton.metric[row] * newton.design[slot, row]
    _multiply(newton.design, slot + 1, rows, newton.weighted, cross)
    _multiply(newton.inverse, slot, slot, cross, solved)
    pivot = cross[slot]
    for other in range(slot):
        pivot -= cross[other] * solved[other]
    pivot = max(pivot, 0.0) + DAMPING * cross[slot] + ridge
    _add_outer(newton.inverse, slot, solved, 1.0 / pivot)
    for other in range(slot):
        newton.inverse[slot, other] = newton.inverse[other, slot] = -solved[other] / pivot
    newton.inverse[slot, slot] = 1.0 / pivot


@vector_part
def _ridge(active: Active, slot: int) -> float:
    return COVARIATE_RIDGE if slot > 0 and active.sign[slot] == 0.0 else 0.0


@vector_part
def _cover(newton: Newton, data: Scaled, fit: ResampleScores, active: Active) -> None:
    """Take in the new slots; start afresh once age has cost as much as that does."""
    count, rows = active.used[0], len(fit.y)
    for slot in range(newton.known[0], count):
        for row in range(rows):
            newton.design[slot, row] = 0.0 if slot else 1.0
        if slot:
            add_term(data, active.term[slot], 1.0, newton.design[slot])
    if newton.known[0] == 0 or newton.wasted[0] > REBUILD_COST * count:
        newton.known[0], newton.wasted[0] = 0, 0.0
        for row in range(rows):
            newton.metric[row] = fit.curvature[row]
    for slot in range(newton.known[0], count):
        _border(newton, slot, _ridge(active, slot))
    newton.known[0] = count


@vector_part
def _release(data: Scaled, active: Active, slot: int) -> None:
    """Free a slot; the last one takes its place."""
    last = active.used[0] - 1
    active.due[active.term[slot]] = 0.0
    add_term(data, active.term[slot], -active.previous[slot], active.previous_logit)
    active.term[slot], active.sign[slot] = active.term[last], active.sign[last]
    active.beta[slot], active.previous[slot] = active.beta[last], active.previous[last]
    active.used[0] = last


@vector_part
def _forget(newton: Newton, slot: int) -> None:
    """Take a slot out of the inverse, as `_release` takes it out of the model."""
    last, inverse = newton.known[0] - 1, newton.inverse
    for other in range(last + 1):
        newton.guess[other] = inverse[slot, other]
    _add_outer(inverse, last + 1, newton.guess, -1.0 / inverse[slot, slot])
    for other in range(last):
        inverse[slot, other] = inverse[other, slot] = inverse[last, other]
    inverse[slot, slot] = inverse[last, last]
    for row in range(len(newton.metric)):
        newton.design[slot, row] = newton.design[last, row]
    newton.known[0] = last


@vector_part
def solve_by_newton(
    newton: Newton,
    data: Scaled,
    fit: ResampleScores,
    active: Active,
    penalty: float,
    tolerance: float,
) -> None:
    """Conjugate gradients under the kept inverse. A term that reaches 0 leaves."""
    descent, guess, direction = newton.descent, newton.guess, newton.direction
    rows, last_size, streak = len(fit.y), np.inf, 0
    for _ in range(1000):
        count = active.used[0]
        if newton.known[0] < count or newton.wasted[0] > REBUILD_COST * count:
            _cover(newton, data, fit, active)
            last_size, streak = np.inf, 0
        _multiply(newton.design, count, rows, fit.residual, descent)
        for slot in range(count):
            descent[slot] -= penalty * active.sign[slot] + _ridge(active, slot) * active.beta[slot]
        _multiply(newton.inverse, count, count, descent, guess)
        size, overlap = 0.0, 0.0
        for slot in range(count):
            size += descent[slot] * guess[slot]
            overlap += descent[slot] * newton.last_guess[slot]
        momentum = max(0.0, (size - overlap) / last_size)
        slope, bend, longest = 0.0, 0.0, 0.0
        for slot in range(count):
            direction[slot] = guess[slot] + momentum * direction[slot]
            newton.last_guess[slot] = guess[slot]
            slope += descent[slot] * direction[slot]
            bend += _ridge(active, slot) * direction[slot] ** 2
            longest = max(longest, abs(direction[slot]))
        _combine(newton.design, count, direction, fit.move)
        for row in range(rows):
            bend += fit.curvature[row] * fit.move[row] ** 2
        if slope <= 0.0:
            if momentum == 0.0:
                return
            last_size = np.inf
            continue
        whole = slope / (bend + 1e-300)
        step, leaving = safe_step(fit, whole), 0
        for slot in range(count):
            speed = -active.sign[slot] * direction[slot]
            if speed > 0.0 and step * speed > abs(active.beta[slot]):
                step, leaving = abs(active.beta[slot]) / speed, slot
        for slot in range(count):
            active.beta[slot] += step * direction[slot]
        advance(fit, step)
        last_size, streak = size, streak + 1
        if leaving:
            _forget(newton, leaving)
            _release(data, active, leaving)
            last_size, streak = np.inf, 0
        elif whole * longest < tolerance:
            return
        elif streak > 1:
            newton.wasted[0] += 1.0


@allocating_part
def solve_by_coordinates(
    data: Scaled, fit: ResampleScores, active: Active, penalty: float, tolerance: float
) -> None:
    """Coordinate descent on quadratic models, for more active terms than an inverse should hold.

    It stops by glmnet's rule, once no coefficient's change × change × curvature is above a bar.
    """
    bar = 0.3 * tolerance**2
    count, rows = active.used[0], len(fit.y)
    target, bends, left = np.empty(count), np.empty(count), fit.residual
    for _ in range(100):
        bends[0] = 0.0
        for row in range(rows):
            bends[0] += fit.curvature[row]
            fit.move[row] = 0.0
        for slot in range(count):
            target[slot] = active.beta[slot]
            if slot:
                bends[slot] = spread(data, active.term[slot], fit.curvature) + _ridge(active, slot)
        for _ in range(100):
            shift = 0.0
            for row in range(rows):
                shift += left[row] / bends[0]
            for row in range(rows):
                left[row] -= shift * fit.curvature[row]
                fit.move[row] += shift
            target[0] += shift
            largest = bends[0] * shift**2
            for slot in range(1, count):
                term, old = active.term[slot], target[slot]
                pull = product(data, term, left) + (bends[slot] - _ridge(active, slot)) * old
                excess = max(abs(pull) - penalty * abs(active.sign[slot]), 0.0)
                target[slot] = np.copysign(excess, pull) / bends[slot]
                if target[slot] == old:
                    continue
                largest = max(largest, bends[slot] * (target[slot] - old) ** 2)
                slope, centre = (target[slot] - old) * data.factor[term], data.centre[term]
                for row in range(rows):
                    change = slope * (data.columns[term, row] - centre)
                    fit.move[row] += change
                    left[row] -= change * fit.curvature[row]
            if largest < bar:
                break
        step, largest = safe_step(fit, 1.0), 0.0
        advance(fit, step)
        for slot in range(count):
            largest = max(largest, bends[slot] * (target[slot] - active.beta[slot]) ** 2)
            active.beta[slot] += step * (target[slot] - active.beta[slot])
        if largest < bar:
            break
    for slot in range(count - 1, 0, -1):
        if active.sign[slot] != 0.0:
            active.sign[slot] = np.copysign(1.0, active.beta[slot])
            if target[slot] == 0.0:
                _release(data, active, slot)

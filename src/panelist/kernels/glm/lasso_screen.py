"""Finding the terms that must enter a lasso's model, with few looks at the others.

A term enters when its product with residual / penalty passes 1. By Cauchy–Schwarz that product
changes by no more than the distance which the vector travels. So a term that is 0.3 short need not
be looked at until the vector has travelled another 0.3. Where there is room for a copy in single
precision, the look is taken in that, and repeated in double only if it is close.
"""

from typing import NamedTuple

import numpy as np

from panelist.arrays import Array, Floats, Ints
from panelist.kernels.glm.lasso_slots import USED, Slots
from panelist.kernels.glm.losses import Fit, shape_of
from panelist.kernels.glm.terms import Scaled, product
from panelist.kernels.runtime.jit import allocating_part, vector_part

# A gradient must exceed the penalty by more than rounding could.
ENTRY_MARGIN = 1e-7
# Far more than the error of a product in single precision, as a share of the penalty.
_ROUGHNESS = 1e-2


class Screen(NamedTuple):
    data: Scaled
    rows: Ints  # the column of `data` behind each row of the fit
    rough: Array  # (terms, rows) float32 z-scores; if it is empty, `rows` are all the rows
    position: Floats  # (lines, rows) residual / penalty at the last look
    rough_position: Array
    travelled: Floats  # (1,)
    lightness: Floats  # (rows,) 1 / weight, or 0
    queue: Ints  # (terms + 1,) scratch


@allocating_part
def new_screen(data: Scaled, rows: Ints, fit: Fit, has_copy: bool) -> Screen:
    terms, (lines, count) = len(data.columns), shape_of(fit)
    screen = Screen(
        data,
        rows,
        np.empty((terms * has_copy, count), np.float32),
        np.zeros((lines, count)),
        np.empty((lines, count), np.float32),
        np.zeros(1),
        np.zeros(count),
        np.zeros(terms + 1, np.int64),
    )
    for row in range(count):
        if fit.weights[row] > 0.0:
            screen.lightness[row] = 1.0 / fit.weights[row]
    for term in range(len(screen.rough)):
        fill(data, rows, term, screen.rough[term])
    return screen


@vector_part
def fill(data: Scaled, rows: Ints, term: int, out: Array) -> None:
    """A term's z-scores on these rows."""
    values, centre, factor = data.columns[term], data.centre[term], data.factor[term]
    for row in range(len(rows)):
        out[row] = (values[np.uint64(rows[row])] - centre) * factor


@vector_part
def _check(screen: Screen, lines: int, due: Floats, waiting: int, now: float) -> int:
    """Set when each waiting term is next due. Keeps the close ones queued, and counts them."""
    rough, queue, position = screen.rough, screen.queue, screen.rough_position
    last, close = waiting - 1, 0
    for place in range(0, waiting, 4):
        a, b = np.uint64(queue[place]), np.uint64(queue[min(place + 1, last)])
        c, d = np.uint64(queue[min(place + 2, last)]), np.uint64(queue[min(place + 3, last)])
        sum_a = sum_b = sum_c = sum_d = np.float32(0)
        for line in range(lines):
            pull_a = pull_b = pull_c = pull_d = np.float32(0)
            for row in range(position.shape[1]):
                pull_a += rough[a, row] * position[line, row]
                pull_b += rough[b, row] * position[line, row]
                pull_c += rough[c, row] * position[line, row]
                pull_d += rough[d, row] * position[line, row]
            sum_a, sum_b = sum_a + pull_a * pull_a, sum_b + pull_b * pull_b
            sum_c, sum_d = sum_c + pull_c * pull_c, sum_d + pull_d * pull_d
        for term, squares in ((a, sum_a), (b, sum_b), (c, sum_c), (d, sum_d)):
            due[term] = now + (1.0 - _ROUGHNESS) - np.sqrt(squares)
    for place in range(waiting):
        queue[close] = queue[place]
        close += not due[np.uint64(queue[place])] > now
    return close


@vector_part
def _is_copy(slots: Slots, fit: Fit, slot: int) -> bool:
    """Whether an earlier slot holds these z-scores, or their negatives, on the weighted rows.

    The two have the same gradient, so the second would enter on the solver's error alone.
    """
    for other in range(slot):
        apart = together = 0.0
        for row in range(len(fit.weights)):
            if fit.weights[row] > 0.0:
                mine, theirs = slots.design[slot, row], slots.design[other, row]
                apart, together = apart + abs(mine - theirs), together + abs(mine + theirs)
                if min(apart, together) > 1e-8:
                    break
        if min(apart, together) <= 1e-8:
            return True
    return False


@vector_part
def _suspects(screen: Screen, due: Floats, fit: Fit, penalty: float) -> int:
    """Move to residual / penalty, and queue the terms that may have passed 1. Counts them."""
    (lines, rows), distance, waiting = shape_of(fit), 0.0, 0
    for line in range(lines):
        for row in range(rows):
            position = fit.residual[line, row] / penalty
            distance += (position - screen.position[line, row]) ** 2 * screen.lightness[row]
            screen.position[line, row] = screen.rough_position[line, row] = position
    now = screen.travelled[0] = screen.travelled[0] + np.sqrt(distance)
    for term in range(len(due)):
        screen.queue[np.uint64(waiting)] = term
        waiting += due[term] <= now
    return _check(screen, lines, due, waiting, now) if len(screen.rough) else waiting


@vector_part
def _strength(screen: Screen, slots: Slots, fit: Fit, term: int) -> float:
    """The length of a term's products with the position, which it leaves in the next slot."""
    (lines, rows), slot, squares = shape_of(fit), slots.counts[USED], 0.0
    if len(screen.rough):
        fill(screen.data, screen.rows, term, slots.design[slot])
    for line in range(lines):
        pull = 0.0
        if len(screen.rough):
            for row in range(rows):
                pull += slots.design[slot, row] * screen.position[line, row]
        else:
            pull = product(screen.data, term, screen.position[line])
        slots.unit[line, slot], squares = pull, squares + pull * pull
    return np.sqrt(squares)


@vector_part
def first_penalty(screen: Screen, slots: Slots, fit: Fit) -> float:
    """The least penalty that keeps every term out."""
    _suspects(screen, slots.due, fit, 1.0)
    greatest, horizon = 0.0, screen.travelled[0] + (1.0 - _ROUGHNESS)
    for term in range(len(slots.due)):
        if slots.due[term] < np.inf:
            if not len(screen.rough) or horizon - slots.due[term] >= greatest * (1.0 - _ROUGHNESS):
                greatest = max(greatest, _strength(screen, slots, fit, term))
            slots.due[term] = 0.0
    return greatest


@vector_part
def admit(screen: Screen, slots: Slots, fit: Fit, penalty: float) -> bool:
    """Give a slot to the terms whose gradient exceeds the penalty. Says whether there were any."""
    before = slots.counts[USED]
    for place in range(_suspects(screen, slots.due, fit, penalty)):
        term, slot = screen.queue[place], slots.counts[USED]
        if slot == len(slots.term):
            break
        strength = _strength(screen, slots, fit, term)
        slots.due[term] = screen.travelled[0] + 1.0 - strength
        if strength > 1.0 + ENTRY_MARGIN:
            fill(screen.data, screen.rows, term, slots.design[slot])
            if not _is_copy(slots, fit, slot):
                for line in range(shape_of(fit)[0]):
                    slots.unit[line, slot] /= strength
                    slots.previous[line, slot] = 0.0
                slots.term[slot], slots.length[slot], slots.due[term] = term, 0.0, np.inf
                slots.counts[USED] = slot + 1
    return slots.counts[USED] > before

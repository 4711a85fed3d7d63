"""The Gaussian, Cox and grouped multinomial lasso along a path of falling penalties."""

from typing import NamedTuple

import numpy as np

from panelist.arrays import Array, Floats, Ints
from panelist.kernels.glm.group_newton import USED, Slots, solve, spread_direction, take_step
from panelist.kernels.glm.lasso import ENTRY_MARGIN
from panelist.kernels.glm.likelihoods import COX, GAUSSIAN, Fit, advance, loss
from panelist.kernels.glm.logistic import Scaled
from panelist.kernels.runtime.jit import vector_kernel, vector_part

# Far more than the error of a product in single precision, as a share of the penalty.
_ROUGHNESS = 1e-2


class Screen(NamedTuple):
    """Spares most checks of inactive terms, by the bound that `lasso.Screen` describes.

    The checks that remain are made in single precision, and repeated in double where it is close.
    """

    data: Scaled
    rows: Ints  # the column of `data` behind each row of the fit
    rough: Array  # (terms, rows) float32 z-scores
    position: Floats  # (lines, rows) residual / penalty at the last check
    rough_position: Array
    travelled: Floats  # (1,)
    lightness: Floats  # (rows,) 1 / weight, or 0
    queue: Ints  # (terms + 1,) scratch


class Trail(NamedTuple):
    """Room for the model at each step."""

    penalties: Floats
    most_slots: int  # the path ends with the first model that has more
    losses: Floats
    scores: Floats  # (steps, lines, rows)
    used: Ints  # (steps,) slots
    terms: Ints  # (steps, slots), or no slots if the models are not wanted
    betas: Floats  # (steps, slots, lines)


@vector_part
def _fill(screen: Screen, term: int, out: Array) -> None:
    """A term's z-scores."""
    centre, factor = screen.data.centre[term], screen.data.factor[term]
    for row in range(len(screen.rows)):
        out[row] = (screen.data.columns[term, np.uint64(screen.rows[row])] - centre) * factor


@vector_part
def _check(screen: Screen, due: Floats, waiting: int, now: float) -> int:
    """Set when each waiting term is next due. Keeps the close ones queued, and counts them."""
    rough, queue, position = screen.rough, screen.queue, screen.rough_position
    last, close = waiting - 1, 0
    for place in range(0, waiting, 4):
        a, b = np.uint64(queue[place]), np.uint64(queue[min(place + 1, last)])
        c, d = np.uint64(queue[min(place + 2, last)]), np.uint64(queue[min(place + 3, last)])
        sum_a = sum_b = sum_c = sum_d = np.float32(0)
        for line in range(len(position)):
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
    """Whether an earlier slot holds these z-scores, or their negatives, on the weighted rows."""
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
def _admit(screen: Screen, slots: Slots, fit: Fit, penalty: float) -> bool:
    """Activate the terms whose gradient exceeds the penalty. Says whether there were any."""
    (lines, rows), distance, before = fit.move.shape, 0.0, slots.counts[USED]
    for line in range(lines):
        for row in range(rows):
            position = fit.residual[line, row] / penalty
            distance += (position - screen.position[line, row]) ** 2 * screen.lightness[row]
            screen.position[line, row] = screen.rough_position[line, row] = position
    now = screen.travelled[0] = screen.travelled[0] + np.sqrt(distance)
    waiting = 0
    for term in range(len(slots.due)):
        screen.queue[np.uint64(waiting)] = term
        waiting += slots.due[term] <= now
    for place in range(_check(screen, slots.due, waiting, now)):
        term, slot, squares = screen.queue[place], slots.counts[USED], 0.0
        if slot == len(slots.term):
            break
        _fill(screen, term, slots.design[slot])
        for line in range(lines):
            pull = 0.0
            for row in range(rows):
                pull += slots.design[slot, row] * screen.position[line, row]
            slots.unit[line, slot], slots.previous[line, slot] = pull, 0.0
            squares += pull * pull
        strength = np.sqrt(squares)
        slots.due[term] = now + 1.0 - strength
        if strength > 1.0 + ENTRY_MARGIN and not _is_copy(slots, fit, slot):
            for line in range(lines):
                slots.unit[line, slot] /= strength
            slots.term[slot], slots.length[slot], slots.due[term] = term, 0.0, np.inf
            slots.counts[USED] = slot + 1
    return slots.counts[USED] > before


@vector_part
def _extrapolate(slots: Slots, fit: Fit, share: float) -> None:
    """Repeat that share of the last change of the coefficients, but take none of them past 0."""
    for slot in range(slots.counts[USED]):
        length, along = slots.length[slot], 0.0
        for line in range(len(fit.move)):
            beta = length * slots.unit[line, slot]
            slots.direction[line, slot] = share * (beta - slots.previous[line, slot])
            slots.previous[line, slot] = beta
            along += slots.direction[line, slot] * slots.unit[line, slot]
        if slot >= slots.free and length + along < 0.0:
            along = -length
            for line in range(len(fit.move)):
                slots.direction[line, slot] = -slots.previous[line, slot]
        slots.along[slot] = along
    spread_direction(slots, fit)
    take_step(slots, 1.0)
    advance(fit, 1.0)


@vector_part
def _has_levelled_off(family: int, losses: Floats, step: int, null_loss: float) -> bool:
    """glmnet's rules for ending a path."""
    explained, gain = 1.0 - losses[step] / null_loss, (losses[step - 1] - losses[step]) / null_loss
    if family == COX:
        return explained > 0.99 or losses[step - 4] - losses[step] < 1e-3 * explained * null_loss
    return explained > 0.999 or gain < 1e-5 * (explained if family == GAUSSIAN else 1.0)


@vector_kernel
def follow_path(
    screen: Screen, slots: Slots, fit: Fit, trail: Trail, tolerance: float, null_loss: float
) -> int:
    """Minimise loss + penalty × Σ‖β‖ at each of the trail's penalties; the weights sum to 1.

    Fits the free slots first, which is all that it does without penalties. With a positive
    `null_loss` the path may end early. Returns the number of steps.
    """
    (lines, rows), penalties = fit.move.shape, trail.penalties
    for term in range(len(screen.rough)):
        _fill(screen, term, screen.rough[term])
    advance(fit, 0.0)
    for step in range(-1, len(penalties)):
        penalty = penalties[step] if step >= 0 else 1.0
        if step > 0:
            # Gaussian coefficients are linear in the penalty, and the others nearly in its log.
            share = penalty / penalties[step - 1] if fit.family == GAUSSIAN else 1.0
            _extrapolate(slots, fit, share * (step > 1))
        for attempt in range(100):
            has_grown = step >= 0 and _admit(screen, slots, fit, penalty)
            if attempt and not has_grown:
                break
            solve(slots, fit, penalty, tolerance if step >= 0 else 1e-9)
        if step < 0:
            continue
        trail.losses[step], trail.used[step] = loss(fit), slots.counts[USED]
        for line in range(lines):
            for row in range(rows):
                trail.scores[step, line, row] = fit.score[line, row]
        for slot in range(min(slots.counts[USED], trail.terms.shape[1])):
            trail.terms[step, slot] = slots.term[slot]
            for line in range(lines):
                trail.betas[step, slot, line] = slots.length[slot] * slots.unit[line, slot]
        if slots.counts[USED] > trail.most_slots:
            return step + 1
        may_end = null_loss > 0.0 and step >= 4
        if may_end and _has_levelled_off(fit.family, trail.losses, step, null_loss):
            return step + 1
    return len(penalties)

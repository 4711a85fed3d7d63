"""The lasso along a path of falling penalties, under any of the losses.

With several lines of scores the penalty is on the length of a term's coefficients.
"""

from typing import NamedTuple

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.kernels.glm.lasso_coordinates import solve_by_coordinates
from panelist.kernels.glm.lasso_newton import Newton, new_newton, solve_by_newton
from panelist.kernels.glm.lasso_screen import Screen, admit, fill, first_penalty, new_screen
from panelist.kernels.glm.lasso_slots import USED, Slots, extrapolate, new_slots
from panelist.kernels.glm.losses import (
    COX,
    GAUSSIAN,
    LOGISTIC,
    Fit,
    Target,
    advance,
    has_levelled_off,
    is_diagonal,
    loss,
    new_fit,
    shape_of,
)
from panelist.kernels.glm.terms import Scaled
from panelist.kernels.runtime.jit import vector_kernel, vector_part

STEPS = 100
# A penalty this small means that no term has any bearing on the outcome.
NEGLIGIBLE_PENALTY = 1e-9
_INTERCEPT = -2  # the first of two steps without a penalty; the second adds the covariates


class Plan(NamedTuple):
    """Where a path goes and when it stops."""

    first: float  # the first penalty, or 0 for the least that keeps every term out
    span: float  # the last penalty as a share of the first
    fixed: float  # if positive, the last penalty instead
    enough: float  # stop once the penalty is this low
    most_features: int  # stop once a model has more penalised features than this
    tolerance: float  # on the last step of a standardised coefficient
    newton_slots: int  # larger logistic models are solved by coordinate descent
    has_copy: bool  # of the terms in single precision; without one, `rows` must be all the rows


class Trail(NamedTuple):
    """The model at each step."""

    penalties: Floats
    losses: Floats
    scores: Floats  # (steps, lines, rows)
    sizes: Ints  # penalised features
    ends: Ints  # where its slots end in `terms` and `betas`
    terms: Ints  # −1 for an intercept
    betas: Floats  # (slots of all steps, lines)


@vector_part
def _free(slots: Slots, data: Scaled, rows: Ints, term: int, contrasts: Floats) -> None:
    """Give an unpenalised term a slot for each contrast of the lines."""
    for contrast in range(len(contrasts)):
        slot = slots.counts[USED]
        slots.term[slot], slots.counts[USED] = term, slot + 1
        for line in range(contrasts.shape[1]):
            slots.unit[line, slot] = contrasts[contrast, line]
        for row in range(len(rows)):
            slots.design[slot, row] = 1.0
        if term >= 0:
            fill(data, rows, term, slots.design[slot])


@vector_part
def _record(
    trail: Trail, step: int, slots: Slots, fit: Fit, feature_of_term: Ints, mark: Ints
) -> None:
    """`mark` (features,) holds one more than the last step that had the feature."""
    (lines, rows), end, size = shape_of(fit), trail.ends[step - 1] if step else 0, 0
    for slot in range(slots.counts[USED]):
        trail.terms[end] = slots.term[slot]
        for line in range(lines):
            trail.betas[end, line] = slots.length[slot] * slots.unit[line, slot]
        if slot >= slots.free and slots.length[slot] != 0.0:
            feature = feature_of_term[slots.term[slot]]
            size += mark[feature] <= step
            mark[feature] = step + 1
        end += 1
    for line in range(lines):
        for row in range(rows):
            trail.scores[step, line, row] = fit.score[line, row]
    trail.sizes[step], trail.ends[step] = size, end


@vector_part
def _follow(
    screen: Screen,
    slots: Slots,
    newton: Newton,
    fit: Fit,
    trail: Trail,
    plan: Plan,
    contrasts: Floats,
    forced: int,
    feature_of_term: Ints,
    mark: Ints,
) -> int:
    """Returns the number of steps."""
    penalty, decay, null_loss, by_newton = 1.0, 1.0, 0.0, True
    for step in range(_INTERCEPT, STEPS):
        if step < 0:
            for term in range(-1, forced):
                is_due = (term < 0) == (step == _INTERCEPT)
                if is_due and (fit.family != COX if term < 0 else screen.data.factor[term] > 0.0):
                    _free(slots, screen.data, screen.rows, term, contrasts)
        elif step == 0:
            penalty = plan.first
            if not penalty:
                penalty = max(first_penalty(screen, slots, fit), NEGLIGIBLE_PENALTY, plan.fixed)
            decay = (plan.fixed / penalty if plan.fixed else plan.span) ** (1.0 / (STEPS - 1))
        else:
            penalty *= decay
            # Gaussian coefficients are linear in the penalty, and the others nearly in its log.
            extrapolate(slots, fit, (decay if fit.family == GAUSSIAN else 1.0) * (step > 1))
        advance(fit, 1.0 if step > 0 else 0.0)
        tolerance = plan.tolerance if step >= 0 else 1e-7
        for attempt in range(100):
            has_grown = step >= 0 and admit(screen, slots, fit, penalty)
            if attempt and not has_grown:
                break
            by_newton = by_newton and slots.counts[USED] <= len(newton.inverse)
            if by_newton or not is_diagonal(fit):
                solve_by_newton(newton, slots, fit, penalty, tolerance)
            else:
                solve_by_coordinates(slots, fit, penalty, tolerance)
        left = loss(fit)
        if step == _INTERCEPT:
            null_loss = left
        if step < 0:
            continue
        trail.penalties[step], trail.losses[step] = penalty, left
        _record(trail, step, slots, fit, feature_of_term, mark)
        if penalty <= plan.enough or decay == 1.0 or trail.sizes[step] > plan.most_features:
            return step + 1
        is_own = not plan.first and not plan.fixed
        if is_own and step >= 4 and has_levelled_off(fit.family, trail.losses, step, null_loss):
            return step + 1
    return STEPS


@vector_kernel
def lasso_path(
    data: Scaled,
    rows: Ints,
    target: Target,
    shares: Floats,
    contrasts: Floats,
    forced: int,
    feature_of_term: Ints,
    plan: Plan,
) -> tuple[Floats, Floats, Floats, Ints, Ints, Ints, Floats]:
    """Minimise loss + penalty × Σ‖β‖ over z-scores, and return the fields of the `Trail`.

    `rows` has the column of `data` behind each row of `target`, and their `shares` sum to 1.
    """
    terms, (lines, count), fit = len(data.columns), target.values.shape, new_fit(target, shares)
    free = len(contrasts) * (fit.family != COX)
    for term in range(forced):
        free += len(contrasts) * (data.factor[term] > 0.0)
    # A solution has fewer terms than rows × contrasts; the rest is for terms that come and go.
    room = free + min(terms - forced, (len(contrasts) + 1) * count + 64)
    slots = new_slots(free, room, terms, lines, count)
    for term in range(terms):
        if term < forced or data.factor[term] == 0.0:
            slots.due[term] = np.inf
    newton_room = min(room, plan.newton_slots) if fit.family == LOGISTIC else room
    newton, mark = new_newton(newton_room, lines, count), np.zeros(terms, np.int64)
    screen = new_screen(data, rows, fit, plan.has_copy)
    trail = Trail(
        np.zeros(STEPS),
        np.zeros(STEPS),
        np.empty((STEPS, lines, count)),
        np.zeros(STEPS, np.int64),
        np.zeros(STEPS, np.int64),
        np.empty(STEPS * room, np.int64),
        np.empty((STEPS * room, lines)),
    )
    steps = _follow(
        screen, slots, newton, fit, trail, plan, contrasts, forced, feature_of_term, mark
    )
    end = trail.ends[steps - 1]
    return (
        trail.penalties[:steps],
        trail.losses[:steps],
        trail.scores[:steps],
        trail.sizes[:steps],
        trail.ends[:steps],
        trail.terms[:end],
        trail.betas[:end],
    )

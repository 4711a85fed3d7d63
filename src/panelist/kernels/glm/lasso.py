"""The logistic lasso along a path of falling penalties."""

from typing import NamedTuple

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.kernels.glm.lasso_solvers import (
    Active,
    new_newton,
    solve_by_coordinates,
    solve_by_newton,
)
from panelist.kernels.glm.logistic import (
    ResampleScores,
    Scaled,
    add_term,
    advance,
    null_fit,
    product,
    row_loss,
)
from panelist.kernels.runtime.jit import vector_kernel, vector_part

STEPS = 100
NEWTON_SLOTS = 768
# A gradient must exceed the penalty by more than rounding could.
ENTRY_MARGIN = 1e-7


class Plan(NamedTuple):
    """Where a path goes and when it stops."""

    span: float  # the last penalty as a share of the first
    fixed: float  # if positive, the last penalty instead; the path then never stops early
    enough: float  # stop once the penalty is this low
    most_features: int  # stop once a model has more penalised features than this
    tolerance: float  # of a standardised coefficient
    newton_slots: int  # larger models are solved by coordinate descent


class Screen(NamedTuple):
    """Spares most checks of inactive terms.

    A term enters when its product with residual / penalty passes 1. By Cauchy–Schwarz that
    product changes by no more than the distance which the vector travels. So a term that is 0.3
    short need not be looked at until the vector has travelled another 0.3.
    """

    travelled: Floats  # (1,)
    position: Floats  # (rows,) residual / penalty at the last check
    lightness: Floats  # (rows,) 1 / weight, or 0
    queue: Ints  # (terms,) scratch


@vector_part
def _enter(active: Active, term: int, sign: float) -> None:
    slot = active.used[0]
    active.term[slot], active.sign[slot] = term, sign
    active.beta[slot] = active.previous[slot] = 0.0
    active.due[term] = np.inf
    active.used[0] = slot + 1


@vector_part
def _check(screen: Screen, data: Scaled, active: Active, waiting: int, now: float) -> None:
    """Set when each waiting term is next due, four at a time. One that should enter is overdue."""
    columns, queue, last = data.columns, screen.queue, waiting - 1
    for place in range(0, waiting, 4):
        a, b = queue[place], queue[min(place + 1, last)]
        c, d = queue[min(place + 2, last)], queue[min(place + 3, last)]
        pull_a = pull_b = pull_c = pull_d = 0.0
        for row in range(len(screen.position)):
            pull_a += (columns[a, row] - data.centre[a]) * screen.position[row]
            pull_b += (columns[b, row] - data.centre[b]) * screen.position[row]
            pull_c += (columns[c, row] - data.centre[c]) * screen.position[row]
            pull_d += (columns[d, row] - data.centre[d]) * screen.position[row]
        for term, pull in ((a, pull_a), (b, pull_b), (c, pull_c), (d, pull_d)):
            active.due[term] = now + 1.0 - abs(pull) * data.factor[term]


@vector_part
def _admit(
    screen: Screen, data: Scaled, fit: ResampleScores, active: Active, penalty: float
) -> bool:
    """Activate the terms whose gradient exceeds the penalty. Says whether there were any."""
    distance = 0.0
    for row in range(len(fit.y)):
        position = fit.residual[row] / penalty
        distance += (position - screen.position[row]) ** 2 * screen.lightness[row]
        screen.position[row] = position
    now = screen.travelled[0] = screen.travelled[0] + np.sqrt(distance)
    waiting = 0
    for term in range(len(active.due)):
        screen.queue[waiting] = term
        waiting += active.due[term] <= now
    _check(screen, data, active, waiting, now)
    before = active.used[0]
    for place in range(waiting):
        term = screen.queue[place]
        has_room = active.used[0] < len(active.term)
        if (
            active.due[term] < now - ENTRY_MARGIN
            and has_room
            and not _is_copy(data, fit, active, term)
        ):
            _enter(active, term, np.copysign(1.0, product(data, term, screen.position)))
    return active.used[0] > before


@vector_part
def _is_copy(data: Scaled, fit: ResampleScores, active: Active, term: int) -> bool:
    """Whether an active term equals this one, or its negative, on the weighted rows.

    The two have the same gradient, so the second would enter on the solver's error alone.
    """
    for slot in range(1, active.used[0]):
        other = active.term[slot]
        apart = together = 0.0
        for row in range(len(fit.y)):
            if fit.weights[row] > 0.0:
                mine = (data.columns[term, row] - data.centre[term]) * data.factor[term]
                theirs = (data.columns[other, row] - data.centre[other]) * data.factor[other]
                apart, together = apart + abs(mine - theirs), together + abs(mine + theirs)
                if min(apart, together) > 1e-8:
                    break
        if min(apart, together) <= 1e-8:
            return True
    return False


@vector_part
def _extrapolate(data: Scaled, fit: ResampleScores, active: Active) -> None:
    """Repeat the last change of the coefficients, which are nearly linear in log(penalty)."""
    for row in range(len(fit.y)):
        fit.move[row] = fit.logit[row] - active.previous_logit[row]
        active.previous_logit[row] = fit.logit[row]
    for slot in range(active.used[0]):
        ahead = 2.0 * active.beta[slot] - active.previous[slot]
        if ahead * active.sign[slot] < 0.0:
            add_term(data, active.term[slot], -ahead, fit.move)
            ahead = 0.0
        active.previous[slot], active.beta[slot] = active.beta[slot], ahead
    advance(fit, 1.0)


@vector_part
def _loss(fit: ResampleScores) -> float:
    total = 0.0
    for row in range(len(fit.y)):
        total += fit.weights[row] * row_loss(fit.logit[row], fit.y[row])
    return total


@vector_part
def _features(active: Active, feature_of_term: Ints, mark: Ints, stamp: int) -> int:
    """The number of penalised features in the model."""
    count = 0
    for slot in range(active.used[0]):
        if active.sign[slot] * active.beta[slot] != 0.0:
            feature = feature_of_term[active.term[slot]]
            count += mark[feature] != stamp
            mark[feature] = stamp
    return count


@vector_kernel
def lasso_path(
    data: Scaled, y: Floats, shares: Floats, forced: int, feature_of_term: Ints, plan: Plan
) -> tuple[Floats, Floats, Floats, Ints, Ints, Ints, Floats]:
    """Minimise Σ share × loss + penalty × Σ|β| over z-scores; the shares sum to 1.

    Returns for each step: the penalty, the loss, every row's logit, the number of features, and
    where its slots end in the last two arrays, which hold terms (−1: the intercept) and their β.
    """
    terms, rows = data.columns.shape
    # An exact solution has fewer terms than rows; the rest is room for terms that enter and leave.
    slots = 1 + min(terms, forced + 4 * rows + 64)
    fit = null_fit(y, shares)
    active = Active(
        np.ones(1, np.int64),
        np.empty(slots, np.int64),
        np.zeros(slots),
        np.empty(slots),
        np.empty(slots),
        np.zeros(rows),
        np.zeros(terms),
    )
    active.term[0], active.beta[0] = -1, fit.logit[0]
    newton = new_newton(min(slots, plan.newton_slots), rows)
    screen = Screen(np.zeros(1), np.zeros(rows), np.zeros(rows), np.empty(terms, np.int64))
    for row in range(rows):
        if shares[row] > 0.0:
            screen.lightness[row] = 1.0 / shares[row]
    for term in range(terms):
        if data.factor[term] == 0.0:
            active.due[term] = np.inf
        elif term < forced:
            _enter(active, term, 0.0)
    penalties, losses, logits = np.empty(STEPS), np.empty(STEPS), np.empty((STEPS, rows))
    sizes, ends = np.empty(STEPS, np.int64), np.empty(STEPS, np.int64)
    members, betas = np.empty(STEPS * slots, np.int64), np.empty(STEPS * slots)
    mark = np.zeros(terms, np.int64)
    null_loss, penalty, decay, end, steps, by_newton = _loss(fit), 0.0, 1.0, 0, 0, True
    while steps < STEPS:
        if steps:
            penalty *= decay
            _extrapolate(data, fit, active)
            _admit(screen, data, fit, active, penalty)
        for _ in range(30):
            by_newton = by_newton and active.used[0] <= plan.newton_slots
            tolerance = plan.tolerance if steps else 1e-7
            if by_newton:
                solve_by_newton(newton, data, fit, active, penalty, tolerance)
            else:
                solve_by_coordinates(data, fit, active, penalty, tolerance)
            if steps == 0 or not _admit(screen, data, fit, active, penalty):
                break
        if steps == 0:
            for term in range(forced, terms):
                penalty = max(penalty, abs(product(data, term, fit.residual)))
            penalty = max(penalty, plan.fixed)
            span = plan.fixed / penalty if plan.fixed > 0.0 else plan.span
            decay = span ** (1.0 / (STEPS - 1))
            for slot in range(active.used[0]):
                active.previous[slot] = active.beta[slot]
            for row in range(rows):
                active.previous_logit[row] = fit.logit[row]
        for slot in range(active.used[0]):
            members[end], betas[end] = active.term[slot], active.beta[slot]
            end += 1
        for row in range(rows):
            logits[steps, row] = fit.logit[row]
        penalties[steps], losses[steps], ends[steps] = penalty, _loss(fit), end
        sizes[steps] = _features(active, feature_of_term, mark, steps + 1)
        steps += 1
        if penalty <= plan.enough or decay == 1.0 or sizes[steps - 1] > plan.most_features:
            break
        if plan.fixed == 0.0 and steps >= 5:
            gain = (losses[steps - 2] - losses[steps - 1]) / null_loss
            if gain < 1e-5 or losses[steps - 1] < 1e-3 * null_loss:
                break
    return (
        penalties[:steps],
        losses[:steps],
        logits[:steps],
        sizes[:steps],
        ends[:steps],
        members[:end],
        betas[:end],
    )


@vector_kernel
def add_deviance(
    curve: Floats, grid: Floats, penalties: Floats, logits: Floats, y: Floats, held_out: Floats
) -> None:
    """Add the deviance of the rows weighted by `held_out`, at each penalty of `grid`.

    Logits are interpolated between the fold's own `penalties`, and probabilities kept within 1e-5
    of certainty.
    """
    last, below, limit = len(penalties) - 1, 0, np.log((1 - 1e-5) / 1e-5)
    for step in range(len(grid)):
        while below < last and penalties[below] > grid[step]:
            below += 1
        above, share = max(below - 1, 0), 0.0
        if above < below and penalties[below] < grid[step]:
            share = (grid[step] - penalties[below]) / (penalties[above] - penalties[below])
        for row in range(len(y)):
            if held_out[row] > 0.0:
                logit = share * logits[above, row] + (1.0 - share) * logits[below, row]
                margin = min(max(logit * (2.0 * y[row] - 1.0), -limit), limit)
                curve[step] += 2.0 * held_out[row] * np.log(1.0 + np.exp(-margin))

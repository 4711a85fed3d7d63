"""The logistic, Gaussian, Cox and multinomial losses on weighted rows, behind one interface.

A multinomial model has a line of scores for each class, and any other a single line. Numba
compiles no branch that an argument of None rules out, so a loss pays only for the code that it
needs, which shortens the wait for a first study.
"""

from typing import NamedTuple

import numpy as np

from panelist.arrays import Floats
from panelist.kernels.glm import logistic
from panelist.kernels.glm.risk_sets import RiskSets, sum_at_risk, sum_while_at_risk
from panelist.kernels.runtime.jit import allocating_part, inline_part, vector_kernel, vector_part

LOGISTIC, GAUSSIAN, COX, MULTINOMIAL = range(4)
# A Newton step is sure to lower the loss while no difference of scores moves by 1.79.
_LONGEST_MOVE = 1.75


class Target(NamedTuple):
    """A loss and the outcomes that it is taken on."""

    family: int
    values: Floats  # (lines, rows) the values, the events, or each class's indicator
    classes: int | None = None  # multinomial: how many
    risk_sets: RiskSets | None = None  # Cox


class Fit(NamedTuple):
    """A model's state on each row."""

    family: int
    target: Floats
    weights: Floats  # (rows,)
    classes: int | None
    risk_sets: RiskSets | None
    events: Floats  # Cox: the weight of each time's events
    score: Floats  # (lines, rows)
    residual: Floats  # (lines, rows) the negative gradient of the loss
    move: Floats  # (lines, rows) what a whole step would add to the score
    image: Floats  # (lines, rows) the Hessian times `move`
    # (lines + 2, rows) what the Hessian is made of. Logistic: its diagonal. Multinomial: the
    # probabilities. Cox: expected events, weighted hazards, and for each time the events over the
    # square of the hazard at risk.
    curvature: Floats
    top: Floats  # (rows,) what was taken from the scores before the exponential
    total: Floats  # (rows,) the sum of exponentials: over the classes, or a time's risk set
    scratch: Floats  # (rows,)
    by_node: Floats  # Cox: scratch


@inline_part
def _lines(classes: int | None) -> int:
    if classes is None:
        return 1
    return classes


@inline_part
def _nodes(sets: RiskSets | None) -> int:
    if sets is None:
        return 0
    return len(sets.time_of_node)


@inline_part
def shape_of(fit: Fit) -> tuple[int, int]:
    """Lines and rows. The compiler knows where there is a single line."""
    return _lines(fit.classes), len(fit.weights)


@inline_part
def is_diagonal(fit: Fit) -> bool:
    """Whether the Hessian in the scores is, as for the logistic and the Gaussian loss."""
    return fit.risk_sets is None and fit.classes is None


@vector_part
def _add_events(fit: Fit, sets: RiskSets | None) -> None:
    if sets is not None:
        for row in range(len(fit.weights)):
            fit.events[sets.time_of_row[row]] += fit.weights[row] * fit.target[0, row]


@allocating_part
def new_fit(target: Target, weights: Floats) -> Fit:
    """The model whose scores are all 0. `advance` gives it its residuals."""
    lines, rows = target.values.shape
    state, by_row = np.zeros((5 * lines + 2, rows)), np.zeros((4, rows))
    fit = Fit(
        family=target.family,
        target=target.values,
        weights=weights,
        classes=target.classes,
        risk_sets=target.risk_sets,
        events=by_row[0],
        score=state[:lines],
        residual=state[lines : 2 * lines],
        move=state[2 * lines : 3 * lines],
        image=state[3 * lines : 4 * lines],
        curvature=state[4 * lines :],
        top=by_row[1],
        total=by_row[2],
        scratch=by_row[3],
        by_node=np.zeros(_nodes(target.risk_sets)),
    )
    _add_events(fit, target.risk_sets)
    return fit


@vector_part
def _as_logistic(fit: Fit) -> logistic.LogisticFit:
    return logistic.LogisticFit(
        fit.target[0], fit.weights, fit.score[0], fit.residual[0], fit.curvature[0], fit.move[0]
    )


@vector_part
def _decay(x: float) -> float:
    """exp(−|x|), but never below exp(−256), as a power of a series: exp won't vectorise."""
    x = -min(abs(x), 256.0) / 1024.0
    square = x * x
    low = 1 + x + square * (1 / 2 + x * (1 / 6))
    middle = 1 / 24 + x * (1 / 120) + square * (1 / 720 + x * (1 / 5040))
    power = low + square * square * middle
    for _ in range(10):
        power *= power
    return power


@vector_part
def _evaluate_cox(fit: Fit, sets: RiskSets | None) -> None:
    """Breslow's partial likelihood: all who share a time are at risk at it."""
    if sets is None:
        return
    rows, state, top = len(fit.weights), fit.curvature, -np.inf
    for row in range(rows):
        top = max(top, fit.score[0, row] if fit.weights[row] > 0.0 else top)
    fit.top[0] = top
    for row in range(rows):
        state[1, row] = fit.weights[row] * _decay(fit.score[0, row] - top)
    sum_at_risk(sets, state[1], fit.by_node, fit.total)
    for time in range(sets.times):
        fit.total[time] = max(fit.total[time], 1e-150)
        fit.scratch[time] = fit.events[time] / fit.total[time]
        state[2, time] = fit.scratch[time] / fit.total[time]
    sum_while_at_risk(sets, fit.scratch, fit.by_node, state[0])
    for row in range(rows):
        state[0, row] *= state[1, row]
        fit.residual[0, row] = fit.weights[row] * fit.target[0, row] - state[0, row]


@vector_part
def _evaluate_multinomial(fit: Fit, classes: int | None) -> None:
    if classes is None:
        return
    lines, rows = shape_of(fit)
    for row in range(rows):
        fit.top[row], fit.total[row] = -np.inf, 0.0
    for line in range(lines):
        for row in range(rows):
            fit.top[row] = max(fit.top[row], fit.score[line, row])
    for line in range(lines):
        for row in range(rows):
            odds = _decay(fit.score[line, row] - fit.top[row])
            fit.curvature[line, row] = odds
            fit.total[row] += odds
    for line in range(lines):
        for row in range(rows):
            share = fit.curvature[line, row] / fit.total[row]
            fit.curvature[line, row] = share
            fit.residual[line, row] = fit.weights[row] * (fit.target[line, row] - share)


@vector_part
def advance(fit: Fit, step: float) -> None:
    """Take that share of `fit.move`, and bring residuals and curvature up to date."""
    if is_diagonal(fit) and fit.family == LOGISTIC:
        logistic.advance(_as_logistic(fit), step)
        return
    lines, rows = shape_of(fit)
    for line in range(lines):
        for row in range(rows):
            fit.score[line, row] += step * fit.move[line, row]
    _evaluate_cox(fit, fit.risk_sets)
    _evaluate_multinomial(fit, fit.classes)
    if is_diagonal(fit):
        for row in range(rows):
            fit.residual[0, row] = fit.weights[row] * (fit.target[0, row] - fit.score[0, row])


@vector_part
def _bend_cox(fit: Fit, curvature: Floats, sets: RiskSets | None) -> None:
    if sets is None:
        return
    rows, move, image, scratch = len(fit.weights), fit.move[0], fit.image[0], fit.scratch
    for row in range(rows):
        image[row] = curvature[1, row] * move[row]
    sum_at_risk(sets, image, fit.by_node, scratch)
    for time in range(sets.times):
        scratch[time] *= curvature[2, time]
    sum_while_at_risk(sets, scratch, fit.by_node, image)
    for row in range(rows):
        image[row] = curvature[0, row] * move[row] - curvature[1, row] * image[row]


@vector_part
def _bend_multinomial(fit: Fit, curvature: Floats, classes: int | None) -> None:
    if classes is None:
        return
    (lines, rows), move, image, scratch = shape_of(fit), fit.move, fit.image, fit.scratch
    for row in range(rows):
        scratch[row] = 0.0
    for line in range(lines):
        for row in range(rows):
            scratch[row] += curvature[line, row] * move[line, row]
    for line in range(lines):
        for row in range(rows):
            weight = fit.weights[row] * curvature[line, row]
            image[line, row] = weight * (move[line, row] - scratch[row])


@vector_part
def bend(fit: Fit, curvature: Floats) -> float:
    """Set `fit.image` under this or an earlier curvature. Returns its product with `fit.move`."""
    (lines, rows), move, image, total = shape_of(fit), fit.move, fit.image, 0.0
    if is_diagonal(fit):
        diagonal = curvature[0] if fit.family == LOGISTIC else fit.weights
        for row in range(rows):
            image[0, row] = diagonal[row] * move[0, row]
            total += image[0, row] * move[0, row]
        return total
    _bend_cox(fit, curvature, fit.risk_sets)
    _bend_multinomial(fit, curvature, fit.classes)
    for line in range(lines):
        for row in range(rows):
            total += image[line, row] * move[line, row]
    return max(total, 0.0)


@vector_part
def safe_step(fit: Fit, step: float) -> float:
    """Shorten a Newton step, so that it lowers the loss without an evaluation of the loss."""
    if is_diagonal(fit):
        return logistic.safe_step(_as_logistic(fit), step) if fit.family == LOGISTIC else step
    lines, rows = shape_of(fit)
    far = 0
    for line in range(lines):
        for row in range(rows):
            far += 2.0 * step * abs(fit.move[line, row]) > _LONGEST_MOVE
    if not far:
        return step
    least, most = np.inf, -np.inf
    for line in range(lines):
        for row in range(rows):
            if fit.weights[row] > 0.0:
                least, most = min(least, fit.move[line, row]), max(most, fit.move[line, row])
    return min(step, _LONGEST_MOVE / (most - least))


@vector_part
def loss(fit: Fit) -> float:
    """Half the deviance, at the scores that `advance` left."""
    lines, rows = shape_of(fit)
    total = 0.0
    if is_diagonal(fit) and fit.family == LOGISTIC:
        for row in range(rows):
            total += fit.weights[row] * logistic.row_loss(fit.score[0, row], fit.target[0, row])
        return total
    if is_diagonal(fit):
        for row in range(rows):
            total += fit.weights[row] * (fit.target[0, row] - fit.score[0, row]) ** 2 / 2
        return total
    for line in range(lines):
        for row in range(rows):
            total -= fit.weights[row] * fit.target[line, row] * fit.score[line, row]
    for row in range(rows):
        if fit.classes is not None:
            total += fit.weights[row] * (np.log(fit.total[row]) + fit.top[row])
        elif fit.events[row] > 0.0:
            total += fit.events[row] * (np.log(fit.total[row] / fit.events[row]) + fit.top[0])
    return total


@vector_part
def has_levelled_off(family: int, losses: Floats, step: int, null_loss: float) -> bool:
    """glmnet's rules for ending a path of models."""
    explained, gain = 1.0 - losses[step] / null_loss, (losses[step - 1] - losses[step]) / null_loss
    if family == COX:
        return explained > 0.99 or losses[step - 4] - losses[step] < 1e-3 * explained * null_loss
    return explained > 0.999 or gain < 1e-5 * (explained if family == GAUSSIAN else 1.0)


@vector_kernel
def add_losses(
    curve: Floats,
    grid: Floats,
    target: Target,
    weights: Floats,
    penalties: Floats,
    scores: Floats,
    limit: float,
) -> None:
    """Add the loss of the weighted rows at each penalty of `grid`.

    `scores` (steps, lines, rows) are interpolated between their `penalties`, and kept to ±`limit`.
    """
    steps, lines, rows = len(scores), _lines(target.classes), len(weights)
    # Only under Cox's loss does a row's place matter, so the others leave out what has no weight.
    taken, count = np.zeros(rows + 1, np.int64), 0
    for row in range(rows):
        taken[count] = row
        count += target.risk_sets is not None or weights[row] > 0.0
    values, own = np.zeros((lines, count)), np.zeros(count)
    for at in range(count):
        own[at] = weights[taken[at]]
        for line in range(lines):
            values[line, at] = target.values[line, taken[at]]
    taken_target = Target(target.family, values, target.classes, target.risk_sets)
    fit, below = new_fit(taken_target, own), 0
    for step in range(len(grid)):
        while below < steps - 1 and penalties[below] > grid[step]:
            below += 1
        above, share = max(below - 1, 0), 0.0
        if above < below and penalties[below] < grid[step]:
            share = (grid[step] - penalties[below]) / (penalties[above] - penalties[below])
        for line in range(lines):
            for at in range(count):
                it = np.uint64(taken[at])
                score = share * scores[above, line, it] + (1.0 - share) * scores[below, line, it]
                fit.score[line, at] = min(max(score, -limit), limit)
        if not is_diagonal(fit):  # the others' loss needs the scores alone
            advance(fit, 0.0)
        curve[step] += loss(fit)

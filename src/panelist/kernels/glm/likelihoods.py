"""The Gaussian, Cox and multinomial losses on weighted rows, behind one interface.

A model has a line of scores for each class, or a single line for the other two families.
"""

from typing import NamedTuple

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.kernels.runtime.jit import vector_kernel, vector_part

GAUSSIAN, COX, MULTINOMIAL = range(3)
# A Newton step is sure to lower the loss while no difference of scores moves by 1.79.
_LONGEST_MOVE = 1.75


class Fit(NamedTuple):
    """A model's state on each row."""

    family: int
    target: Floats  # (lines, rows) the values, the events, or each class's indicator
    weights: Floats  # (rows,)
    order: Ints  # Cox: the rows by falling time
    events: Floats  # Cox: along `order`, the weight of each time's events, at its last row
    score: Floats  # (lines, rows)
    residual: Floats  # (lines, rows) the negative gradient of the loss
    move: Floats  # (lines, rows) what a whole step would add to the score
    image: Floats  # (lines, rows) the Hessian times `move`
    # (lines + 2, rows) what the Hessian is made of. Multinomial: the probabilities. Cox: expected
    # events, weighted hazards, and along `order` the events over the square of the hazard at risk.
    curvature: Floats
    top: Floats  # (rows,) what was taken from the scores before the exponential
    total: Floats  # (rows,) the sum of exponentials: over the classes, or along `order`
    scratch: Floats  # (rows,)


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
def _evaluate_cox(fit: Fit) -> None:
    """Breslow's partial likelihood: all who share a time are at risk at it."""
    rows, state, top = len(fit.weights), fit.curvature, -np.inf
    for row in range(rows):
        top = max(top, fit.score[0, row] if fit.weights[row] > 0.0 else top)
    fit.top[0] = top
    for row in range(rows):
        state[1, row] = fit.weights[row] * _decay(fit.score[0, row] - top)
    at_risk = 1e-300
    for place in range(rows):
        at_risk += state[1, np.uint64(fit.order[place])]
        fit.total[place] = at_risk
    for place in range(rows):
        fit.scratch[place] = fit.events[place] / fit.total[place]
    for place in range(rows):
        state[2, place] = fit.scratch[place] / fit.total[place]
    baseline = 0.0
    for place in range(rows - 1, -1, -1):
        baseline += fit.scratch[np.uint64(place)]
        at = np.uint64(fit.order[np.uint64(place)])
        state[0, at] = state[1, at] * baseline
    for row in range(rows):
        fit.residual[0, row] = fit.weights[row] * fit.target[0, row] - state[0, row]


@vector_part
def _evaluate_multinomial(fit: Fit) -> None:
    lines, rows = fit.score.shape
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
    lines, rows = fit.score.shape
    for line in range(lines):
        for row in range(rows):
            fit.score[line, row] += step * fit.move[line, row]
    if fit.family == COX:
        _evaluate_cox(fit)
    elif fit.family == MULTINOMIAL:
        _evaluate_multinomial(fit)
    else:
        for row in range(rows):
            fit.residual[0, row] = fit.weights[row] * (fit.target[0, row] - fit.score[0, row])


@vector_part
def bend(fit: Fit, curvature: Floats) -> float:
    """Set `fit.image` under this or an earlier curvature. Returns its product with `fit.move`."""
    (lines, rows), move, image, scratch = fit.score.shape, fit.move, fit.image, fit.scratch
    if fit.family == COX:
        running = 0.0
        for place in range(rows):
            at = np.uint64(fit.order[place])
            running += curvature[1, at] * move[0, at]
            scratch[place] = running * curvature[2, place]
        running = 0.0
        for place in range(rows - 1, -1, -1):
            running += scratch[np.uint64(place)]
            at = np.uint64(fit.order[np.uint64(place)])
            image[0, at] = curvature[0, at] * move[0, at] - curvature[1, at] * running
    elif fit.family == MULTINOMIAL:
        for row in range(rows):
            scratch[row] = 0.0
        for line in range(lines):
            for row in range(rows):
                scratch[row] += curvature[line, row] * move[line, row]
        for line in range(lines):
            for row in range(rows):
                weight = fit.weights[row] * curvature[line, row]
                image[line, row] = weight * (move[line, row] - scratch[row])
    else:
        for row in range(rows):
            image[0, row] = fit.weights[row] * move[0, row]
    total = 0.0
    for line in range(lines):
        for row in range(rows):
            total += image[line, row] * move[line, row]
    return max(total, 0.0)


@vector_part
def safe_step(fit: Fit, step: float) -> float:
    """Shorten a Newton step, so that it lowers the loss without an evaluation of the loss."""
    if fit.family == GAUSSIAN:
        return step
    lines, rows = fit.score.shape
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
    lines, rows = fit.score.shape
    total = 0.0
    if fit.family == GAUSSIAN:
        for row in range(rows):
            total += fit.weights[row] * (fit.target[0, row] - fit.score[0, row]) ** 2 / 2
        return total
    for line in range(lines):
        for row in range(rows):
            total -= fit.weights[row] * fit.target[line, row] * fit.score[line, row]
    for row in range(rows):
        if fit.family == MULTINOMIAL:
            total += fit.weights[row] * (np.log(fit.total[row]) + fit.top[row])
        elif fit.events[row] > 0.0:
            total += fit.events[row] * (np.log(fit.total[row] / fit.events[row]) + fit.top[0])
    return total


@vector_kernel
def losses_at(fit: Fit, scores: Floats, losses: Floats) -> None:
    """Fill `losses` with the loss at each of `scores` (steps, lines, rows)."""
    steps, lines, rows = scores.shape
    for step in range(steps):
        for line in range(lines):
            for row in range(rows):
                fit.score[line, row] = scores[step, line, row]
        advance(fit, 0.0)
        losses[step] = loss(fit)

"""The logistic loss on weighted rows, and the ridge regression built on it."""

from typing import NamedTuple

import numpy as np

from panelist.arrays import Floats
from panelist.kernels.glm.terms import Scaled, add_term, product, spread
from panelist.kernels.runtime.jit import allocating_part, vector_kernel, vector_part


class LogisticFit(NamedTuple):
    """A model's state on each row."""

    y: Floats
    weights: Floats
    logit: Floats
    residual: Floats  # weight × (y − probability)
    curvature: Floats  # weight × probability × (1 − probability)
    move: Floats  # what a whole step would add to the logit


@vector_part
def _lesser_odds(logit: float) -> float:
    """exp(−|logit|) to ten digits, as a series raised to the 128th power: exp won't vectorise."""
    x = -min(abs(logit), 36.0) / 128.0
    square = x * x
    low = 1 + x + square * (1 / 2 + x * (1 / 6))
    middle = 1 / 24 + x * (1 / 120) + square * (1 / 720 + x * (1 / 5040))
    odds = low + square * square * (middle + square * square * (1 / 40320 + x * (1 / 362880)))
    for _ in range(7):
        odds *= odds
    return odds


@vector_part
def row_loss(logit: float, y: float) -> float:
    """A row's negative log-likelihood to ten digits, by the series of artanh, which vectorises."""
    odds = _lesser_odds(logit)
    z = odds / (2.0 + odds)
    u = z * z
    v = u * u
    high = 1 / 9 + u * (1 / 11) + v * (1 / 13 + u * (1 / 15) + v * (1 / 17))
    series = 1 + u * (1 / 3) + v * (1 / 5 + u * (1 / 7) + v * high)
    return 2.0 * z * series + max(logit * (1.0 - 2.0 * y), 0.0)


@vector_part
def advance(fit: LogisticFit, step: float) -> None:
    """Take that share of `fit.move`, and bring residuals and curvatures up to date."""
    for row in range(len(fit.y)):
        logit = fit.logit[row] + step * fit.move[row]
        odds = _lesser_odds(logit)
        lesser = odds / (1.0 + odds)
        residual = fit.y[row] - lesser if logit < 0.0 else fit.y[row] - 1.0 + lesser
        fit.logit[row] = logit
        fit.residual[row] = fit.weights[row] * residual
        fit.curvature[row] = fit.weights[row] * lesser * (1.0 - lesser)


@allocating_part
def null_fit(y: Floats, weights: Floats) -> LogisticFit:
    """The best model that has an intercept alone."""
    rows = len(y)
    positive, negative = 0.0, 0.0
    for row in range(rows):
        positive += weights[row] * y[row]
        negative += weights[row] * (1.0 - y[row])
    fit = LogisticFit(y, weights, np.zeros(rows), np.empty(rows), np.empty(rows), np.empty(rows))
    for row in range(rows):
        fit.move[row] = 1.0
    advance(fit, np.log(positive / negative))
    return fit


@vector_part
def safe_step(fit: LogisticFit, step: float) -> float:
    """Shorten a Newton step until it is sure to lower the loss, without evaluating the loss.

    That holds while no logit moves by 1.79 or more towards 0, where the curvature is greater.
    Rows beyond ±15 have next to none, and may come in that far.
    """
    far = 0
    for row in range(len(fit.y)):
        far += step * abs(fit.move[row]) > 1.5
    if not far:
        return step
    for row in range(len(fit.y)):
        allowed = max(1.5, abs(fit.logit[row]) - 15.0)
        if step * abs(fit.move[row]) > allowed and fit.weights[row] > 0.0:
            is_inward = fit.move[row] * fit.logit[row] < 0.0
            step = allowed / abs(fit.move[row]) if is_inward else step
    return step


@vector_kernel
def ridge(data: Scaled, y: Floats, weights: Floats, penalties: Floats) -> tuple[Floats, float]:
    """Minimise loss + Σ penalty × β² / 2. Returns β and the intercept, both for z-scores."""
    terms = len(penalties)
    fit = null_fit(y, weights)
    beta, intercept = np.zeros(terms), fit.logit[0]
    for _ in range(200):
        direction, shift, gain = _newton_direction(data, fit, penalties, beta)
        step = safe_step(fit, 1.0)
        advance(fit, step)
        intercept += step * shift
        for term in range(terms):
            beta[term] += step * direction[term]
        if gain < 1e-10:
            break
    return beta, intercept


@allocating_part
def _newton_direction(
    data: Scaled, fit: LogisticFit, penalties: Floats, beta: Floats
) -> tuple[Floats, float, float]:
    """Conjugate gradients, which need no Hessian; the intercept is eliminated from the system.

    Sets `fit.move`. Returns the change of β, that of the intercept, and twice the expected gain.
    """
    terms, rows = len(beta), len(fit.y)
    direction, search, image = np.zeros(terms), np.zeros(terms), np.empty(terms)
    left, diagonal, trial = np.empty(terms), np.empty(terms), np.empty(rows)
    pull, mass, shift = np.empty(rows), 0.0, 0.0
    for row in range(rows):
        mass += fit.curvature[row]
        shift += fit.residual[row]
    shift /= mass
    gain, size, last_size = shift * shift * mass, 0.0, np.inf
    for row in range(rows):
        fit.move[row] = shift
        trial[row] = fit.residual[row] - shift * fit.curvature[row]
    for term in range(terms):
        left[term] = product(data, term, trial) - penalties[term] * beta[term]
        diagonal[term] = spread(data, term, fit.curvature) + penalties[term]
        size += left[term] ** 2 / diagonal[term]
    goal = max(1e-4 * size, 1e-24)
    for _ in range(2 * terms):
        if size <= goal:
            break
        for row in range(rows):
            trial[row] = 0.0
        for term in range(terms):
            search[term] = left[term] / diagonal[term] + size / last_size * search[term]
            add_term(data, term, search[term], trial)
        level, bend = 0.0, 0.0
        for row in range(rows):
            level += fit.curvature[row] * trial[row] / mass
        for row in range(rows):
            pull[row] = fit.curvature[row] * (trial[row] - level)
        for term in range(terms):
            image[term] = product(data, term, pull) + penalties[term] * search[term]
            bend += image[term] * search[term]
        length = size / bend
        gain, shift, last_size, size = gain + length * size, shift - length * level, size, 0.0
        for row in range(rows):
            fit.move[row] += length * (trial[row] - level)
        for term in range(terms):
            direction[term] += length * search[term]
            left[term] -= length * image[term]
            size += left[term] ** 2 / diagonal[term]
    return direction, shift, gain

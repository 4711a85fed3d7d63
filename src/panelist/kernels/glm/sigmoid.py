"""Logistic regression on one variable."""

import math

from panelist.arrays import Floats
from panelist.kernels.runtime.jit import exact_part, kernel


@exact_part
def _loss(z: Floats, targets: Floats, weights: Floats, slope: float, intercept: float) -> float:
    loss = 0.0
    for row in range(len(z)):
        logit = slope * z[row] + intercept
        softplus = max(logit, 0.0) + math.log1p(math.exp(-abs(logit)))
        loss += weights[row] * (softplus - targets[row] * logit)
    return loss


@kernel
def fit_sigmoid(x: Floats, targets: Floats, weights: Floats) -> tuple[float, float]:
    """Slope and intercept of greatest likelihood, for targets in [0, 1] and positive weights.

    The slope is 0 where x is constant but for rounding.
    """
    total = centre = share = 0.0
    for row in range(len(x)):
        total += weights[row]
        centre += weights[row] * x[row]
        share += weights[row] * targets[row]
    centre /= total
    slope, intercept = 0.0, math.log(share / (total - share))
    spread = 0.0
    for row in range(len(x)):
        spread += weights[row] * (x[row] - centre) ** 2
    spread = math.sqrt(spread / total)
    if spread <= 1e-12 * abs(centre):
        return slope, intercept
    z = x.copy()
    for row in range(len(x)):
        z[row] = (x[row] - centre) / spread

    loss = _loss(z, targets, weights, slope, intercept)
    for _ in range(100):
        slope_gradient = intercept_gradient = cross_curvature = 0.0
        slope_curvature = intercept_curvature = 1e-12 * total
        for row in range(len(z)):
            probability = 1.0 / (1.0 + math.exp(-slope * z[row] - intercept))
            residual = weights[row] * (targets[row] - probability)
            curvature = weights[row] * probability * (1.0 - probability)
            slope_gradient += residual * z[row]
            intercept_gradient += residual
            slope_curvature += curvature * z[row] ** 2
            cross_curvature += curvature * z[row]
            intercept_curvature += curvature
        coupling = cross_curvature / intercept_curvature
        slope_step = (slope_gradient - coupling * intercept_gradient) / (
            slope_curvature - coupling * cross_curvature
        )
        intercept_step = intercept_gradient / intercept_curvature - coupling * slope_step
        if slope_step * slope_gradient + intercept_step * intercept_gradient < 1e-13 * total:
            break
        previous = loss
        for _ in range(50):
            loss = _loss(z, targets, weights, slope + slope_step, intercept + intercept_step)
            if loss <= previous:
                break
            slope_step /= 2
            intercept_step /= 2
        slope += slope_step
        intercept += intercept_step
    return slope / spread, intercept - slope * centre / spread

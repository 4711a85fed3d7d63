"""Logistic regression on one variable."""

import numpy as np

from panelist.arrays import Floats
from panelist.kernels.glm.logistic import advance, null_fit, safe_step
from panelist.kernels.runtime.jit import vector_kernel


@vector_kernel
def fit_sigmoid(x: Floats, targets: Floats, weights: Floats, penalty: float) -> tuple[float, float]:
    """Slope and intercept of greatest likelihood, for targets in [0, 1] and positive weights.

    `penalty` is the precision of a normal prior on the slope of x's z-scores. The slope is 0 where
    x is constant but for rounding.
    """
    fit, z = null_fit(targets, weights), np.empty(len(x))
    slope, intercept = 0.0, fit.logit[0]
    total = centre = spread = 0.0
    for row in range(len(x)):
        total += weights[row]
        centre += weights[row] * x[row]
    centre /= total
    for row in range(len(x)):
        spread += weights[row] * (x[row] - centre) ** 2
    spread = np.sqrt(spread / total)
    if spread <= 1e-12 * abs(centre):
        return slope, intercept
    for row in range(len(x)):
        z[row] = (x[row] - centre) / spread
    for _ in range(200):
        slope_gradient, slope_curvature = -penalty * slope, penalty + 1e-12 * total
        intercept_gradient, intercept_curvature, cross_curvature = 0.0, 1e-12 * total, 0.0
        for row in range(len(z)):
            slope_gradient += fit.residual[row] * z[row]
            intercept_gradient += fit.residual[row]
            slope_curvature += fit.curvature[row] * z[row] ** 2
            cross_curvature += fit.curvature[row] * z[row]
            intercept_curvature += fit.curvature[row]
        coupling = cross_curvature / intercept_curvature
        slope_step = (slope_gradient - coupling * intercept_gradient) / (
            slope_curvature - coupling * cross_curvature
        )
        intercept_step = intercept_gradient / intercept_curvature - coupling * slope_step
        if slope_step * slope_gradient + intercept_step * intercept_gradient < 1e-13 * total:
            break
        for row in range(len(z)):
            fit.move[row] = slope_step * z[row] + intercept_step
        step = safe_step(fit, 1.0)
        advance(fit, step)
        slope, intercept = slope + step * slope_step, intercept + step * intercept_step
    return slope / spread, intercept - slope * centre / spread

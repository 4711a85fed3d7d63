"""The lasso at one penalty, for more terms than an inverse Hessian should hold."""

import numpy as np

from panelist.kernels.glm.lasso_slots import USED, Slots, release, ridge_of
from panelist.kernels.glm.losses import Fit, advance, safe_step
from panelist.kernels.runtime.jit import vector_part


@vector_part
def solve_by_coordinates(slots: Slots, fit: Fit, penalty: float, tolerance: float) -> None:
    """Coordinate descent on quadratic models, for a loss whose Hessian is `fit.curvature[0]`.

    It stops by glmnet's rule, once no coefficient's change × change × curvature is above a bar.
    """
    bar, count, rows = 0.3 * tolerance**2, slots.counts[USED], len(fit.weights)
    design, left, move, curvature = slots.design, fit.residual[0], fit.move[0], fit.curvature[0]
    beta, target, bends = slots.scratch[0], slots.scratch[1], slots.scratch[2]
    for slot in range(count):
        beta[slot] = slots.length[slot] * slots.unit[0, slot]
    for _ in range(100):
        for row in range(rows):
            move[row] = 0.0
        for slot in range(count):
            bent = 0.0
            for row in range(rows):
                bent += curvature[row] * design[slot, row] ** 2
            target[slot], bends[slot] = beta[slot], bent
        for _ in range(100):
            largest = 0.0
            for slot in range(count):
                pull = bends[slot] * target[slot]
                for row in range(rows):
                    pull += design[slot, row] * left[row]
                new = pull / (bends[slot] + ridge_of(slots, slot))
                if slot >= slots.free:
                    new = np.copysign(max(abs(pull) - penalty, 0.0), pull) / bends[slot]
                change, target[slot] = new - target[slot], new
                if change != 0.0:
                    largest = max(largest, bends[slot] * change**2)
                    for row in range(rows):
                        move[row] += change * design[slot, row]
                        left[row] -= change * design[slot, row] * curvature[row]
            if largest < bar:
                break
        step, largest = safe_step(fit, 1.0), 0.0
        advance(fit, step)
        for slot in range(count):
            largest = max(largest, bends[slot] * (target[slot] - beta[slot]) ** 2)
            beta[slot] += step * (target[slot] - beta[slot])
        if largest < bar:
            break
    for slot in range(count - 1, -1, -1):
        slots.unit[0, slot] = np.copysign(1.0, beta[slot])
        slots.length[slot] = abs(beta[slot])
        if slot >= slots.free and target[slot] == 0.0:
            release(slots, fit, slot)
    advance(fit, 0.0)

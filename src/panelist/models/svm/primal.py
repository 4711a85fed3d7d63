"""The linear support vector machine on many rows and few terms, with no matrix of all pairs.

This is the method of multipliers. Given the signed multipliers of `kernels.svm_dual`, a round
minimises a loss whose hinge is rounded off, by Newton steps on the weights and the intercept. The
slopes of that loss are the next multipliers. They converge to the optimum of the hinge itself.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import brentq
from scipy.sparse import csr_array

from panelist.arrays import Floats, Ints
from panelist.kernels.svm.dual import TOLERANCE

SHARPENING = 5.0  # the rounded stretch of the hinge shrinks so many times with each round
NARROWEST = 1e-6  # of that stretch, in margins
MOST_ROUNDS = 50
MOST_STEPS = 200
DAMPING = 1e-13  # relative; keeps the Hessian positive definite under rounding
RARE = 0.05  # a term is sparse if fewer rows than this share lie above its least value


def solve_primal(columns: Floats, signs: Floats, limit: Floats) -> tuple[Floats, float, Floats]:
    """The weights, the intercept and the multipliers. Both classes have rows, and no limit is 0."""
    design = _Design(columns)
    low, high = np.minimum(limit, 0), np.maximum(limit, 0)
    model, dual, width = np.zeros(len(columns) + 1), np.zeros(len(signs)), 2.0
    for _ in range(MOST_ROUNDS):
        stiffness = np.abs(limit) / width
        loss = _RoundedHinge(design, dual + stiffness * signs, stiffness, low, high)
        previous, dual = dual, loss.minimise(model, TOLERANCE / 100)
        if (np.abs(dual - previous) / stiffness).max() < TOLERANCE:
            break
        width = max(width / SHARPENING, NARROWEST)
    weights = model[np.argsort(design.terms)]
    return weights, float(model[-1] - weights @ design.origin), dual


class _Design:
    """The sparse terms, the others, and ones for the intercept.

    The indicators of a text column's many levels are sparse once measured from their least value.
    """

    def __init__(self, columns: Floats) -> None:
        least = columns.min(axis=1)
        is_sparse = (columns > least[:, None]).mean(axis=1) < RARE
        self.terms = np.argsort(~is_sparse, kind="stable")
        self.origin = least * is_sparse
        self._sparse = csr_array((columns[is_sparse] - least[is_sparse, None]).T)
        self._dense = np.column_stack([columns[~is_sparse].T, np.ones(columns.shape[1])])

    def decisions(self, model: Floats) -> Floats:
        split = self._sparse.shape[1]
        return self._sparse @ model[:split] + self._dense @ model[split:]

    def sums(self, amounts: Floats) -> Floats:
        return np.append(self._sparse.T @ amounts, amounts @ self._dense)

    def products(self, rows: Ints, amounts: Floats) -> Floats:
        """The products of all pairs of terms over these rows, weighted by their amounts."""
        roots = np.sqrt(amounts)[:, None]
        dense = self._dense[rows] * roots
        if not self._sparse.shape[1]:
            return dense.T @ dense
        sparse = self._sparse[rows] * roots
        mixed = sparse.T @ dense
        return np.block([[(sparse.T @ sparse).toarray(), mixed], [mixed.T, dense.T @ dense]])


@dataclass(frozen=True, eq=False)
class _RoundedHinge:
    """A row's multiplier is `offset` − `stiffness` × its decision value, within its bounds."""

    design: _Design
    offset: Floats
    stiffness: Floats
    low: Floats
    high: Floats

    def minimise(self, model: Floats, tolerance: float) -> Floats:
        """Move `model`, the weights and then the intercept, in place. Returns the multipliers."""
        unbounded = self.offset - self.stiffness * self.design.decisions(model)
        for _ in range(MOST_STEPS):
            direction = self._newton_direction(model, unbounded)
            move = self.design.decisions(direction)
            step = self._best_step(model[:-1], direction[:-1], unbounded, move)
            model += step * direction
            unbounded -= step * self.stiffness * move
            if step == 0 or np.abs(move).max() < tolerance:
                break
        return unbounded.clip(self.low, self.high)

    def _newton_direction(self, model: Floats, unbounded: Floats) -> Floats:
        dual = unbounded.clip(self.low, self.high)
        descent = self.design.sums(dual) - np.append(model[:-1], 0)
        free = np.flatnonzero(dual == unbounded)
        hessian = self.design.products(free, self.stiffness[free])
        # With no free row the intercept has no curvature, and the line search finds its step.
        penalties = np.append(np.ones(len(model) - 1), len(free) == 0)
        np.fill_diagonal(hessian, hessian.diagonal() * (1 + DAMPING) + penalties)
        return cho_solve(cho_factor(hessian.T, overwrite_a=True), descent, check_finite=False)

    def _best_step(self, weights: Floats, change: Floats, unbounded: Floats, move: Floats) -> float:
        fall, along, length = self.stiffness * move, float(weights @ change), float(change @ change)
        line = along, length, unbounded, fall, move, self.low, self.high
        if _slope(0.0, *line) >= 0:
            return 0.0
        far = 1.0
        while _slope(far, *line) < 0:
            far *= 2
        return brentq(_slope, 0, far, line, xtol=1e-14, rtol=1e-3, disp=False)


def _slope(
    step: float,
    along: float,
    length: float,
    unbounded: Floats,
    fall: Floats,
    move: Floats,
    low: Floats,
    high: Floats,
) -> float:
    """Of the objective along a line. As a closure, `brentq` would keep its arrays alive."""
    return along + step * length - float((unbounded - step * fall).clip(low, high) @ move)

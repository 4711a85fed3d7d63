"""Ridge regression under the Gaussian, Cox and multinomial losses."""

import numpy as np

from panelist.arrays import Floats
from panelist.kernels.glm.losses import Target, advance, bend, new_fit, safe_step
from panelist.kernels.glm.terms import Scaled, add_term, product
from panelist.kernels.runtime.jit import vector_kernel, vector_part


@vector_part
def _gather(data: Scaled, by_row: Floats, out: Floats) -> None:
    """Each term's products with the lines of `by_row`, and last those of the intercept."""
    terms, (lines, rows) = len(data.columns), by_row.shape
    for term in range(terms):
        for line in range(lines):
            out[term, line] = product(data, term, by_row[line])
    for line in range(lines):
        total = 0.0
        for row in range(rows):
            total += by_row[line, row]
        out[terms, line] = total


@vector_part
def _scatter(data: Scaled, by_term: Floats, out: Floats) -> None:
    """The scores that these coefficients and intercepts give."""
    terms, (lines, rows) = len(data.columns), out.shape
    for line in range(lines):
        for row in range(rows):
            out[line, row] = by_term[terms, line]
    for term in range(terms):
        for line in range(lines):
            add_term(data, term, by_term[term, line], out[line])


@vector_kernel
def fit_ridge(
    data: Scaled, target: Target, weights: Floats, penalties: Floats, stiffness: float, room: Floats
) -> None:
    """Minimise loss + Σ penalty × β² / 2 over z-scores, by Newton steps of conjugate gradients.

    The intercept counts as a last term. `stiffness` is roughly the loss's curvature in a
    coefficient. `room` (5, terms + 1, lines) starts as zeros, and its first part ends as β.
    """
    beta, direction, left, search, image = room[0], room[1], room[2], room[3], room[4]
    (terms, lines), fit = beta.shape, new_fit(target, weights)
    advance(fit, 0.0)
    for _ in range(1000):
        _gather(data, fit.residual, left)
        size, last_size, gain = 0.0, np.inf, 0.0
        for term in range(terms):
            for line in range(lines):
                left[term, line] -= penalties[term] * beta[term, line]
                direction[term, line] = 0.0
                size += left[term, line] ** 2 / (stiffness + penalties[term])
        goal = max(1e-4 * size, 1e-22 * stiffness)
        for _ in range(2 * terms * lines):
            if size <= goal:
                break
            for term in range(terms):
                for line in range(lines):
                    guess = left[term, line] / (stiffness + penalties[term])
                    search[term, line] = guess + size / last_size * search[term, line]
            _scatter(data, search, fit.move)
            bent = bend(fit, fit.curvature)
            _gather(data, fit.image, image)
            for term in range(terms):
                for line in range(lines):
                    image[term, line] += penalties[term] * search[term, line]
                    bent += penalties[term] * search[term, line] ** 2
            length = size / bent
            gain, last_size, size = gain + length * size, size, 0.0
            for term in range(terms):
                for line in range(lines):
                    direction[term, line] += length * search[term, line]
                    left[term, line] -= length * image[term, line]
                    size += left[term, line] ** 2 / (stiffness + penalties[term])
        _scatter(data, direction, fit.move)
        step = safe_step(fit, 1.0)
        advance(fit, step)
        for term in range(terms):
            for line in range(lines):
                beta[term, line] += step * direction[term, line]
        if gain < 1e-9:
            return

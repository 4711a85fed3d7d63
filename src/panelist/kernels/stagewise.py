"""Forward stagewise regression on shrunken correlations."""

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.kernels.jit import vector_kernel

STEP = 0.03  # the share of its gradient by which a coefficient moves
MOST_STEPS = 20_000
NEGLIGIBLE_GRADIENT = 1e-4
# Rounding must not let a copy of a term overtake it.
TIE = 1e-10


@vector_kernel
def stagewise(
    columns: Floats,
    shares: Floats,
    target: Floats,
    feature_of_term: Ints,
    features: int,
    blend: float,
    shrinkage: float,
) -> tuple[Floats, Ints, Floats]:
    """Keep moving the coefficient with the steepest gradient a little.

    Each of `columns` (terms, rows) has mean 0 and variance 1 or 0 under `shares`, which sum to 1.
    A correlation r counts as (1 − blend) r + blend r⁵, which keeps their matrix semi-definite.
    Once so many `features` have entered, the walk goes on until the gradient has fallen to
    `shrinkage` times that at the last entry.

    Returns the coefficients, the features in order of entry, and the gradient at each entry.
    """
    terms, rows = columns.shape
    gradient, beta = np.zeros(terms), np.zeros(terms)
    for term in range(terms):
        total = 0.0
        for row in range(rows):
            total += columns[term, row] * shares[row] * target[row]
        gradient[term] = total
    likeness = [gradient for _ in range(terms)]  # replaced by a term's correlations as it enters
    has_entered = np.zeros(terms, np.bool_)
    entrants, levels, count = np.empty(terms, np.int64), np.empty(terms), 0
    stop = NEGLIGIBLE_GRADIENT
    for _ in range(MOST_STEPS):
        best, level = -1, stop
        for term in range(terms):
            if abs(gradient[term]) > level + TIE:
                best, level = term, abs(gradient[term])
        if best < 0:
            break
        if not has_entered[best]:
            has_entered[best] = True
            likeness[best] = _shrunken_correlations(columns, shares, best, blend)
            is_new = True
            for place in range(count):
                is_new &= entrants[place] != feature_of_term[best]
            if is_new:
                entrants[count], levels[count] = feature_of_term[best], level
                count += 1
                if count == features:
                    stop = max(stop, shrinkage * level)
        change, correlations = STEP * gradient[best], likeness[best]
        beta[best] += change
        for term in range(terms):
            gradient[term] -= change * correlations[term]
    return beta, entrants[:count], levels[:count]


@vector_kernel
def _shrunken_correlations(columns: Floats, shares: Floats, other: int, blend: float) -> Floats:
    terms, rows = columns.shape
    correlations = np.empty(terms)
    for term in range(terms):
        r = 0.0
        for row in range(rows):
            r += columns[term, row] * shares[row] * columns[other, row]
        correlations[term] = (1.0 - blend) * r + blend * r**5
    return correlations

"""Forward stagewise regression on shrunken correlations, and the ranking of its entrants."""

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.kernels.runtime.jit import vector_kernel, vector_part

STEP = 0.03  # the share of its gradient by which a coefficient moves
MOST_STEPS = 20_000
NEGLIGIBLE_GRADIENT = 1e-4
# Rounding must not let a copy of a term overtake it.
TIE = 1 + 1e-8


@vector_kernel
def take_asinh(values: Floats) -> None:
    """In place, for z-scores: within 1e-13 up to ±100. NumPy's is fast only with AVX-512."""
    for at in range(len(values)):
        size = abs(values[at])
        # asinh is the log of a number, whose eighth root is near enough to 1 for a short series.
        root = np.sqrt(np.sqrt(np.sqrt(size + np.sqrt(size * size + 1))))
        tanh = (root - 1) / (root + 1)
        square = tanh * tanh
        cube = square * square * square
        # atanh(t) / t, written out so that the loop vectorises.
        series = 1 / 19 + square * (1 / 21 + square * (1 / 23 + square / 25))
        series = 1 / 13 + square * (1 / 15 + square / 17) + cube * series
        series = 1 / 7 + square * (1 / 9 + square / 11) + cube * series
        series = 1 + square * (1 / 3 + square / 5) + cube * series
        values[at] = np.copysign(16 * tanh * series, values[at])


@vector_kernel
def stagewise(
    columns: Floats,
    relevance: Floats,
    discounts: Floats,
    feature_of_term: Ints,
    features: int,
    blend: float,
    shrinkage: float,
    ceiling: float,
) -> tuple[Floats, Ints]:
    """Keep moving the coefficients of the term with the steepest gradient a little.

    Products of `columns` (terms, rows) are correlations, and `relevance` (responses, terms) holds
    those with the responses. A term's squared gradients are averaged over the responses and
    multiplied by its discount. A correlation r between terms counts as (1 − blend) r + blend r⁵,
    which keeps their matrix semi-definite. Once so many `features` have entered, the walk goes on
    until the gradient has fallen to `shrinkage` times that at the last entry, or times `ceiling`
    if that is less.

    Returns the coefficients (responses, terms), and the terms in order of entry.
    """
    responses, terms = relevance.shape
    gradient, beta, merit = relevance.copy(), np.zeros((responses, terms)), np.empty(terms)
    likeness = [merit for _ in range(terms)]  # replaced by a term's correlations as it enters
    has_entered, entrants = np.zeros(terms, np.bool_), np.empty(terms, np.int64)
    count, stop = 0, NEGLIGIBLE_GRADIENT
    for _ in range(MOST_STEPS):
        _mean_squares(gradient, merit)
        best, bar = -1, stop * stop
        for term in range(terms):
            if merit[term] * discounts[term] > bar:
                best, bar = term, merit[term] * discounts[term] * TIE
        if best < 0:
            break
        if not has_entered[best]:
            is_new = True
            for place in range(count):
                is_new &= feature_of_term[entrants[place]] != feature_of_term[best]
            features -= is_new
            if is_new and features == 0:
                stop = max(stop, shrinkage * min(np.sqrt(bar), ceiling))
            has_entered[best], entrants[count], count = True, best, count + 1
            likeness[best] = np.empty(terms)
            _shrunken_correlations(columns, best, blend, likeness[best])
        correlations = likeness[best]
        for response in range(responses):
            change = STEP * gradient[response, best]
            beta[response, best] += change
            for term in range(terms):
                gradient[response, term] -= change * correlations[term]
    return beta, entrants[:count]


@vector_kernel
def forward_ranking(
    correlations: Floats, relevance: Floats, likeness: Floats, beta: Floats, discounts: Floats
) -> Ints:
    """Rank terms by what each adds to those before it, times its squared coefficient.

    `correlations` (terms, terms) has a ridge on its diagonal. `beta` (responses, terms) is pooled
    over near copies by `likeness`, and a chosen term uses up its copies' part. Overwrites all four.
    """
    terms = len(discounts)
    order, is_taken = np.empty(terms, np.int64), np.zeros(terms, np.bool_)
    gain, weight = np.empty(terms), np.empty(terms)
    for place in range(terms):
        _mean_squares(relevance, gain)
        _mean_squares(beta, weight)
        best, bar = -1, -1.0
        for term in range(terms):
            merit = gain[term] / correlations[term, term] * weight[term] * discounts[term]
            if not is_taken[term] and (best < 0 or merit > bar):
                best, bar = term, merit * TIE
        order[place], is_taken[best] = best, True
        for term in range(terms):
            if not is_taken[term]:
                _partial_out(correlations, relevance, best, term)
                _partial_out(likeness, beta, best, term)
    return order


@vector_part
def _mean_squares(values: Floats, means: Floats) -> None:
    responses, terms = values.shape
    for term in range(terms):
        means[term] = 0.0
    for response in range(responses):
        for term in range(terms):
            means[term] += values[response, term] ** 2 / responses


@vector_part
def _shrunken_correlations(columns: Floats, other: int, blend: float, found: Floats) -> None:
    terms, rows = columns.shape
    for term in range(terms):
        r = 0.0
        for row in range(rows):
            r += columns[term, row] * columns[other, row]
        found[term] = (1.0 - blend) * r + blend * r**5


@vector_part
def _partial_out(matrix: Floats, sides: Floats, pivot: int, term: int) -> None:
    """One step of Gaussian elimination, on a term's row of `matrix` and its column of `sides`."""
    slope = matrix[term, pivot] / max(matrix[pivot, pivot], 1e-9)
    for other in range(len(matrix)):
        matrix[term, other] -= slope * matrix[pivot, other]
    for response in range(len(sides)):
        sides[response, term] -= slope * sides[response, pivot]

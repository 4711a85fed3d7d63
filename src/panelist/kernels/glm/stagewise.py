"""Forward stagewise regression on shrunken correlations, and the ranking of its entrants."""

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.kernels.glm.matrices import multiply
from panelist.kernels.glm.terms import Scaled
from panelist.kernels.runtime.jit import inline_part, vector_kernel, vector_part
from panelist.kernels.runtime.lanes import greater

STEP = 0.03  # the share of its gradient by which a coefficient moves
MOST_STEPS = 20_000
NEGLIGIBLE_GRADIENT = 1e-4
# Rounding must not let a copy of a term overtake it.
TIE = 1 + 1e-8
_BITS_OF_ROOT_HALF, _FRACTION_BITS = np.sqrt(0.5).view(np.uint64), np.uint64(52)
_LOG_2 = np.log(2)


@inline_part
def asinh(value: float) -> float:
    """Within 1e-13, in steps that vectorise. NumPy's is fast only with AVX-512."""
    size = abs(value)
    bits = np.float64(size + np.sqrt(size * size + 1)).view(np.uint64)
    # It is the log of that number: a power of two, times a rest between √½ and √2.
    power = bits - _BITS_OF_ROOT_HALF >> _FRACTION_BITS
    rest = np.uint64(bits - (power << _FRACTION_BITS)).view(np.float64)
    tanh = (rest - 1) / (rest + 1)
    square = tanh * tanh
    cube = square * square * square
    series = 1 / 7 + square * (1 / 9 + square * (1 / 11)) + cube * (1 / 13 + square * (1 / 15))
    series = 1 + square * (1 / 3 + square * (1 / 5)) + cube * series
    return np.copysign(_LOG_2 * np.float64(np.int32(power)) + 2 * tanh * series, value)


@vector_kernel
def softened(data: Scaled, terms: Ints, rows: Ints, forced: int, knee: float) -> Floats:
    """(terms, rows) z / knee of the first `forced` of these terms, and its asinh of the others."""
    found = np.empty((len(terms), len(rows)))
    for place in range(len(terms)):
        term, own = terms[place], found[place]
        values, centre, factor = data.columns[term], data.centre[term], data.factor[term] / knee
        for row in range(len(rows)):
            own[row] = (values[np.uint64(rows[row])] - centre) * factor
        for row in range(len(rows) if place >= forced else 0):
            own[row] = asinh(own[row])
    return found


@vector_kernel
def unit_vectors(vectors: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """Vectors whose products are these ones' correlations, and the factor of each.

    The rows' `shares` sum to 1. What varies only by rounding error becomes 0.
    """
    count, rows = vectors.shape
    found, factors, roots = np.empty((count, rows)), np.empty(count), np.empty(rows)
    for row in range(rows):
        roots[row] = np.sqrt(shares[row])
    for at in range(count):
        mean = variance = 0.0
        for row in range(rows):
            mean += shares[row] * vectors[at, row]
        for row in range(rows):
            variance += shares[row] * (vectors[at, row] - mean) ** 2
        factor = factors[at] = 1 / np.sqrt(variance) if variance > 1e-14 else 0.0
        for row in range(rows):
            found[at, row] = (vectors[at, row] - mean) * factor * roots[row]
    return found, factors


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
    (responses, terms), rows = relevance.shape, columns.shape[1]
    gradient, beta = np.empty((responses, terms)), np.empty((responses, terms))
    likeness, merit = np.empty((terms, terms)), np.empty(terms)  # in order of entry
    place_of_term, entrants = np.empty(terms, np.int64), np.empty(terms, np.int64)
    for term in range(terms):
        place_of_term[term] = -1
        for response in range(responses):
            gradient[response, term], beta[response, term] = relevance[response, term], 0.0
    count, stop = 0, NEGLIGIBLE_GRADIENT
    for _ in range(MOST_STEPS):
        _mean_squares(gradient, merit)
        best, top = 0, 0.0
        for term in range(terms):
            top = greater(top, merit[term] * discounts[term])
        if not top > stop * stop:
            break
        while merit[best] * discounts[best] * TIE < top:
            best += 1
        if place_of_term[best] < 0:
            is_new = True
            for place in range(count):
                is_new &= feature_of_term[entrants[place]] != feature_of_term[best]
            features -= is_new
            if is_new and features == 0:
                stop = max(stop, shrinkage * min(np.sqrt(top * TIE), ceiling))
            multiply(columns, terms, rows, columns[best], merit)
            for term in range(terms):
                likeness[count, term] = (1.0 - blend) * merit[term] + blend * merit[term] ** 5
            place_of_term[best], entrants[count], count = count, best, count + 1
        place = place_of_term[best]
        for response in range(responses):
            change = STEP * gradient[response, best]
            beta[response, best] += change
            for term in range(terms):
                gradient[response, term] -= change * likeness[place, term]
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
        means[term] = values[0, term] ** 2 / responses
    for response in range(1, responses):
        for term in range(terms):
            means[term] += values[response, term] ** 2 / responses


@vector_part
def _partial_out(matrix: Floats, sides: Floats, pivot: int, term: int) -> None:
    """One step of Gaussian elimination, on a term's row of `matrix` and its column of `sides`."""
    slope = matrix[term, pivot] / max(matrix[pivot, pivot], 1e-9)
    for other in range(len(matrix)):
        matrix[term, other] -= slope * matrix[pivot, other]
    for response in range(len(sides)):
        sides[response, term] -= slope * sides[response, pivot]

"""Terms as z-scores, and their products with vectors over the rows."""

from typing import NamedTuple

import numpy as np

from panelist.arrays import Floats
from panelist.kernels.runtime.jit import vector_kernel, vector_part


class Scaled(NamedTuple):
    """Columns that are standardised as they are read, so they need no copy."""

    columns: Floats
    centre: Floats
    factor: Floats  # 1 / standard deviation (divisor n), or 0 for a constant term


@vector_kernel
def scaled(columns: Floats, weights: Floats) -> Scaled:
    terms, rows = columns.shape
    centre, factor = np.empty(terms), np.empty(terms)
    total, anchor = 0.0, 0
    for row in range(rows):
        total += weights[row]
        if weights[row] > weights[anchor]:
            anchor = row
    for term in range(terms):
        # Measured from one of its own values, a constant term has a variance of exactly 0.
        origin, first, second = columns[term, anchor], 0.0, 0.0
        for row in range(rows):
            offset = columns[term, row] - origin
            first += weights[row] * offset
            second += weights[row] * offset * offset
        variance = second / total - (first / total) ** 2
        centre[term] = origin + first / total
        factor[term] = 1.0 / np.sqrt(variance) if variance > 1e-26 * origin * origin else 0.0
    return Scaled(columns, centre, factor)


@vector_part
def product(data: Scaled, term: int, vector: Floats) -> float:
    """The dot product of a standardised term and `vector`."""
    centre, total = data.centre[term], 0.0
    for row in range(len(vector)):
        total += (data.columns[term, row] - centre) * vector[row]
    return total * data.factor[term]


@vector_part
def add_term(data: Scaled, term: int, amount: float, vector: Floats) -> None:
    """Add a multiple of a standardised term to `vector`."""
    centre, slope = data.centre[term], amount * data.factor[term]
    for row in range(len(vector)):
        vector[row] += (data.columns[term, row] - centre) * slope


@vector_part
def spread(data: Scaled, term: int, weights: Floats) -> float:
    """The weighted sum of squares of a standardised term."""
    centre, total = data.centre[term], 0.0
    for row in range(len(weights)):
        total += (data.columns[term, row] - centre) ** 2 * weights[row]
    return total * data.factor[term] ** 2

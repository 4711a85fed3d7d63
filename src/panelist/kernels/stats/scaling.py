"""Weighted moments and z-scores of many columns, without temporary copies."""

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.kernels.runtime.jit import vector_kernel


@vector_kernel
def standardise(columns: Floats, weights: Floats, signal: Floats) -> tuple[Floats, Floats, Floats]:
    """Z-score `columns` (terms, rows) in place, with divisor n - 1.

    Returns each term's centre, scale and weighted sum of products with `signal`. A constant term
    becomes all zero and has scale 0.
    """
    terms, rows = columns.shape
    centre, scale, product = np.empty(terms), np.empty(terms), np.empty(terms)
    total = 0.0
    for row in range(rows):
        total += weights[row]
    for term in range(terms):
        values = columns[term]
        mean = 0.0
        for row in range(rows):
            mean += weights[row] * values[row]
        mean /= total
        squares = 0.0
        for row in range(rows):
            squares += weights[row] * (values[row] - mean) ** 2
        spread = np.sqrt(squares / max(total - 1.0, 1.0))
        # Rounding leaves a constant column a spread of this order.
        if spread <= 1e-13 * abs(mean):
            spread = 0.0
        factor = 1.0 / spread if spread > 0.0 else 0.0
        together = 0.0
        for row in range(rows):
            values[row] = (values[row] - mean) * factor
            together += weights[row] * values[row] * signal[row]
        centre[term], scale[term], product[term] = mean, spread, together
    return centre, scale, product


@vector_kernel
def reorder(columns: Floats, order: Ints) -> None:
    """Apply the permutation `columns[:] = columns[order]` in place, cycle by cycle."""
    terms, rows = columns.shape
    placed = np.zeros(terms, np.bool_)
    spare = np.empty(rows)
    for start in range(terms):
        if placed[start]:
            continue
        for row in range(rows):
            spare[row] = columns[start, row]
        term = start
        while not placed[term]:
            placed[term] = True
            source = spare if order[term] == start else columns[order[term]]
            for row in range(rows):
                columns[term, row] = source[row]
            term = order[term]

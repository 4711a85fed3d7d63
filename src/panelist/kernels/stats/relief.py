"""The three passes of ReliefF: distances, nearest neighbours, and differences from them.

Values arrive as a block (rows, attributes) in which a numeric attribute spans [0, 1] and a
nominal one holds whole numbers. min(|a − b|, 1) is then the difference for both kinds.
"""

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.kernels.runtime.jit import kernel, vector_kernel, vector_part

# Distances closer than this are equal but for rounding.
TIE = 1e-9


@kernel
def unit_block(columns: Floats, terms: Ints, rows: Ints) -> Floats:
    """Those values as (rows, terms), each term scaled to [0, 1], or 0 if it is constant."""
    block = np.empty((len(rows), len(terms)))
    for place, term in enumerate(terms):
        low, high = np.inf, -np.inf
        for row in rows:
            low, high = min(low, columns[term, row]), max(high, columns[term, row])
        factor = 1.0 / (high - low) if high > low else 0.0
        for at, row in enumerate(rows):
            block[at, place] = (columns[term, row] - low) * factor
    return block


@vector_kernel
def add_distances(block: Floats, first: int, distances: Floats) -> None:
    """Add to `distances`, whose lines stand for the rows from `first` on.

    Between two of those rows, only the later one's line is sure to be filled.
    """
    rows, width = block.shape
    lines = len(distances)
    # Four rows stay in the nearest cache while all lines pass by them.
    for a in range(0, rows, 4):
        b, c, d = min(a + 1, rows - 1), min(a + 2, rows - 1), min(a + 3, rows - 1)
        for line in range(max(a - first, 0) if d < first + lines else 0, lines):
            row = first + line
            to_a, to_b = distances[line, a], distances[line, b]
            to_c, to_d = distances[line, c], distances[line, d]
            for at in range(width):
                to_a += _difference(block[row, at], block[a, at])
                to_b += _difference(block[row, at], block[b, at])
                to_c += _difference(block[row, at], block[c, at])
                to_d += _difference(block[row, at], block[d, at])
            distances[line, a], distances[line, b] = to_a, to_b
            distances[line, c], distances[line, d] = to_c, to_d


@vector_part
def _difference(one: float, other: float) -> float:
    gap = abs(one - other)
    return gap if gap < 1.0 else 1.0


@kernel
def nearest(
    distances: Floats, first: int, y: Ints, weights: Ints, count: int
) -> tuple[Ints, Floats]:
    """For each line of `distances`, its `count` nearest rows of each class, and their shares.

    A share is negative for the row's own class, and 0 where neighbours ran out. Ties fall as in
    Weka: a row displaces only a strictly farther one, the first such in the list.
    """
    lines, rows = distances.shape
    neighbours, shares = np.zeros((lines, 2 * count), np.int64), np.zeros((lines, 2 * count))
    apart, held, farthest = np.empty(2 * count), np.empty(2, np.int64), np.empty(2, np.int64)
    for line in range(lines):
        row = first + line
        held[0] = held[1] = 0
        for other in range(rows):
            is_later = row < other < first + lines
            distance = distances[other - first, row] if is_later else distances[line, other]
            label = y[other]
            if held[label] == count and distance >= apart[farthest[label]] - TIE:
                continue
            start = label * count
            for _ in range(weights[other] if other != row else 0):
                if held[label] < count:
                    slot = start + held[label]
                    held[label] += 1
                elif distance < apart[farthest[label]] - TIE:
                    slot = farthest[label]
                else:
                    break
                neighbours[line, slot], apart[slot] = other, distance
                worst, most = start, -1.0
                for slot in range(start, start + held[label]):
                    most = max(most, apart[slot])
                while apart[worst] < most - TIE:
                    worst += 1
                farthest[label] = worst
        for label in range(2):
            for slot in range(label * count, label * count + held[label]):
                shares[line, slot] = (-1.0 if label == y[row] else 1.0) * weights[row] / held[label]
    return neighbours, shares


@vector_kernel
def add_differences(
    block: Floats, first: int, neighbours: Ints, shares: Floats, totals: Floats
) -> None:
    """Add each attribute's differences from the neighbours, by their shares, to `totals`."""
    for line in range(len(neighbours)):
        for slot in range(neighbours.shape[1]):
            row, other, share = first + line, neighbours[line, slot], shares[line, slot]
            for at in range(len(totals)):
                totals[at] += share * _difference(block[row, at], block[other, at])

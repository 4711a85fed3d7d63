"""Squared Euclidean distances between rows, and what classifiers make of them."""

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.kernels.runtime.jit import kernel

FARTHEST = 1e300
TIE = 1e-9  # distances that differ by less than this share differ only by rounding


@kernel
def squared_distances(stored: Floats, queries: Floats) -> Floats:
    """Distances (queries, stored) between rows given as columns (terms, rows).

    Every sum runs over the terms in order, so equal rows get exactly equal distances.
    """
    terms, count = stored.shape
    distances = np.zeros((queries.shape[1], count))
    for start in range(0, len(distances), 16):  # a block of distances stays in the cache
        for term in range(terms):
            values = stored[term]
            for query in range(start, min(start + 16, len(distances))):
                value, sums = queries[term, query], distances[query]
                for row in range(count):
                    sums[row] += (values[row] - value) * (values[row] - value)
    return distances


@kernel
def positive_shares(distances: Floats, y: Ints, weights: Ints, k: int) -> Floats:
    """For each query, the positive share of its k nearest rows and of all that tie with the last.

    A row counts once for each copy. One at an infinite distance is absent.
    """
    shares, nearest = np.empty(len(distances)), np.empty(k)
    for query in range(len(distances)):
        for place in range(k):
            nearest[place] = FARTHEST
        for row in range(len(y)):
            distance, copies = distances[query, row], weights[row]
            while distance < nearest[k - 1] and copies > 0:
                place = k - 1
                while place > 0 and nearest[place - 1] > distance:
                    nearest[place] = nearest[place - 1]
                    place -= 1
                nearest[place] = distance
                copies -= 1
        radius = nearest[k - 1] * (1 + TIE)
        votes, positive_votes = 0, 0
        for row in range(len(y)):
            vote = weights[row] * (distances[query, row] <= radius)
            votes += vote
            positive_votes += vote * y[row]
        shares[query] = positive_votes / votes if votes else 0.5
    return shares

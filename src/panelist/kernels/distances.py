"""Squared Euclidean distances between rows, and what classifiers make of them."""

import numpy as np

from panelist.arrays import Floats
from panelist.kernels.jit import kernel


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

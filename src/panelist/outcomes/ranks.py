"""Ranks in which ties share their mean."""

import numpy as np

from panelist.arrays import Floats


def midranks(values: Floats, weights: Floats | None = None) -> Floats:
    """For each value the share that lies below it; ties, itself among them, count half."""
    level = np.unique(values, return_inverse=True)[1]
    counts = np.bincount(level, weights)
    return ((np.cumsum(counts) - counts / 2) / counts.sum())[level]

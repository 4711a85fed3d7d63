"""Limits that keep a stray cell, such as a typing error, from ruling a column or a prediction."""

from dataclasses import replace

import numpy as np

from panelist.arrays import Array, Floats, Ints
from panelist.data.dataset import Columns
from panelist.data.reading.cells.raw import chunks
from panelist.kernels.stats.strays import limit_strays
from panelist.outcomes.base import Tolerance, few_of


def limit(values: Floats, weights: Array, levels: Ints, tolerance: Tolerance) -> Floats | None:
    """Bring the strays among `values` to their limits, and return those if there are any.

    They are (columns, 2): the least and the most that a value of each column may count as.
    """
    rule = few_of(values.shape[1]), tolerance.gap, tolerance.extrapolates
    limits, has_limits = limit_strays(values, weights.astype(np.float64), levels, *rule)
    return limits if has_limits else None


def without_strays(columns: Columns, tolerance: Tolerance) -> Columns:
    """These themselves if they have none."""
    numeric, values = np.setdiff1d(np.arange(len(columns)), list(columns.levels)), columns.values
    for part in chunks(len(numeric), values.shape[1]):
        kept = np.ascontiguousarray(values[numeric[part]], np.float64)
        limit(kept, np.ones(kept.shape[1], np.int64), np.zeros(len(kept), np.int64), tolerance)
        if not np.array_equal(kept, values[numeric[part]], equal_nan=True):
            values = values.copy() if values is columns.values else values
            values[numeric[part]] = kept
    return columns if values is columns.values else replace(columns, values=values)


def within(values: Floats, limits: Floats) -> Floats:
    """What lies beyond the measurable range stays so."""
    return np.where(np.isinf(values), values, values.clip(limits[:, :1], limits[:, 1:]))

"""Limits that keep a stray cell, such as a typing error, from ruling a column or a prediction."""

from dataclasses import replace

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.data.dataset import Columns
from panelist.data.reading.cells.raw import chunks
from panelist.outcomes.base import Tolerance, few_of

MARGIN = 0.15  # of the range of the other values, by which a limit lies beyond them


def limits_of(values: Floats, tolerance: Tolerance) -> Floats:
    """(columns, 2) The least and the most that a value of each of these columns may count as.

    The few outermost values are strays if a wide gap parts them from all the others.
    """
    ordered = np.sort(np.where(np.isfinite(values), values, np.nan), axis=1)
    count, few = np.count_nonzero(~np.isnan(ordered), axis=1), few_of(values.shape[1])
    inward = np.minimum(np.arange(few + 1), np.maximum(count[:, None] - 1, 0) // 2)
    lowest, highest = (
        np.take_along_axis(ordered, at, 1) for at in (inward, count[:, None] - 1 - inward)
    )
    least = -_outermost_sound(-lowest, -highest[:, -1:], tolerance.gap)
    most = _outermost_sound(highest, lowest[:, -1:], tolerance.gap)
    limits = np.column_stack([least, most]) + np.outer(most - least, [-MARGIN, MARGIN])
    has_stray = (least > lowest[:, 0]) | (most < highest[:, 0])
    limits[~(has_stray if tolerance.extrapolates else most > least)] = -np.inf, np.inf
    return limits


def _outermost_sound(falling: Floats, far_end: Floats, gap: float) -> Floats:
    """The greatest of each column's highest values that is no stray."""
    rest = falling[:, 1:] - far_end
    # Where nearly all values are equal, the others are the column's whole content.
    is_apart = (falling[:, :-1] - falling[:, 1:] > gap * rest) & (rest[:, -1:] > 0)
    strays = np.max(is_apart * np.arange(1, falling.shape[1]), axis=1)
    return falling[np.arange(len(falling)), strays]


def lopsided(values: Floats, fillers: Floats, tolerance: Tolerance) -> Ints:
    """The columns with all but a few values near one end. It spares sorting the others."""
    low, mean, most = fillers.T
    least, few = low + np.maximum(low, 0), few_of(values.shape[1])  # a positive one was halved
    near = 1.2 * (most - least) / (1 + tolerance.gap)
    reach = near + (most - least) * few / values.shape[1]
    if not (np.minimum(mean - least, most - mean) < reach).any():
        return np.empty(0, np.int64)
    found = np.zeros(len(values), bool)
    for is_skewed, beyond, bar in (
        (mean - least < reach, np.greater, least + near),
        (most - mean < reach, np.less, most - near),
    ):
        if is_skewed.any():
            found |= is_skewed & (np.count_nonzero(beyond(values, bar[:, None]), axis=1) <= few)
    return np.flatnonzero(found)


def without_strays(columns: Columns, tolerance: Tolerance) -> Columns:
    """These themselves if they have none."""
    numeric, values = np.setdiff1d(np.arange(len(columns)), list(columns.levels)), columns.values
    for part in chunks(len(numeric), values.shape[1]):
        own = values[numeric[part]]
        kept = within(own, limits_of(own, tolerance))
        if not np.array_equal(kept, own, equal_nan=True):
            values = values.copy() if values is columns.values else values
            values[numeric[part]] = kept
    return columns if values is columns.values else replace(columns, values=values)


def within(values: Floats, limits: Floats) -> Floats:
    """What lies beyond the measurable range stays so."""
    return np.where(np.isinf(values), values, values.clip(limits[:, :1], limits[:, 1:]))

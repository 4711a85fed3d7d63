"""Finding the few values of a column that a wide gap parts from all the others."""

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.kernels.runtime.jit import vector_kernel, vector_part
from panelist.kernels.stats.gaps import extent

MARGIN = 0.15  # of the range of the other values, by which a limit lies beyond them
FEWEST_VALUES = 8  # among fewer, a wide gap is a common accident


@vector_kernel
def limit_strays(
    values: Floats, weights: Floats, levels: Ints, few: int, gap: float, extrapolates: bool
) -> tuple[Floats, bool]:
    """Bring the strays of each numeric column to its limits. Infinite values stay.

    Returns the limits (columns, 2), and whether any is finite. A column without strays has none if
    it `extrapolates`.
    """
    limits, has_limits = np.empty((len(values), 2)), False
    highest, lowest = np.empty(few + 1), np.empty(few + 1)
    for column in range(len(values)):
        own, limits[column, 0], limits[column, 1] = values[column], -np.inf, np.inf
        if levels[column]:
            continue
        least, most, total, measured = extent(own, weights)
        if not most > least:
            continue
        low, high = least, most
        if _is_lopsided(own, least, total / measured, most, few, gap):
            count = _outermost(own, 1.0, highest)
            reach = min(few, (count - 1) // 2) * (count >= FEWEST_VALUES)
            _outermost(own, -1.0, lowest)
            high = _outermost_sound(highest, reach, -lowest[reach], gap)
            low = -_outermost_sound(lowest, reach, -highest[reach], gap)
        has_strays = low > least or high < most
        if has_strays or not extrapolates:
            low, high = low - MARGIN * (high - low), high + MARGIN * (high - low)
            limits[column, 0], limits[column, 1], has_limits = low, high, True
        for row in range(len(own) * has_strays):
            if abs(own[row]) < np.inf:
                own[row] = min(max(own[row], low), high)
    return limits, has_limits


@vector_part
def _is_lopsided(
    values: Floats, least: float, mean: float, most: float, few: int, gap: float
) -> bool:
    """Whether only a few values lie well out on one side, without which there can be no stray."""
    low, high = (least + gap * mean) / (1 + gap), (most + gap * mean) / (1 + gap)
    below = above = 0
    for row in range(len(values)):
        below += (values[row] < low) & (values[row] >= least)
        above += (values[row] > high) & (values[row] <= most)
    return below <= few or above <= few


@vector_part
def _outermost(values: Floats, sign: float, falling: Floats) -> int:
    """Fill `falling` with the highest of the finite values times `sign`, and count all those."""
    for place in range(len(falling)):
        falling[place] = -np.inf
    count = 0
    for row in range(len(values)):
        value, place = sign * values[row], len(falling) - 1
        count += abs(value) < np.inf
        if falling[place] < value < np.inf:
            while place and falling[place - 1] < value:
                falling[place], place = falling[place - 1], place - 1
            falling[place] = value
    return count


@vector_part
def _outermost_sound(falling: Floats, reach: int, far_end: float, gap: float) -> float:
    """The greatest of the highest values that is no stray."""
    sound = falling[0]
    # Where nearly all values are equal, the others are the column's whole content.
    for place in range(reach if falling[reach] > far_end else 0):
        if falling[place] - falling[place + 1] > gap * (falling[place + 1] - far_end):
            sound = falling[place + 1]
    return sound

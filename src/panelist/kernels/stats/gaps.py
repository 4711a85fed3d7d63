"""Counting and filling gaps. Values are (columns, rows); a gap is NaN."""

import numpy as np

from panelist.arrays import Bools, Floats, Ints
from panelist.kernels.runtime.jit import kernel, vector_kernel, vector_part
from panelist.kernels.runtime.lanes import greater


@vector_part
def extent(values: Floats, weights: Floats) -> tuple[float, float, float, float]:
    """Of the finite values: the least, the greatest, their weighted sum, and their weight."""
    depth, most, total, measured = -np.inf, -np.inf, 0.0, 0.0
    for row in range(len(values)):
        value, weight = values[row], weights[row]
        is_finite = abs(value) < np.inf
        depth = greater(depth, -value if is_finite else -np.inf)
        most = greater(most, value if is_finite else -np.inf)
        total += weight * (value if is_finite else 0.0)
        measured += weight if is_finite else 0.0
    return -depth, most, total, measured


@vector_part
def _is_complete(values: Floats) -> bool:
    finite = 0
    for row in range(len(values)):
        finite += abs(values[row]) < np.inf
    return finite == len(values)


@kernel
def count_gaps(
    values: Floats, columns: Ints, weights: Ints, max_share: float
) -> tuple[Bools, Ints]:
    """Which `columns` have at most `max_share` of gaps, and each row's gaps among those."""
    rows = len(weights)
    total = 0
    for row in range(rows):
        total += weights[row]
    usable = np.zeros(len(columns), np.bool_)
    gaps_of_row = np.zeros(rows, np.int64)
    for place in range(len(columns)):
        column = values[columns[place]]
        gaps = 0
        for row in range(0 if _is_complete(column) else rows):
            gaps += weights[row] * np.isnan(column[row])
        usable[place] = gaps <= max_share * total and gaps < total
        if usable[place] and gaps:
            for row in range(rows):
                gaps_of_row[row] += np.isnan(column[row])
    return usable, gaps_of_row


@kernel
def gather(values: Floats, columns: Ints, rows: Ints) -> Floats:
    taken = np.empty((len(columns), len(rows)))
    for place in range(len(columns)):
        for row in range(len(rows)):
            taken[place, row] = values[np.uint64(columns[place]), np.uint64(rows[row])]
    return taken


@kernel
def learn_fillers(values: Floats, weights: Floats, level_start: Ints) -> tuple[Floats, Bools]:
    """For each column (low, typical, high), and for each level whether it occurs.

    Typical is the mean, or the commonest level. Low stands for "below the detection limit": half
    the smallest value where that is positive, as is usual for assays.
    """
    columns, rows = values.shape
    fillers = np.zeros((columns, 3))
    counts = np.zeros(level_start[columns])
    seen = np.zeros(level_start[columns], np.bool_)
    for column in range(columns):
        start, stop = level_start[column], level_start[column + 1]
        if stop > start:
            for row in range(rows):
                if not np.isnan(values[column, row]):
                    counts[start + int(values[column, row])] += weights[row]
            commonest = start
            for level in range(start, stop):
                seen[level] = counts[level] > 0
                if counts[level] > counts[commonest]:
                    commonest = level
            fillers[column, 1] = commonest - start
            continue
        least, most, total, measured = extent(values[column], weights)
        below = above = 0.0
        for row in range(0 if _is_complete(values[column]) else rows):
            below += weights[row] * (values[column, row] == -np.inf)
            above += weights[row] * (values[column, row] == np.inf)
        if measured:
            low = least / 2 if least > 0 else least
            mean = (total + below * low + above * most) / (measured + below + above)
            fillers[column, 0], fillers[column, 1], fillers[column, 2] = low, mean, most
    return fillers, seen


@kernel
def settle_values(values: Floats, fillers: Floats, level_start: Ints, seen: Bools) -> int:
    """Replace infinities, turn unseen levels into gaps, and count the gaps."""
    gaps = 0
    for column in range(len(values)):
        start = level_start[column]
        has_levels = level_start[column + 1] > start
        if not has_levels and _is_complete(values[column]):
            continue
        for row in range(values.shape[1]):
            value = values[column, row]
            if np.isnan(value):
                gaps += 1
            elif has_levels and not seen[start + int(value)]:
                values[column, row] = np.nan
                gaps += 1
            elif np.isinf(value):
                values[column, row] = fillers[column, 0 if value < 0 else 2]
    return gaps


@kernel
def fill_with_draws(values: Floats, weights: Ints) -> None:
    """Fill each gap with the value of a training row that is drawn in proportion to its weight.

    The draws follow from the row's place alone, so the order of the columns does not matter.
    """
    columns, rows = values.shape
    copies = np.empty(weights.sum(), np.int64)
    filled = 0
    for row in range(rows):
        copies[filled : filled + weights[row]] = row
        filled += weights[row]
    is_gap = np.empty(rows, np.bool_)
    for column in range(columns):
        known = 0
        for row in range(rows):
            is_gap[row] = np.isnan(values[column, row])
            known += weights[row] * (not is_gap[row])
        for row in range(rows if 0 < known < len(copies) else 0):
            source, state = row, np.uint64(row) << np.uint64(32)
            while is_gap[source]:
                state += np.uint64(1)
                source = copies[_mixed(state) % np.uint64(len(copies))]
            values[column, row] = values[column, source]


@kernel
def _mixed(state: np.uint64) -> np.uint64:
    """SplitMix64's output function."""
    state *= np.uint64(0x9E3779B97F4A7C15)
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))


@vector_kernel
def _distances(
    query: Floats, donors: Floats, precision: Floats, level_start: Ints, distance: Floats
) -> None:
    """Mean squared difference to each donor, over the columns that both have."""
    count = donors.shape[1]
    shared = np.zeros(count)
    for donor in range(count):
        distance[donor] = 0.0
    for column in range(len(query)):
        if np.isnan(query[column]):
            continue
        # Two z-scores differ by 2 in mean square, so that is what unequal levels count.
        ceiling = 2.0 if level_start[column + 1] > level_start[column] else np.inf
        value, unit, others = query[column], precision[column], donors[column]
        for donor in range(count):
            squared = (others[donor] - value) ** 2 * unit
            known = squared == squared
            distance[donor] += (squared if squared < ceiling else ceiling) if known else 0.0
            shared[donor] += 1.0 if known else 0.0
    for donor in range(count):
        distance[donor] = distance[donor] / shared[donor] if shared[donor] else 1e300


@kernel
def fill_from_nearest(
    values: Floats, donors: Floats, weights: Ints, precision: Floats, level_start: Ints
) -> None:
    """Fill each gap from the nearest donor that has the column; equally near donors pool."""
    columns, count = donors.shape
    query, distance = np.empty(columns), np.empty(count)
    for row in range(values.shape[1]):
        complete = True
        for column in range(columns):
            query[column] = values[column, row]
            complete &= not np.isnan(query[column])
        if complete:
            continue
        _distances(query, donors, precision, level_start, distance)
        for column in range(columns):
            if np.isnan(query[column]):
                levels = level_start[column + 1] - level_start[column]
                values[column, row] = _pooled(donors[column], weights, distance, levels)


@kernel
def _pooled(offered: Floats, weights: Ints, distance: Floats, levels: int) -> float:
    nearest = np.inf
    for donor in range(len(offered)):
        if distance[donor] < nearest and not np.isnan(offered[donor]):
            nearest = distance[donor]
    votes = np.zeros(levels, np.int64)
    total, pooled, commonest = 0.0, 0, 0
    for donor in range(len(offered)):
        if distance[donor] <= nearest * (1 + 1e-9) and not np.isnan(offered[donor]):
            total += weights[donor] * offered[donor]
            pooled += weights[donor]
            if levels:
                votes[int(offered[donor])] += weights[donor]
    if not pooled:
        return np.nan
    for level in range(levels):
        if votes[level] > votes[commonest]:
            commonest = level
    return float(commonest) if levels else total / pooled

"""Newton steps on the free rows of the support vector dual; see `dual` for the problem.

The Hessian of the free rows is kept as U'U with U upper triangular, and is updated as one row
enters or leaves. Two changes make it positive definite. A constant is added to every entry, which
is harmless because the multipliers sum to zero. A tiny ridge pulls towards the starting point, so
that a singular direction becomes a very long step, which a bound then cuts short.
"""

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.kernels.runtime.jit import allocating_part, vector_part

RIDGE = 1e-11  # relative to the mean diagonal
SPARE = 128  # rows that may enter before the factor is full and the caller starts afresh
# U's first two columns hold inv(U') times the free rows' residuals, and inv(U') times ones.
RESIDUALS, ONES, FIRST = 0, 1, 2


@vector_part
def subtract_row(matrix: Floats, row: int, multiple: float, target: Floats) -> None:
    if multiple != 0.0:
        for column in range(len(target)):
            target[column] -= multiple * matrix[row, column]


@allocating_part
def finish(
    gram: Floats, low: Floats, high: Floats, dual: Floats, residual: Floats, tolerance: float
) -> None:
    """Move a feasible `dual` to the optimum, or towards it. Spoils `residual`."""
    rows = len(dual)
    free = np.empty(rows, np.int64)
    is_free = np.empty(rows, np.bool_)
    settled = np.empty(rows)  # the multipliers that `residual` accounts for
    count, present, shift = 0, 0, 1e-100
    for row in range(rows):
        settled[row] = dual[row]
        is_free[row] = low[row] < dual[row] < high[row]
        free[count] = row
        count += is_free[row]
        if low[row] < high[row]:
            present += 1
            shift += gram[row, row]
    shift /= present
    capacity = min(present, count + SPARE)
    factor = np.empty((capacity, FIRST + capacity))
    direction = np.empty(capacity)
    for place in range(count):
        _append(factor, free, place, gram, shift, residual[free[place]], direction)
    intercept = 0.0
    for _ in range(10 * present):
        if count > 0:
            intercept = _newton_direction(factor, count, direction)
            blocked = _advance(factor, free, count, direction, intercept, low, high, dual)
            if blocked >= 0:
                is_free[free[blocked]] = False
                _remove(factor, free, count, blocked)
                count -= 1
                continue
        entering, worst = -1, tolerance
        for row in range(rows):
            change = dual[row] - settled[row]
            if change != 0.0:
                subtract_row(gram, row, change, residual)
                residual[row] -= RIDGE * shift * change
                settled[row] = dual[row]
        for row in range(rows):
            gap = residual[row] - intercept
            room = high[row] - dual[row] if gap > 0 else dual[row] - low[row]
            violation = abs(gap) if room > 0 else 0.0
            if violation > worst and not is_free[row]:
                entering, worst = row, violation
        if entering < 0 or count == capacity:
            return
        free[count], is_free[entering] = entering, True
        _append(factor, free, count, gram, shift, residual[entering], direction)
        count += 1


@vector_part
def _append(
    factor: Floats,
    free: Ints,
    count: int,
    gram: Floats,
    shift: float,
    residual: float,
    column: Floats,
) -> None:
    """Extend a factor of `count` rows by the row `free[count]`. `column` is scratch."""
    row = free[count]
    for place in range(count):
        column[place] = gram[row, free[place]] + shift
    pivot, one = gram[row, row] + shift + RIDGE * shift, 1.0
    for place in range(count):
        entry = column[place] / factor[place, FIRST + place]
        factor[place, FIRST + count] = entry
        pivot -= entry * entry
        residual -= entry * factor[place, RESIDUALS]
        one -= entry * factor[place, ONES]
        for later in range(np.uint64(place + 1), np.uint64(count)):
            column[later] -= entry * factor[place, np.uint64(FIRST) + later]
    root = np.sqrt(max(pivot, RIDGE * shift))
    factor[count, FIRST + count] = root
    factor[count, RESIDUALS], factor[count, ONES] = residual / root, one / root


@vector_part
def _newton_direction(factor: Floats, count: int, direction: Floats) -> float:
    """Fill in the step to the optimum over the free rows, and return the intercept there."""
    together, squares = 0.0, 0.0
    for place in range(count):
        together += factor[place, RESIDUALS] * factor[place, ONES]
        squares += factor[place, ONES] * factor[place, ONES]
    intercept = together / squares
    for place in range(count - 1, -1, -1):
        rest = factor[place, RESIDUALS] - intercept * factor[place, ONES]
        for later in range(np.uint64(place + 1), np.uint64(count)):
            rest -= factor[place, np.uint64(FIRST) + later] * direction[later]
        direction[place] = rest / factor[place, FIRST + place]
    # Rounding must not move the sum of the multipliers, nor a row that is free on its own.
    total = 0.0
    for place in range(count - 1):
        total += direction[place]
    direction[count - 1] = -total
    return intercept


@vector_part
def _advance(
    factor: Floats,
    free: Ints,
    count: int,
    direction: Floats,
    intercept: float,
    low: Floats,
    high: Floats,
    dual: Floats,
) -> int:
    """Follow `direction` until a bound is met. Returns that row's place, or -1 for a full step."""
    step, blocked = 1.0, -1
    for place in range(count):
        row = free[place]
        room = (high[row] if direction[place] > 0 else low[row]) - dual[row]
        if abs(room) < step * abs(direction[place]):
            step, blocked = abs(room / direction[place]), place
    for place in range(count):
        row = free[place]
        dual[row] = min(max(dual[row] + step * direction[place], low[row]), high[row])
        if place == blocked:
            dual[row] = high[row] if direction[place] > 0 else low[row]
        gap = factor[place, RESIDUALS] - intercept * factor[place, ONES]
        factor[place, RESIDUALS] -= step * gap
    return blocked


@vector_part
def _remove(factor: Floats, free: Ints, count: int, leaving: int) -> None:
    """Delete a column, and rotate pairs of rows until the factor is triangular again."""
    for place in range(count):
        values = factor[place]
        for column in range(
            np.uint64(FIRST + max(leaving, place - 1)), np.uint64(FIRST + count - 1)
        ):
            values[column] = values[column + np.uint64(1)]
    for place in range(leaving, count - 1):
        free[place] = free[place + 1]
        upper, lower = factor[place], factor[place + 1]
        cosine, sine = upper[FIRST + place], lower[FIRST + place]
        length = np.sqrt(cosine * cosine + sine * sine)
        cosine, sine = cosine / length, sine / length
        for start, stop in ((0, FIRST), (FIRST + place, FIRST + count - 1)):
            for column in range(np.uint64(start), np.uint64(stop)):
                above, below = upper[column], lower[column]
                upper[column] = cosine * above + sine * below
                lower[column] = cosine * below - sine * above

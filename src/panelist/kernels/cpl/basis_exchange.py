"""Minimise the perceptron criterion by walking from vertex to vertex.

Each step takes the steepest edge and follows it through as many kinks as still lower the
criterion. Slightly perturbed margins keep vertices simple, so that no walk cycles.
"""

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.kernels.cpl.tableau import (
    EXACT,
    LOSS,
    PENALTY,
    PERTURBED,
    SMALLEST_PIVOT,
    Tableau,
    current_line,
    dot,
    flush,
    refine,
    reprice,
    stage_edge,
    subtract_lines,
    swap,
    unit_slope,
)
from panelist.kernels.runtime.jit import inline_kernel, kernel

UNFINISHED = -1
FLUSH_INTERVAL = 32
_WORST_DRIFT = 1e-10


@inline_kernel
def _steepest_edge(t: Tableau) -> tuple[int, float, float]:
    """The edge (-1 at the minimum), the direction along it, and how fast the criterion falls."""
    rows, level = len(t.basic), t.level[0]
    nonbasic, prices, slopes, lengths = t.nonbasic, t.prices, t.slopes, t.lengths
    chosen, direction, fall, steepness = -1, 0.0, 0.0, t.tolerance[0] ** 2
    for edge in range(len(nonbasic)):
        price, is_term = prices[nonbasic[edge]], nonbasic[edge] >= rows
        slope = slopes[LOSS, edge] + level * slopes[PENALTY, edge]
        backward = level * price * is_term
        forward = backward + price * (not is_term)
        gain = max(-slope - forward, slope - backward)
        if gain * abs(gain) > steepness * lengths[edge]:
            chosen, direction, fall = edge, -np.sign(slope), gain
            steepness = gain * gain / lengths[edge]
    return chosen, direction, fall


@kernel
def _line_search(
    t: Tableau, line: Floats, direction: float, fall: float, places: Ints, kinks: Floats
) -> int:
    """How many kinks the step reaches before the criterion stops falling; 0 if it never does.

    They are left in `places`, a heap with the last one on top. `kinks` (2, rows) is scratch.
    """
    rows, level = len(t.basic), t.level[0]
    basic, prices, sides, values = t.basic, t.prices, t.sides, t.values[PERTURBED]
    steps, rises = kinks[0], kinks[1]
    # A pass of its own has no branch to mispredict, and vectorises.
    for place in range(rows):
        rate = -direction * sides[place] * line[place]
        step = max(values[place] * sides[place], 0.0) / rate
        steps[place] = step if rate > SMALLEST_PIVOT else np.inf
    count, total, reach = 0, 0.0, np.inf
    for place in range(rows):
        step = steps[place]
        if step >= reach:
            continue
        rate = abs(line[place])
        rises[place] = rate * prices[basic[place]] * (2 * level if basic[place] >= rows else 1.0)
        total += rises[place]
        slot = count
        count += 1
        while slot > 0 and steps[places[(slot - 1) // 2]] < step:
            places[slot] = places[(slot - 1) // 2]
            slot = (slot - 1) // 2
        places[slot] = place
        while count > 1 and total - rises[places[0]] >= fall:
            total -= rises[places[0]]
            count -= 1
            moved, slot, child = places[count], 0, 1
            while child < count:
                child += child + 1 < count and steps[places[child + 1]] > steps[places[child]]
                if steps[places[child]] <= steps[moved]:
                    break
                places[slot] = places[child]
                slot, child = child, 2 * child + 1
            places[slot] = moved
        if total >= fall:
            reach = steps[places[0]]
    return count if total >= fall else 0


@kernel
def cross(t: Tableau, places: Ints, amounts: Floats) -> None:
    """Move the basic variables at `places` to the other side of their kinks."""
    rows, count = len(t.basic), t.pending[0]
    table, lines, basic, sides = t.table, t.pending_edges, t.basic, t.sides
    for part in range(2):
        slopes, crossed = t.slopes[part], False
        for k in range(count):
            amounts[k] = 0.0
        for place in places:
            if (basic[place] >= rows) != part:
                continue
            crossed = True
            sides[place] *= -1
            change = sides[place] * t.prices[basic[place]] * (1 + part)
            for edge in range(len(slopes)):
                slopes[edge] += change * table[edge, place]
            for k in range(count):
                amounts[k] += change * lines[k, place]
        if crossed:
            subtract_lines(slopes, t.pending_factors, amounts, count)


@kernel
def _update_lengths(t: Tableau, edge: int, rates: Floats, amounts: Floats) -> None:
    """Follow the newest exchange in the edges' lengths, through their products with its edge."""
    count = t.pending[0] - 1
    line, factors = t.pending_edges[count], t.pending_factors[count]
    products, lengths = t.pending_products[count], t.lengths
    if not t.known[edge]:
        for other in range(len(rates)):
            t.gram[edge, other] = (
                t.gram[other, edge] if t.known[other] else dot(t.table[edge], t.table[other])
            )
        t.known[edge] = True
    current_line(products, t.gram, t.pending_products, t.pending_factors, edge, amounts[:count])
    for k in range(count):
        amounts[k] = t.pending_products[k, edge]
    subtract_lines(products, t.pending_factors, amounts, count)
    half = dot(line, line) / 2
    for other in range(len(rates)):
        products[other] += rates[other] - half * factors[other]
        lengths[other] = max(1.0, lengths[other] - 2 * factors[other] * products[other])


@kernel
def descend(t: Tableau, limit: int | np.int64, track_lengths: np.bool_) -> int:
    """Walk to the minimum and count the exchanges; UNFINISHED once `limit` of them are pending.

    After a walk that does not track lengths, flush before one that does. Callers pass NumPy
    scalars, because each Python constant would compile the kernel again.
    """
    rows, edges = len(t.basic), len(t.nonbasic)
    rates, amounts = np.empty(edges), np.empty(limit)
    places, kinks = np.empty(rows, np.int64), np.empty((2, rows))
    values, slopes = t.values, t.slopes
    exchanges = 0
    while True:
        edge, direction, fall = _steepest_edge(t)
        if edge < 0:
            return exchanges
        if t.pending[0] >= limit:
            return UNFINISHED
        line = stage_edge(t, edge, amounts)
        flat = t.tolerance[0] * np.sqrt(t.lengths[edge]) / 2
        reached = _line_search(t, line, direction, fall - flat, places, kinks)
        if reached == 0:
            # The criterion is bounded below, so an endless fall is rounding: close this edge.
            t.lengths[edge] = np.inf
            continue
        cross(t, places[1:reached], amounts)
        place = places[0]
        for kind in range(2):
            step = -values[kind, place] / line[place]
            moving = values[kind]
            for other in range(rows):
                moving[other] += step * line[other]
            moving[place] = step
        entering, leaving = t.nonbasic[edge], t.basic[place]
        gained = unit_slope(t.prices[entering], entering >= rows, direction)
        lost = unit_slope(t.prices[leaving], leaving >= rows, t.sides[place])
        t.sides[place] = direction
        swap(t, edge, place, rates, amounts)
        factors = t.pending_factors[t.pending[0] - 1]
        for part in range(2):
            own = gained * ((entering >= rows) == part)
            change = own - lost * ((leaving >= rows) == part)
            along = slopes[part, edge] + change * rates[edge] + own
            for other in range(edges):
                slopes[part, other] += change * rates[other] - along * factors[other]
        if track_lengths:
            _update_lengths(t, edge, rates, amounts)
        exchanges += 1


@kernel
def minimise(t: Tableau, rounds: int) -> bool:
    """Descend until freshly computed slopes confirm the minimum.

    False asks for a new factorisation: rounding has built up, or `rounds` did not suffice.
    """
    for _ in range(rounds):
        flush(t)
        if not refine(t) <= _WORST_DRIFT:
            return False
        reprice(t)
        if descend(t, np.int64(FLUSH_INTERVAL), np.bool_(True)) == 0:
            return True
    return False


@kernel
def criterion(t: Tableau) -> float:
    """The criterion at the current vertex."""
    rows, total = len(t.basic), 0.0
    for place in range(rows):
        value, price = t.values[EXACT, place], t.prices[t.basic[place]]
        total += price * (t.level[0] * abs(value) if t.basic[place] >= rows else max(value, 0.0))
    return total

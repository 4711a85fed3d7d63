"""The basis of the perceptron criterion's linear programme, and the algebra of exchanging it.

A variable is a row's shortfall, 1 - y·score (numbered first), or a term's weight. Each costs a
convex function with one kink, at zero, so every basis is feasible. There are as many nonbasic
variables, which sit on their kinks, as there are terms.

An exchange changes the table by one outer product. Those stay pending, and only the line that
is needed is brought up to date, so a short excursion is cheap and costs nothing to undo.
"""

from typing import NamedTuple

import numpy as np

from panelist.arrays import Bools, Floats, Ints
from panelist.kernels.runtime.jit import inline_kernel, kernel, vector_kernel

LOSS, PENALTY = 0, 1
PERTURBED, EXACT = 0, 1
SMALLEST_PIVOT = 1e-9
_ROUNDING = 1e-11
_SLAB = 96


class Tableau(NamedTuple):
    design: Floats  # (terms, rows) a shortfall's change for each unit of weight
    prices: Floats  # (variables,) α of a row, γ of a term
    targets: Floats  # (2, rows) the margins asked for: perturbed to break ties, and exact
    level: Floats  # (1,) λ
    tolerance: Floats  # (1,) slopes below this, for each unit of an edge's length, are flat
    basic: Ints  # (rows,) variables
    nonbasic: Ints  # (edges,) variables, as many as terms; moving one off its kink is an edge
    values: Floats  # (2, rows) of the basic variables, for both targets
    sides: Floats  # (rows,) ±1, the side of its kink that each basic variable is on
    slopes: Floats  # (2, edges) of the basic variables' loss and penalty along each edge
    lengths: Floats  # (edges,) squared
    table: Floats  # (edges, rows) each basic variable's change along each edge
    gram: Floats  # (edges, edges) products of the table's lines, where `known`
    known: Bools  # (edges,)
    pending: Ints  # (1,) exchanges that `table` and `gram` do not show yet
    pending_edges: Floats  # (capacity, rows)
    pending_factors: Floats  # (capacity, edges)
    pending_products: Floats  # (capacity, edges)


@vector_kernel
def dot(left: Floats, right: Floats) -> float:
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@vector_kernel
def subtract_lines(target: Floats, lines: Floats, amounts: Floats, count: int) -> None:
    """Subtract `amounts` of the first `count` lines, four at a time to spare memory traffic."""
    whole = count - count % 4
    for k in range(0, whole, 4):
        a, b, c, d = amounts[k], amounts[k + 1], amounts[k + 2], amounts[k + 3]
        for i in range(len(target)):
            target[i] -= (
                a * lines[k, i] + b * lines[k + 1, i] + c * lines[k + 2, i] + d * lines[k + 3, i]
            )
    for k in range(whole, count):
        a = amounts[k]
        for i in range(len(target)):
            target[i] -= a * lines[k, i]


@kernel
def current_line(
    target: Floats, stale: Floats, lines: Floats, across: Floats, index: int, amounts: Floats
) -> None:
    """Line `index` of stale - acrossᵀ·lines, over the first len(amounts) outer products."""
    for i in range(len(target)):
        target[i] = stale[index, i]
    for k in range(len(amounts)):
        amounts[k] = across[k, index]
    subtract_lines(target, lines, amounts, len(amounts))


@inline_kernel
def unit_slope(price: float, is_term: bool, side: float) -> float:
    """The slope of a variable's own cost on one side of its kink, before λ."""
    return price if side > 0 else -price * is_term


@kernel
def stage_edge(t: Tableau, edge: int, amounts: Floats) -> Floats:
    """An edge's current line, written where the next exchange will keep it."""
    count = t.pending[0]
    line = t.pending_edges[count]
    current_line(line, t.table, t.pending_edges, t.pending_factors, edge, amounts[:count])
    return line


@kernel
def swap(t: Tableau, edge: int, place: int, rates: Floats, amounts: Floats) -> None:
    """Make the staged edge's variable basic at `place`; `rates` gets the table's old line there."""
    count = t.pending[0]
    line, factors = t.pending_edges[count], t.pending_factors[count]
    current_line(rates, t.table.T, t.pending_factors, t.pending_edges, place, amounts[:count])
    inverse = 1 / line[place]
    for other in range(len(rates)):
        factors[other] = rates[other] * inverse
    factors[edge] -= inverse
    line[place] += 1
    t.basic[place], t.nonbasic[edge] = t.nonbasic[edge], t.basic[place]
    t.pending[0] += 1


@kernel
def flush(t: Tableau) -> None:
    """Write the pending exchanges into the table."""
    count = t.pending[0]
    if count == 0:
        return
    # BLAS multiplies several times faster than a loop; slabs keep its result in the cache.
    table, factors = t.table, t.pending_factors
    for first in range(0, len(table), _SLAB):
        slab = np.empty((min(_SLAB, len(table) - first), count))
        for edge in range(len(slab)):
            t.known[first + edge] = False
            for k in range(count):
                slab[edge, k] = factors[k, first + edge]
        changes = np.dot(slab, t.pending_edges[:count])
        for edge in range(len(slab)):
            line, change = table[first + edge], changes[edge]
            for place in range(len(line)):
                line[place] -= change[place]
    t.pending[0] = 0


@kernel
def refine(t: Tableau) -> float:
    """Correct the values against the design; returns the relative error that had built up."""
    rows = len(t.basic)
    shortfalls = np.empty(rows)
    amounts = np.empty(len(t.design))
    drift = 0.0
    for kind in range(2):
        values = t.values[kind]
        size = 1.0
        for term in range(len(t.design)):
            amounts[term] = 0.0
        for place in range(rows):
            shortfalls[place] = t.targets[kind, place]
            if t.basic[place] >= rows:
                amounts[t.basic[place] - rows] = -values[place]
                size += abs(values[place])
        subtract_lines(shortfalls, t.design, amounts, len(t.design))
        for place in range(rows):
            if t.basic[place] < rows:
                values[place] = shortfalls[t.basic[place]]
        for edge in range(len(t.nonbasic)):
            amounts[edge] = shortfalls[t.nonbasic[edge]] if t.nonbasic[edge] < rows else 0.0
            drift = max(drift, abs(amounts[edge]) / size)
        subtract_lines(values, t.table, amounts, len(t.nonbasic))
    return drift


@kernel
def reprice(t: Tableau) -> None:
    """Compute sides, slopes and lengths afresh from a table with nothing pending."""
    rows = len(t.basic)
    own = np.zeros((2, rows))
    for place in range(rows):
        if t.values[PERTURBED, place] * t.sides[place] < -_ROUNDING:
            t.sides[place] *= -1
        is_term = t.basic[place] >= rows
        own[int(is_term), place] = unit_slope(t.prices[t.basic[place]], is_term, t.sides[place])
    for edge in range(len(t.nonbasic)):
        line = t.table[edge]
        t.lengths[edge] = 1 + dot(line, line)
        for part in range(2):
            t.slopes[part, edge] = dot(line, own[part])
    size = dot(own[LOSS], own[LOSS]) + t.level[0] ** 2 * dot(own[PENALTY], own[PENALTY])
    t.tolerance[0] = _ROUNDING * np.sqrt(size)


@kernel
def factorise(t: Tableau, is_basic: Bools) -> None:
    """Build the table from the design, for as much of the basis `is_basic` as is independent."""
    rows, edges = len(t.basic), len(t.nonbasic)
    rates, amounts = np.empty(edges), np.empty(len(t.pending_edges))
    t.pending[0] = 0
    for row in range(rows):
        t.basic[row] = row
        t.sides[row] = 1.0
        t.values[PERTURBED, row] = t.values[EXACT, row] = 0.0
    for edge in range(edges):
        t.known[edge] = False
        t.nonbasic[edge] = rows + edge
        for row in range(rows):
            t.table[edge, row] = t.design[edge, row]
    for edge in range(edges):
        if not is_basic[t.nonbasic[edge]]:
            continue
        line = stage_edge(t, edge, amounts)
        chosen, largest = -1, SMALLEST_PIVOT
        for place in range(rows):
            if abs(line[place]) > largest and not is_basic[t.basic[place]]:
                chosen, largest = place, abs(line[place])
        if chosen >= 0:
            swap(t, edge, chosen, rates, amounts)
        if t.pending[0] == 16:
            flush(t)
    flush(t)
    refine(t)

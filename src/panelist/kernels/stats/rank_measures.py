"""Each term's own weighted rank correlation and concordance, from ranks that are computed once."""

import numpy as np

from panelist.arrays import Array, Floats, Ints
from panelist.kernels.runtime.jit import kernel


@kernel
def rank_correlations(ranks: Array, weights: Ints, signal: Floats) -> Floats:
    """The correlation of each term's mid-ranks with `signal`, of weighted mean 0 and length 1."""
    terms, rows = ranks.shape
    correlations, middle = np.zeros(terms), np.empty(rows)
    copies = np.zeros(rows, np.int64)
    total = 0
    for row in range(rows):
        total += weights[row]
    for term in range(terms):
        for row in range(rows):
            copies[ranks[term, row]] += weights[row]
        below, squares, together = 0, 0.0, 0.0
        for rank in range(rows):
            tied, copies[rank] = copies[rank], 0
            middle[rank] = 2 * below + tied - total
            squares += tied * middle[rank] ** 2
            below += tied
        for row in range(rows):
            together += weights[row] * signal[row] * middle[ranks[term, row]]
        if squares > 0.0:
            correlations[term] = together / np.sqrt(squares)
    return correlations


@kernel
def folded_concordances(ranks: Array, weights: Ints, rows_met: Ints, changes: Ints) -> Floats:
    """max(C, 1 − C) of each term, by Harrell's count in whole numbers; tied values count half.

    Each of `rows_met` in turn joins the rivals (a change of 1), leaves them (−1), or has its event
    and is compared with them (0).
    """
    terms, rows = ranks.shape
    concordances = np.empty(terms)
    # Copies by rank; `below` is a Fenwick tree.
    below, tied = np.empty(rows + 1, np.int64), np.empty(rows + 1, np.int64)
    for term in range(terms):
        for rank in range(rows + 1):
            below[rank] = tied[rank] = 0
        copies = won = pairs = 0
        for place in range(len(rows_met)):
            weight, rank = weights[rows_met[place]], int(ranks[term, rows_met[place]])
            if changes[place]:
                weight *= changes[place]
                tied[rank] += weight
                copies, node = copies + weight, rank + 1
                while node <= rows:
                    below[node] += weight
                    node += node & -node
            else:
                wins, node = tied[rank], rank
                while node > 0:
                    wins += 2 * below[node]
                    node &= node - 1
                won, pairs = won + weight * wins, pairs + weight * 2 * copies
        concordances[term] = max(won, pairs - won) / pairs if pairs else 0.5
    return concordances

"""Each term's own weighted AUC, from ranks that are computed once."""

import numpy as np

from panelist.arrays import Array, Floats, Ints
from panelist.kernels.runtime.jit import kernel


@kernel
def folded_aucs(ranks: Array, positives: Ints, negatives: Ints, weights: Ints) -> Floats:
    """max(AUC, 1 − AUC) of each row of `ranks` (terms, rows), in which equal values share a rank.

    Pairs are counted in whole numbers, so equal AUCs are exactly equal.
    """
    terms, rows = ranks.shape
    aucs = np.empty(terms)
    at_rank, wins = np.zeros(rows, np.int64), np.empty(rows, np.int64)
    for term in range(terms):
        for row in negatives:
            at_rank[ranks[term, row]] += weights[row]
        below = 0
        for rank in range(rows):
            tied = at_rank[rank]
            wins[rank], at_rank[rank] = 2 * below + tied, 0
            below += tied
        won = pairs = 0
        for row in positives:
            won += weights[row] * wins[ranks[term, row]]
            pairs += weights[row] * 2 * below
        aucs[term] = max(won, pairs - won) / pairs
    return aucs

"""The linear support vector machine: its weights, and its margins on rows left out."""

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.kernels.runtime.jit import vector_kernel
from panelist.kernels.svm.dual import TOLERANCE, solve


@vector_kernel
def linear_weights(
    gram: Floats, columns: Floats, terms: Ints, signs: Floats, limit: Floats, dual: Floats
) -> tuple[Floats, float]:
    """Optimise `dual` in place; return the weights of `terms`, whose Gram matrix is `gram`.

    Also returns the intercept. Where classes overlap the best weights can all be zero, and they
    are then exactly zero.
    """
    fitted, intercept = solve(gram, signs, limit, dual)
    weights, level = np.zeros(len(terms)), flat_level(fitted, limit, dual)
    if not np.isnan(level):
        return weights, intercept + level
    for place in range(len(terms)):
        term, total = terms[place], 0.0
        for row in range(len(dual)):
            total += columns[term, row] * dual[row]
        weights[place] = total
    return weights, intercept


@vector_kernel
def flat_level(fitted: Floats, limit: Floats, dual: Floats) -> float:
    """The one value that the rows are fitted, but for the solver's error; NaN if they differ."""
    lowest, highest, largest = np.inf, -np.inf, 0.0
    for row in range(len(dual)):
        if limit[row] != 0.0:
            lowest, highest = min(lowest, fitted[row]), max(highest, fitted[row])
            largest = max(largest, abs(dual[row]))
    return highest if highest - lowest <= 10 * TOLERANCE * min(largest, 1.0) else np.nan


@vector_kernel
def leave_one_out(gram: Floats, signs: Floats, limit: Floats) -> Floats:
    """Each row's decision value from a fit without it, restarted from the fit to all rows."""
    rows = len(signs)
    full, dual = np.zeros(rows), np.empty(rows)
    margins, intercept = solve(gram, signs, limit, full)
    is_pinned = False  # with no free row, any row may be what bounds the intercept
    for row in range(rows):
        is_pinned |= 0 < abs(full[row]) < abs(limit[row])
    for row in range(rows):
        margins[row] += intercept
        if full[row] == 0.0 and is_pinned:
            continue
        for other in range(rows):
            dual[other] = full[other]
        own_limit, limit[row] = limit[row], 0.0
        fitted, own_intercept = solve(gram, signs, limit, dual)
        margins[row], limit[row] = fitted[row] + own_intercept, own_limit
    return margins


@vector_kernel
def fold_errors(gram: Floats, signs: Floats, limit: Floats, folds: Ints, duals: Floats) -> Floats:
    """1 for each row that the fit without its fold gets wrong. `duals` holds each fold's start."""
    wrong = np.zeros(len(signs))
    for fold in range(len(duals)):
        fitted, intercept = solve(gram, signs, without_fold(limit, folds, fold), duals[fold])
        for row in range(len(signs)):
            if folds[row] == fold:
                wrong[row] = (fitted[row] + intercept > 0) != (signs[row] > 0)
    return wrong


@vector_kernel
def without_fold(limit: Floats, folds: Ints, fold: int) -> Floats:
    remaining = np.empty(len(limit))
    for row in range(len(limit)):
        remaining[row] = 0.0 if folds[row] == fold else limit[row]
    return remaining

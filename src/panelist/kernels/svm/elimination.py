"""The steps of recursive feature elimination around linear support vector machines."""

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.kernels.runtime.jit import vector_kernel
from panelist.kernels.svm.active_set import subtract_row
from panelist.kernels.svm.linear import linear_weights, without_fold

NEGLIGIBLE_SHARE = 1e-12  # of the squared length of the weights: below the solver's accuracy
TIE = 1e-9


@vector_kernel
def score_terms(
    gram: Floats,
    columns: Floats,
    terms: Ints,
    signs: Floats,
    limit: Floats,
    dual: Floats,
    folds: Ints,
) -> Floats:
    """Each term's share of the squared weights; with several folds, its mean / SD over them.

    `dual` is left at the optimum for all rows, which is where each fold's fit starts.
    """
    scores = _shares(linear_weights(gram, columns, terms, signs, limit, dual)[0])
    count = 0
    for row in range(len(folds)):
        count = max(count, folds[row] + 1)
    if count < 2:
        return scores
    means, squares, start = np.zeros(len(terms)), np.zeros(len(terms)), np.empty(len(dual))
    for fold in range(count):
        for row in range(len(dual)):
            start[row] = dual[row]
        remaining = without_fold(limit, folds, fold)
        shares = _shares(linear_weights(gram, columns, terms, signs, remaining, start)[0])
        for place in range(len(terms)):
            change = shares[place] - means[place]
            means[place] += change / (fold + 1)
            squares[place] += change * (shares[place] - means[place])
    for place in range(len(terms)):
        spread = max(np.sqrt(squares[place] / (count - 1)), 1e-5 * means[place])
        scores[place] = means[place] / spread if spread > 0 else 0.0
    return scores


@vector_kernel
def _shares(weights: Floats) -> Floats:
    total = 0.0
    for place in range(len(weights)):
        total += weights[place] * weights[place]
    for place in range(len(weights)):
        square = weights[place] * weights[place]
        weights[place] = square / total if square > NEGLIGIBLE_SHARE * total else 0.0
    return weights


@vector_kernel
def eliminate(
    gram: Floats,
    columns: Floats,
    terms: Ints,
    feature_of_term: Ints,
    signs: Floats,
    limit: Floats,
    dual: Floats,
    folds_of_step: Ints,
) -> Ints:
    """Remove the worst feature once for each row of `folds_of_step`; return them in that order.

    Consumes `gram` and `terms`, which must rise. Of tied features the last one goes.
    """
    removed = np.empty(len(folds_of_step), np.int64)
    count = len(terms)
    for step in range(len(removed)):
        scores = score_terms(gram, columns, terms[:count], signs, limit, dual, folds_of_step[step])
        lowest, best_term = np.inf, 0.0
        for place in range(count):
            feature = feature_of_term[terms[place]]
            best_term = max(best_term, scores[place])
            if place + 1 == count or feature_of_term[terms[place + 1]] != feature:
                if best_term <= lowest * (1 + TIE):
                    lowest, removed[step] = best_term, feature
                best_term = 0.0
        kept = 0
        for place in range(count):
            term = terms[place]
            if feature_of_term[term] == removed[step]:
                for row in range(len(signs)):
                    subtract_row(columns, term, columns[term, row], gram[row])
            else:
                terms[kept] = term
                kept += 1
        count = kept
    return removed

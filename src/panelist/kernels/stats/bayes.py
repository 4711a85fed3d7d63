"""Naive Bayes, a term at a time. `order` (terms, rows) sorts each term's values.

A term adds constant + u × (slope + u × curvature) to the log odds, with u = (value - origin) ×
factor. Those five numbers are its curve.
"""

import numpy as np

from panelist.arrays import Bools, Floats, Ints
from panelist.kernels.runtime.jit import kernel

Moments = tuple[float, float, float]  # of one class: count, mean, sum of squared deviations
Values = tuple[int, float, float]  # the number of distinct values, the lowest, the highest
Curve = tuple[float, float, float, float, float]  # origin, factor, constant, slope, curvature


@kernel
def fit_curves(columns: Floats, order: Ints, y: Ints, weights: Floats) -> tuple[Floats, Bools]:
    """The curves (5, terms), and which terms are two-valued."""
    curves, two_valued = np.empty((5, len(columns))), np.empty(len(columns), np.bool_)
    for term in range(len(columns)):
        values, negatives, positives = _describe(columns[term], order[term], y, weights)
        curve = _curve(values, negatives, positives)
        for part in range(5):
            curves[part, term] = curve[part]
        two_valued[term] = values[0] == 2
    return curves, two_valued


@kernel
def left_out_evidence(columns: Floats, order: Ints, y: Ints, weights: Floats) -> Floats:
    """Each row's log likelihood ratio under the curves fitted without it."""
    terms, rows = columns.shape
    evidence = np.zeros(rows)
    for term in range(terms):
        column, ranked = columns[term], order[term]
        (distinct, low, high), all_negatives, all_positives = _describe(column, ranked, y, weights)
        for place in range(rows):
            row = ranked[place]
            value = column[row]
            if place == 0 or place == rows - 1:
                # The range may change, and subtracting an outlier would cost every digit.
                others = ranked[1:] if place == 0 else ranked[:-1]
                values, negatives, positives = _describe(column, others, y, weights)
            else:
                is_alone = column[ranked[place - 1]] < value < column[ranked[place + 1]]
                values = (distinct - is_alone, low, high)
                negatives = all_negatives if y[row] else _add(all_negatives, value, -weights[row])
                positives = _add(all_positives, value, -weights[row]) if y[row] else all_positives
            origin, factor, constant, slope, curvature = _curve(values, negatives, positives)
            u = (value - origin) * factor
            if values[0] == 2:
                u = min(max(u, 0.0), 1.0)
            evidence[row] += constant + u * (slope + u * curvature)
    return evidence


@kernel
def _add(moments: Moments, value: float, weight: float) -> Moments:
    count, mean, squares = moments
    count += weight
    if count == 0:
        return 0.0, 0.0, 0.0
    new_mean = mean + (value - mean) * (weight / count)
    return count, new_mean, squares + weight * (value - mean) * (value - new_mean)


@kernel
def _describe(
    column: Floats, ranked: Ints, y: Ints, weights: Floats
) -> tuple[Values, Moments, Moments]:
    negatives = positives = (0.0, 0.0, 0.0)
    distinct, previous = 0, -np.inf
    for row in ranked:
        distinct += column[row] > previous
        previous = column[row]
        if y[row]:
            positives = _add(positives, column[row], weights[row])
        else:
            negatives = _add(negatives, column[row], weights[row])
    return (distinct, column[ranked[0]], previous), negatives, positives


@kernel
def _curve(values: Values, negatives: Moments, positives: Moments) -> Curve:
    distinct, low, high = values
    count0, mean0, squares0 = negatives
    count1, mean1, squares1 = positives
    if distinct < 2 or count0 == 0 or count1 == 0:
        return 0.0, 0.0, 0.0, 0.0, 0.0
    if distinct == 2:
        factor = 1 / (high - low)
        rate0 = (count0 * (mean0 - low) * factor + 1) / (count0 + 2)
        rate1 = (count1 * (mean1 - low) * factor + 1) / (count1 + 2)
        at_low = np.log((1 - rate1) / (1 - rate0))
        return low, factor, at_low, np.log(rate1 / rate0) - at_low, 0.0
    least_variance = ((high - low) / (distinct - 1) / 6) ** 2
    variance0 = max(squares0 / count0, least_variance)
    ratio = variance0 / max(squares1 / count1, least_variance)
    factor = 1 / np.sqrt(variance0)
    apart = (mean1 - mean0) * factor
    return mean0, factor, (np.log(ratio) - ratio * apart**2) / 2, ratio * apart, (1 - ratio) / 2

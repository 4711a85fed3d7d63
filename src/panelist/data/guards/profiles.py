"""Features on one robust scale, on which the guards compare samples."""

import numpy as np

from panelist.arrays import Floats


def normal_scores(values: Floats) -> Floats:
    """Centred normal scores (columns, samples) of mid-ranks, with 0 for a gap.

    They are not rescaled, so a column that is nearly constant counts for little.
    """
    from scipy.special import ndtri

    order = np.argsort(values, axis=1)
    ordered = np.take_along_axis(values, order, axis=1)
    place = np.arange(values.shape[1])
    changes = ordered[:, 1:] != ordered[:, :-1]
    edge = np.ones((len(values), 1), bool)
    first = np.maximum.accumulate(np.where(np.hstack([edge, changes]), place, 0), axis=1)
    ends = np.where(np.hstack([changes, edge]), place, len(place))
    last = np.minimum.accumulate(ends[:, ::-1], axis=1)[:, ::-1]
    is_known = ~np.isnan(ordered)
    known = np.maximum(is_known.sum(axis=1, keepdims=True), 1)
    in_order = ndtri(np.where(is_known, (first + last + 1) / (2 * known), 0.5))
    in_order -= is_known * in_order.sum(axis=1, keepdims=True) / known
    scores = np.empty(values.shape)
    np.put_along_axis(scores, order, in_order, axis=1)
    return scores

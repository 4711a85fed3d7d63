"""Risk sets, and cumulative hazards."""

import numpy as np

from panelist.arrays import Array, Floats
from panelist.outcomes.base import Order


def at_risk(order: Order, weights: Array, at: Floats) -> Floats:
    """The weight of the rows that have entered before each time, and are followed up to it."""

    def from_then_on(times: Floats) -> Floats:
        falling = np.argsort(-times)
        sums = np.append(0.0, np.cumsum(weights[falling], dtype=np.float64))
        return sums[np.searchsorted(-times[falling], -at, "right")]

    followed = from_then_on(order.time)
    return followed if order.entry is None else followed - from_then_on(order.entry)


def cumulative_hazard(
    order: Order, weights: Array, at: Floats, relative: Floats | float = 1.0
) -> Floats:
    """Breslow's baseline for these `relative` hazards; without them, Nelson and Aalen's."""
    failing = np.flatnonzero(weights * order.event)
    times, moment = np.unique(order.time[failing], return_inverse=True)
    weighted = weights * relative
    # Rounding may leave less than the events themselves, where later entrants outweigh them.
    total = np.maximum(at_risk(order, weighted, times), np.bincount(moment, weighted[failing]))
    steps = np.bincount(moment, weights[failing]) / total
    return np.append(0.0, np.cumsum(steps))[np.searchsorted(times, at, "right")]


def martingale_residuals(
    order: Order, weights: Array, strata: Array | None = None, relative: Floats | float = 1.0
) -> Floats:
    """Each row's event, less what the baseline of its stratum expects while it is at risk."""
    count, expected = len(order.time), np.zeros(len(order.time))
    spans = np.array([order.time, np.full(count, -np.inf) if order.entry is None else order.entry])
    for rows in [True] if strata is None else (strata == each for each in np.unique(strata)):
        last, first = cumulative_hazard(order, weights * rows, spans, relative)
        expected += (last - first) * rows
    return order.event - expected * relative

"""Cumulative hazards."""

import numpy as np

from panelist.arrays import Array, Floats, Ints


def from_here_on(values: Array) -> Floats:
    """Sums over each entry of the first axis and all later ones."""
    return np.cumsum(values[::-1], axis=0, dtype=np.float64)[::-1]


def cumulative_hazard(
    time: Floats, event: Ints, weights: Array, at: Floats, relative: Floats | float = 1.0
) -> Floats:
    """Breslow's baseline for these `relative` hazards; without them, Nelson and Aalen's."""
    times, moment = np.unique(time, return_inverse=True)
    events = np.bincount(moment, weights * event)
    at_risk = from_here_on(np.bincount(moment, weights * relative))
    steps = np.divide(events, at_risk, out=np.zeros(len(times)), where=events > 0)
    return np.append(0.0, np.cumsum(steps))[np.searchsorted(times, at, "right")]

"""The measures of a cumulative incidence that differ from those of survival."""

from dataclasses import astuple

import numpy as np
from scipy.optimize import least_squares

from panelist.arrays import Floats
from panelist.kinds.survival.measures import Judged, log_hazard
from panelist.kinds.survival.outcome import COMPETING
from panelist.outcomes.base import Order
from panelist.validation.intervals import Interval


def wolbers_c(judged: Judged, horizon: float, risk: Floats) -> Interval | None:
    """An event by the horizon should outrank all who outlive it or had the other event before."""
    own, failed = judged.own, judged.states(horizon, risk)[0]
    weights, competed = judged.table.unobserved[judged.sample], own.event == COMPETING
    later = judged.pairs(risk, own.order, np.array([failed * weights**2, np.ones(len(risk))]))
    # Back in time, the event comes first. Those who competed at its very time are counted above.
    backwards = Order(-own.time, failed | competed)
    return judged.concordance(later, judged.pairs(risk, backwards, weights * [failed, competed]))


def calibration_line(
    judged: Judged, horizon: float, risk: Floats
) -> tuple[Interval | None, Interval | None]:
    """The intercept at a slope of 1, and the slope, on the scale of log(−log(1 − risk)).

    They are fitted to pseudo-observations; with late entry, which biases those, to weighted states.
    """
    (failed, weights), table = judged.states(horizon, risk), judged.table
    if weights is None or not (observed := table.risk_by(horizon)):
        return None, None
    seen = failed.astype(np.float64)
    if judged.own.entry is None:
        seen = observed + len(table.outcome) * table.influence(horizon)[judged.sample]
        weights = np.ones(len(risk))
    predictor, ones = log_hazard(risk), np.ones(len(risk))
    both = np.array([ones, predictor - predictor.mean()])
    intercept, slope = (
        _last_coefficient(judged, terms, predictor, seen, weights * judged.share)
        for terms in (both[:1], both)
    )
    return intercept, slope and Interval(*(1 + each for each in astuple(slope)))


def _last_coefficient(
    judged: Judged, terms: Floats, offset: Floats, seen: Floats, weights: Floats
) -> Interval | None:
    """By least squares, with a sandwich interval. None where it has no finite value."""

    def misses(point: Floats) -> Floats:
        return np.sqrt(weights) * (seen + np.expm1(-hazards(point)))

    def hazards(point: Floats) -> Floats:
        return np.exp(np.minimum(offset + point @ terms, 50))

    def slopes(point: Floats) -> Floats:
        return -(terms * np.sqrt(weights) * hazards(point) * np.exp(-hazards(point))).T

    fit = least_squares(misses, np.zeros(len(terms)), slopes, method="lm", ftol=1e-15, xtol=1e-12)
    information = fit.jac.T @ fit.jac
    if not fit.success or np.linalg.eigvalsh(information)[0] < 1e-8:
        return None
    influence = np.linalg.solve(information, fit.jac.T * fit.fun)[-1]
    return judged.whose.around(fit.x[-1], influence)

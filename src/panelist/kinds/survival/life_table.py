"""Aalen and Johansen's estimate of a risk. Without competing events it is Kaplan and Meier's."""

from functools import cached_property

import numpy as np
from msgspec import Struct

from panelist.arrays import Floats
from panelist.kinds.survival.hazards import at_risk
from panelist.kinds.survival.outcome import CENSORED, COMPETING, EVENT, Survival
from panelist.validation.intervals import Z


class SurvivalCurve(Struct, frozen=True):
    """An entry for each distinct time. The curve is 1 before the first, and steps at each."""

    time: list[float]
    survival: list[float]  # one less the risk of the event
    low: list[float]  # Greenwood's 95% limits, on the log–log scale
    high: list[float]
    censored: list[int]
    median: float | None  # None where the curve stays above a half


class LifeTable:
    """Its arrays have an entry for each distinct time. At a tie, events precede censoring."""

    def __init__(self, outcome: Survival, weights: Floats | None = None) -> None:
        self.outcome, weights = outcome, np.ones(len(outcome)) if weights is None else weights
        self.times, self._moment = np.unique(outcome.time, return_inverse=True)
        self.censored, self.events, competing = (
            np.bincount(self._moment, weights * (outcome.event == code))
            for code in (CENSORED, EVENT, COMPETING)
        )
        self.ended = self.events + competing
        self.at_risk = np.maximum(
            at_risk(outcome.order, weights, self.times), self.ended + self.censored
        )
        self.free = np.cumprod(1 - self.ended / self.at_risk)  # of either event
        self.mass = np.append(1.0, self.free[:-1]) / self.at_risk  # that one event carries off
        self.risk = np.cumsum(self.mass * self.events).clip(0, 1)

    def _by(self, horizon: float, values: Floats, at_first: float = 0.0) -> float:
        return float(np.append(at_first, values)[np.searchsorted(self.times, horizon, "right")])

    def risk_by(self, horizon: float) -> float | None:
        """None if follow-up ends earlier with someone still free of events."""
        is_known = self.times[-1] >= horizon or self.free[-1] < 1e-12
        return self._by(horizon, self.risk) if is_known else None

    @cached_property
    def _per_survivor(self) -> Floats:
        left = self.at_risk - self.ended
        return np.divide(1, left, out=np.zeros(len(left)), where=left > 1e-9)

    @property
    def variance(self) -> Floats:
        """Of `risk`, by the delta method."""
        risk, rate = self.risk, self.ended / self.at_risk * self._per_survivor
        joint = self.mass * self.events / self.at_risk
        own = joint * self.mass * (self.at_risk - self.events)
        linear = np.cumsum(rate * risk + joint)
        constant = np.cumsum(rate * risk**2 + 2 * joint * risk + own)
        return (risk**2 * np.cumsum(rate) - 2 * risk * linear + constant).clip(0)

    def curve(self) -> SurvivalCurve:
        times, survival = self.times, 1 - self.risk
        survival[survival < 1e-12] = 0
        low, high, inside = survival.copy(), survival.copy(), (survival > 0) & (survival < 1)
        own = survival[inside]
        factor = np.exp(-Z * np.sqrt(self.variance[inside]) / own / np.log(own))
        low[inside], high[inside] = own**factor, own ** (1 / factor)
        reached, passed = times[survival <= 0.5 + 1e-9], times[survival < 0.5 - 1e-9]
        # A curve that rests at exactly a half has its median in the middle of that stretch.
        median = float(reached[0] + np.append(passed, times[-1])[0]) / 2 if len(reached) else None
        counts = self.censored.astype(np.int64).tolist()
        return SurvivalCurve(
            times.tolist(), survival.tolist(), low.tolist(), high.tolist(), counts, median
        )

    def influence(self, horizon: float) -> Floats:
        """(rows,) The slope of the risk by the horizon in each row's weight."""
        outcome, is_early = self.outcome, self.times <= horizon
        gained = self.mass * is_early
        lost = (self._by(horizon, self.risk) - self.risk) * self._per_survivor * is_early
        steps = (gained * self.events - lost * self.ended) / self.at_risk
        expected = np.append(0.0, np.cumsum(steps))
        own = gained[self._moment] * outcome.failed - lost[self._moment] * (outcome.event > 0)
        before = 0 if outcome.entry is None else np.searchsorted(self.times, outcome.entry, "right")
        return own - expected[self._moment + 1] + expected[before]

    @cached_property
    def unobserved(self) -> Floats:
        """(rows,) One over the chance of being under observation just before a row's time."""
        return len(self.outcome) * self.mass[self._moment]

    def standing_in(self, horizon: float) -> Floats | None:
        """(rows,) Weights of mean 1, by which the rows of known state at the horizon stand for all.

        None if follow-up does not reach it.
        """
        outcome, free = self.outcome, self._by(horizon, self.free, 1.0)
        has_ended = (outcome.event > 0) & (outcome.time <= horizon)
        outlives = outcome.time > horizon
        if outcome.entry is not None:
            outlives &= outcome.entry <= horizon
        if free > 1e-12 and not outlives.any():
            return None
        return has_ended * self.unobserved + outlives * len(outcome) * free / max(outlives.sum(), 1)


def median_follow_up(outcome: Survival) -> float | None:
    """By the reverse Kaplan–Meier estimate, from each sample's entry."""
    followed = outcome.time if outcome.entry is None else outcome.time - outcome.entry
    return LifeTable(Survival(followed, outcome.event == CENSORED)).curve().median

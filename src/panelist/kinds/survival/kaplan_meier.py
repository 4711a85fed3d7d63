"""Kaplan–Meier estimates, of survival and of staying in follow-up."""

import numpy as np
from msgspec import Struct

from panelist.arrays import Floats
from panelist.kinds.survival.hazards import from_here_on
from panelist.kinds.survival.outcome import Survival
from panelist.validation.intervals import Z


class SurvivalCurve(Struct, frozen=True):
    """An entry for each distinct time. The curve is 1 before the first, and steps at each."""

    time: list[float]
    survival: list[float]
    low: list[float]  # Greenwood's 95% limits, on the log–log scale
    high: list[float]
    censored: list[int]
    median: float | None  # None where the curve stays above a half


def kaplan_meier(outcome: Survival) -> SurvivalCurve:
    times, events, censored, at_risk = _life_table(outcome)
    survival = np.cumprod(1 - events / at_risk)
    low, high, inside = survival.copy(), survival.copy(), (survival > 0) & (survival < 1)
    variance = np.cumsum(events / at_risk / np.maximum(at_risk - events, 1))[inside]
    factor = np.exp(-Z * np.sqrt(variance) / np.log(survival[inside]))
    low[inside], high[inside] = survival[inside] ** factor, survival[inside] ** (1 / factor)
    reached, passed = times[survival <= 0.5 + 1e-9], times[survival < 0.5 - 1e-9]
    # A curve that rests at exactly a half has its median in the middle of that stretch.
    median = float(reached[0] + np.append(passed, times[-1])[0]) / 2 if len(reached) else None
    counts = censored.astype(np.int64).tolist()
    return SurvivalCurve(
        times.tolist(), survival.tolist(), low.tolist(), high.tolist(), counts, median
    )


def risk_by(outcome: Survival, horizon: float, weights: Floats | None = None) -> float | None:
    """One less the survival; None if follow-up ends earlier with someone still free of events."""
    times, events, _, at_risk = _life_table(outcome, weights)
    survival = float(np.prod((1 - events / at_risk)[times <= horizon]))
    return 1 - survival if times[-1] >= horizon or survival < 1e-12 else None


def still_followed(outcome: Survival, at: Floats, *, just_before: bool) -> Floats:
    """The chance of not having been censored by each time. At a tie, events come first."""
    times, events, censored, at_risk = _life_table(outcome)
    followed = np.append(1.0, np.cumprod(1 - censored / np.maximum(at_risk - events, 1)))
    return followed[np.searchsorted(times, at, "left" if just_before else "right")]


def _life_table(
    outcome: Survival, weights: Floats | None = None
) -> tuple[Floats, Floats, Floats, Floats]:
    weights = np.ones(len(outcome)) if weights is None else weights
    times, moment = np.unique(outcome.time, return_inverse=True)
    events, censored = (
        np.bincount(moment, weights * (outcome.event == code)).astype(np.float64) for code in (1, 0)
    )
    return times, events, censored, from_here_on(events + censored)

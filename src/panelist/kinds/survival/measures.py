"""How well scores, risks and risk groups foretell a censored time."""

import numpy as np
from msgspec import Struct

from panelist.arrays import Floats, Ints
from panelist.kinds.survival.cox import Cox
from panelist.kinds.survival.kaplan_meier import (
    SurvivalCurve,
    kaplan_meier,
    risk_by,
    still_followed,
)
from panelist.kinds.survival.outcome import RISK_GROUPS, Survival
from panelist.outcomes.auc import auc
from panelist.outcomes.harrell import count_pairs
from panelist.validation.intervals import Interval
from panelist.validation.measures.shares import Predictions
from panelist.validation.scores import shares_of_samples

SAMPLES_A_BIN = 20
MOST_BINS = 10


class RiskBin(Struct, frozen=True):
    predicted: float
    observed: float | None  # by Kaplan–Meier; None if the bin's follow-up ends too early
    samples: float


class RiskGroup(Struct, frozen=True):
    name: str
    samples: int
    events: int
    risk: float | None  # observed, by the horizon
    at_risk: list[int]  # at `SurvivalMeasures.ticks`
    curve: SurvivalCurve


class SurvivalMeasures(Struct, frozen=True):
    """None stands for what the follow-up leaves undefined."""

    harrell_c: float | None
    uno_c: float | None
    horizon: float
    auc: float | None  # events by the horizon against those who outlive it
    brier: float | None
    null_brier: float | None  # of giving everyone the observed risk
    predicted_risk: float  # the mean
    observed_risk: float | None
    calibration: list[RiskBin]
    ticks: list[float]
    risk_groups: list[RiskGroup]  # those that are not empty, from low to high


def survival_measures(
    outcome: Survival,
    row: Ints,
    resample: Ints,
    score: Floats,
    risk: Floats,
    group: Ints,
    horizon: float,
) -> SurvivalMeasures:
    """Every array has an entry for each prediction. An external cohort is a single resample.

    Scores are compared only within resamples, since two models' need not share a scale.
    """
    cohort, held_out = outcome.take(np.unique(row)), outcome.take(row)
    share, number = shares_of_samples(row), np.unique(resample, return_inverse=True)[1]
    followed = still_followed(cohort, held_out.time, just_before=True)
    pairs = count_pairs(score[None], held_out.orders[0], number)

    def concordance(weights: Floats) -> float | None:
        total = weights @ pairs.first
        return float(weights @ pairs.concordant_first[0] / total) if total else None

    # Those whose state at the horizon is known stand in for those censored before it.
    failed = held_out.event * (held_out.time <= horizon)
    at_horizon = still_followed(cohort, np.array([horizon]), just_before=False)[0]
    known = failed / followed + (held_out.time > horizon) / (at_horizon or 1.0)
    observed = risk_by(cohort, horizon)

    def brier(risks: Floats | float) -> float | None:
        squares = known * (failed - risks) ** 2
        return float(np.average(squares, weights=share)) if at_horizon else None

    ticks = _ticks(float(cohort.time.max()))
    return SurvivalMeasures(
        harrell_c=concordance(np.ones(len(row))),
        uno_c=concordance(followed**-2.0),
        horizon=float(horizon),
        auc=_auc_within(score, failed, known, number),
        brier=brier(risk),
        null_brier=brier(observed or 0.0),
        predicted_risk=float(np.average(risk, weights=share)),
        observed_risk=observed,
        calibration=_calibration(held_out, risk, share, horizon),
        ticks=ticks.tolist(),
        risk_groups=_risk_groups(cohort, _usual_group(row, group), horizon, ticks),
    )


def _auc_within(score: Floats, failed: Ints, weights: Floats, number: Ints) -> float | None:
    pairs = np.bincount(number, weights * failed) * np.bincount(number, weights * (1 - failed))
    members = (number == each for each in np.flatnonzero(pairs))
    values = [auc(score[rows], failed[rows], weights[rows]) for rows in members]
    return float(np.average(values, weights=pairs[pairs > 0])) if values else None


def _calibration(held_out: Survival, risk: Floats, share: Floats, horizon: float) -> list[RiskBin]:
    bins = int(np.clip(round(share.sum()) // SAMPLES_A_BIN, 2, MOST_BINS))
    place = np.searchsorted(np.quantile(risk, np.arange(1, bins) / bins), risk)
    return [
        RiskBin(
            float(np.average(risk[rows], weights=share[rows])),
            risk_by(held_out.take(rows), horizon, share[rows]),
            float(share[rows].sum()),
        )
        for rows in (place == each for each in np.unique(place))
    ]


def _usual_group(row: Ints, group: Ints) -> Ints:
    """Each sample's group in most of its predictions, or else the intermediate one."""
    sample = np.unique(row, return_inverse=True)[1]
    low, high = (2 * np.bincount(sample, group == code) > np.bincount(sample) for code in (0, 2))
    return np.select([low, high], [0, 2], 1)


def _risk_groups(cohort: Survival, group: Ints, horizon: float, ticks: Floats) -> list[RiskGroup]:
    members = {RISK_GROUPS[code]: cohort.take(group == code) for code in np.unique(group)}
    return [
        RiskGroup(
            name,
            len(each),
            int(each.event.sum()),
            risk_by(each, horizon),
            (each.time >= ticks[:, None]).sum(axis=1).tolist(),
            kaplan_meier(each),
        )
        for name, each in members.items()
    ]


def _ticks(longest: float) -> Floats:
    """At most seven round times from 0."""
    steps = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10((longest or 1.0) / 7))
    step = steps[np.argmax(longest / steps < 7)]
    return np.round(step * np.arange(int(longest / step + 1e-9) + 1), 12)


class RiskIntervals(Struct, frozen=True):
    brier: Interval | None  # at the horizon, if follow-up reaches it
    slope: Interval | None  # of a Cox model on the log cumulative hazard that was predicted


def risk_intervals(
    whose: Predictions, outcome: Survival, risk: Floats, horizon: float
) -> RiskIntervals:
    """`outcome` has an entry for each sample."""
    cohort, own = outcome.take(np.unique(whose.row)), outcome.take(whose.row)
    brier = slope = None
    if at_horizon := still_followed(cohort, np.array([horizon]), just_before=False)[0]:
        failed = own.event * (own.time <= horizon)
        followed = still_followed(cohort, own.time, just_before=True)
        known = failed / followed + (own.time > horizon) / at_horizon
        brier = whose.loss(known * (failed - risk) ** 2)
    predictor = np.log(-np.log1p(-np.clip(risk, 1e-12, 1 - 1e-12)))
    if (spread := predictor.std()) > 1e-9:
        cox, term = Cox(own.time, own.event), (predictor - predictor.mean())[None, None] / spread
        if (fit := cox.fit(term)).is_finite.item():
            by_model = fit.covariance.item() / spread**2 * len(own) / len(cohort)
            influence = cox.influence(term, fit).ravel() / spread
            slope = whose.around(fit.coefficients.item() / spread, influence, by_model)
    return RiskIntervals(brier, slope)

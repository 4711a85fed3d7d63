"""How well scores, risks and risk groups foretell a censored time, beside any competing event."""

from dataclasses import astuple, dataclass
from functools import cached_property

import numpy as np
from msgspec import Struct

from panelist.arrays import Array, Bools, Floats, Ints
from panelist.kinds.survival.hazards import at_risk
from panelist.kinds.survival.life_table import LifeTable, SurvivalCurve
from panelist.kinds.survival.outcome import RISK_GROUPS, Survival
from panelist.outcomes.base import Order
from panelist.outcomes.harrell import Pairs, count_pairs
from panelist.validation.intervals import Interval
from panelist.validation.measures.shares import Predictions, wilson
from panelist.validation.scores import shares_of_samples

SAMPLES_A_BIN = 20
MOST_BINS = 10
SAMPLES_A_STRATUM = 300  # of the weights for late entry
THRESHOLDS = np.arange(1, 100) / 100
PRIOR_EVENTS = 4  # the worth of a typical variance of a concordance, beside the observed one


class RiskBin(Struct, frozen=True):
    predicted: float
    observed: float | None  # None if the bin's follow-up ends too early
    samples: float


class RiskGroup(Struct, frozen=True):
    name: str
    samples: int
    events: int
    risk: float | None  # observed, by the horizon
    at_risk: list[int]  # at the ticks
    curve: SurvivalCurve


class AtHorizon(Struct, frozen=True):
    """None stands for what the follow-up leaves undefined."""

    horizon: float
    predicted: float  # the mean risk
    observed: Interval | None = None
    auc: Interval | None = None  # those with the event by then, against all others
    brier: Interval | None = None
    null_brier: float | None = None  # of giving everyone the observed risk

    @property
    def scaled_brier(self) -> float | None:
        return 1 - self.brier.estimate / self.null_brier if self.brier and self.null_brier else None

    @property
    def observed_expected(self) -> Interval | None:
        if not (self.observed and self.predicted):
            return None
        return Interval(*(each / self.predicted for each in astuple(self.observed)))


class NetBenefit(Struct, frozen=True):
    """Of acting on those whose risk reaches a threshold, and of acting on all."""

    threshold: list[float]
    net_benefit: list[float]
    treat_all: list[float]


@dataclass(frozen=True, eq=False)
class Judged:
    """Predictions with their outcomes. The methods' arrays have an entry for each prediction."""

    outcome: Survival  # (samples,)
    whose: Predictions
    resample: Ints  # an external cohort is a single one
    luck: float = 0.0  # for having been chosen; it comes off the lower limits of concordances

    @cached_property
    def own(self) -> Survival:
        return self.outcome.take(self.whose.row)

    @cached_property
    def table(self) -> LifeTable:
        """Of the samples that have a prediction, each counted once."""
        return LifeTable(self.outcome.take(np.unique(self.whose.row)))

    @cached_property
    def sample(self) -> Ints:
        """Each prediction's row of the `table`."""
        return np.unique(self.whose.row, return_inverse=True)[1]

    @cached_property
    def share(self) -> Floats:
        return shares_of_samples(self.whose.row)

    def pairs(self, score: Floats, order: Order, weights: Floats) -> Pairs:
        """Within resamples, since two models' scores need not share a scale, and within cohorts."""
        cohort = self.own.cohort_codes
        return count_pairs(score[None], order, self.resample * (cohort.max() + 1) + cohort, weights)

    def concordance(self, *counted: Pairs) -> Interval | None:
        """The share of all these pairs that is in the right order."""
        involved = sum(each.first + each.second for each in counted)
        right = sum(each.concordant_first[0] + each.concordant_second[0] for each in counted)
        if (total := np.sum(involved) / 2) < 1e-9:
            return None
        value = float(np.clip(np.sum(right) / 2 / total, 0, 1))
        variance = self.whose.variance(np.asarray(right - value * involved) / total)
        # Where nearly all pairs are right, the observed variance says little.
        is_involved, failed = np.asarray(involved) > 1e-9, self.own.failed
        sides = [len(np.unique(self.whose.group[is_involved & each])) for each in (failed, True)]
        events = max(min(sides[0], max(sides[1] - sides[0], sides[0] // 2)), 1)
        pooled = (4 * events * variance + PRIOR_EVENTS / events / 2) / (
            4 * events * value * (1 - value) + PRIOR_EVENTS
        )
        low, high = wilson(value, 1 / pooled / self.whose.widening**2)
        return Interval(value, max(float(low) - self.luck, 0.0), float(high))

    def uno_c(self, score: Floats) -> Interval | None:
        weights = np.array([self.table.unobserved[self.sample] ** 2, np.ones(len(score))])
        return self.concordance(self.pairs(score, self.own.order, weights))

    def states(self, horizon: float, risk: Floats) -> tuple[Ints, Floats | None]:
        """Whether the event came by the horizon, and the weight of each answer."""
        weights, cohort = self.table.standing_in(horizon), self.table.outcome
        if weights is not None and cohort.entry is not None:
            # Markers often rise with the age at entry, so samples stand in for those of like risk.
            usual = np.bincount(self.sample, self.share * risk)
            for rows in _bins(usual, min(len(cohort) // SAMPLES_A_STRATUM, MOST_BINS)):
                if (own := LifeTable(cohort.take(rows)).standing_in(horizon)) is not None:
                    weights[rows] = own * weights[rows].mean()
        failed = 1 * (self.own.failed & (self.own.time <= horizon))
        return failed, None if weights is None else weights[self.sample]

    def at_horizon(self, horizon: float, score: Floats, risk: Floats) -> AtHorizon:
        failed, weights = self.states(horizon, risk)
        # Late entrants have outlived others like them, so they are no fair sample of the risks.
        fair = 1.0 if self.own.entry is None or weights is None else weights
        predicted = float(np.average(risk, weights=self.share * fair))
        if (observed := self._observed(horizon)) is None or weights is None:
            return AtHorizon(horizon, predicted, observed)
        auc = self.pairs(
            score, Order(np.where(failed, 0.0, 1.0), failed), np.array([weights, weights])
        )
        squares = weights * (failed - risk) ** 2
        brier = self.whose.loss(squares * self.share / self.share.mean())
        null = float(np.cov(failed, aweights=self.share * weights, ddof=0))
        return AtHorizon(horizon, predicted, observed, self.concordance(auc), brier, null)

    def _observed(self, horizon: float) -> Interval | None:
        if (risk := self.table.risk_by(horizon)) is None:
            return None
        variance = self.whose.variance(self.table.influence(horizon)[self.sample] * self.share)
        worth = risk * (1 - risk) / variance if variance > 1e-18 else self.whose.units
        return Interval(risk, *map(float, wilson(risk, worth)))

    def net_benefit(self, horizon: float, risk: Floats) -> NetBenefit | None:
        failed, weights = self.states(horizon, risk)
        if weights is None:
            return None
        weights = weights * self.share / self.share.sum()
        passed, odds = np.searchsorted(THRESHOLDS, risk, "right"), THRESHOLDS / (1 - THRESHOLDS)
        true, false = (
            np.bincount(passed, weights * each, len(odds) + 1)[::-1].cumsum()[::-1]
            for each in (failed, 1 - failed)
        )
        of_model, of_all = true[1:] - odds * false[1:], true[0] - odds * false[0]
        return NetBenefit(THRESHOLDS.tolist(), of_model.tolist(), of_all.tolist())

    def slope(self, risk: Floats) -> Interval | None:
        """Of a Cox model on the log cumulative hazard that was predicted."""
        own, predictor = self.own, log_hazard(risk)
        if (spread := predictor.std()) <= 1e-9:
            return None
        cox, term = own.cox(own.cohorts), (predictor - predictor.mean())[None, None] / spread
        if not (fit := cox.fit(term)).is_finite.item():
            return None
        by_model = fit.covariance.item() / spread**2 / self.share.mean()
        influence = cox.influence(term, fit).ravel() / spread
        return self.whose.around(fit.coefficients.item() / spread, influence, by_model)

    def calibration(self, horizon: float, risk: Floats) -> list[RiskBin]:
        share = self.share
        bins = int(np.clip(round(share.sum()) // SAMPLES_A_BIN, 2, MOST_BINS))
        return [
            RiskBin(
                float(np.average(risk[rows], weights=share[rows])),
                LifeTable(self.own.take(rows), share[rows]).risk_by(horizon),
                float(share[rows].sum()),
            )
            for rows in _bins(risk, bins)
        ]

    @cached_property
    def ticks(self) -> Floats:
        """At most seven round times from the start of follow-up."""
        start, end = self.own.start, float(self.own.time.max())
        steps = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10((end - start or 1.0) / 7))
        step = steps[np.argmax((end - start) / steps < 7)]
        return np.round(step * np.arange(np.ceil(start / step), int(end / step + 1e-9) + 1), 12)

    def risk_groups(self, horizon: float, group: Ints) -> list[RiskGroup]:
        """Those that are not empty, from low to high. A sample is where it usually was."""
        low, high = (np.bincount(self.sample, self.share * (group == x)) > 0.500001 for x in (0, 2))
        usual, found = np.select([low, high], [0, 2], 1), []
        for code in np.unique(usual):
            table = LifeTable(own := self.table.outcome.take(usual == code))
            # Those who enter at a tick count as at risk there.
            entered = own.order._replace(entry=None if own.entry is None else own.entry - 1e-9)
            counts = at_risk(entered, np.ones(len(own)), self.ticks).astype(np.int64).tolist()
            sizes = len(own), int(own.failed.sum())
            found.append(
                RiskGroup(RISK_GROUPS[code], *sizes, table.risk_by(horizon), counts, table.curve())
            )
        return found


def _bins(risk: Array, count: int) -> list[Bools]:
    """Of about equal size, and fewer where risks are tied."""
    place = np.searchsorted(np.quantile(risk, np.arange(1, count) / count), risk)
    return [place == each for each in np.unique(place)]


def log_hazard(risk: Floats) -> Floats:
    return np.log(-np.log1p(-np.clip(risk, 1e-12, 1 - 1e-12)))

"""A time to an event that may be censored. A higher score is worse."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np

from panelist.arrays import Array, Bools, Floats, Ints
from panelist.kinds.survival.cox import Cox
from panelist.kinds.survival.hazards import at_risk, cumulative_hazard, martingale_residuals
from panelist.outcomes.base import Aim, Calibrator, Order, Outcome, Shortage, of_kind
from panelist.outcomes.harrell import HarrellC
from panelist.outcomes.ranks import midranks

CENSORED, EVENT, COMPETING = range(3)  # the last only in the kind of that name
RISK_GROUPS = ("low", "intermediate", "high")  # thirds of the training rows, by their codes
LATER = "risk_by_"  # begins the column of each horizon but the first
LEAST_EVENTS = 8  # for a study
RIDGE = 0.25  # on the log hazard ratio of one SD; it keeps a perfect ranking's slope finite


@dataclass(frozen=True, eq=False)
class Survival(Outcome):
    kind = "survival"
    shortage = Shortage(
        "no event that another sample outlives",
        "subjects with an event",
        "Too few samples or groups have an event, so it cannot be both learnt and held out. "
        "Add such samples, or use a finer grouping.",
    )
    time: Floats
    event: Ints  # how follow-up ended at that time
    labels: tuple[tuple[str, ...], ...] = ((), ())  # as written, by the codes of `event`
    entry: Floats | None = None  # always before the time; None if all are observed from the start

    def __post_init__(self) -> None:
        object.__setattr__(self, "time", np.asarray(self.time, np.float64))
        object.__setattr__(self, "event", np.asarray(self.event).astype(np.int64, casting="safe"))

    @cached_property
    def failed(self) -> Bools:
        return self.event == EVENT

    @property
    def start(self) -> float:
        """The time from which risks count."""
        return 0.0 if self.entry is None else float(self.entry.min())

    @property
    def order(self) -> Order:
        return Order(self.time, self.failed, self.entry)

    @property
    def orders(self) -> list[Order]:
        return [self.order]

    def cox(self, strata: Ints | None) -> Cox:
        return Cox(self.time, self.failed, strata, self.entry)

    @property
    def strata(self) -> Ints:
        """Events are dealt out where they are scarce. No fold needs a censored row."""
        return self.failed * int(2 * self.failed.sum() <= len(self))

    @property
    def most_folds(self) -> int:
        """Only pairs within a fold are compared."""
        return max(2, len(self) // 3)

    def summary(self) -> dict[str, Any]:
        times = np.quantile(self.time, [0, 0.5, 1]).tolist()
        return {"events": int(self.failed.sum()), "range": times}

    @property
    def default_horizon(self) -> float:
        """The median time of the events, to two digits where follow-up allows."""
        times = self.time[self.failed]
        usable = times[(times > 0) & (times < self.time.max())]
        median = float(np.median(usable)) if len(usable) else float(self.time.max()) / 2
        rounded = float(f"{median:.2g}")
        return rounded if times.min(initial=median) <= rounded < self.time.max() else median

    def horizons(self, aim: Aim) -> Floats:
        first = self.default_horizon if aim.horizon is None else aim.horizon
        return np.array([first, *aim.other_horizons], np.float64)

    def can_fit(self, weights: Array) -> bool:
        time, is_event = self.time[weights > 0], self.failed[weights > 0]
        if self.entry is not None:
            times, tied = np.unique(time[is_event], return_counts=True)
            return bool((at_risk(self.order, weights > 0, times) > tied).any())
        first = time[is_event].min(initial=np.inf)
        return bool(np.where(is_event, time > first, time >= first).any())

    def response(self, weights: Array) -> Floats:
        """Martingale residuals of the model without features; 0 where the weight is."""
        return _residuals(self, weights.astype(np.float64).tobytes()).copy()

    def metric(self, groups: Ints) -> HarrellC:
        return HarrellC(self.order, groups)

    @property
    def calibrator(self) -> type[Calibrator]:
        return RiskCalibration


@lru_cache(16)  # the fits of every size share them
def _residuals(outcome: Survival, weights_as_bytes: bytes) -> Floats:
    weights = np.frombuffer(weights_as_bytes)
    residuals = martingale_residuals(outcome.order, weights, outcome.cohorts)
    return np.where(weights > 0, residuals, 0.0)[None]


@dataclass(frozen=True)
class RiskCalibration(Calibrator):
    """A Cox model of the score alone, and the cuts between the risk groups."""

    horizon: float
    centre: float  # the mean score
    slope: float  # never negative
    hazard: float  # cumulative to the horizon, at the centre
    cuts: tuple[float, float]  # the least and the greatest score of the intermediate group
    other_horizons: tuple[float, ...] = ()
    other_hazards: tuple[float, ...] = ()
    start: float = 0.0  # a risk is that of someone who is free of the event at this time

    @classmethod
    def fit(cls, scores: Floats, outcome: Outcome, weights: Ints, aim: Aim) -> Self:
        copies = np.repeat(np.arange(len(weights)), weights)
        rows, scores = of_kind(outcome, Survival).take(copies), scores[copies]
        (centre, slope), horizons = score_model(scores, rows), rows.horizons(aim)
        relative = relative_hazards(scores, centre, slope)
        first, *others = cumulative_hazard(
            rows.order, np.ones(len(rows)), horizons, relative
        ).tolist()
        later = tuple(horizons[1:].tolist()), tuple(others)
        return cls(float(horizons[0]), centre, slope, first, thirds(scores), *later, rows.start)

    @classmethod
    def uninformed(cls, outcome: Outcome, weights: Ints, aim: Aim) -> Self:
        return cls.fit(np.zeros(len(outcome)), outcome, weights, aim)

    def predictions(self, scores: Floats) -> dict[str, Array]:
        relative = relative_hazards(scores, self.centre, self.slope)
        risks = -np.expm1(-np.multiply.outer([self.hazard, *self.other_hazards], relative))
        return by_horizon(risks, self.other_horizons) | {"group": group_of(scores, self.cuts)}


def score_model(scores: Floats, outcome: Survival) -> tuple[float, float]:
    """The scores' mean, and their slope in a Cox model unless that is negative."""
    centre, spread = float(scores.mean()), float(scores.std())
    if not (np.ptp(scores) and outcome.varies):
        return centre, 0.0
    fit = outcome.cox(outcome.cohorts).fit((scores - centre)[None, None] / spread, ridge=RIDGE)
    return centre, max(fit.coefficients.item() / spread, 0.0)


def relative_hazards(scores: Floats, centre: float, slope: float) -> Floats:
    return np.exp(np.minimum(slope * (scores - centre), 300))


def by_horizon(risks: Floats, other_horizons: Sequence[float]) -> dict[str, Array]:
    """Columns of predictions, from `risks` (horizons, rows)."""
    return dict(zip(risk_names(other_horizons), risks, strict=True))


def risk_names(other_horizons: Sequence[float]) -> list[str]:
    return ["risk", *(f"{LATER}{each:.15g}" for each in other_horizons)]


def risks_of(predictions: dict[str, Array], horizon: float) -> dict[float, Floats]:
    """The reverse of `by_horizon`."""
    others = {name.removeprefix(LATER): x for name, x in predictions.items() if LATER in name}
    return {horizon: predictions["risk"]} | {float(time): each for time, each in others.items()}


def group_of(values: Floats, cuts: tuple[float, float]) -> Ints:
    return (values >= cuts[0]).astype(np.int64) + (values > cuts[1])


def thirds(scores: Floats) -> tuple[float, float]:
    """Tied scores stay together, in the third that holds their middle."""
    levels, first = np.unique(scores, return_index=True)
    between = np.concatenate([levels[:1], (levels[:-1] + levels[1:]) / 2, levels[-1:]])
    low, high = between[np.searchsorted(midranks(scores)[first], [1 / 3, 2 / 3])]
    return float(low), float(high)

"""A time to an event that may be censored. A higher score is worse."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from panelist.arrays import Array, Floats, Ints
from panelist.kinds.survival.cox import Cox
from panelist.kinds.survival.hazards import cumulative_hazard
from panelist.outcomes.base import Aim, Calibrator, Order, Outcome, Shortage, of_kind
from panelist.outcomes.harrell import HarrellC
from panelist.outcomes.ranks import midranks

RISK_GROUPS = ("low", "intermediate", "high")  # thirds of the training rows, by their codes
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
    event: Ints  # 1 where the event happened at that time, 0 where follow-up ended
    labels: tuple[tuple[str, ...], ...] = ((), ())  # of the censored and the events, as written

    def __post_init__(self) -> None:
        object.__setattr__(self, "time", np.asarray(self.time, np.float64))
        object.__setattr__(self, "event", np.asarray(self.event).astype(np.int64, casting="safe"))

    @property
    def strata(self) -> Ints:
        """Events are dealt out where they are scarce. No fold needs a censored row."""
        return self.event * (2 * self.event.sum() <= len(self))

    @property
    def most_folds(self) -> int:
        """Only pairs within a fold are compared."""
        return max(2, len(self) // 3)

    @property
    def orders(self) -> list[Order]:
        return [Order(self.time, self.event)]

    def summary(self) -> dict[str, Any]:
        times = np.quantile(self.time, [0, 0.5, 1]).tolist()
        return {"events": int(self.event.sum()), "range": times}

    @property
    def default_horizon(self) -> float:
        """The median time of the events, to two digits where follow-up allows."""
        times = self.time[self.event == 1]
        usable = times[(times > 0) & (times < self.time.max())]
        median = float(np.median(usable)) if len(usable) else float(self.time.max()) / 2
        rounded = float(f"{median:.2g}")
        return rounded if times.min(initial=median) <= rounded < self.time.max() else median

    def can_fit(self, weights: Array) -> bool:
        time, is_event = self.time[weights > 0], self.event[weights > 0] == 1
        first = time[is_event].min(initial=np.inf)
        return bool(np.where(is_event, time > first, time >= first).any())

    def response(self, weights: Array) -> Floats:
        """Martingale residuals of the model without features; 0 where the weight is."""
        expected = cumulative_hazard(self.time, self.event, weights, self.time)
        return np.where(weights > 0, self.event - expected, 0.0)[None]

    def metric(self, groups: Ints) -> HarrellC:
        return HarrellC(self.orders[0], groups)

    @property
    def calibrator(self) -> type["RiskCalibration"]:
        return RiskCalibration


@dataclass(frozen=True)
class RiskCalibration(Calibrator):
    """A Cox model of the score alone, and the cuts between the risk groups."""

    horizon: float
    centre: float  # the mean score
    slope: float  # never negative
    hazard: float  # cumulative to the horizon, at the centre
    cuts: tuple[float, float]  # the least and the greatest score of the intermediate group

    @classmethod
    def fit(cls, scores: Floats, outcome: Outcome, weights: Ints, aim: Aim) -> Self:
        copies = np.repeat(np.arange(len(weights)), weights)
        rows, scores = of_kind(outcome, Survival).take(copies), scores[copies]
        horizon = rows.default_horizon if aim.horizon is None else float(aim.horizon)
        centre, slope, ones = float(scores.mean()), 0.0, np.ones(len(copies))
        if np.ptp(scores) and rows.can_fit(ones):
            standardised = (scores - centre)[None, None] / scores.std()
            fit = Cox(rows.time, rows.event).fit(standardised, ridge=RIDGE)
            slope = max(float(fit.coefficients.item() / scores.std()), 0.0)
        relative = np.exp(slope * (scores - centre))
        hazard = cumulative_hazard(rows.time, rows.event, ones, np.array([horizon]), relative)
        return cls(horizon, centre, slope, float(hazard[0]), _thirds(scores))

    @classmethod
    def uninformed(cls, outcome: Outcome, weights: Ints, aim: Aim) -> Self:
        return cls.fit(np.zeros(len(outcome)), outcome, weights, aim)

    def predictions(self, scores: Floats) -> dict[str, Array]:
        relative = np.exp(np.minimum(self.slope * (scores - self.centre), 300))
        return {
            "risk": -np.expm1(-self.hazard * relative),
            "group": (scores >= self.cuts[0]).astype(np.int64) + (scores > self.cuts[1]),
        }


def _thirds(scores: Floats) -> tuple[float, float]:
    """Tied scores stay together, in the third that holds their middle."""
    levels, first = np.unique(scores, return_index=True)
    between = np.concatenate([levels[:1], (levels[:-1] + levels[1:]) / 2, levels[-1:]])
    low, high = between[np.searchsorted(midranks(scores)[first], [1 / 3, 2 / 3])]
    return float(low), float(high)

"""Cases and controls in matched sets. A higher score is more like a case."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from panelist.arrays import Array, Bools, Floats, Ints
from panelist.kinds.binary.outcome import Binary
from panelist.kinds.matched.conditional import Conditional
from panelist.kinds.matched.metric import WithinSets
from panelist.outcomes.base import Aim, Calibrator, Order, Outcome, Shortage, of_kind

RIDGE = 0.25  # on the log odds ratio of one SD; it keeps a perfect ranking's slope finite


@dataclass(frozen=True, eq=False)
class Matched(Binary):
    kind = "matched"
    shortage = Shortage(
        "no case beside a control of its own set",
        "matched sets",
        "The matched sets lie in too few groups to be both learnt and held out. Add sets, or use "
        "a finer grouping.",
    )

    sets: Ints = field(kw_only=True)  # an index into `set_names`
    set_names: tuple[str, ...] = field(default=(), kw_only=True)
    column: str = field(default="", kw_only=True)  # that names the sets

    @property
    def matched_sets(self) -> Ints:
        return self.sets

    @property
    def varies(self) -> bool:
        return self.can_fit(np.ones(len(self)))

    @property
    def orders(self) -> list[Order]:
        return [Order(-self.y.astype(np.float64), self.y)]

    def summary(self) -> dict[str, Any]:
        return super().summary() | {"sets": len(np.unique(self.sets))}

    def is_compared(self, weights: Array) -> Bools:
        """The rows of positive weight whose set has both a case and a control of such."""
        cases, controls = (np.bincount(self.sets, weights * y) for y in (self.y, 1 - self.y))
        return (weights > 0) & (cases * controls > 0)[self.sets]

    def can_fit(self, weights: Array) -> bool:
        return bool(self.is_compared(weights).any())

    def response(self, weights: Array) -> Floats:
        """Residuals of the conditional model without features; 0 where the weight is."""
        cases, members = (np.bincount(self.sets, weights * y)[self.sets] for y in (self.y, 1))
        return np.where(weights > 0, self.y - cases / np.maximum(members, 1), 0.0)[None]

    def metric(self, groups: Ints) -> WithinSets:
        return WithinSets(self.y, groups, self.sets)

    @property
    def calibrator(self) -> type["RelativeOdds"]:  # type: ignore[override]
        return RelativeOdds


@dataclass(frozen=True)
class RelativeOdds(Calibrator):
    """A conditional model of the score alone. The design has fixed the share of cases, so there is
    no intercept, and only the difference between two members of a set means something."""

    slope: float  # the log odds ratio of a rise of 1; never negative

    @classmethod
    def fit(cls, scores: Floats, outcome: Outcome, weights: Ints, aim: Aim) -> Self:
        own = of_kind(outcome, Matched)
        sizes = np.maximum(np.bincount(own.sets, weights), 1)
        centred = scores - (np.bincount(own.sets, weights * scores) / sizes)[own.sets]
        spread = np.sqrt(np.average(centred**2, weights=weights))
        if spread <= 1e-12 * np.abs(scores).max():
            return cls(0.0)
        fit = Conditional(own.y, own.sets, weights).fit(centred[None, None] / spread, ridge=RIDGE)
        return cls(max(float(fit.coefficients.item() / spread), 0.0))

    @classmethod
    def uninformed(cls, outcome: Outcome, weights: Ints, aim: Aim) -> Self:
        return cls(0.0)

    def predictions(self, scores: Floats) -> dict[str, Array]:
        return {"log_odds": self.slope * scores}


@dataclass(frozen=True)
class MatchedBy:
    """What a model recalls, so that a new cohort's sets are found under the same name."""

    column: str

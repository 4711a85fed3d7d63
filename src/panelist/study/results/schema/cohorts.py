"""How a panel travels between cohorts."""

from typing import Generic, TypeVar

from msgspec import Struct, field

from panelist.study.results.schema.measures import Census
from panelist.validation.intervals import Interval

Measures = TypeVar("Measures")


class NewCohort(Struct, kw_only=True, omit_defaults=True):
    """The mean figure of the cohorts that were left out in turn, by random effects."""

    estimate: float
    low: float
    high: float
    # From three cohorts: where the true figure of one more cohort is expected.
    prediction_low: float | None = None
    prediction_high: float | None = None

    @property
    def mean(self) -> Interval:
        return Interval(self.estimate, self.low, self.high)

    @property
    def prediction(self) -> Interval | None:
        if self.prediction_low is None or self.prediction_high is None:
            return None
        return Interval(self.estimate, self.prediction_low, self.prediction_high)


class CohortEntry(Census, Generic[Measures], kw_only=True):
    """One cohort, as judged by a whole search that never saw it."""

    cohort: str
    measures: Measures | None = None  # by the kind of outcome
    obstacle: str | None = None  # why there are none
    pipeline: str | None = None  # what that search chose
    panel: list[str] = field(default_factory=list)


class MarkerByCohort(Struct, kw_only=True):
    """A covariate or a member of the verdict's panel, alone.

    Each figure is an AUC or a concordance, below 0.5 where high means less. None is corrected for
    the marker's having been chosen.
    """

    feature: str
    level: str  # of a category or the counted allele; empty for a number
    label: str  # of several classes, the one that it tells from the rest; else empty
    overall: Interval
    by_cohort: list[Interval | None]
    turns_in: list[str]  # the cohorts in which it runs the other way
    # A cohort's value is its offset + its stretch × the model's. Empty if none was moved.
    offsets: list[float] = field(default_factory=list)
    stretches: list[float] = field(default_factory=list)

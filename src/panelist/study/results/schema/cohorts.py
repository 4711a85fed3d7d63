"""How a panel travels between cohorts."""

from msgspec import Struct, field

from panelist.study.results.schema.measures import BoundedIfDefined, Census
from panelist.validation.intervals import Interval


class NewCohort(Struct, kw_only=True, omit_defaults=True):
    """The mean figure of the cohorts that were left out in turn, by random effects."""

    estimate: float
    low: float
    high: float
    # From three cohorts: where the true figure of one more cohort is expected.
    prediction_low: float | None = None
    prediction_high: float | None = None


class CohortEntry(Census, kw_only=True):
    """One cohort, as judged by a whole search that never saw it."""

    cohort: str
    performance: Interval | None = None
    obstacle: str | None = None  # why there is none
    fails: bool = False  # the panel is usable overall, but not here
    # Calibration, and then the threshold's results. The names follow the kind of outcome.
    measures: dict[str, BoundedIfDefined] = field(default_factory=dict)
    pipeline: str | None = None  # what that search chose
    panel: list[str] = field(default_factory=list)


class MarkerByCohort(Struct, kw_only=True):
    """A member of the verdict's panel alone: its AUC or concordance, below 0.5 where high means
    less. It is not corrected for the marker's having been chosen."""

    feature: str
    level: str  # of a category or the counted allele; empty for a number
    label: str  # of several classes, the one that it tells from the rest; else empty
    overall: Interval
    by_cohort: dict[str, Interval | None]
    turns_in: list[str]  # the cohorts in which it runs the other way

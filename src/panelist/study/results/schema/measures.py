"""What the measures of every kind of outcome share."""

from msgspec import Struct

from panelist.validation.intervals import Interval


class Estimate(Struct):
    estimate: float


class EstimateIfDefined(Struct):
    estimate: float | None


class Bounded(Struct, omit_defaults=True):
    """With a 95% interval, unless the study computed none."""

    estimate: float
    low: float | None = None
    high: float | None = None


class BoundedIfDefined(Struct, omit_defaults=True):
    estimate: float | None
    low: float | None = None
    high: float | None = None


class Measured(Struct, kw_only=True):
    performance: Interval  # by the verdict's metric


class Census(Struct, kw_only=True):
    """Whom a cohort holds."""

    samples: int
    classes: dict[str, int] | None = None
    events: int | None = None

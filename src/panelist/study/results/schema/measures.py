"""What the measures of every kind of outcome share."""

from msgspec import Struct

from panelist.validation.intervals import Interval


class Estimate(Struct):
    estimate: float


class EstimateIfDefined(Struct):
    estimate: float | None


class Measured(Struct, kw_only=True):
    performance: Interval  # by the verdict's metric


class Census(Struct, kw_only=True):
    """Whom a cohort holds."""

    samples: int
    classes: dict[str, int] | None = None
    events: int | None = None

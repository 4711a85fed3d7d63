"""What a task returns, and a checkpoint holds."""

from typing import Any

from msgspec import Struct

from panelist.data.preparation.prepare import Panel


class SizeRecord(Struct, omit_defaults=True):
    """One pipeline at one size on one resample; `Resample.keeps` says which parts are filled."""

    panel: Panel = Panel()
    size: int = 0
    scores: list[Any] = []
    value: float | None = None  # of the metric
    neutral: float = 0.0
    unit: float = 1.0  # what makes the scores of two fits comparable
    loo_wrong: list[bool] | None = None


class Record(Struct, omit_defaults=True):
    """One pipeline on one resample. One that failed holds only its error."""

    sizes: list[SizeRecord] = []
    error: str | None = None
    seconds: float = 0.0
    selector_seconds: float = 0.0
    preparing_seconds: float = 0.0  # next to none if another task had prepared the resample
    dropped_samples: list[int] = []  # from training, for their gaps
    # Of the fit to all rows:
    details: dict[str, Any] = {}  # what the selector tells of its run
    usable_features: int = 0


class Failure(Struct):
    pipeline: str
    resample: str
    cause: str

"""How a study recorded follow-up, which a validation must not guess anew."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from panelist.arrays import Floats
from panelist.data.reading.cells.spelling import label_key
from panelist.errors import InputError
from panelist.kinds.survival.outcome import Survival

OTHER_UNIT = 5  # times; a week has seven days, and a year twelve months


@dataclass(frozen=True)
class StudyEvents:
    censored: list[str]  # the labels, as they were written
    events: list[str]
    times: list[float]  # the median of the events, and the longest
    horizon: float
    competing: Sequence[str] = ()
    start: float | None = None  # of the risks, if samples entered late

    @classmethod
    def of(cls, outcome: Survival, horizon: float) -> Self:
        censored, events, competing, *_ = map(list, (*outcome.labels, ()))
        start = None if outcome.entry is None else outcome.start
        return cls(censored, events, _landmarks(outcome).tolist(), horizon, competing, start)

    def require_same_unit(self, outcome: Survival, where: str) -> None:
        """A follow-up that ends before the horizon may be real, and gives no figure there."""
        if not outcome.failed.any() or outcome.time.max() < self.horizon:
            return
        here, there = _landmarks(outcome), np.array(self.times)
        if (here > OTHER_UNIT * there).all() or (OTHER_UNIT * here < there).all():
            raise InputError(
                f"{where} seems to have another unit than the study's. Half of the events have "
                f"happened by {here[0]:.4g} and follow-up ends at {here[1]:.4g}, where the study "
                f"had {there[0]:.4g} and {there[1]:.4g}. Convert the times to the study's unit."
            )


def _landmarks(outcome: Survival) -> Floats:
    return np.array([np.median(outcome.time[outcome.failed]), outcome.time.max()])


def among(labels: Iterable[str], known: Iterable[str]) -> list[str]:
    """Those of the labels that are known, however they are spelt."""
    keys = set(map(label_key, known))
    return [label for label in labels if label_key(label) in keys]

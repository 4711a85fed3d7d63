"""What two classes and several share."""

import numpy as np

from panelist.arrays import Ints
from panelist.kinds.binary.outcome import Binary
from panelist.kinds.classes.outcome import Classes
from panelist.study.kind import FEW_SAMPLES, Kind, texts
from panelist.study.results.schema.base import Open
from panelist.study.results.schema.measures import Census
from panelist.study.results.schema.result import Data


class LabelledKind(Kind):
    answer = "class"
    text_columns = "outcome", "predicted"
    too_good = (
        "The classes separate almost perfectly. Check that no panel member was recorded "
        "because of the outcome, and that the classes were not processed apart."
    )

    def truth(self, outcome: Binary | Classes) -> Open:
        return {"outcome": texts(outcome.classes, outcome.y)}

    def bands(self, outcome: Binary | Classes, horizon: float | None) -> Ints:
        return outcome.y

    def labels(self, outcome: Binary | Classes) -> list[str]:
        return list(outcome.classes)

    def counts(self, outcome: Binary | Classes) -> dict[str, int]:
        counts = np.bincount(outcome.y, minlength=len(outcome.classes)).tolist()
        return dict(zip(outcome.classes, counts, strict=True))

    def census(self, outcome: Binary | Classes) -> Census:
        return Census(samples=len(outcome), classes=self.counts(outcome))

    def scarcity(self, data: Data) -> str | None:
        rarest, count = min((data.classes or {}).items(), key=lambda entry: entry[1])
        return f"{count} samples are {rarest!r}" if count < FEW_SAMPLES else None

    def can_validate(self, outcome: Binary | Classes) -> bool:
        return len(set(outcome.y)) > 1

"""What two classes share with several, in a study's results and predictions."""

from typing import TYPE_CHECKING

from panelist.arrays import Ints
from panelist.data.dataset import Dataset
from panelist.data.preparation.splits import LEAST_GROUPS_A_CLASS, groups_by_stratum
from panelist.errors import InputError
from panelist.kinds.binary.outcome import Labelled
from panelist.study.kind import FEW_SAMPLES, Kind, texts
from panelist.study.results.schema.base import Open
from panelist.study.results.schema.result import Data

if TYPE_CHECKING:
    from panelist.study.config.settings import Settings


class LabelledKind(Kind):
    answer = "class"
    text_columns = "outcome", "predicted"
    too_good = (
        "The classes separate almost perfectly. Check that no panel member was recorded "
        "because of the outcome, and that the classes were not processed apart."
    )

    def require_enough(self, dataset: Dataset, settings: "Settings") -> None:
        counts = groups_by_stratum(dataset.target.strata, dataset.groups)
        if (count := counts.min()) >= LEAST_GROUPS_A_CLASS:
            return
        label, size = list(dataset.class_sizes.items())[counts.argmin()]
        grouped = count < size
        raise InputError(
            f"The class {label!r} is too small to resample: it has {count} "
            f"{f'group(s) of {dataset.group}' if grouped else 'sample(s)'}, and each class needs "
            f"at least {LEAST_GROUPS_A_CLASS}. Add samples"
            f"{', use a finer --group' if grouped else ''} or compare other classes."
        )

    def truth(self, outcome: Labelled) -> Open:
        return {"outcome": texts(outcome.classes, outcome.y)}

    def bands(self, outcome: Labelled, horizon: float | None) -> Ints:
        return outcome.y

    def scarcity(self, data: Data) -> str | None:
        rarest, count = min((data.classes or {}).items(), key=lambda entry: entry[1])
        return f"{count} samples are {rarest!r}" if count < FEW_SAMPLES else None

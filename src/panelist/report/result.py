"""The objects that users hold: a study's result, and the scores of new samples."""

from os import PathLike
from pathlib import Path
from typing import Any, Self

from panelist.study.findings import Findings
from panelist.study.folder import claimed
from panelist.study.model import Model
from panelist.study.prediction import Scores, score_new_samples


class Prediction(Scores):
    """Scores of new samples in `table`; with outcomes, their external `validation` too."""

    @classmethod
    def of(cls, scores: Scores) -> Self:
        return cls(**vars(scores))


class Result(Findings):
    """What a study found."""

    @classmethod
    def of(cls, findings: Findings) -> Self:
        return cls(**vars(findings))

    @property
    def data(self) -> dict[str, Any]:
        return self.document["data"]

    @property
    def verdict(self) -> dict[str, Any]:
        return self.document["verdict"]

    @property
    def pipelines(self) -> list[dict[str, Any]]:
        return self.document["pipelines"]

    @property
    def panel(self) -> list[str]:
        """The verdict's panel; empty when there is no usable one."""
        return self.verdict["panel"]

    @property
    def model(self) -> Model:
        """The verdict's model. Without a usable panel, take one from `models` by name."""
        return Model(self.saved_models.pick(None))

    @property
    def models(self) -> dict[str, Model]:
        return {name: Model(fitted) for name, fitted in self.saved_models.by_name.items()}

    def predict(self, new: Any, **options: Any) -> Prediction:
        """Score a DataFrame or a file, with the options of `panelist predict`."""
        return Prediction.of(
            score_new_samples(self.saved_models, self.known_samples, new, **options)
        )

    def save(self, folder: str | PathLike[str], overwrite: bool = False) -> None:
        """Write the study's folder."""
        with claimed(Path(folder), self.data["checksum"], self.document["settings"], overwrite):
            self.write(Path(folder))

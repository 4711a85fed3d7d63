"""The object that users hold after a recalibration."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from panelist.report.pages.scores import scores_page
from panelist.report.result import FilePath, Prediction
from panelist.study.model.predict import score_new_samples
from panelist.study.model.recalibration import Recalibrated
from panelist.study.results import outputs, recalibrated, storage
from panelist.study.results.schema.base import Open

if TYPE_CHECKING:
    from panelist.study.model.estimators import Model


@dataclass(frozen=True, eq=False, repr=False)
class Recalibration(Prediction):
    """A model for one site. `table` and `validation` are cross-validated in that site's samples."""

    recalibrated: Recalibrated

    @classmethod
    def of(cls, found: Recalibrated) -> Self:
        return cls(found.scores, found)

    @property
    def before(self) -> Open | None:
        """The validation of the model as it came, unless that left its predictions open."""
        return self.scores.before.document() if self.scores.before else None

    @property
    def model(self) -> "Model":
        from panelist.study.model.estimators import estimator_of  # which loads scikit-learn

        return estimator_of(self.recalibrated.models.pick(self.pipeline))

    def predict(self, new: Any, **options: Any) -> Prediction:
        """Score later samples of the site, with the options of `panelist predict`."""
        models, known = self.recalibrated.models, self.recalibrated.known
        return Prediction(score_new_samples(models, known, new, **options))

    def save(self, path: FilePath, overwrite: bool = False) -> list[Path]:
        """Write the folder that `predict` takes, with the scores and the report."""
        folder, found = Path(path), self.recalibrated
        recalibrated.require_free(folder, overwrite)
        recalibrated.write_model(folder, found.models, found.known, self.scores.document())
        outputs.write_bytes(folder / recalibrated.SCORES, outputs.csv_bytes(self.table))
        storage.write_text(folder / recalibrated.PAGE, scores_page(self.scores))
        return [folder / "model", folder / recalibrated.PAGE]

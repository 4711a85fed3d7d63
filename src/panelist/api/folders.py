"""Opening a finished study, and taking its model or a published one to new samples."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from panelist.errors import InputError
from panelist.report.recalibration import Recalibration
from panelist.report.result import FilePath, Prediction, Result
from panelist.study.model.predict import score_new_samples
from panelist.study.model.published import examine_with, score_by_formula
from panelist.study.model.recalibration import recalibrate_formula, recalibrate_model
from panelist.study.results.finished import FinishedStudy, read_for_prediction
from panelist.study.results.outputs import protect_inputs
from panelist.study.results.recalibrated import SCORES, require_free

Origin: TypeAlias = (
    FilePath | pd.DataFrame | pd.Series | Mapping[str, float]
)  # a folder, or weights
Samples: TypeAlias = pd.DataFrame | FilePath | Sequence[pd.DataFrame | FilePath]


def load(folder: FilePath) -> Result:
    """The result in a study's folder."""
    return Result(FinishedStudy.read(Path(folder)))


def predict(
    folder: Origin,
    new: Samples,
    *,
    pipeline: str | None = None,
    prevalence: float | None = None,
    **options: Any,
) -> Prediction:
    """Score new samples; validate if `outcome` is given.

    `folder` is a study's or a recalibration's, its `model/`, or a table of weights.
    """
    options |= {"pipeline": pipeline, "prevalence": prevalence}
    if not (path := _as_folder(folder)):
        return Prediction(score_by_formula(examine_with(folder, new, options)))
    return Prediction(score_new_samples(*read_for_prediction(path, pipeline), new, **options))


def recalibrate(
    folder: Origin,
    new: Samples,
    *,
    out: FilePath | None = None,
    overwrite: bool = False,
    **options: Any,
) -> Recalibration:
    """Adapt a model's predictions to the site of `new`, and keep its panel and weights.

    It takes what `predict` takes, and needs `outcome`. The folder `out` then works in `predict`.
    """
    path = _as_folder(folder)
    if out is not None:
        require_free(Path(out), overwrite)
        protect_inputs([Path(out), Path(out, SCORES)], folder, new, options.get("samples"))
    if path:
        models, known = read_for_prediction(path, options.get("pipeline"))
        found = Recalibration.of(recalibrate_model(models, known, new, **options))
    else:
        found = Recalibration.of(recalibrate_formula(folder, new, **options))
    if out is not None:
        found.save(out, overwrite)
    return found


def _as_folder(origin: Origin) -> Path | None:
    """None for a table of weights."""
    if not isinstance(origin, str | PathLike) or (path := Path(origin).expanduser()).is_file():
        return None
    if not path.exists():
        raise InputError(f"{path} is no study folder or table of weights: it does not exist.")
    return path

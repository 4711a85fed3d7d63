"""Opening a finished study, and scoring new samples with it."""

from pathlib import Path
from typing import Any

import pandas as pd

from panelist.report.result import FilePath, Prediction, Result
from panelist.study.model.predict import score_new_samples
from panelist.study.results.finished import FinishedStudy, read_for_prediction


def load(folder: FilePath) -> Result:
    """The result in a study's folder."""
    return Result(FinishedStudy.read(Path(folder)))


def predict(
    folder: FilePath,
    new: pd.DataFrame | FilePath,
    *,
    pipeline: str | None = None,
    prevalence: float | None = None,
    **options: Any,
) -> Prediction:
    """Score new samples with a study's folder or its `model/`; validate if `outcome` is given."""
    models, known = read_for_prediction(Path(folder), pipeline)
    return Prediction(score_new_samples(models, known, new, pipeline, prevalence, **options))

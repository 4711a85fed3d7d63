"""predictions.csv and selections.csv."""

import numpy as np
import pandas as pd

from panelist.study.evaluation.scores import Configuration, held_out_rows
from panelist.study.plan import Plan

SELECTION_COLUMNS = ["resample", "pipeline", "size", "block", "feature", "rank"]


def _sizes(configuration: Configuration) -> list[int]:
    """The size asked for, or the one that each resample found."""
    asked = configuration.size
    return [fit.size if asked is None else asked for fit in configuration.fits]


def predictions_table(plan: Plan, configurations: list[Configuration]) -> pd.DataFrame:
    dataset, (resample, row) = plan.dataset, held_out_rows(plan)
    rows = np.tile(row, len(configurations))
    owner = np.repeat(np.arange(len(configurations)), len(row))
    labels = [dataset.negative, dataset.positive]

    def texts(choices: list[str], codes: np.ndarray) -> pd.Series:
        return pd.Series(pd.array(choices, "str").take(codes))

    predicted = np.concatenate([each.predictions["predicted"] for each in configurations]).astype(
        int
    )
    return pd.DataFrame(
        {
            "sample": texts(dataset.samples, rows),
            "group": texts(dataset.group_names, dataset.groups[rows]),
            "resample": np.tile(resample + 1, len(configurations)),
            "pipeline": texts([each.pipeline.name for each in configurations], owner),
            "size": np.concatenate([np.array(_sizes(each))[resample] for each in configurations]),
            "block": texts([each.pipeline.block for each in configurations], owner),
            "outcome": texts(labels, dataset.y[rows]),
            "score": np.concatenate([each.scores for each in configurations]),
            "probability": np.concatenate(
                [each.predictions["probability"] for each in configurations]
            ),
            "predicted": texts(labels, predicted),
        }
    )


def selections_table(plan: Plan, configurations: list[Configuration]) -> pd.DataFrame:
    names = plan.dataset.features.names
    rows = [
        (number, each.pipeline.name, size, each.pipeline.block, names[feature], rank)
        for each in configurations
        for number, (size, panel) in enumerate(zip(_sizes(each), each.panels, strict=True), 1)
        for rank, feature in enumerate(panel, 1)
    ]
    return pd.DataFrame(rows, columns=SELECTION_COLUMNS)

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
    """A race leaves the calibrated columns empty where it had no use for them."""
    dataset, (resample, row) = plan.dataset, held_out_rows(plan)
    counts = [len(each.scores) for each in configurations]
    entry = np.concatenate([np.arange(count) for count in counts])
    rows, owner = row[entry], np.repeat(np.arange(len(configurations)), counts)
    labels = [dataset.negative, dataset.positive]

    def texts(choices: list[str], codes: np.ndarray) -> pd.Series:
        return pd.Series(pd.array(choices, "str").take(codes, allow_fill=True))

    def calibrated(name: str, otherwise: float) -> np.ndarray:
        column = np.full(len(rows), otherwise)
        for start, each in zip(np.cumsum(counts) - counts, configurations, strict=True):
            own = each.predictions.get(name, ())
            column[start : start + len(own)] = own
        return column

    sizes = [np.array(_sizes(each))[resample[: len(each.scores)]] for each in configurations]
    return pd.DataFrame(
        {
            "sample": texts(dataset.samples, rows),
            "group": texts(dataset.group_names, dataset.groups[rows]),
            "resample": resample[entry] + 1,
            "pipeline": texts([each.pipeline.name for each in configurations], owner),
            "size": np.concatenate(sizes),
            "block": texts([each.pipeline.block for each in configurations], owner),
            "outcome": texts(labels, dataset.y[rows]),
            "score": np.concatenate([each.scores for each in configurations]),
            "probability": calibrated("probability", np.nan),
            "predicted": texts(labels, calibrated("predicted", -1)),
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

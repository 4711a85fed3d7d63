"""predictions.csv and selections.csv."""

import numpy as np
import pandas as pd

from panelist.study.evaluation.scores import Configuration, held_out_rows
from panelist.study.kind import kind_named, texts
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
    kind, starts = kind_named(dataset.target.kind), np.cumsum(counts) - counts
    labels, calibrated = list(dataset.class_sizes), {}
    for start, each in zip(starts, configurations, strict=True):
        for name, own in each.predictions.items():
            if name not in calibrated:
                calibrated[name] = np.full((len(rows), *own.shape[1:]), np.nan)
            calibrated[name][start : start + len(own)] = own
    scores = np.concatenate([each.scores for each in configurations])
    sizes = [np.array(_sizes(each))[resample[: len(each.scores)]] for each in configurations]
    return pd.DataFrame(
        {
            "sample": texts(dataset.samples, rows),
            "group": texts(dataset.group_names, dataset.groups[rows]),
            "resample": resample[entry] + 1,
            "pipeline": texts([each.pipeline.name for each in configurations], owner),
            "size": np.concatenate(sizes),
            "block": texts([each.pipeline.block for each in configurations], owner),
            **kind.truth(dataset.target.take(rows)),
            **kind.raw_scores(scores, labels),
            **kind.answers(scores, calibrated, labels),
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

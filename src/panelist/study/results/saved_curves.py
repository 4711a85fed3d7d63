"""A saved study's ROC and precision–recall curves, computed from its table of predictions."""

from typing import Any

import numpy as np
import pandas as pd

from panelist.validation.curves import expected_curves
from panelist.validation.intervals import Interval


def recompute_curves(
    document: dict[str, Any], details: dict[str, Any], predictions: pd.DataFrame
) -> None:
    """Replace each pipeline's two curves in `details`, and its average precision in `document`."""
    for entry in document["pipelines"]:
        name = entry["name"]
        held_out = predictions[predictions["pipeline"] == name]
        if entry["chosen_size"] is not None:
            held_out = held_out[held_out["size"] == entry["chosen_size"]]
        curves = expected_curves(
            held_out["probability"].to_numpy(np.float64),
            (held_out["outcome"] == document["data"]["positive"]).to_numpy(np.int64),
            pd.factorize(held_out["group"])[0],
            Interval(**entry["held_out"]["auc"]),
        )
        entry["held_out"]["average_precision"] = {"estimate": curves.pop("average_precision")}
        details["pipelines"][name] |= curves

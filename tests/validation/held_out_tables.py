"""Tables of held-out scores for tests."""

from pathlib import Path

import numpy as np
import pandas as pd

from panelist.kinds.binary.outcome import Binary
from panelist.validation.resamples import cross_validation
from panelist.validation.scores import HeldOut

REFERENCE = Path(__file__).parents[1] / "reference" / "proc"


def table(scores, y, groups=None, weights=None):
    """Fixed scores (configurations, samples) as held out of resamples, by default 2 × 5 folds."""
    groups = np.arange(len(y)) if groups is None else groups
    weights = cross_validation(Binary(y), groups, 5, 2, 0) if weights is None else weights
    resample, row = np.nonzero(np.array(weights) == 0)
    return HeldOut(Binary(y), groups, row, resample, np.asarray(scores, float)[:, row])


def proc_reference():
    """Outcomes, scores (3, samples), and pROC's figures for each score."""
    data = pd.read_csv(REFERENCE / "scores.csv")
    figures = pd.read_csv(REFERENCE / "figures.csv", index_col=0)
    return data["y"].to_numpy(), data[figures.index].to_numpy().T, figures

"""Data and plain reference versions for the tests of the tree methods."""

from pathlib import Path

import numpy as np
import pandas as pd

from panelist.data.preparation.training import Training

FOLDER = Path(__file__).parent / "reference" / "trees"
TABLE = pd.read_csv(FOLDER / "data.csv")
NAMES = list(TABLE.columns[: TABLE.columns.get_loc("y")])
X, Y = TABLE[NAMES].to_numpy(float), TABLE["y"].to_numpy()
RPART = pd.read_csv(FOLDER / "rpart_importance.csv")
SETTINGS = ["min_split", "min_leaf", "cp", "max_depth"]


def mixed(weights="plain"):
    """Smooth, tied, 0/1 and dosage columns under one of the weightings that R was given."""
    return Training.of(X, Y, TABLE[weights])


def planted(rows, features, signals=3, shift=1.5, seed=0):
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % 2
    values = rng.standard_normal((rows, features))
    values[:, :signals] += shift * y[:, None]
    return values, y


def rng(seed=0):
    return np.random.default_rng(seed)


def gaps_to_random_forest(weights, figure, ours):
    """How far the mean of `ours` (seeds, figures) is from R's, in R's deviations between seeds."""
    table = pd.read_csv(FOLDER / "random_forest.csv")
    theirs = table[(table["weights"] == weights) & table["figure"].str.startswith(figure)]
    return np.abs(np.mean(ours, axis=0) - theirs["mean"].to_numpy()) / theirs["sd"].to_numpy()


def leaf_of(rule, root, row):
    node = root
    while rule.term[node] >= 0:
        node = rule.left[node] + (row[rule.term[node]] >= rule.threshold[node])
    return node


def gini_gains(values, y, weights, min_leaf=1):
    """The fall in weighted Gini impurity at every midpoint between present values."""

    def impurity(part):
        return 2 * (part @ y) * (part @ (1 - y)) / part.sum()

    distinct = np.unique(values[weights > 0])
    gains = {}
    for threshold in (distinct[1:] + distinct[:-1]) / 2:
        left, right = weights * (values < threshold), weights * (values > threshold)
        if min(left.sum(), right.sum()) >= min_leaf:
            gains[threshold] = impurity(weights) - impurity(left) - impurity(right)
    return gains

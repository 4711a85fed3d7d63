"""Data for the tests of the support vector methods and the simple classifiers."""

from pathlib import Path

import numpy as np
import pandas as pd


def shifted(rows, features, seed=0, shift=1.0):
    """Z-scores whose first three columns differ between the classes, y, and a bag's weights."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(rows) < 0.4 * rows).astype(np.int64)
    X = rng.standard_normal((rows, features))
    X[:, :3] += shift * y[:, None]
    bag = np.bincount(rng.integers(rows, size=rows), minlength=rows)
    return (X - X.mean(axis=0)) / X.std(axis=0, ddof=1), y, bag


def e1071_table(name):
    return pd.read_csv(Path(__file__).parent / "reference" / "svm" / f"{name}.csv")


def e1071_data():
    """X, y and the weights of the bag."""
    table = e1071_table("data")
    return table.filter(like="x").to_numpy(), table["y"].to_numpy(), table["weight"].to_numpy()

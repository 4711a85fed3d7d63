"""Seconds that adelie and abess take to tune and fit once, on the arrays in an .npz file.

`benchmarks.speed.default` runs this file in an interpreter that has both, and perhaps no panelist.
"""

import sys
import time

import abess
import adelie
import numpy as np

INNER_FOLDS = 5  # adelie's default


def by_adelie(kind, X, y, event):
    glm = {
        "binary": lambda: adelie.glm.binomial(y),
        "continuous": lambda: adelie.glm.gaussian(y),
        "survival": lambda: adelie.glm.cox(np.zeros(len(y)), y, event),
        "classes": lambda: adelie.glm.multinomial(np.eye(int(y.max()) + 1)[y.astype(int)]),
    }[kind]()
    X, quiet = np.asfortranarray(X), {"progress_bar": False, "n_threads": 1}
    adelie.cv_grpnet(X, glm, n_folds=INNER_FOLDS, **quiet).fit(X, glm, **quiet)


def by_abess(kind, X, y, event):
    model = {
        "binary": abess.LogisticRegression,
        "continuous": abess.LinearRegression,
        "survival": abess.CoxPHSurvivalAnalysis,
        "classes": abess.MultinomialRegression,
    }[kind](support_size=range(1, min(20, X.shape[1]) + 1), cv=INNER_FOLDS, thread=1)
    model.fit(X, np.column_stack([y, event]) if kind == "survival" else y)


if __name__ == "__main__":
    peer, kind = {"adelie": by_adelie, "abess": by_abess}[sys.argv[1]], sys.argv[2]
    arrays, times = np.load(sys.argv[3]), []
    for rows in arrays["folds"] > 0:
        X, y, event = (arrays[name][rows] for name in ("X", "y", "event"))
        start = time.process_time()
        peer(kind, (X - X.mean(axis=0)) / np.where(np.ptp(X, axis=0), X.std(axis=0), 1), y, event)
        times.append(time.process_time() - start)
        print(min(times), flush=True)

"""The Gaussian, Cox and grouped multinomial lasso beside cv.glmnet: one core, ten folds.

Usage: python -m benchmarks.methods.lasso_kinds DATA [SET ...]
DATA holds tables such as survival/dlbcl_rosenwald.csv.gz, in folders named for their kind.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import print_ratio, seconds
from panelist.data.preparation.training import Training
from panelist.kinds.classes.outcome import Classes
from panelist.kinds.continuous.outcome import Continuous
from panelist.kinds.survival.outcome import Survival
from panelist.methods import available, load

SETS = [
    "continuous/riboflavin",
    "continuous/labor_train",
    "continuous/eye_trim32",
    "survival/dlbcl_rosenwald",
    "survival/lung_beer",
    "classes/breast_tcga_train",
    "classes/glioma",
    "classes/breast_sorlie",
]
# glmnet refuses a time of 0, and uses only the order of the times.
CV_GLMNET = {
    "continuous": "cv.glmnet(x, y$values)",
    "survival": 'cv.glmnet(x, Surv(y$time + 1, y$event), family = "cox")',
    "classes": 'cv.glmnet(x, y$y, family = "multinomial", type.multinomial = "grouped")',
}
LEAST_SECONDS = 2


def read(folder, name):
    """A set's markers, with their gaps filled by the mean, and its outcome."""
    table, kind = pd.read_csv(Path(folder, f"{name}.csv.gz")), name.partition("/")[0]
    if kind == "survival":
        outcome = Survival(table.time.to_numpy(), table.event.to_numpy(np.int64))
    elif kind == "classes":
        labels, codes = np.unique(table.outcome, return_inverse=True)
        outcome = Classes(codes, tuple(map(str, labels)))
    else:
        outcome = Continuous(table.outcome.to_numpy())
    markers = table.select_dtypes("number").filter(
        regex="^(?!clin_|(sample|subject|study|outcome|time|event)$)"
    )
    return np.where(markers.isna(), markers.mean(), markers), outcome


def in_r(script, X, outcome):
    """The numbers that `script` prints. It sees the matrix `x` and the outcome's fields in `y`."""
    start = f"""
        suppressMessages(library(survival)); set.seed(1); y <- read.csv("y")
        x <- matrix(readBin("x", "double", {X.size}), nrow(y))
        colnames(x) <- paste0("f", seq_len(ncol(x)))
    """
    with tempfile.TemporaryDirectory() as folder:
        np.ascontiguousarray(X.T, np.float64).tofile(Path(folder, "x"))
        pd.DataFrame(outcome.arrays).to_csv(Path(folder, "y"), index=False)
        Path(folder, "peer.R").write_text(start + script)
        command = ["env", "OPENBLAS_NUM_THREADS=1", "OMP_NUM_THREADS=1", "Rscript", "peer.R"]
        done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True)
    return np.array(done.stdout.split(), float)


def compare(name, X, outcome):
    data = Training.of(X, outcome)
    selector = load(available("selector", outcome.kind)["lasso"])()
    ours = seconds(lambda: selector.select(data, 12, np.random.default_rng(0)))
    script = f"""
        suppressMessages(library(glmnet)); passes <- c()
        while (sum(passes) < {LEAST_SECONDS})
            passes <- c(passes, sum(system.time(suppressWarnings({CV_GLMNET[outcome.kind]}))[1:2]))
        cat(min(passes))
    """
    (peer,) = in_r(script, X, outcome)
    print_ratio(f"{name}, {len(X):,} × {X.shape[1]:,}", ours, "cv.glmnet", peer)


if __name__ == "__main__":
    for name in sys.argv[2:] or SETS:
        compare(name, *read(sys.argv[1], name))

"""The forests for continuous outcomes, survival and several classes beside ranger.

Usage: python -m benchmarks.methods.forest_kinds DATA [SET ...], with DATA as for lasso_kinds.py.
Both sides grow 500 trees under their own defaults, on the same five folds.
"""

import sys
import time

import numpy as np

from benchmarks.methods.lasso_kinds import in_r, read
from panelist.data.preparation.training import Training
from panelist.methods import available, load

SETS = ["continuous/eye_trim32", "survival/pbc", "classes/gastric_nmr"]
FOLDS = 5
# What ranger is given, and the scores that are made of its prediction.
RANGER = {
    "continuous": ("y$values[kept]", "t(found$predictions)"),
    "survival": ("Surv(y$time, y$event)[kept]", "rowSums(found$chf)"),
    "classes": ("factor(y$y)[kept], probability = TRUE", "t(log(found$predictions + 0.001))"),
}


def compare(name, X, outcome):
    data, rng = Training.of(X, outcome), np.random.default_rng(0)
    folds, metric = data.folds(FOLDS, rng), outcome.metric(data.groups)
    held_out = [np.flatnonzero(folds == fold) for fold in range(FOLDS)]
    forest = load(available("classifier", outcome.kind)["rf"])()
    forest.train(data, rng).score(data.columns)  # loads the kernels
    start, ours = time.process_time(), []
    for fold, rows in enumerate(held_out):
        rule = forest.train(data.reweighted(data.weights * (folds != fold)), rng)
        ours.append(rule.score(X[rows].T.copy()))
    seconds = time.process_time() - start
    given, scores = RANGER[outcome.kind]
    script = f"""
        folds <- c({", ".join(map(str, folds))}); invisible(loadNamespace("ranger"))
        cat(sum(system.time(for (fold in 0:max(folds)) {{
            kept <- folds != fold
            fit <- ranger::ranger(x = x[kept, ], y = {given}, num.threads = 1, oob.error = FALSE,
                                  verbose = FALSE)
            found <- predict(fit, x[!kept, ], num.threads = 1, verbose = FALSE)
            cat({scores}, "")
        }})[1:2]))
    """
    *theirs, peer = np.split(in_r(script, X, outcome), np.cumsum([each.size for each in ours]))
    theirs = [each.reshape(mine.shape) for each, mine in zip(theirs, ours, strict=True)]
    values = [np.mean(list(map(metric.value, side, held_out))) for side in (ours, theirs)]
    print(
        f"| {name} | {metric.name} | {values[0]:.3f} | {values[1]:.3f} | {peer[0] / seconds:.0f}× |"
    )


if __name__ == "__main__":
    for name in sys.argv[2:] or SETS:
        compare(name, *read(sys.argv[1], name))

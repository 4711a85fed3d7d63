"""The cross-validated lasso beside cv.glmnet: one core, doubly bootstrapped rows, ten folds."""

from importlib.resources import files

import numpy as np
import pandas as pd

from benchmarks.harness import doubly_bootstrapped, planted, print_ratio, seconds, seconds_in_r
from panelist.data.preparation.training import Training
from panelist.selectors.linear.lasso import LassoSelector

# Both sides keep the copies of a row in one fold, so they fit the same numbers of distinct rows.
CV_GLMNET = """
    copy_of <- match(rows, unique(rows))
    cv.glmnet(x, y, family = "binomial", foldid = sample(rep_len(1:10, max(copy_of)))[copy_of])
"""


def leukemia():
    table = pd.read_csv(files("panelist") / "examples" / "all_bcrabl.csv.gz")
    return table.select_dtypes("number").to_numpy(), (table.outcome == "BCR/ABL").to_numpy()


def compare(name, X, y, bags):
    weights = doubly_bootstrapped(len(y), bags)
    data, selector = Training.of(X, y), LassoSelector()

    def select_in_each_bag():
        for seed, bag in enumerate(weights):
            selector.select(data.reweighted(bag), 12, np.random.default_rng(seed))

    ours = seconds(select_in_each_bag) / bags
    peer = seconds_in_r(["glmnet"], CV_GLMNET, X, y, weights)
    print_ratio(f"Lasso, {name}{len(X):,} × {X.shape[1]:,}", ours, "cv.glmnet", peer)


def main():
    compare("", *planted(), bags=10)
    compare("", *planted(features=10), bags=10)
    compare("all_bcrabl, ", *leukemia(), bags=3)
    compare("", *planted(2000, 500, 440), bags=1)


if __name__ == "__main__":
    main()

"""Time the tree methods beside R's ranger and rpart, on one core and at equal settings."""

from functools import partial

import numpy as np

from benchmarks.harness import doubly_bootstrapped, planted, print_ratio, seconds, seconds_in_r
from benchmarks.methods.lasso import leukemia
from panelist.data.preparation.training import Training
from panelist.models.trees.forest import RandomForest
from panelist.selectors.trees.cart import CARTSelector
from panelist.selectors.trees.forest import ForestSelector
from panelist.selectors.trees.varselrf import VarSelRF

FOREST = "ranger(x = x, y = y, num.threads = 1, num.trees = {}, {})"
GINI = 'importance = "impurity", write.forest = FALSE, oob.error = FALSE'
ELIMINATION = """
    fit <- ranger(x = x, y = y, num.threads = 1, num.trees = {}, importance = "permutation")
    kept <- order(-fit$variable.importance)
    while (length(kept) > 2) {{
        kept <- head(kept, -max(1, round(0.2 * length(kept))))
        ranger(x = x[, kept], y = y, num.threads = 1, num.trees = {}, write.forest = FALSE)
    }}
"""


def compare(job, work, package, call, X, y, bags, repeats=3):
    """Our time includes ranking the values, once for all `bags`, as in a study."""

    def all_bags():
        data, rng = Training.of(X, y), np.random.default_rng(0)
        for weights in bags:
            work(data.reweighted(weights), rng=rng)

    ours = seconds(all_bags, repeats) / len(bags)
    peer = seconds_in_r([package], call, X, y, bags[:5])
    print_ratio(f"{job}, {X.shape[0]:,} × {X.shape[1]:,}", ours, package, peer)


def once(y):
    return np.ones((1, len(y)), np.int64)


def forest_importance(job, X, y, bags, trees=500):
    work = partial(ForestSelector(trees=trees).select, depth=12)
    compare(f"{job}, {trees} trees", work, "ranger", FOREST.format(trees, GINI), X, y, bags)


def train_and_score(data, rng):
    RandomForest().train(data, rng).score(data.columns)


def estimators(X, y, bag):
    """Through scikit-learn's interface, which takes a bootstrap as repeated rows."""
    rows = np.repeat(np.arange(len(y)), bag)
    X, y = X[rows], y[rows]
    for job, estimator, options in [
        ("RandomForest.fit", RandomForest(random_state=0), 'importance = "impurity"'),
        ("ForestSelector.fit", ForestSelector(random_state=0), GINI),
    ]:
        ours = seconds(partial(estimator.fit, X, y))
        peer = seconds_in_r(["ranger"], FOREST.format(500, options), X, y, once(y))
        print_ratio(f"{job} on repeated rows, {len(y)} × {X.shape[1]}", ours, "ranger", peer)


def main():
    X, y = planted()
    bags = doubly_bootstrapped(len(y), 20)
    forest_importance("Forest importance", X, y, bags)
    cart = partial(CARTSelector().select, depth=12)
    compare("CART importance", cart, "rpart", "rpart(y ~ ., frame, xval = 0)", X, y, bags)
    call = f"predict({FOREST.format(500, 'oob.error = FALSE')}, x, num.threads = 1)"
    compare("Forest, fit and score", train_and_score, "ranger", call, X[:, :10], y, once(y))
    estimators(X, y, bags[0])

    X, y = leukemia()
    forest_importance("Forest importance, all_bcrabl", X, y, once(y))
    X, y = planted(2000, 500, 600)
    forest_importance("Forest importance", X, y, once(y), trees=100)
    X, y = planted(184, 4770, 84)
    forest_importance("Forest importance, 0/1 values", (X > 0.5) * 1.0, y, once(y))

    # A tenth of the default trees on both sides keeps the peer to seconds.
    X, y = planted(225, 285, 100)
    work = partial(VarSelRF(trees=500, refit_trees=200).select, depth=None)
    call = ELIMINATION.format(500, 200)
    compare("varSelRF, 500 then 200 trees", work, "ranger", call, X, y, once(y))


if __name__ == "__main__":
    main()

"""The four techniques of van der Ploeg and Steyerberg beside its R packages, on one core."""

import numpy as np

from benchmarks.harness import doubly_bootstrapped, planted, print_ratio, seconds, seconds_in_r
from panelist.data.preparation.training import Candidates, Training
from panelist.selectors import CARTSelector, ForestSelector, LassoSelector, SVMSelector

PEERS = ["rpart", "randomForest", "e1071", "glmnet"]
# Like ours, rpart computes no surrogates and no cross-validation, which the ranking never uses.
IN_R = """
    rpart(y ~ ., frame, xval = 0, maxsurrogate = 0)
    randomForest(x, y)
    svm(x, y, kernel = "linear")
    cv.glmnet(x, y, family = "binomial")
"""


def main():
    X, y = planted()
    bags = doubly_bootstrapped(len(y), 50)

    def one_vote():
        # Scaling, ranks and the Gram matrix are inside the time, once for the 50 bags.
        data = Candidates.arrange(Training.of(X, y), np.arange(X.shape[1])).training
        rng = np.random.default_rng(0)
        for selector in (CARTSelector(), ForestSelector(), SVMSelector(), LassoSelector()):
            for weights in bags:
                selector.select(data.reweighted(weights), 12, rng)

    peer = seconds_in_r(PEERS, IN_R, X, y, bags[:10])
    print_ratio("Four techniques, 222 × 448", seconds(one_vote) / len(bags), ", ".join(PEERS), peer)


if __name__ == "__main__":
    main()

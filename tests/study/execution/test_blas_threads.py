import numpy as np
import pandas as pd
from sklearn.dummy import DummyClassifier
from threadpoolctl import threadpool_info, threadpool_limits

import panelist

SEEN = []


def blas_threads():
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


class Watcher(DummyClassifier):
    def fit(self, X, y):
        SEEN.append(blas_threads())
        return super().fit(X, y)


def test_a_study_holds_blas_to_one_thread_whatever_the_process_allows():
    """Its own threads already fill the cores."""
    frame = pd.DataFrame(np.random.default_rng(0).standard_normal((30, 4)), columns=[*"abcd"])
    frame["outcome"] = ["case", "control"] * 15
    quick = {"size": 2, "folds": 2, "repeats": 1, "permutations": 0, "progress": False}
    with threadpool_limits(2):
        assert blas_threads() == {2}
        panelist.run(
            frame, outcome="outcome", selector="auc", classifier=Watcher(), jobs=2, **quick
        )
        assert blas_threads() == {2}
    assert SEEN and all(each == {1} for each in SEEN)

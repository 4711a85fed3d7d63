import numpy as np

from panelist.classifiers import RegressionForest
from panelist.kernels.trees.mean_trees import MOST_ROWS, grow_mean_trees
from panelist.models.trees import mean_forest


def test_idle_lanes_read_nothing_beyond_the_responses(monkeypatch):
    squares = []

    def with_nan_beyond(columns, ranks, responses, *rest):
        room = np.full((1, MOST_ROWS), np.nan)
        room[:, : responses.size] = responses
        shop = rest[-3]
        shop.squares[:] = 0
        nodes = grow_mean_trees(columns, ranks, room[0, : responses.size][None], *rest)
        squares.append(shop.squares.copy())
        return nodes

    monkeypatch.setattr(mean_forest, "grow_mean_trees", with_nan_beyond)
    X = np.random.default_rng(0).standard_normal((50, 2))
    RegressionForest(trees=20, random_state=0).fit(X, X[:, 0])
    assert squares and np.isfinite(squares).all()

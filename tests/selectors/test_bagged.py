from collections import Counter

import numpy as np
from sklearn.feature_selection import SelectKBest
from sklearn.metrics import roc_auc_score

from panelist.data.preparation.training import Training
from panelist.selectors import AUCSelector, Bagged, CARTSelector


def planted(seed=0):
    rng = np.random.default_rng(seed)
    y = np.arange(80) % 2
    X = rng.standard_normal((80, 40))
    X[:, 30:] += np.linspace(0.2, 1.5, 10) * y[:, None]
    return X, y


def test_the_vote_counts_top_twelve_appearances_as_a_plain_version_does():
    X, y = planted()
    data, votes = Training.of(X, y), Counter()
    for stream in np.random.default_rng(5).spawn(20):
        weights = data.bag(stream).weights
        aucs = np.array([roc_auc_score(y, column, sample_weight=weights) for column in X.T])
        votes.update(np.argsort(-np.abs(aucs - 0.5).round(12), kind="stable")[:12].tolist())
    vote = Bagged(AUCSelector(), bags=20).select(data, 10, np.random.default_rng(5))
    assert (vote.scores * 20).round().tolist() == [votes[column] for column in range(40)]
    assert [votes[column] for column in vote.panel(10)] == sorted(votes.values())[::-1][:10]


def test_one_run_gives_a_smaller_size_the_panel_of_its_own_run():
    data, selector = Training.of(*planted()), Bagged(AUCSelector(), bags=15)
    deep, shallow = (selector.select(data, depth, np.random.default_rng(1)) for depth in (20, 4))
    assert deep.panel(4).tolist() == shallow.panel(4).tolist()


def test_a_feature_without_importance_gets_no_vote():
    X, y = planted()
    X[:, 7] = y
    selector = Bagged(CARTSelector(competitors=0), bags=10, random_state=0).fit(X, y)
    assert selector.get_support(indices=True).tolist() == [7]


def test_ties_do_not_go_by_column_order():
    X, y = planted()
    order = np.random.default_rng(2).permutation(40)
    selector = Bagged(AUCSelector(), size=15, bags=2, random_state=0)
    assert (
        selector.fit(X, y).get_support()[order] == selector.fit(X[:, order], y).get_support()
    ).all()


def test_a_scikit_learn_selector_votes():
    selector = Bagged(SelectKBest(k=5), size=2, bags=10, random_state=0).fit(*planted())
    assert set(selector.get_support(indices=True)) < {36, 37, 38, 39}

"""The bootstrap vote of van der Ploeg and Steyerberg (2016)."""

from copy import copy
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.data.preparation.training import Training
from panelist.parameters import COUNT, Constraint
from panelist.selectors.base import Selection, Selector
from panelist.selectors.outside import as_selector


def _ballot_length(size: int, top: int | None) -> int:
    """How many features each bag names: 12 for a panel of 10, unless the user says."""
    return top or -(-6 * size // 5)


def _count(ballots: list[Ints]) -> tuple[Ints, Ints]:
    """The features named on any ballot, best first, and their votes.

    Equal votes go to the better mean place on the ballots, and then to the lowest index.
    """
    named, position = np.unique(np.concatenate(ballots), return_inverse=True)
    votes = np.bincount(position)
    places = np.bincount(position, np.concatenate([np.arange(len(each)) for each in ballots]))
    order = np.lexsort((places, -votes))
    return named[order], votes[order]


@dataclass(frozen=True, eq=False, kw_only=True)
class Vote(Selection):
    """Keeps each bag's ranking, so that every size gets a vote of its own."""

    rankings: list[Selection]
    top: int | None

    def panel(self, size: int | None) -> Ints:
        if size is None:
            return self.order[: self.own_size]
        length = _ballot_length(size, self.top)
        return _count([ranking.panel(length) for ranking in self.rankings])[0][:size]


class Bagged(Selector):
    """Runs a selector on bootstrap resamples and keeps the features that it names most often.

    >>> from sklearn.datasets import load_breast_cancer
    >>> from panelist.selectors import AUCSelector
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> Bagged(AUCSelector(), size=3, random_state=0).fit(X, y).get_support(indices=True)
    array([20, 22, 23])

    Parameters
    ----------
    selector : a selector of this package, or of scikit-learn
    size : the panel's size. None lets each bag name its own panel, and takes their median size.
    bags : the number of resamples
    top : how many features each resample names; by default 1.2 times the size, rounded up
    random_state : seeds the resamples and the selector

    `scores_` is the share of resamples that named each feature.
    """

    constraints: ClassVar = {
        "selector": Constraint("a selector", lambda value: hasattr(value, "get_support")),
        "bags": COUNT,
        "top": COUNT.or_none(),
    }

    def __init__(
        self,
        selector: Any,
        size: int | None = 10,
        bags: int = 50,
        top: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.selector = selector
        self.size = size
        self.bags = bags
        self.top = top
        self.random_state = random_state

    def select(self, data: Training, depth: int | None, rng: np.random.Generator) -> Selection:
        selector = as_selector(self.selector)
        length = self.top if depth is None else _ballot_length(depth, self.top)
        # Only the rankings are kept: fifty full score vectors would be large on wide data.
        no_scores = np.empty(0)
        rankings = [
            replace(selector.select(data.bag(stream), length, stream), scores=no_scores)
            for stream in rng.spawn(self.bags)
        ]
        ballots = [ranking.panel(length) for ranking in rankings]
        order, votes = _count(ballots)
        scores = np.zeros(data.features)
        scores[order] = votes / self.bags
        own_size = round(np.median([len(ballot) for ballot in ballots]))
        return Vote(order, scores, own_size, rankings=rankings, top=self.top)

    def _kind(self) -> str:
        return as_selector(self.selector)._kind()

    def _column_costs(self) -> Floats:
        inner = copy(as_selector(self.selector))
        inner.n_features_in_ = self.n_features_in_
        return inner._column_costs()

"""Selection by each feature's own rank measure, for the outcomes other than two classes."""

import numpy as np

from panelist.data.preparation.training import Training
from panelist.kernels.stats.feature_auc import folded_aucs
from panelist.kernels.stats.rank_measures import folded_concordances, rank_correlations
from panelist.methods import Traits
from panelist.models.trees.mean_forest import shared_ranks
from panelist.outcomes.base import of_kind
from panelist.outcomes.classes import Classes
from panelist.outcomes.continuous import Continuous
from panelist.outcomes.ranks import midranks
from panelist.outcomes.survival import Survival
from panelist.selectors.base import Selection
from panelist.selectors.filters.auc import AUCSelector

# So that rounding breaks no tie.
DIGITS = 12


class SpearmanSelector(AUCSelector):
    """Scores each feature by the size of its rank correlation with a continuous outcome.

    >>> from sklearn.datasets import load_diabetes
    >>> X, y = load_diabetes(return_X_y=True)
    >>> SpearmanSelector(size=3).fit(X, y).get_support(indices=True)
    array([2, 7, 8])

    Parameters
    ----------
    size : int or None, default 10
        The most features to keep; None keeps all that score above 0.
    """

    traits = Traits("each feature's own rank correlation")
    takes = "continuous"

    def select(self, data: Training, depth: int | None, rng: np.random.Generator) -> Selection:
        weights = data.weights.astype(np.float64)
        signal = midranks(of_kind(data.outcome, Continuous).values, weights) - 0.5
        signal /= np.sqrt(weights @ signal**2) or 1.0
        sizes = np.abs(rank_correlations(shared_ranks(data), data.weights, signal)).round(DIGITS)
        return Selection.from_scores(data.best_of_terms(sizes), depth)


class ConcordanceSelector(AUCSelector):
    """Scores each feature by max(C, 1 − C), where C is Harrell's of its values alone.

    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> X = rng.standard_normal((200, 5))
    >>> time = rng.exponential(np.exp(-X[:, 0]))
    >>> y = np.rec.fromarrays([time < 2, np.minimum(time, 2)])
    >>> ConcordanceSelector(size=1).fit(X, y).get_support(indices=True)
    array([0])

    Parameters
    ----------
    size : int or None, default 10
        The most features to keep; None keeps all that score above 0.5.
    """

    traits = Traits("each feature's own concordance")
    takes = "survival"

    def select(self, data: Training, depth: int | None, rng: np.random.Generator) -> Selection:
        outcome, present = of_kind(data.outcome, Survival), np.flatnonzero(data.weights)
        # One who is censored at the time of an event has outlived it.
        order = present[np.lexsort((outcome.event[present], -outcome.time[present]))]
        time, event = outcome.time[order], outcome.event[order]
        is_first = np.append(True, (time[1:] != time[:-1]) | (event[1:] != event[:-1]))
        outlivers = np.maximum.accumulate(np.arange(len(order)) * is_first) * event
        scores = folded_concordances(shared_ranks(data), data.weights, order, outlivers)
        return Selection.from_scores(data.best_of_terms(scores), depth, floor=0.5)


class MacroAUCSelector(AUCSelector):
    """Scores each feature by the mean over classes of max(AUC, 1 − AUC) against the rest.

    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> MacroAUCSelector(size=3).fit(X, y).get_support(indices=True)
    array([ 6,  9, 12])

    Parameters
    ----------
    size : int or None, default 10
        The most features to keep; None keeps all that score above 0.5.
    """

    traits = Traits("each feature's own mean one-against-rest AUC")
    takes = "classes"

    def select(self, data: Training, depth: int | None, rng: np.random.Generator) -> Selection:
        present, ranks = np.flatnonzero(data.weights), shared_ranks(data)
        y = of_kind(data.outcome, Classes).y[present]
        aucs = [
            folded_aucs(ranks, present[y == each], present[y != each], data.weights)
            for each in np.unique(y)
        ]
        scores = np.mean(aucs, axis=0).round(DIGITS)
        return Selection.from_scores(data.best_of_terms(scores), depth, floor=0.5)

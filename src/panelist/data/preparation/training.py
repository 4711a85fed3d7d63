"""What a selector or a classifier is given: complete numeric training rows, and nothing else."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from threading import RLock
from typing import Any, Self, TypeVar

import numpy as np

from panelist.arrays import Array, Bools, Floats, Ints
from panelist.data.preparation.encoding import starts_of_runs
from panelist.data.preparation.scales import centre_within
from panelist.data.preparation.splits import assign_folds, draw_bootstrap
from panelist.kernels.stats.scaling import reorder, standardise
from panelist.kinds.binary.outcome import Binary, two_classes
from panelist.outcomes.base import Outcome

Shared = TypeVar("Shared")
BULKY_BYTES = 2**26


@dataclass(frozen=True, eq=False)
class Training:
    """Training rows as terms, with a weight for each row.

    A weight is a number of copies. Bags and inner folds differ only in their weights, so a row of
    weight 0 must influence nothing, and a term can be constant on the rows that remain.
    """

    columns: Floats  # (terms, rows), C-contiguous and finite; never written to
    outcome: Outcome
    weights: Ints  # (rows,)
    groups: Ints  # (rows,) codes from 0; rows of a group never straddle a split
    feature_of_term: Ints  # (terms,) rises from 0 in steps of 0 or 1
    nominal: Bools  # (features,) true where the terms are indicators of levels
    costs: Floats  # (terms,) the user's cost of each term's feature
    forced: int = 0  # leading terms that are covariates, never penalised; 0 for selectors
    _memo: dict[Hashable, Any] = field(default_factory=dict, repr=False)
    _lock: Any = field(default_factory=RLock, repr=False)

    @classmethod
    def of(cls, X: Array, y: Array | Outcome, weights: Array | None = None) -> Self:
        """Rows of X (rows, terms) as given: each column a numeric feature, each row a group.

        An array for `y` holds two classes as 0 and 1.
        """
        rows, terms = X.shape
        return cls(
            columns=np.array(X.T, dtype=np.float64, order="C"),
            outcome=y
            if isinstance(y, Outcome)
            else Binary(np.asarray(y).astype(np.int64, casting="same_kind")),
            weights=np.ones(rows, np.int64) if weights is None else np.array(weights, np.int64),
            groups=np.arange(rows),
            feature_of_term=np.arange(terms),
            nominal=np.zeros(terms, bool),
            costs=np.ones(terms),
        )

    @property
    def y(self) -> Ints:
        """(rows,) 0 or 1, for the methods that take two classes."""
        return two_classes(self.outcome).y

    @property
    def terms(self) -> int:
        return len(self.columns)

    @property
    def features(self) -> int:
        return len(self.nominal)

    def shared(self, key: Hashable, compute: Callable[[], Shared]) -> Shared:
        """Something that depends on `columns` alone, computed once for all reweightings."""
        with self._lock:
            if key not in self._memo:
                self._memo[key] = compute()
            return self._memo[key]

    def forget_bulky(self) -> None:
        """Free whatever shared array rivals a large `columns` in size; it can be computed again."""
        most = max(BULKY_BYTES, self.columns.nbytes // 2)
        with self._lock:
            for key, held in list(self._memo.items()):
                if getattr(held, "nbytes", 0) > most:
                    del self._memo[key]

    def reweighted(self, weights: Ints) -> Self:
        return replace(self, weights=weights)

    def within_sets(self) -> Self:
        """For a linear model, to which what a matched set shares makes no difference."""
        if (sets := self.outcome.matched_sets) is None:
            return self
        columns = self.columns * (self.weights > 0)
        centre_within(columns, sets, self.weights)
        return replace(self, columns=columns, _memo={}, _lock=RLock())

    def bag(self, rng: np.random.Generator) -> Self:
        return self.reweighted(draw_bootstrap(self.outcome, self.weights, self.groups, rng))

    def thinned(self, most: int, rng: np.random.Generator) -> Self:
        """About so many of the rows, at random. A rare stratum keeps a tenth of that many."""
        if (present := np.count_nonzero(self.weights)) <= most:
            return self
        sizes = np.bincount(strata := self.outcome.strata, self.weights > 0)
        chance = np.maximum(most / present, most / 10 / sizes.clip(1))
        return self.reweighted(self.weights * (rng.random(len(strata)) < chance[strata]))

    def folds(self, count: int, rng: np.random.Generator) -> Ints:
        """Each row's inner fold; see `assign_folds`."""
        strata, bands = self.outcome.strata, self.outcome.bands
        return assign_folds(strata, self.weights, self.groups, count, rng, bands)

    def only(self, terms: Ints) -> Self:
        """The same rows with only these terms, in rising order of index."""
        terms = np.sort(terms)
        features, feature_of_term = np.unique(self.feature_of_term[terms], return_inverse=True)
        return replace(
            self,
            columns=self.columns[terms],
            feature_of_term=feature_of_term,
            nominal=self.nominal[features],
            costs=self.costs[terms],
            forced=int(np.count_nonzero(terms < self.forced)),
            _memo={},
            _lock=RLock(),
        )

    def first(self, terms: int) -> Self:
        """`only` the first terms, without a copy."""
        owners = self.feature_of_term[:terms]
        nominal = self.nominal[: owners[-1] + 1 if terms else 0]
        rows = self.outcome, self.weights, self.groups
        costs, forced = self.costs[:terms], min(self.forced, terms)
        return type(self)(self.columns[:terms], *rows, owners, nominal, costs, forced)

    def terms_of(self, features: Ints) -> Ints:
        if self.terms == self.features:
            return np.sort(features)
        return np.flatnonzero(np.isin(self.feature_of_term, features))

    def best_of_terms(self, term_scores: Floats) -> Floats:
        """Each feature's score: that of its best term."""
        if self.terms == self.features:
            return term_scores
        starts = np.searchsorted(self.feature_of_term, np.arange(self.features))
        return np.maximum.reduceat(term_scores, starts)


@dataclass(frozen=True, eq=False)
class Candidates:
    """Training rows arranged for selectors, with the way back to the original numbering.

    Terms are z-scores, constant terms are gone, and features stand in falling order of their
    correlation with the outcome. A selector can thus give every tie to the lowest index, and its
    panel depends neither on the order of the user's columns nor on their units.
    """

    training: Training
    original_feature: Ints
    original_term: Ints

    @classmethod
    def arrange(cls, raw: Training, tie_breakers: Array) -> Self:
        """Consumes `raw.columns`. `tie_breakers` (features,), below 2³², order equal features."""
        weights = raw.weights.astype(np.float64)
        first, *others = raw.outcome.response(raw.weights)
        _, scale, product = standardise(raw.columns, weights, first)
        for response in others:
            product = np.hypot(product, raw.columns @ (weights * response))
        strength = raw.best_of_terms(np.round(np.abs(product) / weights.sum(), 10))
        # Keys that are all different allow the unstable sort, which is several times as fast.
        place = _places(np.unique(-strength, return_inverse=True)[1] << 32 | tie_breakers)
        place = place[raw.feature_of_term] + raw.features * (scale == 0)
        order = np.argsort(place * raw.terms + np.arange(raw.terms))
        reorder(raw.columns, order)
        kept = order[: np.count_nonzero(scale)]
        is_first = starts_of_runs(raw.feature_of_term[kept])
        original_feature = raw.feature_of_term[kept][is_first]
        training = Training(
            columns=raw.columns[: len(kept)],
            outcome=raw.outcome,
            weights=raw.weights,
            groups=raw.groups,
            feature_of_term=np.cumsum(is_first) - 1,
            nominal=raw.nominal[original_feature],
            costs=raw.costs[kept],
        )
        return cls(training, original_feature, kept)


def _places(keys: Ints) -> Ints:
    places = np.empty(len(keys), np.int64)
    places[np.argsort(keys)] = np.arange(len(keys))
    return places

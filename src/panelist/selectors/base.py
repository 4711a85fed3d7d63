"""What all selectors share. A selector supplies `select`; this adds scikit-learn's interface."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from panelist.arrays import Array, Bools, Floats, Ints
from panelist.data.preparation.training import Candidates, Training
from panelist.kernels.stats.scaling import standardise
from panelist.kinds import DEFAULT
from panelist.methods import Traits
from panelist.models.base import generator
from panelist.models.kind import apparent_kind, kind_named
from panelist.parameters import COUNT, Constrained


@dataclass(frozen=True, eq=False)
class Selection:
    """One run of a selector, from which the panel of every size follows."""

    order: Ints  # features, best first; only those with some importance
    scores: Floats  # (features,) higher is better
    own_size: int | None = None  # what the method's stop rule chose, where it ran

    @classmethod
    def from_scores(cls, scores: Floats, depth: int | None, floor: float = 0.0) -> Self:
        """Rank the features that score above `floor`; ties go to the lowest index."""
        contenders = np.flatnonzero(scores > floor)
        if depth is not None and len(contenders) > 4 * depth:
            bar = np.partition(scores[contenders], -depth)[-depth]
            contenders = contenders[scores[contenders] >= bar]
        return cls(contenders[np.argsort(-scores[contenders], kind="stable")][:depth], scores)

    def panel(self, size: int | None) -> Ints:
        """At most `size` features, best first. None asks for the method's own size."""
        return self.order[: self.own_size if size is None else size]

    def terms(self, size: int | None) -> Ints | None:
        """The panel's terms, for a method that keeps only some; None means all of them."""
        return None

    def details(self) -> dict[str, Any]:
        """Plain data about the run for the result, such as curves. Names no feature."""
        return {}


class Selector(SelectorMixin, Constrained):
    """Base of the selectors.

    After `fit`, `scores_` (higher is better) and `ranking_` (1 is best) have an entry for each
    feature. A panel can be smaller than `size`: a feature with no importance is never taken.
    """

    traits: ClassVar[Traits] = Traits("a selector")
    constraints: ClassVar = {"size": COUNT.or_none()}
    takes: ClassVar[str] = DEFAULT  # the kind of outcome that `fit` reads y as, or "any"
    size: int | None

    @classmethod
    def bases_for(cls, kind: str) -> tuple[type, ...]:
        """Those of this method's public class for a kind of outcome."""
        return (cls,)

    @abstractmethod
    def select(self, data: Training, depth: int | None, rng: np.random.Generator) -> Selection:
        """Rank the features of `data`, which is arranged as `Candidates` describes.

        Panels of up to `depth` features will be asked for. None asks for the whole ranking and
        for the stop rule, if there is one. Ignores `self.size`, leaves `self` unchanged, and
        never ranks a feature that is constant on the rows of positive weight.
        """

    def fit(self, X: Any, y: Any, groups: Any = None, feature_of_term: Any = None) -> Self:
        """Select among the columns of X (samples, columns); a DataFrame may have text columns.

        Rows with equal `groups` stay together in inner splits. Columns with equal
        `feature_of_term` count as one feature and are chosen together.
        """
        self.check_parameters()
        raw, column_of_term = self._as_terms(X, y, feature_of_term)
        if groups is not None:
            raw = replace(raw, groups=pd.factorize(np.asarray(groups))[0].astype(np.int64))
        raw = replace(raw, costs=self._column_costs()[column_of_term])
        rng = generator(self)
        candidates = Candidates.arrange(raw, _tie_breakers(raw, rng))
        data = candidates.training
        nothing = Selection(np.empty(0, np.int64), np.empty(0))
        selection = self.select(data, self.size, rng) if data.terms else nothing
        self._record(selection, data, column_of_term[candidates.original_term])
        return self

    def _kind(self) -> str:
        return self.takes

    def _column_costs(self) -> Floats:
        """A cost for each column of X, for the selectors that take costs."""
        return np.ones(self.n_features_in_)

    def _record(self, selection: Selection, data: Training, column_of_term: Ints) -> None:
        """Set the fitted attributes, in the numbering of X's columns."""
        panel = selection.panel(self.size)
        chosen = selection.terms(self.size)
        self.support_ = np.zeros(self.n_features_in_, bool)
        self.support_[column_of_term[data.terms_of(panel) if chosen is None else chosen]] = True
        by_score = np.argsort(-selection.scores, kind="stable")
        ranked = pd.unique(np.concatenate([panel, selection.order, by_score]))
        self.ranking_ = np.full(self.n_features_in_, data.features + 1)
        self.ranking_[column_of_term] = np.argsort(ranked)[data.feature_of_term] + 1
        self.scores_ = np.full(self.n_features_in_, selection.scores.min(initial=0.0))
        self.scores_[column_of_term] = selection.scores[data.feature_of_term]

    def _as_terms(self, X: Any, y: Any, feature_of_term: Any) -> tuple[Training, Ints]:
        """Validate X, and turn each of its text columns into indicators."""
        is_text = None
        if isinstance(X, pd.DataFrame):
            is_text = np.array([not pd.api.types.is_numeric_dtype(each) for each in X.dtypes])
            X = X.copy(deep=False)
            for column in np.flatnonzero(is_text):
                codes = pd.factorize(X.iloc[:, column], sort=True)[0]
                X.isetitem(column, np.where(codes < 0, np.nan, codes))
        kind = apparent_kind(y) if self._kind() == "any" else self._kind()
        X, y, _ = kind_named(kind).read(self, X, y, least_rows=2)
        width = X.shape[1]
        is_text = np.zeros(width, bool) if is_text is None else is_text
        feature = np.arange(width)
        if feature_of_term is None and not is_text.any():
            return Training.of(X, y), feature
        if feature_of_term is not None:
            feature = pd.factorize(np.asarray(feature_of_term))[0].astype(np.int64)
            if len(feature) != width:
                raise ValueError(f"feature_of_term needs one entry for each of {width} columns.")
        terms = np.where(is_text, X.max(axis=0) + 1, 1).astype(np.int64)
        by_feature = np.argsort(feature, kind="stable")
        column_of_term = np.repeat(by_feature, terms[by_feature])
        raw = Training.of(X[:, column_of_term], y)
        for column in np.flatnonzero(is_text):
            raw.columns[column_of_term == column] = X[:, column] == np.c_[: terms[column]]
        feature = feature[column_of_term]
        is_indicator = ((raw.columns == 0) | (raw.columns == 1)).all(axis=1)
        nominal = (np.bincount(feature) > 1) & (np.bincount(feature, ~is_indicator) == 0)
        return replace(raw, feature_of_term=feature, nominal=nominal), column_of_term

    def _get_support_mask(self) -> Bools:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags if self._kind() == "any" else kind_named(self._kind()).tagged(tags)


def _tie_breakers(raw: Training, rng: np.random.Generator) -> Array:
    """An arbitrary order of features that follows their z-scores; identical ones draw lots."""
    ones = np.ones(len(raw.weights))
    standardise(raw.columns, ones, ones)
    probe = np.cos(np.arange(len(ones)) ** 2.0)
    signature = np.round(raw.best_of_terms(np.abs(raw.columns @ probe)), 6)
    return np.argsort(np.lexsort((rng.permutation(raw.features), signature)))

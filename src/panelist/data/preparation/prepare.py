"""Normalising, filtering, imputing, encoding and scaling, learnt from rows of positive weight.

There are two preparations. `PreparedBlock` imputes from whole blocks and serves selection only.
`Preparation` sees just the panel and the covariates, and becomes part of the model.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from panelist.arrays import Bools, Floats, Ints
from panelist.data.dataset import Assay
from panelist.data.preparation import strays
from panelist.data.preparation.cohort import Cohort
from panelist.data.preparation.encoding import Encoding, starts_of_runs
from panelist.data.preparation.imputation import Imputer
from panelist.data.preparation.ratios import LogRatios
from panelist.data.preparation.ratios import candidates as ratio_candidates
from panelist.data.preparation.scales import centre_within
from panelist.data.preparation.training import Candidates, Training
from panelist.kernels.stats.gaps import count_gaps, gather
from panelist.kernels.stats.scaling import standardise
from panelist.outcomes.base import Outcome, Tolerance


@dataclass(frozen=True)
class Panel:
    features: tuple[int, ...] = ()  # best first
    terms: tuple[tuple[int, int], ...] | None = None  # (feature, level) kept; None keeps all

    def starts(self, other: "Panel") -> bool:
        is_whole = self.terms is None and other.terms is None
        return is_whole and self.features == other.features[: len(self.features)]


@dataclass(frozen=True, eq=False)
class Preparation:
    """From the raw values of the covariates and a panel, in that order, to z-scored terms."""

    imputer: Imputer
    encoding: Encoding
    centre: Floats
    factor: Floats  # 1 / SD; 0 for a term that was constant
    ratios: LogRatios | None = None  # of the panel; a final model holds them as its profile
    limits: Floats | None = None  # (columns, 2) the least and the most that a value counts as

    def apply(self, values: Floats) -> Floats:
        """Terms (terms, rows) of `values` (columns, rows), which it consumes."""
        if self.ratios:
            panel = values[-len(self.ratios.low) :]
            panel[:] = self.ratios.apply(panel)
        if self.limits is not None:
            values[:] = strays.within(values, self.limits)
        self.imputer.fill(values)
        terms = self.encoding.apply(values)
        terms -= self.centre[:, None]
        terms *= self.factor[:, None]
        return terms

    @property
    def is_by_column(self) -> bool:
        """Whether no column's terms depend on another column."""
        return self.ratios is None and self.imputer.donors is None

    def first(self, columns: int) -> Self:
        """That of the first columns alone, if it `is_by_column`."""
        terms = slice(self.encoding.column_of_term.searchsorted(columns))
        limits = None if self.limits is None else self.limits[:columns]
        own = self.encoding.only(terms), self.centre[terms], self.factor[terms]
        return type(self)(self.imputer.first(columns), *own, None, limits)

    def check(self, levels: Ints) -> None:
        """Raise ValueError unless this can prepare columns with these numbers of levels."""
        self.imputer.check(levels)
        columns = self.encoding.column_of_term
        shapes = {part.shape for part in (self.encoding.level_of_term, self.centre, self.factor)}
        if shapes != {(len(columns),)} or not np.isin(columns, np.arange(len(levels))).all():
            raise ValueError("the terms do not match the columns")
        if self.limits is not None and self.limits.shape != (len(levels), 2):
            raise ValueError("the limits do not match the columns")


def panel_values(cohort: Cohort, panel: Panel, rows: Ints) -> Floats:
    """A copy of the covariates' and the panel's raw values in these rows."""
    values = gather(cohort.features.values, np.array(panel.features, np.int64), rows)
    if not len(cohort.covariates.levels):
        return values
    return np.vstack([cohort.covariates.values.take(rows, axis=1), values])


def prepare_panel(
    cohort: Cohort, outcome: Outcome, weights: Ints, panel: Panel, impute: str
) -> tuple[Preparation, Training]:
    """The preparation for a model, and the rows of positive weight after it."""
    rows, features = np.flatnonzero(weights), np.array(panel.features, np.int64)
    outcome, weights, covariates = outcome.take(rows), weights[rows], len(cohort.covariates.levels)
    values = panel_values(cohort, panel, rows)
    levels = np.concatenate([cohort.covariates.levels, cohort.features.levels[features]])
    is_genotype = np.concatenate(
        [cohort.covariates.is_genotype, cohort.features.is_genotype[features]]
    )
    ratios = None
    if cohort.logs_for_ratios is not None and len(features):
        ratios = LogRatios.of(values[covariates:], weights, cohort.logs_for_ratios)
        values[covariates:] = ratios.apply(values[covariates:])
    is_low = _fills_low(cohort, impute) and (np.arange(len(levels)) >= covariates)
    tolerance = outcome.tolerance if cohort.limits_strays else None
    imputer, limits = _learn(values, weights, levels, impute == "nearest", is_low, tolerance)
    imputer.fill(values, weights)
    encoding = Encoding.fit(levels, is_genotype, imputer.seen)
    if panel.terms is not None:
        encoding = encoding.only(_kept_terms(encoding, panel, covariates))
    terms = encoding.apply(values)
    centre, scale, _ = standardise(terms, *[weights.astype(np.float64)] * 2)
    factor = np.divide(1.0, scale, out=np.zeros(len(scale)), where=scale > 0)
    costs = np.concatenate([np.ones(covariates), cohort.costs[features]])
    forced = int(np.searchsorted(encoding.column_of_term, covariates))
    training = _as_training(
        terms, encoding, levels, costs, outcome, weights, cohort.groups[rows], forced
    )
    return Preparation(imputer, encoding, centre, factor, ratios, limits), training


def _learn(
    values: Floats,
    weights: Ints,
    levels: Ints,
    nearest: bool,
    low: Bools | bool,
    tolerance: Tolerance | None,
) -> tuple[Imputer, Floats | None]:
    """The imputer and any limits, to which it brings the strays among `values`."""
    limits = strays.limit(values, weights, levels, tolerance) if tolerance else None
    return Imputer.fit(values, weights, levels, nearest, low), limits


def _fills_low(cohort: Cohort, impute: str) -> bool:
    """Beside intensities, whose normaliser has filled them, a gap is no low value."""
    return impute == "low" and not cohort.has_intensities


def _kept_terms(encoding: Encoding, panel: Panel, covariates: int) -> Bools:
    kept = set(panel.terms or ())
    terms = zip(encoding.column_of_term.tolist(), encoding.level_of_term.tolist(), strict=True)
    return np.array(
        [
            column < covariates or (panel.features[column - covariates], level) in kept
            for column, level in terms
        ],
        bool,
    )


def _as_training(
    terms: Floats,
    encoding: Encoding,
    levels: Ints,
    costs: Floats,
    outcome: Outcome,
    weights: Ints,
    groups: Ints,
    forced: int = 0,
) -> Training:
    columns = encoding.column_of_term
    is_first = starts_of_runs(columns)
    nominal = levels[columns[is_first]] > 0
    return Training(
        terms, outcome, weights, groups, is_first.cumsum() - 1, nominal, costs[columns], forced
    )


@dataclass(frozen=True, eq=False)
class PreparedBlock:
    """The candidates of one block in one resample."""

    cohort: Cohort  # normalised
    training: Training  # arranged as `Candidates` describes; only the rows of positive weight
    weights: Ints  # (samples,) the resample's, less the samples with too many gaps
    feature: Ints  # the cohort's index of each candidate
    level_of_term: Ints
    covariates: Floats  # (terms, rows) with those of the forced features
    forced: tuple[int, ...] = ()  # the features that start every panel
    reference: tuple[int, ...] = ()  # the feature that ends every panel of ratios

    @classmethod
    def prepare(
        cls,
        cohort: Cohort,
        outcome: Outcome,
        weights: Ints,
        block: str | None,
        impute: str,
        max_gaps: float,
        ratios: bool = False,
        forced: tuple[int, ...] = (),
    ) -> Self:
        """Without a `block` there are no candidates, and the `forced` features are the panel."""
        table, features = cohort.features, cohort.members(block) if block else np.empty(0, np.int64)
        features = np.setdiff1d(features, forced) if forced else features
        reference: tuple[int, ...] = ()
        if ratios and len(features):
            cohort, features, values, reference = _as_ratios(cohort, weights, features)
        else:
            if ratios:
                cohort = cohort.for_ratios(weights)
            else:
                cohort = cohort.normalised(outcome, weights, impute)[0]
            features, weights = _without_gappy(
                cohort.features.values, features, outcome, weights, max_gaps
            )
            values = gather(cohort.features.values, features, np.flatnonzero(weights))
        rows, levels = np.flatnonzero(weights), table.levels[features]
        # Selection predicts nothing, so only the strays themselves matter to it.
        tolerance = Tolerance(outcome.tolerance.gap) if cohort.limits_strays else None
        if impute == "nearest":
            for members in cohort.blocks.values():
                within = np.isin(features, members)
                part = values[within]
                donors, _ = _learn(part, weights[rows], levels[within], True, False, tolerance)
                donors.fill(part, weights[rows])
                values[within] = part
        is_low = _fills_low(cohort, impute)
        imputer, _ = _learn(values, weights[rows], levels, False, is_low, tolerance)
        imputer.fill(values, weights[rows])
        encoding = Encoding.fit(levels, table.is_genotype[features], imputer.seen)
        raw = _as_training(
            encoding.apply(values),
            encoding,
            levels,
            cohort.costs[features],
            outcome.take(rows),
            weights[rows],
            cohort.groups[rows],
        )
        covariates = np.empty((0, len(rows)))
        if forced or len(cohort.covariates.levels):
            known = Panel(forced and forced + reference)
            covariates = prepare_panel(cohort, outcome, weights, known, impute)[1].columns
        for peers in (raw.outcome.cohorts, raw.outcome.matched_sets):
            if peers is not None:
                # A term that is 0 on average in every cohort or set tells only what differs within.
                centre_within(raw.columns, peers, raw.weights)
                centre_within(covariates, peers, raw.weights)
                raw.nominal[:] = False
        if len(covariates):
            _adjust(raw, covariates)
        candidates = Candidates.arrange(raw, cohort.tie_breakers[features])
        return cls(
            cohort,
            candidates.training,
            weights,
            features[candidates.original_feature],
            encoding.level_of_term[candidates.original_term],
            covariates,
            forced,
            reference,
        )

    @property
    def fixed(self) -> tuple[int, ...]:
        """The features of every panel."""
        return self.forced + self.reference

    def after_covariates(self, candidates: Ints, terms: Ints | None) -> Training:
        """Training rows of the covariates, and then the terms of these candidates."""
        terms = self.training.terms_of(candidates) if terms is None else terms
        chosen, forced = self.training.only(terms), len(self.covariates)
        return replace(
            chosen,
            columns=np.vstack([self.covariates, chosen.columns]),
            feature_of_term=np.r_[:forced, chosen.feature_of_term + forced],
            nominal=np.r_[np.zeros(forced, bool), chosen.nominal],
            costs=np.r_[np.ones(forced), chosen.costs],
            forced=forced,
        )

    def affordable(self, ranked: Ints, size: int) -> Ints:
        """The first `size` of these candidates that fit into the budget together."""
        costs = self.cohort.costs
        taken: list[int] = []
        left = (self.cohort.budget or np.inf) * (1 + 1e-9) - costs[list(self.fixed)].sum()
        for candidate, cost in zip(ranked.tolist(), costs[self.feature[ranked]], strict=True):
            if len(taken) < size and cost <= left and candidate not in taken:
                taken.append(candidate)
                left -= cost
        return np.array(taken, np.int64)

    def panel(self, candidates: Ints, terms: Ints | None) -> Panel:
        """The panel of these candidates, in the cohort's numbering."""
        features = tuple(self.feature[candidates].tolist())
        if terms is None or self.fixed:
            return Panel(self.forced + features + self.reference)
        owners = self.feature[self.training.feature_of_term[terms]].tolist()
        return Panel(features, tuple(zip(owners, self.level_of_term[terms].tolist(), strict=True)))


def _as_ratios(
    raw: Cohort, weights: Ints, members: Ints
) -> tuple[Cohort, Ints, Floats, tuple[int, ...]]:
    """The cohort, the candidates, their training values, and the reference.

    Only the numbers of one assay have ratios that mean anything, so the largest is taken.
    """
    rows = np.flatnonzero(weights)
    numeric = Assay(None, "plain", np.flatnonzero(raw.features.levels == 0))
    assay = max(raw.assays or [numeric], key=lambda each: np.isin(each.columns, members).sum())
    features, cohort = np.intersect1d(assay.columns, members), raw.for_ratios(weights)
    usable, values, steadiest = ratio_candidates(
        gather(raw.features.values, features, rows),
        weights[rows],
        bool(cohort.logs_for_ratios),
        assay.holds == "counts",
    )
    return cohort, features[usable], values, (int(features[steadiest]),) if len(usable) else ()


def _without_gappy(
    values: Floats, features: Ints, outcome: Outcome, weights: Ints, max_gaps: float
) -> tuple[Ints, Ints]:
    """Drop the features, and then the training samples, that have too many gaps."""
    usable, gaps_of_row = count_gaps(values, features, weights, max_gaps)
    kept = weights * (gaps_of_row <= max_gaps * np.count_nonzero(usable))
    if not outcome.can_fit(kept) or np.array_equal(kept, weights):
        return features[usable], weights
    # A feature may have been measured only in the samples that left.
    return features[usable][count_gaps(values, features[usable], kept, 1.0)[0]], kept


def _adjust(raw: Training, covariates: Floats) -> None:
    """Take out of each term what the covariates explain, so that selectors look for the rest.

    Terms that they barely explain stay as they are: the residual of a rare 0/1 term is mostly a
    covariate in disguise, which a tree would then find important.
    """
    weights = raw.weights.astype(np.float64)
    standardise(raw.columns, weights, weights)
    regress = np.linalg.pinv(covariates * np.sqrt(weights), rcond=1e-8) * np.sqrt(weights)[:, None]
    rank = np.linalg.matrix_rank(covariates)
    by_chance = (rank + 3 * np.sqrt(2 * rank)) / len(weights)
    for start in range(0, raw.terms, 4096):
        part = raw.columns[start : start + 4096]
        explained = part @ regress @ covariates
        share = explained**2 @ weights / (weights.sum() - 1)
        adjusted = share > max(0.05, by_chance)
        part[adjusted] -= explained[adjusted]
        part[share > 1 - 1e-9] = 0.0
        raw.nominal[raw.feature_of_term[start + np.flatnonzero(adjusted)]] = False

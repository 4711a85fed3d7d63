"""Freeing counts of depth and intensities of loading.

A normaliser learns from training rows alone, and then transforms each sample on its own.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Self
from zlib import crc32

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.data.dataset import Assay
from panelist.outcomes.base import Outcome

LOW = 0.05  # the quantile of depth or loading to which all samples are brought
# In standard errors. Lax, since levelling without need only costs a little precision.
PREDICTS = 1.65
ALWAYS_DETECTED = 0.9
SELDOM_DETECTED = 0.2  # such a column keeps its gaps, and so falls to the filter
MOST_REFERENCES = 1_000
MOST_PER_READ = 100
# Gaps also strike at random, and a fill far below the values would make outliers of them.
FAINT = 0.1  # the quantile of a column's values that a gap lies just below
BELOW_FAINT = 0.1  # by so much, in log2


@dataclass(frozen=True, eq=False)
class Normaliser(ABC):
    assay: ClassVar[str]
    least_coverage: ClassVar[float] = 0.9
    reads: Floats  # each column's share in a sample's depth or loading; all 0 if none is needed

    @abstractmethod
    def apply(self, values: Floats) -> Floats:
        """A sample that lacks too much of the profile becomes all gaps."""

    def coverage(self, values: Floats) -> Floats:
        """The share that each sample has of what the normalisation reads."""
        return self.reads @ np.isfinite(values) if self.reads.any() else np.ones(values.shape[1])

    def check(self, columns: int) -> None:
        if any(np.shape(part) not in ((), (columns,)) for part in vars(self).values()):
            raise ValueError("the normalisation does not match its columns")


@dataclass(frozen=True, eq=False)
class Counts(Normaliser):
    """log2(1 + share × a low common depth).

    A shallow sample has more zeros, which no scaling hides. So where depth predicts the outcome,
    each sample is thinned at random to the common depth, with its own counts as the seed.
    """

    assay = "counts"
    depth: float
    thins: bool

    @classmethod
    def fit(cls, values: Floats, outcome: Outcome | None, weights: Ints, fills_low: bool) -> Self:
        counts = _present(values)
        depths = counts.sum(axis=0)
        reads = counts @ (weights / np.maximum(depths, 1e-300))
        low, thins = _low(depths, weights), _predicts(depths, outcome, weights)
        return cls(reads / max(reads.sum(), 1e-300), low, thins)

    def apply(self, values: Floats) -> Floats:
        counts, coverage = _present(values), self.coverage(values)
        depths = counts.sum(axis=0) / np.maximum(coverage, self.least_coverage)
        logs = _at_depth(counts, depths, self.depth, self.thins)
        logs[np.isnan(values) | (coverage < self.least_coverage) | (depths == 0)] = np.nan
        return logs


@dataclass(frozen=True, eq=False)
class Scaled(Counts):
    """Reads that were scaled or logged, such as CPM, TPM or CLR, turned back into counts."""

    assay = "scaled"
    base: float  # of the logarithm; 0 if there is none
    per_read: Floats  # what one read of each column counts for, as a short gene's does in TPM

    @classmethod
    def fit(cls, values: Floats, outcome: Outcome | None, weights: Ints, fills_low: bool) -> Self:
        base = scale_of(values[:: 1 + len(values) // MOST_REFERENCES])[0]
        reads = reads_behind(values, base)[0]
        least = _smallest(_present(reads).T)
        per_read = np.where((reads == 0).any(axis=1) & (least < MOST_PER_READ), least, 1.0)
        counts = Counts.fit(reads / per_read[:, None], outcome, weights, fills_low)
        return cls(counts.reads, counts.depth, outcome is not None, base, per_read)

    def apply(self, values: Floats) -> Floats:
        return super().apply(reads_behind(values, self.base)[0] / self.per_read[:, None])


def reads_behind(values: Floats, base: float) -> tuple[Floats, Floats]:
    """Scaled values as reads, and each sample's step from no read to one."""
    values = np.where(np.isfinite(values), values, np.nan)
    amounts = base ** np.minimum(values, 300 / np.log10(base)) if base else values
    amounts = amounts - (np.fmin.reduce(amounts, axis=0) if base else 0)
    step = _smallest(amounts)
    # In a sample without zeros, the least value may be many reads, and its neighbours tell.
    for sample in np.flatnonzero((amounts == 0).sum(axis=0) < 2).tolist():
        gaps = np.diff(np.unique(amounts[:, sample])[:8])
        step[sample] = np.quantile(gaps, 0.25, method="lower") if len(gaps) else 1.0
    return np.minimum(amounts / step, 1e12), step


def scale_of(values: Floats) -> tuple[float, float]:
    """The base under which scaled values come closest to whole reads, and their mean distance."""
    some, misfits = values[:, :: 1 + values.shape[1] // 20], {}
    for base in (2.0, np.e, 10.0, 0.0) if np.nanmax(some) < 40 else (0.0,):
        reads = reads_behind(some, base)[0]
        few = reads[(reads > 1.25) & (reads < 12)]
        misfits[base] = float(np.abs(few - np.rint(few)).mean()) if len(few) else 0.25
    best = min(misfits, key=misfits.__getitem__)
    # Without whole reads to go by, small values are taken for log2.
    return best if misfits[best] < 0.15 else next(iter(misfits)), misfits[best]


@dataclass(frozen=True, eq=False)
class Shares(Normaliser):
    """As counts, with a sample's smallest share for one read."""

    assay = "shares"
    least_coverage = 0.5  # a profile lists only the taxa that its own samples have
    whole: float  # 1 or 100
    depth: float
    thins: bool

    @classmethod
    def fit(cls, values: Floats, outcome: Outcome | None, weights: Ints, fills_low: bool) -> Self:
        shares = _present(values)
        whole = float(np.median(shares.sum(axis=0).repeat(weights))) or 1.0
        depths = whole / _smallest(shares)
        thins = _predicts(depths, outcome, weights)
        reads = (shares > 0) @ weights * thins
        return cls(reads / max(reads.sum(), 1), whole, _low(depths, weights), thins)

    def apply(self, values: Floats) -> Floats:
        shares = _present(values)
        read = _smallest(shares) if self.thins else np.ones(values.shape[1])
        logs = _at_depth(shares / read, self.whole / read, self.depth, self.thins)
        logs[np.isnan(values) | (self.coverage(values) < self.least_coverage)] = np.nan
        return logs


@dataclass(frozen=True, eq=False)
class Intensities(Normaliser):
    """log2, less the sample's median offset from the typical profile.

    A well-loaded sample has fewer gaps. So where loading predicts the outcome, whatever a poorly
    loaded sample would have missed counts as not detected in all.
    """

    assay = "intensity"
    least_coverage = 0.3
    typical: Floats
    limit: Floats  # below which a value counts as not detected
    floor: Floats  # to which fainter values are raised, so that a gap stays below them all
    low: Floats  # what stands for not detected; NaN leaves it to the imputer

    @classmethod
    def fit(cls, values: Floats, outcome: Outcome | None, weights: Ints, fills_low: bool) -> Self:
        logs = _logs(values)
        is_detected = ~np.isnan(logs)
        detected = is_detected @ weights
        typical = np.where(is_detected, logs, 0) @ weights / np.maximum(detected, 1)
        enough = min(ALWAYS_DETECTED * weights.sum(), np.quantile(detected, 0.75))
        reads = detected >= max(enough, 1)
        reads &= np.cumsum(reads) <= MOST_REFERENCES
        loading = _medians(logs[reads] - typical[reads, None])
        known = ~np.isnan(loading)
        has_gaps = (detected > 0) & ~is_detected[:, known].all(axis=1)
        limit = np.full(len(values), -np.inf)
        if _predicts(np.exp2(np.where(known, loading, -np.inf)), outcome, weights):
            poor = np.quantile(loading[known].repeat(weights[known]), LOW)
            limit[has_gaps] = np.fmin.reduce(logs[has_gaps], axis=1) - poor
        faint = np.full(len(values), np.nan)
        if fills_low:
            faint = np.maximum(_faint((logs - loading).repeat(weights, axis=1)), limit)
            faint[detected < SELDOM_DETECTED * weights.sum()] = np.nan
        floor = np.where(has_gaps & ~np.isnan(faint), faint, -np.inf)
        return cls(reads / max(reads.sum(), 1), typical, limit, floor, faint - BELOW_FAINT)

    def apply(self, values: Floats) -> Floats:
        logs, reads = _logs(values), self.reads > 0
        is_covered = self.coverage(logs) >= self.least_coverage
        logs -= _medians(logs[reads] - self.typical[reads, None])
        is_detected = logs >= self.limit[:, None]
        logs = np.where(is_detected, np.maximum(logs, self.floor[:, None]), self.low[:, None])
        logs[np.isposinf(values)] = np.inf
        logs[:, ~is_covered] = np.nan
        return logs


NORMALISERS: dict[str, type[Counts | Shares | Intensities]] = {
    "counts": Counts,
    "scaled": Scaled,
    "shares": Shares,
    "intensity": Intensities,
}


def normalise(
    values: Floats, assay: Assay, outcome: Outcome | None, weights: Ints, impute: str
) -> Normaliser:
    """Transform the assay's columns of `values` (features, samples) in place.

    Without an `outcome`, no sample is thinned or censored.
    """
    rows, raw = np.flatnonzero(weights), values[assay.columns]
    training = raw.take(rows, axis=1), outcome and outcome.take(rows), weights[rows]
    normaliser = NORMALISERS[assay.holds].fit(*training, fills_low=impute == "low")
    values[assay.columns] = normaliser.apply(raw)
    return normaliser


def _present(values: Floats) -> Floats:
    return np.where(np.isfinite(values) & (values > 0), values, 0.0)


def _smallest(shares: Floats) -> Floats:
    return np.where(shares > 0, shares, np.inf).min(axis=0)


def _logs(values: Floats) -> Floats:
    is_detected = np.isfinite(values) & (values > 0)
    return np.log2(values, out=np.full(values.shape, np.nan), where=is_detected)


def _medians(values: Floats) -> Floats:
    """Of each sample's values that are no gaps."""
    ordered = np.sort(np.vstack([values, np.full(values.shape[1], np.nan)]).T, axis=1)
    known, samples = (~np.isnan(values)).sum(axis=0), np.arange(values.shape[1])
    return (ordered[samples, np.maximum(known - 1, 0) // 2] + ordered[samples, known // 2]) / 2


def _faint(logs: Floats) -> Floats:
    """Of each column's values that are no gaps."""
    places = (FAINT * (~np.isnan(logs)).sum(axis=1)).astype(np.int64)
    return np.sort(logs, axis=1)[np.arange(len(logs)), places]


def _low(depths: Floats, weights: Ints) -> float:
    depths = depths.repeat(weights)
    return float(np.quantile(depths[depths > 0], LOW)) if depths.any() else 1.0


def _at_depth(counts: Floats, depths: Floats, depth: float, thins: bool) -> Floats:
    factor = depth / np.where(depths > 0, depths, np.inf)
    levelled = counts * factor
    for sample in np.flatnonzero(thins & (factor < 1)):
        own = np.round(counts[:, sample]).astype(np.int64)
        rng = np.random.default_rng(crc32(own.tobytes()))
        levelled[:, sample] = rng.binomial(own, factor[sample])
    return np.log2(1 + levelled)


def _predicts(level: Floats, outcome: Outcome | None, weights: Ints) -> bool:
    """Whether the samples' depths or loadings go with the outcome, by their ranks."""
    ranks = np.unique(level.astype(np.float32), return_inverse=True)[1]
    if outcome is None or not ranks.any():
        return False
    covariance = np.cov([ranks, *outcome.response(weights)], aweights=weights)
    r = covariance[0, 1:] / np.sqrt(covariance[0, 0] * np.diag(covariance)[1:] + 1e-300)
    return bool(np.abs(r).max() * np.sqrt(len(ranks)) > PREDICTS)

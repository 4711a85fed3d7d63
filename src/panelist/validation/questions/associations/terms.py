"""Columns as numeric terms that keep their gaps."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from panelist.arrays import Array, Bools, Floats, Ints
from panelist.data.dataset import Columns

FEWEST_CARRIERS = 5  # of a level, and of the other levels together


@dataclass(frozen=True, eq=False)
class Terms:
    """Numbers as they are, a count of the rarer of two alleles, or an indicator for each level."""

    values: Floats  # (terms, samples)
    column: Ints  # (terms,)
    level: list[str]  # the allele or the level; empty for a number
    unit: list[str]  # "alleles", "share", or empty for a number

    @classmethod
    def of(cls, columns: Columns, fewest: int = FEWEST_CARRIERS) -> Self:
        numeric = np.setdiff1d(np.arange(len(columns)), list(columns.levels))
        values, column = [within_range(columns.values[numeric])], numeric.tolist()
        level, unit = [""] * len(numeric), [""] * len(numeric)
        for at, names in columns.levels.items():
            known = ~np.isnan(columns.values[at])
            codes = np.where(known, columns.values[at], 0).astype(np.int64)
            counts = np.bincount(codes[known], minlength=len(names))
            own_unit, codings = _codings(names, counts, at in columns.genotypes)
            for name, coding in codings.items():
                if min(counts @ (coding != each) for each in coding) >= max(fewest, 1):
                    values.append(np.where(known, coding[codes], np.nan)[None])
                    column.append(at)
                    level.append(name)
                    unit.append(own_unit)
        return cls(np.concatenate(values), np.array(column, np.int64), level, unit)


def within_range(values: Floats) -> Floats:
    """A value beyond the measurable range becomes its column's least or greatest, in place."""
    for at in np.flatnonzero(np.isinf(values).any(axis=1)):
        finite = values[at][np.isfinite(values[at])]
        values[at] = values[at].clip(finite.min(), finite.max()) if len(finite) else np.nan
    return values


def centred(values: Floats) -> Floats:
    """Less each term's mean, with 0 for a gap."""
    known = ~np.isnan(values)
    filled = np.where(known, values, 0.0)
    mean = filled.sum(axis=1, keepdims=True) / np.maximum(known.sum(axis=1, keepdims=True), 1)
    return (filled - mean) * known


def group_sums(values: Array, groups: Ints) -> Floats:
    """Over the samples, which are the last axis."""
    order = np.argsort(groups, kind="stable")
    starts = np.flatnonzero(np.diff(groups[order], prepend=-1))
    return values if len(starts) == len(groups) else np.add.reduceat(values[..., order], starts, -1)


def rises(values: Floats) -> tuple[Floats, Bools]:
    """What a ratio is given for: each term's SD, or the step between its only two values."""
    least, most = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
    is_step = ~((least[:, None] < values) & (values < most[:, None])).any(axis=1)
    count = np.maximum(np.count_nonzero(~np.isnan(values), axis=1) - 1, 1)
    sd = np.sqrt(np.sum(centred(values) ** 2, axis=1) / count)
    return np.where(is_step, most - least, sd), is_step


def as_ratios(logs: Floats, terms: Terms) -> tuple[Floats, Array]:
    """From the log ratios of a rise of 1, those of each term's usual rise, and the words for it."""
    rise, is_step = rises(terms.values)
    is_dose = np.array(terms.unit, object) == "alleles"
    per = np.select([is_dose, is_step], [" per allele", ""], " per SD").astype(object)
    return np.exp((logs * np.where(is_dose, 1, rise)).clip(-100, 100)), per


def covariate_basis(covariates: Columns) -> Floats:
    """(samples, rank) Uncorrelated z-scores that span the covariates; a gap takes the mean."""
    terms = centred(Terms.of(covariates, fewest=1).values)
    spread = terms.std(axis=1, keepdims=True)
    axes, lengths, _ = np.linalg.svd((terms / np.where(spread, spread, 1)).T, full_matrices=False)
    return axes[:, lengths > 1e-7] * np.sqrt(len(axes))


def _codings(
    names: tuple[str, ...], counts: Ints, is_genotype: bool
) -> tuple[str, dict[str, Floats]]:
    calls = [name.split("/") for name in names]
    alleles = sorted({allele for call in calls for allele in call})
    if is_genotype and len(alleles) == 2 and all(len(call) == 2 for call in calls):
        doses = {each: np.array([call.count(each) for call in calls], float) for each in alleles}
        rarer = min(alleles, key=lambda each: counts @ doses[each])
        return "alleles", {rarer: doses[rarer]}
    seen = np.flatnonzero(counts)
    needed = seen[seen != counts.argmax()] if len(seen) == 2 else seen
    return "share", {names[code]: 1.0 * (np.arange(len(names)) == code) for code in needed}

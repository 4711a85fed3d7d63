"""Matching genotypes that were read from the other DNA strand."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from panelist.arrays import Array, Bools, Floats, Ints
from panelist.data.reading.cells.genotypes import alleles_of, in_alleles_of, on_other_strand

BEYOND_CHANCE = 3.0  # standard errors
POPULATION_SD = 0.03  # of an allele's frequency between cohorts, beside that of sampling


def first_allele_shares(calls: Sequence[str], first: str | None = None) -> Floats:
    """Each call's share of an allele, by default the one that sorts first."""
    first = first or min(alleles_of(calls), default="")
    return np.array([np.mean([each == first for each in call.split("/")]) for call in calls])


@dataclass(frozen=True, eq=False)
class Readings:
    """One variant's call in each row, in the model's alleles; empty for a gap."""

    known: set[str]  # the model's alleles
    direct: Array
    turned: Array  # as they would be on the other strand
    fits: Bools  # whether `direct` has only the model's alleles
    fits_turned: Bools

    @classmethod
    def of(cls, levels: Sequence[str], calls: list[str], call_of_row: Ints) -> Self:
        known, called = alleles_of(levels), list(filter(None, calls))
        readings, fitting = [], []
        for strand in (called, list(map(on_other_strand, called))):
            renamed = dict(zip(called, in_alleles_of(levels, strand), strict=True))
            labels = [renamed.get(call, "") for call in calls]
            readings.append(np.array(labels, object)[call_of_row])
            fitting.append(np.array([alleles_of([each]) <= known for each in labels])[call_of_row])
        return cls(known, readings[0], readings[1], fitting[0], fitting[1])

    @property
    def is_ambiguous(self) -> bool:
        return self.known in ({"A", "T"}, {"C", "G"})


def choose_strands(
    variants: Mapping[int, Readings], frequencies: Floats | None
) -> dict[int, tuple[Bools, Bools]]:
    """For each variant, the rows to read from the other strand, and those that stay in doubt.

    `frequencies` (columns, 2) are those of the first allele in the study's two classes.
    """
    if not variants:
        return {}
    same = np.array([each.fits & ~each.fits_turned for each in variants.values()])
    other = np.array([each.fits_turned & ~each.fits for each in variants.values()])
    # Among calls of the study's strand, a lone homozygote of another allele may be just that.
    row_is_turned = (other.sum(axis=0) > 1) & ~same.any(axis=0)
    strands = {}
    for place, (at, variant) in enumerate(variants.items()):
        if variant.is_ambiguous:
            bounds = np.full(2, np.nan) if frequencies is None else frequencies[at]
            strands[at] = _ambiguous(variant, bounds, same, other, row_is_turned)
        else:
            both_show = np.array([len(alleles_of([call])) > 1 for call in variant.direct])
            turn = other[place] & (both_show | row_is_turned | ~same[place].any())
            strands[at] = turn, np.zeros_like(turn)
    return strands


def _ambiguous(
    variant: Readings, bounds: Floats, same: Bools, other: Bools, row_is_turned: Bools
) -> tuple[Bools, Bools]:
    """A/T and C/G look alike on both strands: only frequency and the other variants can tell."""
    differs = variant.fits & (variant.direct != variant.turned)
    all_same, all_other = same.any() and not other.any(), other.any() and not same.any()
    # The other variants suggest a reading, which the frequency then confirms or overturns.
    turn = row_is_turned | all_other
    if not differs.any():
        return differs, differs
    calls = np.where(turn, variant.turned, variant.direct)[variant.fits]
    frequency = first_allele_shares(calls.tolist(), min(variant.known)).mean()
    # A cohort may hold any mixture of the classes.
    error = np.sqrt(0.25 / (2 * len(calls)) + POPULATION_SD**2)
    misfit, misfit_reversed = (
        abs(each - np.clip(each, bounds.min(), bounds.max())) / error
        for each in (frequency, 1 - frequency)
    )
    lean = misfit**2 - misfit_reversed**2
    if lean > BEYOND_CHANCE**2:
        return differs & ~turn, differs
    is_settled = lean < -(BEYOND_CHANCE**2) or (all_same and not lean > BEYOND_CHANCE)
    return differs & turn, differs & (not is_settled)

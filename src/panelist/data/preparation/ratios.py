"""Panels of log-ratios, which need only their own columns and are blind to depth and loading."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.data.preparation.normalisation import Normaliser

WELL_DETECTED = 0.9  # of the training rows
FEWEST_READS = 5  # the logarithm of fewer follows the depth
LARGEST_LOGARITHM = 50  # plain values beyond this are not logged yet; Ct values stay below


@dataclass(frozen=True, eq=False)
class LogRatios(Normaliser):
    """Each member of a panel over the geometric mean of all members."""

    assay = "ratios"
    least_coverage = 0.0
    takes_logs: bool
    typical: Floats  # of each member's logarithm
    low: Floats  # what a member that was not detected gets, at the typical level

    @classmethod
    def of(cls, values: Floats, weights: Ints, takes_logs: bool) -> Self:
        """`values` (members, rows) are those of the training rows."""
        logs = logarithms(values, takes_logs)
        typical = _means(logs, weights)
        # A gap among values that were logged already says nothing of their size.
        low = np.fmin.reduce(logs - level_of(logs, typical), axis=1) - 1 if takes_logs else typical
        return cls(np.zeros(len(values)), takes_logs, typical, low)

    def apply(self, values: Floats) -> Floats:
        """A sample with fewer than two of the members gets only gaps."""
        logs = logarithms(values, self.takes_logs)
        is_known = ~np.isnan(logs)
        logs = np.where(is_known, logs, self.low[:, None] + level_of(logs, self.typical))
        return np.where(is_known.sum(axis=0) > 1, logs - logs.mean(axis=0), np.nan)


def logarithms(values: Floats, takes_logs: bool) -> Floats:
    is_known = np.isfinite(values) & ((values > 0) | (not takes_logs))
    known = np.where(is_known, values, np.nan)
    return np.log2(known) if takes_logs else known


def level_of(logs: Floats, typical: Floats) -> Floats:
    """How far each sample lies above the typical one, in the columns that it has."""
    offsets = logs - typical[:, None]
    return np.nansum(offsets, axis=0) / np.maximum((~np.isnan(offsets)).sum(axis=0), 1)


def need_logs(training: Floats) -> bool:
    finite = training[np.isfinite(training)]
    return bool(len(finite) and finite.min() >= 0 and finite.max() > LARGEST_LOGARITHM)


def candidates(
    training: Floats, weights: Ints, takes_logs: bool, are_counts: bool
) -> tuple[Ints, Floats, int]:
    """The well-detected columns, their ratios to the whole profile, and the steadiest of them.

    That one joins every panel, as a housekeeping gene does: markers that all rise have no ratio.
    """
    logs = logarithms(training, takes_logs)
    is_detected = ~np.isnan(logs) & ((training >= FEWEST_READS) | (not are_counts))
    varies = np.fmin.reduce(logs, axis=1) < np.fmax.reduce(logs, axis=1)
    usable = np.flatnonzero((is_detected @ weights >= WELL_DETECTED * weights.sum()) & varies)
    if len(usable) < 2:
        return usable[:0], logs[:0], -1
    ratios = logs[usable] - level_of(logs[usable], _means(logs[usable], weights))
    steadiest = int(_means((ratios - _means(ratios, weights)[:, None]) ** 2, weights).argmin())
    return np.delete(usable, steadiest), np.delete(ratios, steadiest, 0), int(usable[steadiest])


def _means(values: Floats, weights: Ints) -> Floats:
    return np.nan_to_num(values) @ weights / np.maximum(~np.isnan(values) @ weights, 1)

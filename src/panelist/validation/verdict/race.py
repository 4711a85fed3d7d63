"""Rivals of a favourite stop being scored once they cannot catch up with it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from panelist.arrays import Bools, Floats, Ints
from panelist.outcomes.base import Tally
from panelist.validation import constants
from panelist.validation.intervals import difference_errors
from panelist.validation.scores import HeldOut


@dataclass(frozen=True, eq=False)
class PartlyHeldOut(HeldOut):
    """Some configurations were scored in the first resamples only, and count by those.

    They stay in the table, so that the verdict allows for their having been tried.
    """

    reach: Ints  # the number of predictions of each of the first configurations

    def among(self, samples: Bools) -> Self:
        reach = np.cumsum(samples[self.row], dtype=np.int64)[self.reach - 1]
        return replace(super().among(samples), reach=reach)

    @cached_property
    def _tally(self) -> Tally:
        reach = np.full(len(self.scores), len(self.row))
        reach[: len(self.reach)] = self.reach
        values = np.empty((len(reach), len(np.unique(self.resample))))
        influence = np.empty((len(reach), self.groups.max() + 1))
        for count in np.unique(reach):
            own = reach == count
            tally = self.metric.tally(
                self.scores[own, :count], self.row[:count], self.resample[:count]
            )
            values[own] = np.average(tally.values, axis=1, weights=tally.weights, keepdims=True)
            values[own, : tally.values.shape[1]] = tally.values
            influence[own] = tally.influence
        return Tally(values, influence, tally.weights)


def may_catch_up(held_out: HeldOut, favourite: Bools, repeats: int) -> Bools:
    """Which configurations could yet lead the `favourite` ones clearly, after so many repeats.

    Later repeats shuffle the same samples, so they move a lead by much less than its error.
    """
    lead, margin = _leads(held_out, favourite)
    return lead > margin * (1 - 1 / repeats)


def may_win_in_full(held_out: HeldOut, favourite: Bools, handicap: float) -> Bools:
    """Which configurations could lead clearly, had they not raced in a light form."""
    lead, margin = _leads(held_out, favourite)
    return lead + handicap > margin


def _leads(held_out: HeldOut, favourite: Bools) -> tuple[Floats, Floats]:
    """Over the favourite's best configuration, and the leads that would count as clear."""
    means = held_out.means
    best = int(np.flatnonzero(favourite)[means[favourite].argmax()])
    return means - means[best], constants.RIVAL_MARGIN + difference_errors(held_out)[best]

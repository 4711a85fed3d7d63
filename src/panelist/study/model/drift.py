"""Whether a model can judge each new sample, and the flag that says why not."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from panelist.arrays import Bools, Floats
from panelist.data.reading.new.samples import Submission
from panelist.study.kind import kind_named
from panelist.study.model.limits import IMPORTANT, Limits
from panelist.study.model.model import FinalModel
from panelist.study.model.refusals import in_other_units, require_a_fit_cohort
from panelist.study.model.shifts import Displacement, displacement


@dataclass(frozen=True, eq=False)
class Doubts:
    reasons: list[str]  # each row's own; empty for none
    unfit: Bools  # the rows whose own values leave even their score meaningless
    displacement: Displacement | None  # of the cohort, whose scores then rank it and no more

    @cached_property
    def flags(self) -> list[str]:
        of_all = self.displacement.flag if self.displacement else ""
        return ["; ".join(filter(None, (each, of_all))) for each in self.reasons]

    @property
    def of_rows_alone(self) -> "Doubts":
        return replace(self, displacement=None)

    @property
    def withheld(self) -> Bools:
        """The rows that get no prediction."""
        return self.unfit | bool(self.displacement)


def doubts_about(model: FinalModel, new: Submission) -> Doubts:
    """Raises InputError for a cohort that the model cannot judge."""
    reliance, values = model.reference.reliance, new.columns.values
    limits = Limits.of(model.reference, new.rescaled) if new.rescaled else model.limits
    witnesses = limits.witnesses(values)
    far = limits.far.exclude(values) | witnesses | in_other_units(model, new)
    misled = witnesses.any(axis=0) | _is_swayed(model, values, far)
    gaps = np.isnan(values) | new.stand_ins
    lacking = reliance @ gaps > model.reference.gap_limit + 1e-9
    if len(values) > model.covariates:
        lacking |= gaps[model.covariates :].all(axis=0)
    require_a_fit_cohort(model, new, far, misled, lacking)
    displaced = displacement(model, new, ~misled & ~lacking)

    is_used = reliance[:, None] > 0
    matters = lacking | (reliance @ gaps >= IMPORTANT) | new.stand_ins
    reasons = {
        "unlike the study's values, so check the units of": far,
        "outside the study's range in": limits.doubtful.exclude(values) & ~far,
        "a level that the model never saw in": new.unseen & is_used,
        "DNA strand uncertain for": new.strand_in_doubt & is_used,
        "no value of": gaps & ~new.unseen & matters,
    }
    flags: list[list[str]] = [[] for _ in new.samples]
    for reason, cells in reasons.items():
        for row in np.flatnonzero(cells.any(axis=0)):
            flags[row].append(f"{reason} {model.named(cells[:, row])}")
    for row in np.flatnonzero(misled):
        if cause := limits.cause(values[:, [row]], far[:, [row]]):
            flags[row][0] += f" (perhaps {cause})"
    for row in np.flatnonzero(lacking):
        flags[row].insert(0, "seems to hold logarithms" if new.logged[row] else "too few values")
    return Doubts(["; ".join(each) for each in flags], misled | lacking, displaced)


def _is_swayed(model: FinalModel, values: Floats, far: Bools) -> Bools:
    """Rows whose far values matter: the model relies on them, or they move the prediction."""
    swayed = model.reference.reliance @ far >= IMPORTANT
    if len(rows := np.flatnonzero(far.any(axis=0) & ~swayed)):
        standing = kind_named(model.kind).standing
        given, without = (
            standing(model.calibration, model.scorer.score(each.take(rows, axis=1)))
            for each in (values, np.where(far, np.nan, values))
        )
        swayed[rows] = ~(np.abs(given - without) < IMPORTANT).reshape(len(rows), -1).all(axis=1)
    return swayed

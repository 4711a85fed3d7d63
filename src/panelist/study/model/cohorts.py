"""The cohorts that a model learnt from, and how new samples come onto their common scale."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from panelist.arrays import Floats
from panelist.data.dataset import Dataset
from panelist.data.preparation.scales import FEWEST_SAMPLES, CohortScales, on_common_scale
from panelist.data.reading.cells.spelling import label_key
from panelist.data.reading.new.samples import Submission
from panelist.data.wording import listing, quoted
from panelist.errors import InputError
from panelist.study.model.limits import IMPORTANT


@dataclass(frozen=True, eq=False)
class KnownCohorts:
    column: str
    names: list[str]
    scales: CohortScales  # of the model's columns

    @classmethod
    def of(
        cls, dataset: Dataset, scales: CohortScales | None, panel: tuple[int, ...]
    ) -> Self | None:
        if not dataset.cohort:
            return None
        idle = partial(CohortScales.idle, cohorts=len(dataset.cohort_names))
        own = scales.take(np.array(panel, np.int64)) if scales else idle(len(panel))
        whole = CohortScales.joined([idle(len(dataset.covariates)), own])
        return cls(dataset.cohort, dataset.cohort_names, whole)

    def matter(self, reliance: Floats) -> bool:
        """Whether a sample cannot be judged without knowing its cohort's scale."""
        return bool(reliance @ self.scales.is_local >= IMPORTANT)

    def conversion(self, name: str | None, values: Floats) -> Floats:
        """A `FinalModel.conversion` for the one site of that name, which has these `values`."""
        known = [label_key(each) for each in self.names]
        if name and label_key(name) in known:
            return np.column_stack(self.scales.line_of(known.index(label_key(name))))
        return np.column_stack(self.scales.line_of_new(values))

    def on_one_scale(self, new: Submission, reliance: Floats) -> Submission:
        """A cohort of the study keeps its scale. Any other shows its own, without its outcomes."""
        values, notes = new.columns.values.copy(), []
        known = {label_key(name): code for code, name in enumerate(self.names)}
        names = new.cohorts.names if new.cohorts else [new.files[0]]
        codes = new.cohorts.codes if new.cohorts else np.zeros(len(new.samples), np.int64)
        for code, name in enumerate(names):
            own = values[:, codes == code]
            if new.cohorts and label_key(name) in known:
                offset, stretch = self.scales.line_of(known[label_key(name)])
            elif own.shape[1] < FEWEST_SAMPLES and self.matter(reliance):
                raise InputError(
                    f"Each cohort of the study had a scale of its own, and the {own.shape[1]} "
                    f"sample(s) of {quoted(name)} cannot show theirs. If they come from "
                    f"{listing(self.names)}, say which in a column {quoted(self.column)}. "
                    f"Otherwise give at least {FEWEST_SAMPLES} samples of their site together."
                )
            else:
                offset, stretch = self.scales.line_of_new(own)
                if moved := [new.columns.names[at] for at in np.flatnonzero(offset)]:
                    notes.append(
                        f"In {quoted(name)}, {listing(moved)} went to the study's common scale, "
                        "by the mean and spread of its own samples. That presumes a mix of "
                        "outcomes like the study's: in a set of cases alone, the predictions are "
                        "pulled towards the middle."
                    )
            values[:, codes == code] = on_common_scale(own, offset, stretch)
        return replace(new, columns=replace(new.columns, values=values), notes=notes + new.notes)

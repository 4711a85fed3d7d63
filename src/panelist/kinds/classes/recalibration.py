"""Several classes: a model at another site, and a published score."""

from dataclasses import replace

import numpy as np
from scipy.special import log_softmax

from panelist.arrays import Floats, Ints
from panelist.data.preparation.splits import LEAST_GROUPS_A_CLASS
from panelist.data.reading.new.formula import INTERCEPT, Formula
from panelist.errors import InputError
from panelist.kinds.classes.outcome import ClassCalibration, Classes
from panelist.outcomes.base import Aim
from panelist.study.model.kind import Adapted, Kind, Stated
from panelist.study.model.model import FinalModel
from panelist.study.results.schema.base import Open
from panelist.validation.shrinkage import supported_change


class ClassesRecalibration(Kind[Classes]):
    mended = "probabilities and calls"

    def is_meant(self, formula: Formula, options: Open) -> bool:
        return bool(formula.classes)

    def stated(self, formula: Formula, outcome: Classes | None, aim: Aim) -> Stated:
        if not (count := len(formula.classes)):
            raise InputError(
                f"{formula.file} gives one score, which cannot tell several classes apart. Name "
                "two with --positive and --negative, or add a column 'class' to the table."
            )
        plain = ClassCalibration(1.0, (0.0,) * count, (1 / count,) * count)
        if INTERCEPT not in formula.constants:
            return Stated(plain, self.mended)
        note = "The scores are taken for a multinomial model's, and the likeliest class is called."
        return Stated(plain, note=note)

    def require_adaptable(self, model: FinalModel, outcome: Classes, groups: Ints) -> None:
        super().require_adaptable(model, outcome, groups)
        for code, label in enumerate(outcome.classes):
            if (count := len(set(groups[outcome.y == code]))) < LEAST_GROUPS_A_CLASS:
                raise InputError(
                    f"A recalibration needs at least {LEAST_GROUPS_A_CLASS} independent samples of "
                    f"each class, and there are {count} of {label!r}. Add samples."
                )

    def adapted(self, model: FinalModel, scores: Floats, outcome: Classes, aim: Aim) -> Adapted:
        old, rows = model.calibration, np.arange(len(outcome))
        centre = scores.mean(axis=0)
        middle, spread = old.slope * centre + old.intercepts, old.slope * (scores - centre)
        # Two classes' levels then differ by as much as the one level of log odds may change.
        unit = 0.5**0.5

        def log_likelihood(levels: Floats, factor: float) -> float:
            logs = log_softmax(middle + unit * levels + factor * spread, axis=1)
            return logs[rows, outcome.y].sum()

        change = supported_change(log_likelihood, len(centre))
        slope = old.slope * change.factor
        intercepts = middle + unit * change.level - slope * centre
        new = replace(old, slope=slope, intercepts=tuple(intercepts.tolist()))
        here = new.predictions(scores)["probability"].mean(axis=0)
        shares = old.shares + change.chance * (here - old.shares)
        new = replace(new, shares=tuple(shares.tolist()))
        return Adapted(replace(model, calibration=new), change.chance)


KIND = ClassesRecalibration()

"""What recalibration and published scores need of a kind of outcome, in its `recalibration.py`."""

from dataclasses import replace
from importlib.util import find_spec
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.data.reading.new.formula import INTERCEPT, Formula
from panelist.errors import InputError
from panelist.kinds import part
from panelist.outcomes.base import Aim, Outcome
from panelist.study.model.model import FinalModel
from panelist.study.results.schema.base import Open

Target = TypeVar("Target", bound=Outcome)


class Stated(NamedTuple):
    """How far a formula goes from scores to predictions."""

    calibration: Any  # which holds stand-ins for what is `open`
    open: str = ""  # what only outcomes can supply, in words
    answers: tuple[str, ...] = ()  # the columns that it gives all the same
    has_slope: bool = True  # it says how much a point of the score weighs
    note: str = ""


class Adapted(NamedTuple):
    model: FinalModel
    chance: float  # that it needed any change
    note: str = ""


class Kind(Generic[Target]):
    """By itself, it validates a formula's scores and refuses to recalibrate."""

    constants: ClassVar[tuple[str, ...]] = (INTERCEPT,)  # the rows that its formulas may have
    mended: ClassVar[str] = ""  # what a recalibration changes

    def is_meant(self, formula: Formula, options: Open) -> bool:
        """Whether a formula is of this kind, where no outcome tells."""
        return False

    def labels(self, formula: Formula, options: Open) -> list[str]:
        """Of the classes, where no outcome tells."""
        return formula.classes

    def weights(self, formula: Formula) -> Floats:
        """(scores, terms)"""
        if formula.competing is not None:
            raise InputError(
                f"{formula.file} has weights for a competing event. Name it with --competing, or "
                "delete that column."
            )
        return formula.weights

    def stated(self, formula: Formula, outcome: Target | None, aim: Aim) -> Stated:
        assert outcome is not None
        blank = outcome.calibrator.uninformed(outcome, np.ones(len(outcome), np.int64), aim)
        return Stated(blank, self.mended, has_slope=False)

    def completed(
        self, model: FinalModel, formula: Formula, scores: Floats, outcome: Target
    ) -> FinalModel:
        """With what the formula left open, from these samples."""
        everyone = np.ones(len(outcome), np.int64)
        return replace(
            model, calibration=outcome.calibrator.fit(scores, outcome, everyone, model.aim)
        )

    def require_adaptable(self, model: FinalModel, outcome: Target, groups: Ints) -> None:
        """Raise InputError unless these samples can recalibrate the model for its `aim`."""
        if not self.mended:
            raise InputError(
                f"A {outcome.kind} model cannot be recalibrated. `panelist predict` with --outcome "
                "validates it."
            )
        if model.aim.specificity or model.aim.sensitivity:
            raise InputError("--specificity and --sensitivity need an outcome of two classes.")

    def adapted(self, model: FinalModel, scores: Floats, outcome: Target, aim: Aim) -> Adapted:
        """For the site of these samples, as far as they support a change."""
        raise NotImplementedError


def recalibration_of(kind: str) -> Kind:
    has_own = find_spec(f"panelist.kinds.{kind}.recalibration")
    return part(kind, "recalibration") if has_own else Kind()

"""Two classes: a model at another site, and a published score."""

from dataclasses import replace

import numpy as np
from scipy.special import log_expit, logit

from panelist.arrays import Floats, Ints
from panelist.data.preparation.splits import groups_by_stratum
from panelist.data.reading.new.formula import INTERCEPT, THRESHOLD, Formula
from panelist.errors import InputError
from panelist.kinds.binary.outcome import Binary, Calibration, aimed_boundary, needed_for
from panelist.outcomes.base import Aim
from panelist.study.model.kind import Adapted, Kind, Stated
from panelist.study.model.model import FinalModel
from panelist.study.model.predict import FOLDS
from panelist.study.results.schema.base import Open
from panelist.validation.shrinkage import supported_change

CLEARANCE = 1e-9  # so that a score that equals a published threshold is positive


class BinaryRecalibration(Kind[Binary]):
    constants = INTERCEPT, THRESHOLD
    mended = "probabilities and calls"

    def labels(self, formula: Formula, options: Open) -> list[str]:
        return [str(options.pop(side, None) or side) for side in ("negative", "positive")]

    def stated(self, formula: Formula, outcome: Binary | None, aim: Aim) -> Stated:
        threshold = formula.constant(THRESHOLD)
        if INTERCEPT not in formula.constants:
            blank = Calibration(1.0, 0.0, None, (threshold or 0.0) - CLEARANCE)
            if threshold is None:
                return Stated(blank, self.mended, has_slope=False)
            note = f"A score of {threshold:g} or more is called positive."
            return Stated(blank, "probabilities", ("predicted",), False, note)
        if threshold is not None and not 0 < threshold < 1:
            raise InputError(
                f"With an {INTERCEPT}, the {THRESHOLD} of {formula.file} is a probability between "
                f"0 and 1, not {threshold:g}."
            )
        note = "The score is taken for the log odds of the positive class."
        note += " If it predicts a value, give --continuous." * (outcome is None)
        note += f" Without a row {THRESHOLD}, the threshold is 0.5." * (threshold is None)
        return Stated(Calibration(1.0, 0.0, threshold or 0.5, 0.0), note=note)

    def completed(
        self, model: FinalModel, formula: Formula, scores: Floats, outcome: Binary
    ) -> FinalModel:
        rule = "own" if THRESHOLD in formula.constants else "prevalence"
        # Without a slope, the formula's 0 would be the boundary.
        neutral = model.calibration.neutral if rule == "own" else float(np.median(scores))
        everyone = np.ones(len(outcome), np.int64)
        fitted = Calibration.fit(scores, outcome, everyone, Aim(rule, neutral))
        return replace(model, calibration=fitted, prevalence=float(outcome.y.mean()))

    def require_adaptable(self, model: FinalModel, outcome: Binary, groups: Ints) -> None:
        counts = groups_by_stratum(outcome.y, groups)
        for code, name in enumerate(("specificity", "sensitivity")):
            target = getattr(model.aim, name)
            if target and counts[code] < (needed := needed_for(target, 1 - 1 / FOLDS)):
                raise InputError(
                    f"A threshold for a {name} of {target:g} needs at least {needed:,} independent "
                    f"samples of {outcome.classes[code]!r}, and there are {counts[code]:,}. Give "
                    f"a lower --{name}, or add samples."
                )

    def adapted(self, model: FinalModel, scores: Floats, outcome: Binary, aim: Aim) -> Adapted:
        old, signs = model.calibration, 2 * outcome.y - 1
        centre = float(scores.mean())
        middle, spread = old.slope * centre + old.intercept, old.slope * (scores - centre)
        change = supported_change(
            lambda level, factor: log_expit(signs * (middle + level + factor * spread)).sum()
        )
        slope = old.slope * change.factor
        new = replace(old, slope=slope, intercept=float(middle + change.level[0] - slope * centre))
        share = float(new.probability(scores).mean())
        if aim.specificity or aim.sensitivity:
            cut = _at_target(model, scores, outcome, aim)
            threshold = float(new.probability(np.array(cut)))
            new = replace(
                new, threshold=threshold if slope and 0 < threshold < 1 else None, neutral=cut
            )
            name = "specificity" if aim.specificity else "sensitivity"
            rule = f"aims at a {name} of {getattr(aim, name):g}"
        elif isinstance(aim.threshold, float) or not slope:
            rule = "stays as it was set"
        else:
            before = old.threshold or float(old.probability(np.array(old.neutral)))
            new = replace(new, threshold=before + change.chance * (share - before))
            rule = f"was a probability of {before:.1%}, and is now {new.threshold:.1%}"
        if model.prevalence:
            share = model.prevalence + change.chance * (outcome.y.mean() - model.prevalence)
        note = (
            f"The mean probability here went from {old.probability(scores).mean():.0%} to "
            f"{new.probability(scores).mean():.0%}, and {outcome.y.mean():.0%} of the samples are "
            f"{outcome.classes[1]!r}. The threshold {rule}."
        )
        return Adapted(
            replace(model, calibration=new, prevalence=float(share)), change.chance, note
        )


def _at_target(model: FinalModel, scores: Floats, outcome: Binary, aim: Aim) -> float:
    """The score that meets the aim. One that met it in the study moves if it fails to here."""
    local, old = aimed_boundary(scores, outcome.y, aim), model.calibration
    if aim != model.aim:
        return local
    cut = (logit(old.threshold) - old.intercept) / old.slope if old.threshold else old.neutral
    label = int(bool(aim.sensitivity))
    signs = np.where(old.predicted(scores[outcome.y == label]) == label, 1, -1)
    meant = logit(aim.specificity or aim.sensitivity)
    change = supported_change(lambda level, _: log_expit(signs * (meant + level)).sum())
    return float(cut + change.chance * (local - cut))


KIND = BinaryRecalibration()

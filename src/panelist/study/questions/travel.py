"""How the panel travels: each cohort is left out in turn, and the whole search repeated."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from panelist.arrays import Bools
from panelist.data.wording import listing, quoted
from panelist.errors import InputError
from panelist.study.evaluation.calibration import calibrate
from panelist.study.evaluation.choice import Comparison
from panelist.study.evaluation.race import Race
from panelist.study.evaluation.scores import Configuration
from panelist.study.execution.progress import Progress
from panelist.study.execution.worklist import Worklist
from panelist.study.kind import Predicted, kind_named
from panelist.study.plan import Plan
from panelist.study.resample import Resample
from panelist.study.results.schema.cohorts import CohortEntry, NewCohort
from panelist.study.results.schema.details import MOST_DESCRIBED
from panelist.study.results.schema.result import Summary
from panelist.validation.intervals import Interval, external_interval
from panelist.validation.measures.parts import Part
from panelist.validation.measures.pooling import pooled
from panelist.validation.resamples import cross_validation

# Shared among the searches, which choose in their folds but report no figure from them.
FOLDS_IN_ALL, FEWEST_FOLDS, MOST_REPEATS = 15, 3, 3
SHORTFALL = 0.1  # by which a cohort's rate must surely miss the study's


@dataclass(frozen=True)
class Travel:
    cohorts: list[CohortEntry] = field(default_factory=list)
    new_cohort: NewCohort | None = None
    miscalibrated: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, plan: Plan, worklist: Worklist, progress: Progress, comparison: Comparison) -> Self:
        names, kind = plan.dataset.cohort_names, kind_named(plan.dataset.target.kind)
        if not names or not comparison.is_held_out:
            return cls()
        progress.start("Leaving each cohort out", 0)
        found = [_left_out(plan, worklist, code) for code in range(len(names))]
        judged = [entry for entry, _ in found if entry.measures]
        figures = [each.measures.performance for each in judged]  # type: ignore[union-attr]
        overall = (
            pooled(figures, [each.samples for each in judged], kind.metric) if judged else None
        )
        return cls(
            [entry for entry, _ in found],
            overall and NewCohort(**overall._asdict()),
            [entry.cohort for entry, shortfalls in found if shortfalls],
        )

    def cautions(self, summary: Summary) -> list[str]:
        """Where a usable panel, or its threshold, did not hold."""
        verdict, kind = summary.verdict, kind_named(summary.verdict.kind)
        if not verdict.signal:
            return []
        found, measures = [], {each.cohort: each.measures for each in self.cohorts if each.measures}
        if failed := [
            f"{quoted(name)} ({verdict.metric} {each.performance.estimate:.2f})"
            for name, each in measures.items()
            if _fails(each.performance, verdict.performance, kind.metric.chance)
        ]:
            found.append(
                f"A panel from the other cohorts was not confirmed in {', '.join(failed)}."
            )
        ranges = []
        for rate in kind.rates:
            own = {name: getattr(each, rate) for name, each in measures.items()}
            bar = getattr(summary.best.held_out, rate).estimate - SHORTFALL
            if any((getattr(each, "high", None) or each.estimate) < bar for each in own.values()):
                low, high = (end(own, key=lambda name: own[name].estimate) for end in (min, max))
                ranges.append(
                    f"the {rate} ran from {own[low].estimate:.0%} in {quoted(low)} to "
                    f"{own[high].estimate:.0%} in {quoted(high)}"
                )
        remedy = "A new site should test the model, and recalibrate it on samples of its own."
        if ranges:
            found.append(
                f"{kind.if_rates_differ} does not travel: {', and '.join(ranges)}. {remedy}"
            )
        elif self.miscalibrated:
            where = listing(self.miscalibrated)
            found.append(
                f"Predictions were too high or too low in cohorts such as {where}. {remedy}"
            )
        found += [
            f"{quoted(marker.feature)} has no values in {listing(lacking)}, and was filled in."
            for marker in summary.markers_by_cohort
            if (
                lacking := [
                    x
                    for x, own in zip(summary.data.cohorts, marker.by_cohort, strict=True)
                    if x in measures and not own
                ]
            )
        ]
        return found


def _fails(own: Interval, overall: Interval, chance: float) -> bool:
    return own.estimate <= chance or (own.low <= chance and own.high < overall.estimate)


def _left_out(plan: Plan, worklist: Worklist, code: int) -> tuple[CohortEntry, list[str]]:
    """With the kind's sentences on where its predictions fell short."""
    dataset, kind = plan.dataset, kind_named(plan.dataset.target.kind)
    members = dataset.target.cohort_codes == code
    outcome = replace(dataset.target.take(members), cohorts=None)
    groups = np.unique(dataset.groups[members], return_inverse=True)[1]
    entry = CohortEntry[Any](
        cohort=dataset.cohort_names[code],
        samples=len(outcome),
        classes=outcome.class_sizes or None,
        events=outcome.summary().get("events"),
        obstacle=Part.external(np.empty((0, len(outcome))), outcome, groups).obstacle,
    )
    if entry.obstacle:
        return entry, []
    # Someone who is in this cohort is not learnt from in another.
    is_other = ~np.isin(dataset.groups, dataset.groups[members])
    outer = Resample(
        f"without cohort {code}",
        dataset.target,
        is_other.astype(np.int64),
        keeps="all",
        aim=plan.whole.aim,
    )
    try:
        chosen = _searched(plan, worklist, outer, is_other)
    except InputError:
        entry.obstacle = "the other cohorts are too small for a search"
        return entry, []
    calibrate(plan, worklist, Progress(), {chosen: 0})
    fit = chosen.final
    scores, rows = fit.scores[members], np.arange(len(outcome))
    # As in the verdict, an error that all of a cohort's scores share belongs to its calibration.
    alone = replace(outcome, cohorts=np.zeros_like(rows))
    entry.measures, curves = kind.measure(
        Predicted(
            *(outcome, groups, rows, np.zeros_like(rows)),
            *(scores, fit.calibration.predictions(scores)),  # type: ignore[union-attr]
            external_interval(scores, alone, groups),
            *(None, plan.settings.horizon),
            is_external=True,
        )
    )
    entry.pipeline = chosen.pipeline.name
    entry.panel = [dataset.features.names[at] for at in fit.panel.features[:MOST_DESCRIBED]]
    return entry, kind.shortfalls(entry.measures, curves, len(outcome))


def _searched(plan: Plan, worklist: Worklist, outer: Resample, is_other: Bools) -> Configuration:
    """The pipeline and size that a study of the other cohorts chooses."""
    samples, settings = np.flatnonzero(is_other), plan.settings
    outcome = plan.dataset.target.take(samples)
    groups = np.unique(plan.dataset.groups[samples], return_inverse=True)[1]
    folds = min(settings.folds, max(FOLDS_IN_ALL // len(plan.dataset.cohort_names), FEWEST_FOLDS))
    repeats = min(settings.repeats, MOST_REPEATS if settings.favourite else 1)
    splits = cross_validation(outcome, groups, folds, repeats, settings.seed)
    resamples = [
        Resample(f"{outer.name}, fold {number}", outcome, weights, samples=samples)
        for number, weights in enumerate(splits)
    ]
    inner = replace(
        plan,
        dataset=replace(plan.dataset, target=outcome, groups=groups),  # all that a race reads
        settings=replace(settings, protocol="cv", repeats=repeats),
        baselines=[],
        whole=outer,
        resamples=resamples,
    )
    tasks = worklist.missing([outer, *resamples], plan.pipelines, lambda x: inner.opening(x) + 1)
    worklist.compute(tasks)
    return Race(inner, worklist, Progress()).run().winner.chosen

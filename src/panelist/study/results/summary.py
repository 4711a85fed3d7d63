"""Building result.json and timing.json."""

from importlib.metadata import version

import numpy as np

import panelist
from panelist.data.preparation.cohort import ALL
from panelist.study.evaluation.choice import Comparison, SizedPipeline
from panelist.study.evaluation.overall_level import overall_level
from panelist.study.evaluation.permutations import Permutations
from panelist.study.evaluation.replication import Replication
from panelist.study.evaluation.scores import held_out, held_out_rows
from panelist.study.execution.records import Failure
from panelist.study.kind import NO_BAND, Findings, Predicted, kind_named
from panelist.study.leave_one_out import size_grid
from panelist.study.model.model import COMPACT, FinalModel
from panelist.study.plan import Plan
from panelist.study.results.cautions import cautions
from panelist.study.results.markers import substitutes
from panelist.study.results.schema.base import typed
from panelist.study.results.schema.measures import Measured
from panelist.study.results.schema.result import (
    Baseline,
    BlockGain,
    Compact,
    Data,
    Optimistic,
    Overlap,
    PipelineEntry,
    SelectorSeconds,
    SizeGrid,
    SizePoint,
    Summary,
    Timing,
    VerdictEntry,
)
from panelist.study.results.strays import about_strays
from panelist.validation.intervals import Interval, difference_interval
from panelist.validation.measures.stability import frequencies, nogueira, overlap
from panelist.validation.resamples import distinct
from panelist.validation.verdict.finding import Conclusion, conclude
from panelist.validation.verdict.permutation import PermutationTest

LIBRARIES = ("numpy", "scipy", "numba", "scikit-learn", "pandas")


def measure(plan: Plan, sized: SizedPipeline, corrected: Interval) -> Findings:
    """`corrected` is its performance after every allowance for a choice."""
    chosen, dataset, settings = sized.chosen, plan.dataset, plan.settings
    resample, row = held_out_rows(plan, chosen.calibrated)
    uncorrected = sized.curve[sized.scores.configurations.index(chosen)]
    predicted = Predicted(
        *(dataset.target, dataset.groups, row, resample),
        *(chosen.scores[: len(row)], chosen.predictions, sized.performance),
        *(settings.prevalence, settings.horizon),
        luck=max(uncorrected.estimate - corrected.estimate, 0.0),
        is_aimed=bool(settings.specificity or settings.sensitivity),
    )
    return kind_named(dataset.target.kind).measure(predicted)


def summarise(
    plan: Plan,
    checksum: str,
    comparison: Comparison,
    models: dict[str, FinalModel],
    measured: dict[str, Findings],
    replication: Replication,
    shuffles: Permutations,
    test: PermutationTest | None,
) -> Summary:
    verdict, pipelines = _verdict(plan, comparison, test), []
    for sized in comparison.pipelines:
        name = sized.scores.pipeline.name
        entry = _pipeline(plan, sized, models.get(name), measured[name].measures)
        entry.audit = shuffles.audit(sized)
        entry.replication = replication.shares if sized is comparison.winner else None
        pipelines.append(entry)
    failures = [
        Failure(each.scores.pipeline.name, *failure)
        for each in filter(None, [*comparison.pipelines, comparison.baseline])
        for failure in (each.scores.failures | each.chosen.inner_failures).items()
    ]
    failures += [Failure(verdict.pipeline, *failure) for failure in replication.failures.items()]
    summary = Summary(
        data=typed(plan.as_read.summary() | {"checksum": checksum}, Data),
        verdict=verdict,
        cautions=[],
        pipelines=pipelines,
        blocks=_block_gains(plan, comparison),
        overlap=_overlap(plan, comparison),
        failures=failures + shuffles.failures,
        resamples=len(plan.resamples),
        settings=plan.settings.document(),
        data_options=plan.dataset.options,
        versions={"panelist": panelist.__version__} | {each: version(each) for each in LIBRARIES},
    )
    if smaller := comparison.smaller:
        summary.compact = _pipeline(plan, smaller, models[COMPACT], measured[COMPACT].measures)
        summary.compact.name = COMPACT
    kind, own = kind_named(verdict.kind), measured[verdict.pipeline]
    known = int(np.sum(kind.bands(plan.dataset.target, plan.settings.horizon) != NO_BAND))
    shortfalls = kind.shortfalls(own.measures, own.curves, (known + len(plan.dataset.samples)) // 2)
    summary.cautions = cautions(summary, kind.metric.chance, shortfalls)
    about_panel, about_others = about_strays(plan, comparison.winner.chosen)
    summary.cautions += about_panel
    summary.data.notes += about_others
    return summary


def timing(comparison: Comparison, seconds: float, workers: int) -> Timing:
    selectors = {
        each.scores.pipeline.name: SelectorSeconds(
            all_rows=each.scores.final.selector_seconds if each.scores.has_model else None,
            study=each.scores.selector_seconds,
        )
        for each in comparison.pipelines
    }
    return Timing(selectors=selectors, seconds=seconds, workers=workers)


def _verdict(plan: Plan, comparison: Comparison, test: PermutationTest | None) -> VerdictEntry:
    baseline, outcome, verdict = comparison.baseline, plan.dataset.target, comparison.verdict
    auc, metric = kind_named(outcome.kind).auc, kind_named(outcome.kind).metric
    figures, is_ruled = (
        (verdict.performance, verdict.added),
        outcome.is_ruled_by_few(plan.dataset.groups),
    )
    found = conclude(metric, comparison.signal, *figures, len(outcome), is_ruled)
    found = found if comparison.is_held_out else Conclusion("inconclusive")
    return VerdictEntry(
        kind=outcome.kind,
        metric=metric.name,
        finding=found.finding,
        samples_to_decide=found.samples_to_decide,
        signal=comparison.signal,
        pipeline=comparison.winner.scores.pipeline.name,
        panel=_panel(plan, comparison.winner) if comparison.signal else [],
        performance=verdict.performance,
        auc=auc(verdict.performance),
        p_value=test.p_value if test else None,
        permutations=test.permutations if test else 0,
        added_performance=verdict.added,
        added_auc=auc(verdict.added),
        baseline=Baseline(
            name=baseline.scores.pipeline.name,
            auc=auc(baseline.performance),
            performance=baseline.performance,
        )
        if baseline
        else None,
        configurations=sum(len(each.curve) for each in comparison.pipelines),
        compact=_compact(plan, comparison) if comparison.signal else None,
        overall_level=overall_level(plan),
    )


def _compact(plan: Plan, comparison: Comparison) -> Compact:
    panel = [plan.dataset.features.names[at] for at in comparison.compact.final.panel.features]
    figure = comparison.verdict.compact_performance
    auc = kind_named(plan.dataset.target.kind).auc(figure)
    return Compact(size=len(panel), panel=panel, auc=auc, performance=figure)


def _pipeline(
    plan: Plan, sized: SizedPipeline, model: FinalModel | None, measures: Measured
) -> PipelineEntry:
    scores, chosen, pipeline = sized.scores, sized.chosen, sized.scores.pipeline
    names, usable = plan.dataset.features.names, scores.final.usable_features
    own = distinct([fit.resample.weights for fit in chosen.fits])
    panels = [chosen.fits[at].panel.features[len(pipeline.forced) :] for at in own]
    stability = nogueira(panels, len(plan.cohort.members(pipeline.block)))
    kind, optimistic = kind_named(plan.dataset.target.kind), {}
    if scores.has_model:
        optimistic = kind.optimistic(chosen.final, chosen.fits, plan.settings.protocol)
    return PipelineEntry(
        name=pipeline.name,
        selector=pipeline.selector.name,
        classifier=pipeline.classifier.name,
        block=pipeline.block,
        bags=pipeline.bags,
        size_rule=pipeline.size,
        chosen_size=chosen.size,
        size=chosen.final.size,
        terms=len(model.term_names) if model else 0,
        panel=_panel(plan, sized),
        frequency={names[each]: share for each, share in frequencies(chosen.panels).items()},
        replication=None,
        stability=stability.estimate if stability else None,
        stability_interval=[stability.low, stability.high] if stability else None,
        stand_ins=substitutes(plan.described(pipeline), chosen)
        if pipeline.selector.traits.selects
        else [],
        held_out=measures,
        optimistic=Optimistic(**optimistic),
        audit=None,
        size_curve=[
            SizePoint(size=each.size, auc=kind.auc(point), performance=point)
            for each, point in zip(scores.configurations, sized.curve, strict=True)
            if each.size
        ],
        size_grid=SizeGrid(all_rows=size_grid(usable, True), resamples=size_grid(usable, False))
        if pipeline.size == "loo"
        else None,
        calibration=typed((model or chosen.final).calibration, kind.calibrator),
        usable_features=usable,
        dropped_samples=[plan.dataset.samples[i] for i in scores.final.dropped_samples],
        resamples=len(chosen.fits) if len(chosen.fits) < len(plan.resamples) else None,
        is_light=pipeline.is_light,
        failed_resamples=len(scores.failures),
        model_holds_training_values=model.holds_training_values if model else None,
    )


def _panel(plan: Plan, sized: SizedPipeline) -> list[str]:
    return [plan.dataset.features.names[each] for each in sized.chosen.final.panel.features]


def _block_gains(plan: Plan, comparison: Comparison) -> list[BlockGain]:
    """For each pipeline and block, what all blocks together gain over that block alone."""
    by_name = {each.scores.pipeline.name: each for each in comparison.pipelines}
    gains = []
    for name, alone in by_name.items():
        block = alone.scores.pipeline.block
        if block != ALL:
            together = name.removesuffix(f"@{block}")
            pair = held_out(plan, [by_name[together].chosen, alone.chosen])
            gain = difference_interval(pair, 0, 1)
            gains.append(BlockGain(pipeline=together, block=block, alone=name, gain=gain))
    return gains


def _overlap(plan: Plan, comparison: Comparison) -> Overlap | None:
    """How many features each pair of selectors shares, and the features that all share."""
    leaders: dict[str, SizedPipeline] = {}
    for sized in comparison.pipelines:
        pipeline = sized.scores.pipeline
        if pipeline.block == ALL and pipeline.selector.traits.selects and sized.scores.has_model:
            leader = leaders.setdefault(pipeline.selector.name, sized)
            if sized.performance.estimate > leader.performance.estimate:
                leaders[pipeline.selector.name] = sized
    if len(leaders) < 2:
        return None
    first, *others = (_panel(plan, each) for each in leaders.values())
    return Overlap(
        pipelines=[each.scores.pipeline.name for each in leaders.values()],
        shared=overlap([each.chosen.final.panel.features for each in leaders.values()]).tolist(),
        common=[name for name in first if all(name in panel for panel in others)],
    )

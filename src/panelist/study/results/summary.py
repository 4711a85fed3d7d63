"""The entries of result.json."""

from dataclasses import asdict
from typing import Any

from panelist.data.preparation.cohort import ALL
from panelist.study.evaluation.choice import Comparison, SizedPipeline
from panelist.study.evaluation.optimistic import NAMES, Figures, error_sd, optimistic_figures
from panelist.study.evaluation.scores import held_out, held_out_rows
from panelist.study.leave_one_out import size_grid
from panelist.study.model.model import FinalModel
from panelist.study.plan import Plan
from panelist.study.results.markers import substitutes
from panelist.validation.intervals import difference_interval
from panelist.validation.metrics import measures
from panelist.validation.permutation import PermutationTest
from panelist.validation.stability import frequencies, nogueira, overlap

Entry = dict[str, Any]


def measure(plan: Plan, sized: SizedPipeline) -> Entry:
    (resample, row), chosen = held_out_rows(plan), sized.chosen
    return measures(
        chosen.scores,
        chosen.predictions["probability"],
        chosen.predictions["predicted"],
        plan.dataset.y[row],
        resample,
        plan.settings.prevalence,
        groups=plan.dataset.groups[row],
        expected_auc=sized.performance,
    )


def estimates(measured: Entry) -> Entry:
    """The numbers among the measures, each as {"estimate": number}."""
    numbers = {name: value for name, value in measured.items() if not isinstance(value, dict)}
    numbers |= {
        f"calibration_{name}": measured["calibration"][name] for name in ("slope", "intercept")
    }
    entry = {name: {"estimate": value} for name, value in numbers.items()}
    entry["error"]["sd"] = error_sd(measured["error"])
    return entry


def verdict_entry(plan: Plan, comparison: Comparison, test: PermutationTest | None) -> Entry:
    verdict, baseline = comparison.verdict, comparison.baseline
    return {
        "signal": comparison.signal,
        "pipeline": comparison.winner.scores.pipeline.name,
        "panel": _panel(plan, comparison.winner) if comparison.signal else [],
        "auc": asdict(verdict.performance),
        "p_value": test.p_value if test else None,
        "permutations": test.permutations if test else 0,
        "added_auc": asdict(verdict.added) if verdict.added else None,
        "baseline": baseline
        and {"name": baseline.scores.pipeline.name, "auc": asdict(baseline.performance)},
        "configurations": sum(len(each.curve) for each in comparison.pipelines),
    }


def pipeline_entry(
    plan: Plan,
    sized: SizedPipeline,
    model: FinalModel | None,
    measured: Entry,
    audit: Figures | None,
    replication: dict[str, float] | None,
) -> Entry:
    scores, chosen, pipeline = sized.scores, sized.chosen, sized.scores.pipeline
    names, features = plan.dataset.features.names, len(plan.cohort.members(pipeline.block))
    selects = pipeline.selector.traits.selects
    stability = nogueira(chosen.panels, features)
    optimistic = dict.fromkeys(NAMES)
    if scores.has_model:
        optimistic = optimistic_figures(chosen.final, chosen.fits, plan.settings.protocol)
    usable = scores.final.usable_features
    return {
        "name": pipeline.name,
        "selector": pipeline.selector.name,
        "classifier": pipeline.classifier.name,
        "block": pipeline.block,
        "bags": pipeline.bags,
        "size_rule": pipeline.size,
        "chosen_size": chosen.size,
        "size": chosen.final.size,
        "terms": len(model.term_names) if model else 0,
        "panel": _panel(plan, sized),
        "frequency": {names[each]: share for each, share in frequencies(chosen.panels).items()},
        "replication": replication,
        "stability": stability and stability.estimate,
        "stability_interval": stability and [stability.low, stability.high],
        "stand_ins": substitutes(plan.dataset, chosen) if selects else [],
        "held_out": estimates(measured) | {"auc": asdict(sized.performance)},
        "optimistic": optimistic,
        "audit": audit,
        "size_curve": [
            {"size": each.size, "auc": asdict(point)}
            for each, point in zip(scores.configurations, sized.curve, strict=True)
            if each.size
        ],
        "size_grid": _size_grids(usable) if pipeline.size == "loo" else None,
        "calibration": asdict(chosen.final.calibration),
        "usable_features": usable,
        "dropped_samples": [plan.dataset.samples[i] for i in scores.final.dropped_samples],
        "failed_resamples": len(scores.failures),
        "model_holds_training_values": model and model.holds_training_values,
    }


def _size_grids(features: int) -> Entry:
    return {"all_rows": size_grid(features, True), "resamples": size_grid(features, False)}


def _panel(plan: Plan, sized: SizedPipeline) -> list[str]:
    return [plan.dataset.features.names[each] for each in sized.chosen.final.panel.features]


def block_entries(plan: Plan, comparison: Comparison) -> list[Entry]:
    """For each pipeline and block, what all blocks together gain over that block alone."""
    by_name = {each.scores.pipeline.name: each for each in comparison.pipelines}
    entries = []
    for name, alone in by_name.items():
        block = alone.scores.pipeline.block
        if block != ALL:
            together = by_name[name.removesuffix(f"@{block}")]
            pair = held_out(plan, [together.chosen, alone.chosen])
            entries.append(
                {
                    "pipeline": together.scores.pipeline.name,
                    "block": block,
                    "alone": name,
                    "gain": asdict(difference_interval(pair, 0, 1)),
                }
            )
    return entries


def overlap_entry(plan: Plan, comparison: Comparison) -> Entry | None:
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
    return {
        "pipelines": [each.scores.pipeline.name for each in leaders.values()],
        "shared": overlap([each.chosen.final.panel.features for each in leaders.values()]).tolist(),
        "common": [name for name in first if all(name in panel for panel in others)],
    }

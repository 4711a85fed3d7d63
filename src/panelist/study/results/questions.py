"""Answering the questions after the panel, for the verdict's pipeline."""

import pandas as pd
from msgspec.structs import replace

from panelist.data.preparation.cohort import ALL
from panelist.study.evaluation.choice import Comparison
from panelist.study.evaluation.scores import Configuration, held_out
from panelist.study.execution.records import Failure
from panelist.study.plan import Plan
from panelist.study.results.schema.questions import DISCOVERY_RATE, Discoveries, PricedPanel
from panelist.study.results.schema.result import Summary
from panelist.validation.associations.table import sampling_of
from panelist.validation.existing_test import ExistingTest
from panelist.validation.parts import Correction
from panelist.validation.sample_size import Learning
from panelist.validation.subgroups import subgroups
from panelist.validation.versus import versus


def with_answers(
    summary: Summary,
    plan: Plan,
    comparison: Comparison,
    learning: Learning,
    associations: pd.DataFrame,
) -> Summary:
    dataset, chosen, verdict = plan.dataset, comparison.winner.chosen, summary.verdict
    table = held_out(plan, [chosen, *([comparison.baseline.chosen] if comparison.baseline else [])])
    correction = Correction(float(table.means[0]) - verdict.performance.estimate)
    probability, called = map(chosen.predictions.get, ("probability", "predicted"))
    weights = [each.weights for each in plan.resamples]
    comparisons = [
        versus(table, column, dataset.covariates, weights, probability, correction)
        for column in dataset.versus
    ]
    comparisons = [  # among all samples, the panel's figure is the verdict's
        replace(each, panel=verdict.performance) if each.panel and not each.left_out else each
        for each in comparisons
    ]
    is_priced = bool(plan.settings.cost or plan.settings.budget)
    # What is detectable is so against chance, which is no answer if only the covariates won,
    # or if a few outcomes outweigh the rest.
    has_answer = verdict.signal or verdict.performance.low <= table.metric.chance
    has_answer &= verdict.signal or not dataset.target.is_ruled_by_few(dataset.groups)
    return replace(
        summary,
        verdict=replace(
            verdict,
            versus={each.column: each.gain for each in comparisons},
            price=_price(plan, chosen) if is_priced and verdict.signal else None,
        ),
        comparisons=comparisons,
        subgroups=[
            level for column in dataset.by for level in subgroups(table, column, called, correction)
        ],
        associations=Discoveries(
            tested=int(associations["q"].count()),
            found=int((associations["q"] <= DISCOVERY_RATE).sum()),
            rate=DISCOVERY_RATE,
            within_sites=sampling_of(plan.described(chosen.pipeline)).has_sites,
        ),
        learning=learning if has_answer else None,
        prices=_priced_panels(plan, comparison) if is_priced else [],
        failures=summary.failures
        + [Failure(verdict.pipeline, *failure) for failure in learning.failures.items()],
    )


def existing_tests(plan: Plan) -> dict[str, ExistingTest]:
    """Fitted to all samples, for external validation."""
    dataset, everyone = plan.dataset, plan.whole.weights
    return {
        column.names[0]: ExistingTest.fit(column, dataset.covariates, dataset.target, everyone)
        for column in dataset.versus
    }


def _price(plan: Plan, configuration: Configuration) -> float:
    return round(float(plan.cohort.costs[list(configuration.final.panel.features)].sum()), 9)


def _priced_panels(plan: Plan, comparison: Comparison) -> list[PricedPanel]:
    """Of each selector's best pipeline, the verdict's first."""
    winner, names = comparison.winner, plan.dataset.features.names
    leaders = {winner.scores.pipeline.selector.name: winner}
    for sized in sorted(comparison.pipelines, key=lambda each: -each.performance.estimate):
        if sized.scores.pipeline.block == ALL and sized.scores.has_model:
            leaders.setdefault(sized.scores.pipeline.selector.name, sized)
    panels: dict[tuple[str, int, float], PricedPanel] = {}
    for sized in leaders.values():
        for each, performance in zip(sized.scores.configurations, sized.curve, strict=True):
            features = each.final.panel.features
            # A budget gives several sizes panels of one length and price.
            key = each.pipeline.name, len(features), _price(plan, each)
            if key not in panels or each is sized.chosen:
                panels[key] = PricedPanel(
                    pipeline=each.pipeline.name,
                    panel=[names[at] for at in features],
                    price=_price(plan, each),
                    performance=performance,
                    chosen=each is winner.chosen,
                )
    return list(panels.values())

"""Answering the questions after the panel, for the verdict's pipeline."""

import pandas as pd
from msgspec.structs import replace

from panelist.study.evaluation.choice import Comparison
from panelist.study.evaluation.scores import held_out
from panelist.study.execution.records import Failure
from panelist.study.plan import Plan
from panelist.study.questions.price import price, priced_panels
from panelist.study.results.schema.result import Summary
from panelist.validation.measures.parts import Correction
from panelist.validation.questions.associations.discoveries import DISCOVERY_RATE, Discoveries
from panelist.validation.questions.associations.table import sampling_of
from panelist.validation.questions.existing_test import ExistingTest
from panelist.validation.questions.sample_size import Learning
from panelist.validation.questions.subgroups import subgroups
from panelist.validation.questions.versus import versus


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
            price=price(plan, chosen) if is_priced and verdict.signal else None,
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
        prices=priced_panels(plan, comparison) if is_priced else [],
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

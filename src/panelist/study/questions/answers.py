"""Answering the questions after the panel, for the verdict's pipeline."""

from typing import NamedTuple, Self

import pandas as pd
from msgspec.structs import replace

from panelist.study.evaluation.choice import Comparison
from panelist.study.evaluation.scores import held_out
from panelist.study.execution.progress import Progress
from panelist.study.execution.records import Failure
from panelist.study.execution.worklist import Worklist
from panelist.study.plan import Plan
from panelist.study.questions.learning import learning
from panelist.study.questions.markers_by_cohort import markers_by_cohort
from panelist.study.questions.price import price, priced_panels
from panelist.study.questions.travel import Travel
from panelist.study.questions.yardstick import yardstick
from panelist.study.results.schema.result import Summary, Yardstick
from panelist.validation.measures.parts import Correction
from panelist.validation.questions.associations.discoveries import Discoveries
from panelist.validation.questions.associations.table import associations, sampling_of
from panelist.validation.questions.existing_test import ExistingTest
from panelist.validation.questions.sample_size import Learning
from panelist.validation.questions.subgroups import subgroups
from panelist.validation.questions.versus import versus


class Asked(NamedTuple):
    """The answers that take fits of their own."""

    learning: Learning | None
    yardstick: Yardstick | None
    travel: Travel

    @classmethod
    def of(cls, *study: *tuple[Plan, Worklist, Progress, Comparison]) -> Self:
        return cls(learning(*study), yardstick(*study), Travel.of(*study))


def with_answers(
    summary: Summary, plan: Plan, comparison: Comparison, asked: Asked
) -> tuple[Summary, pd.DataFrame]:
    """The summary with every answer, and the table of associations."""
    dataset, chosen, verdict = plan.dataset, comparison.winner.chosen, summary.verdict
    table = held_out(plan, [chosen, *([comparison.baseline.chosen] if comparison.baseline else [])])
    figure, failures = verdict.performance, asked.learning.failures if asked.learning else {}
    correction = Correction(float(table.means[0]) - figure.estimate)
    probability, called = map(chosen.predictions.get, ("probability", "predicted"))
    weights = [each.weights for each in plan.resamples]
    comparisons = [
        versus(table, column, dataset.covariates, weights, probability, correction, figure)
        for column in dataset.versus
    ]
    described = plan.described(chosen.pipeline)
    singly, prices = associations(described), priced_panels(plan, comparison)
    answered = replace(
        summary,
        verdict=replace(
            verdict,
            versus={each.column: each.gain for each in comparisons},
            price=price(plan, chosen) if prices and verdict.signal else None,
            yardstick=asked.yardstick,
            new_cohort=asked.travel.new_cohort,
        ),
        cohorts=asked.travel.cohorts,
        markers_by_cohort=markers_by_cohort(plan, chosen),
        comparisons=comparisons,
        subgroups=[
            level for column in dataset.by for level in subgroups(table, column, called, correction)
        ],
        associations=Discoveries.of(singly.q, sampling_of(described).has_sites),
        learning=asked.learning,
        prices=prices,
        failures=summary.failures
        + [Failure(verdict.pipeline, *failure) for failure in failures.items()],
    )
    answered.cautions = asked.travel.cautions(answered) + summary.cautions
    return answered, singly.table()


def existing_tests(plan: Plan) -> dict[str, ExistingTest]:
    """Fitted to all samples, for external validation."""
    dataset, everyone = plan.dataset, plan.whole.weights
    return {
        column.names[0]: ExistingTest.fit(column, dataset.covariates, dataset.target, everyone)
        for column in dataset.versus
    }

"""The parts of the documents that only two classes have: measures, curves, the papers' figures."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import asdict

from panelist.classifiers.trees import TreeRule
from panelist.data.preparation.encoding import NUMERIC
from panelist.study.evaluation.choice import SizedPipeline
from panelist.study.evaluation.optimistic import error_sd, optimistic_figures
from panelist.study.evaluation.scores import held_out_rows
from panelist.study.model.model import FinalModel
from panelist.study.plan import Plan
from panelist.study.results.schema.base import Open, typed
from panelist.study.results.schema.details import PipelineDetails, TwoClassDetails
from panelist.study.results.schema.two_classes import (
    Curves,
    Measures,
    Misclassified,
    Node,
    Optimistic,
    RlsSequence,
)
from panelist.validation.intervals import Interval
from panelist.validation.metrics import measures

NEARLY_ALWAYS = 0.9
FEWEST_TIMES = 3  # held out, to speak of nearly always


class Measured(NamedTuple):
    measures: Measures
    curves: Curves

    @classmethod
    def of(cls, found: Open, auc: Interval) -> "Measured":
        """From what `validation.metrics.measures` gives."""
        curves = typed(found, Curves)
        line = curves.calibration
        numbers = found | {"calibration_slope": line.slope, "calibration_intercept": line.intercept}
        figures = {name: {"estimate": value} for name, value in numbers.items()}
        figures["error"]["sd"] = error_sd(found["error"])
        return cls(typed(figures | {"auc": auc}, Measures), curves)


def measure(plan: Plan, sized: SizedPipeline) -> Measured:
    chosen = sized.chosen
    resample, row = held_out_rows(plan, chosen.calibrated)
    found = measures(
        chosen.scores[: len(row)],
        chosen.predictions["probability"],
        chosen.predictions["predicted"],
        plan.dataset.y[row],
        resample,
        plan.settings.prevalence,
        groups=plan.dataset.groups[row],
        expected_auc=sized.performance,
    )
    return Measured.of(found, sized.performance)


def optimistic(plan: Plan, sized: SizedPipeline) -> Optimistic:
    if not sized.scores.has_model:
        return Optimistic()
    chosen = sized.chosen
    return Optimistic(**optimistic_figures(chosen.final, chosen.fits, plan.settings.protocol))


def pipeline_details(
    common: PipelineDetails, curves: Curves, model: FinalModel | None, sequence: Open | None
) -> TwoClassDetails:
    details = TwoClassDetails(
        **asdict(common),
        **asdict(curves),
        sequence=typed(sequence, RlsSequence) if sequence else None,
        map=model.map.samples() if model and model.map else None,
    )
    if model and isinstance(rule := model.scorer.rule, TreeRule) and len(rule.roots) == 1:
        details.tree = _subtree(model, rule, int(rule.roots[0]))
    return details


def _subtree(model: FinalModel, rule: TreeRule, node: int) -> Node:
    term, preparation = int(rule.term[node]), model.scorer.preparation
    if term < 0:
        return Node(counts=rule.counts[node].tolist())
    return Node(
        counts=rule.counts[node].tolist(),
        term=model.term_names[term],
        indicator=bool(preparation.encoding.level_of_term[term] != NUMERIC),
        threshold=float(preparation.centre[term] + rule.threshold[node] / preparation.factor[term]),
        below=_subtree(model, rule, int(rule.left[node])),
        above=_subtree(model, rule, int(rule.left[node]) + 1),
    )


def misclassified(plan: Plan, winner: SizedPipeline) -> list[Misclassified]:
    """Samples that the best pipeline gets wrong nearly whenever they are held out."""
    dataset, row = plan.dataset, held_out_rows(plan)[1]
    times = np.bincount(row)
    wrong = np.bincount(row, winner.chosen.predictions["predicted"] != dataset.y[row])
    probability = np.bincount(row, winner.chosen.predictions["probability"]) / np.maximum(times, 1)
    samples = np.flatnonzero((times >= FEWEST_TIMES) & (wrong >= NEARLY_ALWAYS * times))
    surprise = np.abs(probability[samples] - dataset.y[samples])
    return [
        Misclassified(
            sample=dataset.samples[sample],
            outcome=dataset.positive if dataset.y[sample] else dataset.negative,
            held_out=int(times[sample]),
            wrong=int(wrong[sample]),
            probability=float(probability[sample]),
        )
        for sample in samples[np.argsort(-surprise, kind="stable")]
    ]

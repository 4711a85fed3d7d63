"""The parts of the documents that only two classes have: trees, maps and wrong calls."""

import numpy as np

from panelist.data.preparation.encoding import NUMERIC
from panelist.kinds.binary.documents import Node
from panelist.models.trees.base import TreeRule
from panelist.study.evaluation.choice import SizedPipeline
from panelist.study.evaluation.scores import held_out_rows
from panelist.study.model.model import FinalModel
from panelist.study.plan import Plan
from panelist.study.results.schema.base import Open
from panelist.study.results.schema.markers import Misclassified

NEARLY_ALWAYS = 0.9
FEWEST_TIMES = 3  # held out, to speak of nearly always


def drawings(model: FinalModel | None, sequence: Open | None) -> Open:
    """The fields of a pipeline's details from which the papers' figures are drawn."""
    fields = {"sequence": sequence, "map": model.map.samples() if model and model.map else None}
    if model and isinstance(rule := model.scorer.rule, TreeRule) and len(rule.roots) == 1:
        return fields | {"tree": _subtree(model, rule, int(rule.roots[0]))}
    return fields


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

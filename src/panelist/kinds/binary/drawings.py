"""What the papers' figures are drawn from: a tree, the map and the sequence of subspaces."""

from panelist.data.preparation.encoding import NUMERIC
from panelist.kinds.binary.documents import Node
from panelist.models.trees.base import TreeRule
from panelist.study.model.model import FinalModel
from panelist.study.results.schema.base import Open


def drawings(model: FinalModel | None, sequence: Open | None) -> Open:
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

"""details.json: the curves, model descriptions and marker values behind the report's figures."""

from typing import Any

import numpy as np

from panelist.classifiers.rules import LinearRule
from panelist.classifiers.stagewise import KNEE, SoftenedRule
from panelist.classifiers.trees import TreeRule
from panelist.data.dataset import Dataset
from panelist.data.preparation.encoding import NUMERIC
from panelist.study.evaluation.choice import Comparison, SizedPipeline
from panelist.study.evaluation.scores import held_out_rows
from panelist.study.model.final import with_covariates
from panelist.study.model.model import FinalModel
from panelist.study.plan import Plan
from panelist.study.results.markers import MOST_DESCRIBED, by_class, pearson, typical_positive
from panelist.study.results.storage import FORMAT

MOST_TERMS_IN_AN_EQUATION = 500
NEARLY_ALWAYS = 0.9
FEWEST_TIMES = 3  # held out, to speak of nearly always


def details(
    plan: Plan,
    comparison: Comparison,
    models: dict[str, FinalModel],
    measured: dict[str, dict[str, Any]],
) -> dict[str, Any]:
    dataset, winner = plan.dataset, comparison.winner
    panel = list(winner.chosen.final.panel.features[:MOST_DESCRIBED])
    return {
        "format": FORMAT,
        "markers": by_class(dataset.features.take(panel), dataset.y),
        "covariates": by_class(dataset.covariates, dataset.y),
        "misclassified": _misclassified(plan, winner),
        "pipelines": {
            (name := sized.scores.pipeline.name): curves(measured[name])
            | _of_the_selector(sized)
            | (_described(dataset, sized, models[name]) if name in models else {})
            for sized in comparison.pipelines
        },
    }


def curves(measured: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in measured.items() if isinstance(value, dict)}


def _of_the_selector(sized: SizedPipeline) -> dict[str, Any]:
    """The sequence of RLS, or what another selector tells of its search for a size."""
    told = sized.scores.final.details or None
    is_rls = sized.scores.pipeline.selector.kind == "rls"
    return {"sequence": told if is_rls else None, "size_search": None if is_rls else told}


def _misclassified(plan: Plan, winner: SizedPipeline) -> list[dict[str, Any]]:
    """Samples that the best pipeline gets wrong nearly whenever they are held out."""
    dataset, row = plan.dataset, held_out_rows(plan)[1]
    times = np.bincount(row)
    wrong = np.bincount(row, winner.chosen.predictions["predicted"] != dataset.y[row])
    probability = np.bincount(row, winner.chosen.predictions["probability"]) / np.maximum(times, 1)
    samples = np.flatnonzero((times >= FEWEST_TIMES) & (wrong >= NEARLY_ALWAYS * times))
    surprise = np.abs(probability[samples] - dataset.y[samples])
    return [
        {
            "sample": dataset.samples[sample],
            "outcome": dataset.positive if dataset.y[sample] else dataset.negative,
            "held_out": int(times[sample]),
            "wrong": int(wrong[sample]),
            "probability": float(probability[sample]),
        }
        for sample in samples[np.argsort(-surprise, kind="stable")]
    ]


def _described(dataset: Dataset, sized: SizedPipeline, model: FinalModel) -> dict[str, Any]:
    rule, described = model.scorer.rule, {}
    if (
        isinstance(rule, LinearRule | SoftenedRule)
        and 0 < len(model.term_names) <= MOST_TERMS_IN_AN_EQUATION
    ):
        described["equation"] = _equation(dataset, sized, model, rule)
    if isinstance(rule, TreeRule) and len(rule.roots) == 1:
        described["tree"] = _subtree(model, rule, int(rule.roots[0]))
    if model.map:
        described["map"] = model.map.plain()
    return described


def _equation(
    dataset: Dataset, sized: SizedPipeline, model: FinalModel, rule: LinearRule | SoftenedRule
) -> dict[str, Any]:
    """The score in the user's units, beside the table of factors of Bobrowski et al.

    A term with a `scale` adds coefficient × asinh((value − centre) / scale), and any other
    coefficient × value. Its `example` is its value in a made-up, typical positive sample.
    """
    preparation, encoding = model.scorer.preparation, model.scorer.preparation.encoding
    columns = with_covariates(dataset, list(sized.chosen.final.panel.features))
    outcome = dataset.y if dataset.measured_outcome is None else dataset.measured_outcome
    linear = rule.linear if isinstance(rule, SoftenedRule) else rule
    centre, factor = preparation.centre, preparation.factor
    is_soft, per_sd = np.zeros(len(centre), bool), np.ones(len(centre))
    if isinstance(rule, SoftenedRule):
        # The terms are z-scores of the same rows already, so the rule's own centre is 0.
        per_sd = rule.factor / KNEE
        is_soft[rule.forced :] = factor[rule.forced :] > 0
    per_unit = linear.coefficients * per_sd * factor * ~is_soft
    names, terms = model.term_names, []
    example = encoding.apply(typical_positive(columns, dataset.y)[:, None])[:, 0]
    for term in np.argsort(-np.abs(linear.coefficients), kind="stable"):
        column, level = int(encoding.column_of_term[term]), int(encoding.level_of_term[term])
        correlation, p_value = pearson(columns, column, level, outcome.astype(float))
        terms.append(
            {
                "term": names[term],
                "covariate": column < model.covariates,
                "coefficient": float(per_unit[term]),
                "factor": float(linear.coefficients[term] * per_sd[term]),
                "correlation": correlation,
                "p_value": p_value,
                "example": float(example[term]),
            }
        )
        if is_soft[term]:
            terms[-1] |= {
                "coefficient": float(linear.coefficients[term]),
                "centre": float(centre[term]),
                "scale": float(1 / (factor[term] * per_sd[term])),
            }
    intercept = float(linear.intercept - per_unit @ centre)
    return {"intercept": intercept, "terms": terms, "softened": isinstance(rule, SoftenedRule)}


def _subtree(model: FinalModel, rule: TreeRule, node: int) -> dict[str, Any]:
    """A node with its class counts; a split has `below` and `above`, in the user's units."""
    plain: dict[str, Any] = {"counts": rule.counts[node].tolist()}
    term, preparation = int(rule.term[node]), model.scorer.preparation
    if term < 0:
        return plain
    threshold = preparation.centre[term] + rule.threshold[node] / preparation.factor[term]
    return plain | {
        "term": model.term_names[term],
        "indicator": bool(preparation.encoding.level_of_term[term] != NUMERIC),
        "threshold": float(threshold),
        "below": _subtree(model, rule, int(rule.left[node])),
        "above": _subtree(model, rule, int(rule.left[node]) + 1),
    }

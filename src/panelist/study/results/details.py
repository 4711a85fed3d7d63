"""Building details.json."""

import numpy as np

from panelist.classifiers.rules import LinearRule
from panelist.classifiers.stagewise import KNEE, SoftenedRule
from panelist.data.dataset import Dataset
from panelist.study.evaluation.choice import Comparison, SizedPipeline
from panelist.study.fitting import CALIBRATION_FOLDS
from panelist.study.model.final import with_covariates
from panelist.study.model.model import FinalModel
from panelist.study.plan import Plan
from panelist.study.results import two_classes
from panelist.study.results.markers import MOST_DESCRIBED, by_class, pearson, typical_positive
from panelist.study.results.schema.details import (
    Details,
    Equation,
    PipelineDetails,
    Procedure,
    Term,
    TwoClassDetails,
)
from panelist.validation import constants

MOST_TERMS_IN_AN_EQUATION = 500


def details(
    plan: Plan,
    comparison: Comparison,
    models: dict[str, FinalModel],
    measured: dict[str, two_classes.Measured],
) -> Details:
    winner = comparison.winner
    dataset = plan.described(winner.scores.pipeline)
    panel = list(winner.chosen.final.panel.features[:MOST_DESCRIBED])

    def of_pipeline(sized: SizedPipeline) -> TwoClassDetails:
        pipeline, told = sized.scores.pipeline, sized.scores.final.details or None
        model, curves = models.get(pipeline.name), measured[pipeline.name].curves
        sequence, search = (told, None) if pipeline.selector.kind == "rls" else (None, told)
        equation = _equation(plan.described(pipeline), sized, model) if model else None
        common = PipelineDetails(size_search=search, equation=equation)
        return two_classes.pipeline_details(common, curves, model, sequence)

    return Details(
        procedure=Procedure(
            size_tolerance=constants.SIZE_TOLERANCE,
            rival_margin=constants.RIVAL_MARGIN,
            calibration_folds=CALIBRATION_FOLDS,
            training_gaps="draws",
            size_price=constants.SIZE_PRICE,
            compact_tolerance=constants.COMPACT_TOLERANCE,
        ),
        labels={
            name: dataset.labels[name]
            for each in comparison.pipelines
            for at in each.chosen.final.panel.features[:MOST_DESCRIBED]
            if (name := dataset.features.names[at]) in dataset.labels
        },
        markers=by_class(dataset.features.take(panel), dataset.y),
        covariates=by_class(dataset.covariates, dataset.y),
        misclassified=two_classes.misclassified(plan, winner),
        pipelines={each.scores.pipeline.name: of_pipeline(each) for each in comparison.pipelines},
    )


def _equation(dataset: Dataset, sized: SizedPipeline, model: FinalModel) -> Equation | None:
    """The score in the user's units, beside the table of factors of Bobrowski et al."""
    rule, names = model.scorer.rule, model.term_names
    is_short = 0 < len(names) <= MOST_TERMS_IN_AN_EQUATION
    if not is_short or not isinstance(rule, LinearRule | SoftenedRule):
        return None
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
    terms = []
    example = encoding.apply(typical_positive(columns, dataset.y)[:, None])[:, 0]
    for term in np.argsort(-np.abs(linear.coefficients), kind="stable"):
        column, level = int(encoding.column_of_term[term]), int(encoding.level_of_term[term])
        correlation, p_value = pearson(columns, column, level, outcome.astype(float))
        entry = Term(
            term=names[term],
            covariate=column < model.covariates,
            coefficient=float(per_unit[term]),
            factor=float(linear.coefficients[term] * per_sd[term]),
            correlation=correlation,
            p_value=p_value,
            example=float(example[term]),
        )
        if is_soft[term]:
            entry.coefficient, entry.centre = float(linear.coefficients[term]), float(centre[term])
            entry.scale = float(1 / (factor[term] * per_sd[term]))
        terms.append(entry)
    intercept = float(linear.intercept - per_unit @ centre)
    return Equation(intercept=intercept, terms=terms, softened=isinstance(rule, SoftenedRule))

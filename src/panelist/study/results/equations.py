"""A linear model's score in the user's units, beside the factors of Bobrowski et al."""

import numpy as np

from panelist.arrays import Ints
from panelist.data.dataset import Dataset
from panelist.data.preparation.ratios import LogRatios, logarithms
from panelist.models.rules import KNEE, LinearRule, MultinomialRule, SoftenedRule
from panelist.study.model.model import FinalModel
from panelist.study.results.markers import pearson, typical_positive
from panelist.study.results.schema.details import MOST_TERMS, Equation, Term


def equations(
    dataset: Dataset, features: list[int], bands: Ints, model: FinalModel
) -> list[Equation]:
    """One for each of a sample's scores, with their terms in the same order; or none."""
    rule, names = model.scorer.rule, model.term_names
    linear = rule.linear if isinstance(rule, SoftenedRule) else rule
    if not 0 < len(names) <= MOST_TERMS or not isinstance(linear, LinearRule | MultinomialRule):
        return []
    ratios = [each.normaliser for each in model.profiles if isinstance(each.normaliser, LogRatios)]
    if ratios and rule is not linear:
        return []
    weights = np.atleast_2d(linear.coefficients)
    intercepts = [linear.intercept] if isinstance(linear, LinearRule) else list(linear.intercepts)
    preparation, encoding = model.scorer.preparation, model.scorer.preparation.encoding
    columns, outcome = dataset.with_covariates(features), dataset.measured_outcome
    for each in ratios:
        columns.values[model.covariates :] = logarithms(
            columns.values[model.covariates :], each.takes_logs
        )
    responses = [x for part in dataset.target.parts for x in part.response(np.ones(len(bands)))]
    responses = responses if outcome is None else [outcome]
    centre, factor = preparation.centre, preparation.factor
    is_soft, per_sd = np.zeros(len(centre), bool), np.ones(len(centre))
    if isinstance(rule, SoftenedRule):
        # The terms are z-scores of the same rows already, so the rule's own centre is 0.
        per_sd = rule.factor / KNEE
        is_soft[rule.forced :] = factor[rule.forced :] > 0
    is_last = (bands == bands.max()).astype(np.int64)
    example = encoding.apply(typical_positive(columns, is_last)[:, None])[:, 0]
    order, found = np.argsort(-np.abs(weights).max(axis=0), kind="stable"), []
    for own, intercept, response in zip(weights, intercepts, responses, strict=True):
        per_unit, terms = own * per_sd * factor * ~is_soft, []
        at_zero = float(intercept - per_unit @ centre)
        if ratios:  # which sum to zero, so the same may be taken off every weight
            is_member = encoding.column_of_term >= model.covariates
            per_unit[is_member] -= per_unit[is_member].mean()
        for term in order:
            column, level = int(encoding.column_of_term[term]), int(encoding.level_of_term[term])
            correlation, p_value = pearson(columns, column, level, response)
            entry = Term(
                term=names[term],
                covariate=column < model.covariates,
                coefficient=float(per_unit[term]),
                factor=float(own[term] * per_sd[term]),
                correlation=correlation,
                p_value=p_value,
                example=float(example[term]),
            )
            if is_soft[term]:
                entry.coefficient, entry.centre = float(own[term]), float(centre[term])
                entry.scale = float(1 / (factor[term] * per_sd[term]))
            if preparation.limits is not None and not ratios:
                least, most = preparation.limits[column].tolist()
                entry.least, entry.most = (least, most) if np.isfinite(most) else (None, None)
            terms.append(entry)
        found.append(Equation(intercept=at_zero, terms=terms, softened=rule is not linear))
    return found

"""The equation of a stagewise model in the user's units, read from the saved model."""

from typing import Any

import numpy as np

from panelist.classifiers.stagewise import KNEE, SoftenedRule
from panelist.study.details import MOST_TERMS_IN_AN_EQUATION
from panelist.study.model import Fitted


def softened_equation(model: Fitted) -> dict[str, Any] | None:
    """A marker's term enters as asinh((value − centre) / scale), and a covariate's as it is."""
    rule, preparation, names = model.scorer.rule, model.scorer.preparation, model.term_names
    if not isinstance(rule, SoftenedRule) or len(names) > MOST_TERMS_IN_AN_EQUATION:
        return None
    weights, intercept, terms = rule.linear.coefficients, rule.linear.intercept, []
    for term in np.argsort(-np.abs(weights), kind="stable").tolist():
        if not (factor := preparation.factor[term] * rule.factor[term]):
            continue  # a constant adds nothing
        centre = float(preparation.centre[term] + rule.centre[term] / preparation.factor[term])
        weight, scale = float(weights[term]), float(KNEE / factor)
        if is_covariate := term < rule.forced:
            parts = {"coefficient": weight / scale}
            intercept -= weight * centre / scale
        else:
            parts = {"coefficient": weight, "centre": centre, "scale": scale}
        terms.append({"term": names[term], "covariate": is_covariate} | parts)
    return {"intercept": intercept, "terms": terms, "softened": True}

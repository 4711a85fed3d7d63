"""Each marker alone in each cohort, which shows the one that turns round."""

import numpy as np

from panelist.study.evaluation.scores import Configuration
from panelist.study.plan import Plan
from panelist.study.results.schema.cohorts import MarkerByCohort
from panelist.study.results.schema.details import MOST_DESCRIBED
from panelist.validation.intervals import Interval
from panelist.validation.questions.associations.concordance import concordances
from panelist.validation.questions.associations.sampling import Sampling
from panelist.validation.questions.associations.terms import Terms


def markers_by_cohort(plan: Plan, chosen: Configuration) -> list[MarkerByCohort]:
    """Of each column of the model, the term and the class that differ most overall."""
    dataset, features = plan.dataset, list(chosen.final.panel.features[:MOST_DESCRIBED])
    if dataset.cohorts is None:
        return []
    columns = plan.described(chosen.pipeline).with_covariates(features)
    terms, orders = Terms.of(columns), dataset.target.orders
    if not len(terms.column):
        return []
    members = [dataset.cohorts == code for code in range(len(dataset.cohort_names))]
    sampling, scales = (
        Sampling(dataset.cohorts, dataset.groups),
        plan.normalised(chosen.pipeline)[1].scales,
    )
    with np.errstate(invalid="ignore", divide="ignore"):
        figures = np.array(  # (all and then each cohort, classes, 3, terms)
            [
                [
                    concordances(
                        terms.values[:, rows], order.take(rows), sampling.take(np.flatnonzero(rows))
                    )
                    for order in orders
                ]
                for rows in [np.ones(len(dataset.groups), bool), *members]
            ]
        )
    found, first = [], len(dataset.covariates)
    for column, place in enumerate([None] * first + [*features]):
        own = np.flatnonzero(terms.column == column)
        strength = np.abs(figures[0, :, 0][:, own] - 0.5)
        if np.isnan(strength).all():
            continue
        response, term = np.unravel_index(np.nanargmax(strength), strength.shape)
        overall, *each = (
            Interval(*map(float, x)) if np.isfinite(x).all() else None
            for x in figures[:, response, :, own[term]]
        )
        assert overall
        is_moved = scales is not None and place is not None and scales.offset[place].any()
        found.append(
            MarkerByCohort(
                feature=columns.names[column],
                level=terms.level[own[term]],
                label=[*dataset.class_sizes][response] if len(orders) > 1 else "",
                overall=overall,
                by_cohort=each,
                turns_in=[
                    name
                    for name, one in zip(dataset.cohort_names, each, strict=True)
                    if one and _turns(one, overall)
                ],
                offsets=scales.offset[place].tolist() if scales and is_moved else [],
                stretches=scales.stretch[place].tolist() if scales and is_moved else [],
            )
        )
    return found


def _turns(own: Interval, overall: Interval) -> bool:
    """It lies on the other side of 0.5, and chance does not explain the difference."""
    is_opposite = (own.estimate - 0.5) * (overall.estimate - 0.5) < 0
    return is_opposite and not own.low <= overall.estimate <= own.high

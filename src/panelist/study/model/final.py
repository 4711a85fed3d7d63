"""Fitting each pipeline's model to all rows, with the panel that its task on all rows chose."""

from dataclasses import replace

import numpy as np

from panelist.data.dataset import Dataset
from panelist.data.preparation.cohort import Cohort
from panelist.data.preparation.prepare import Panel, panel_values
from panelist.data.preparation.strays import within
from panelist.models.rules import LinearRule
from panelist.study.evaluation.scores import Configuration
from panelist.study.fitting import ClassifierTrainer
from panelist.study.kind import kind_named
from panelist.study.model.cohorts import KnownCohorts
from panelist.study.model.diagnostic_map import DiagnosticMap
from panelist.study.model.model import FinalModel
from panelist.study.model.profiles import Profile
from panelist.study.model.reference import Reference
from panelist.study.plan import Plan
from panelist.study.scorer import Scorer


def final_model(plan: Plan, configuration: Configuration) -> FinalModel:
    pipeline, final = configuration.pipeline, configuration.final
    dataset, cohort, normalisers = plan.normalised(pipeline)
    weights, streams = final.weights, plan.whole.streams(plan.settings.seed, pipeline.block)
    scorer = ClassifierTrainer(cohort, dataset.target, weights, pipeline, streams).fit(final.panel)
    columns = dataset.with_covariates(list(final.panel.features))
    raw, rows = plan.dataset.with_covariates(list(final.panel.features)), np.flatnonzero(weights)
    profiles = [
        Profile.of(plan.dataset.features.take(assay.columns), normaliser, columns.names)
        for assay, normaliser in zip(plan.cohort.assays, normalisers, strict=False)
        if np.isin(final.panel.features, assay.columns).any()
    ]
    # New samples are then judged by their ratios, at whatever depth they come.
    if ratios := scorer.preparation.ratios:
        first = len(dataset.covariates)
        profiles = [Profile.of(raw.take(range(first, len(raw))), ratios, raw.names)]
        columns.values[first:] = ratios.apply(columns.values[first:])
        scorer = replace(scorer, preparation=replace(scorer.preparation, ratios=None))
    # A stray cell of the study must not make its like seem ordinary in new samples.
    if scorer.preparation.limits is not None:
        columns.values[:] = within(columns.values, scorer.preparation.limits)
    kind = kind_named(dataset.target.kind)
    bands = kind.bands(dataset.target, plan.settings.horizon)
    model = FinalModel(
        name=pipeline.name,
        kind=dataset.target.kind,
        outcome=dataset.outcome,
        classes=list(dataset.class_sizes),
        columns=replace(columns, values=np.empty((len(columns), 0))),
        covariates=len(dataset.covariates),
        scorer=scorer,
        calibration=final.calibration,
        profiles=profiles,
        map=_map(dataset, cohort, final.panel, scorer)
        if pipeline.classifier.traits.has_map
        else None,
        reference=Reference.of(
            replace(columns, values=columns.values[:, rows]),
            bands[rows],
            scorer,
            raw.values[:, rows],
        ),
        events=kind.events(dataset.target, plan.settings.horizon),
        quantity=dataset.options.get("quantity"),
        aim=replace(plan.whole.aim, threshold=pipeline.threshold),
        prevalence=kind.prevalence(dataset.target.take(rows)),
        cohorts=KnownCohorts.of(dataset, cohort.scales, final.panel.features),
    )
    return model.at_prevalence(plan.settings.prevalence)


def _map(dataset: Dataset, cohort: Cohort, panel: Panel, scorer: Scorer) -> DiagnosticMap | None:
    """The first block goes up, and all else across: the paper's genetic and phenotypic axes."""
    if not isinstance(scorer.rule, LinearRule) or not panel.features:
        return None
    y = dataset.y
    first, *others = cohort.blocks
    covariates = len(dataset.covariates)
    is_vertical = np.r_[np.zeros(covariates, bool), np.isin(panel.features, cohort.blocks[first])]
    axes = [" + ".join([*others, "covariates"] if covariates else others), first]
    if not axes[0]:
        axes, is_vertical = [first, ""], ~is_vertical
    terms = scorer.preparation.apply(panel_values(cohort, panel, np.arange(len(y))))
    vertical = is_vertical[scorer.preparation.encoding.column_of_term]
    return DiagnosticMap.of(axes, vertical, scorer.rule, terms, y)

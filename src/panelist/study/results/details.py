"""Building details.json."""

import numpy as np
import pandas as pd

from panelist.data.preparation.normalisation import BELOW_FAINT, FAINT, Counts, Intensities, Shares
from panelist.data.preparation.ratios import LogRatios
from panelist.study.evaluation.choice import Comparison, SizedPipeline
from panelist.study.evaluation.scores import held_out_rows
from panelist.study.inner_folds import CALIBRATION_FOLDS
from panelist.study.kind import Findings, kind_named
from panelist.study.model.model import COMPACT, FinalModel
from panelist.study.model.profiles import Profile
from panelist.study.plan import Plan
from panelist.study.results.equations import equations
from panelist.study.results.markers import by_class, give_direction
from panelist.study.results.overview import overview
from panelist.study.results.schema.base import plain, typed
from panelist.study.results.schema.details import (
    MOST_DESCRIBED,
    Band,
    Details,
    Normalisation,
    PipelineDetails,
    Procedure,
)
from panelist.validation import constants
from panelist.validation.questions.associations.table import sampling_of


def details(
    plan: Plan,
    comparison: Comparison,
    models: dict[str, FinalModel],
    measured: dict[str, Findings],
    associations: pd.DataFrame,
) -> Details:
    winner, outcome, horizon = comparison.winner, plan.dataset.target, plan.settings.horizon
    dataset, kind = plan.normalised(winner.scores.pipeline)[0], kind_named(outcome.kind)
    panel = list(winner.chosen.final.panel.features[:MOST_DESCRIBED])
    bands, names = kind.bands(outcome, horizon), kind.band_labels(outcome, dataset.outcome, horizon)
    count, chosen = len(names or outcome.class_sizes), winner.chosen
    sampling = sampling_of(plan.described(winner.scores.pipeline))
    markers = by_class(dataset.features.take(panel), bands, count)
    rows = associations[associations["feature"].isin([each.name for each in markers])]
    for row in rows.itertuples():
        marker = next(each for each in markers if each.name == row.feature)
        give_direction(marker, row, list(outcome.class_sizes), kind.no_effect)

    def of_pipeline(name: str, sized: SizedPipeline) -> PipelineDetails:
        pipeline, told = sized.scores.pipeline, sized.scores.final.details or None
        model, own = models.get(name), plan.normalised(pipeline)[0]
        sequence, search = (told, None) if pipeline.selector.traits.has_sequence else (None, told)
        features = list(sized.chosen.final.panel.features)
        lines = equations(own, features, bands, model) if model else []
        fields = {
            "size_search": search,
            "equation": lines[0] if len(lines) == 1 else None,
            "class_equations": lines if len(lines) > 1 else [],
            "normalisations": [_told(each, model) for each in model.profiles] if model else [],
        }
        fields |= plain(measured[name].curves) or {}
        described = plan.described(pipeline).with_covariates(features[:MOST_DESCRIBED])
        fields |= kind.unadjusted(described, outcome, sampling)
        fields |= kind.drawings(model, sequence)
        return typed(fields, kind.details)

    by_name = {each.scores.pipeline.name: each for each in comparison.pipelines} | {
        COMPACT: comparison.smaller
    }
    return Details(
        procedure=Procedure(
            size_tolerance=constants.SIZE_TOLERANCE,
            rival_margin=constants.RIVAL_MARGIN,
            calibration_folds=CALIBRATION_FOLDS,
            training_gaps="draws",
            size_price=constants.SIZE_PRICE,
            compact_tolerance=constants.COMPACT_TOLERANCE,
            races=True,
            stray_gap=outcome.tolerance.gap if plan.cohort.limits_strays else None,
            extrapolates=outcome.tolerance.extrapolates,
            faint=FAINT,
            below_faint=BELOW_FAINT,
        ),
        labels={
            name: dataset.labels[name]
            for each in (*(sized.chosen for sized in comparison.pipelines), comparison.compact)
            for at in each.final.panel.features[:MOST_DESCRIBED]
            if (name := dataset.features.names[at]) in dataset.labels
        },
        bands=[Band(name, int(np.sum(bands == code))) for code, name in enumerate(names)],
        overview=overview(plan.dataset, plan.described(winner.scores.pipeline), bands),
        markers=markers,
        covariates=by_class(dataset.covariates, bands, count),
        misclassified=kind.misclassified(dataset, held_out_rows(plan)[1], chosen.predictions),
        pipelines={name: of_pipeline(name, each) for name, each in by_name.items() if each},
    )


def _told(profile: Profile, model: FinalModel) -> Normalisation:
    normaliser, own = profile.normaliser, set(profile.names)
    told = Normalisation(
        assay=normaliser.assay,
        members=[name for name in model.columns.names[model.covariates :] if name in own],
        reads=len(profile.needed),
        levels_detection=False,
    )
    if isinstance(normaliser, Intensities):
        told.levels_detection = bool(np.isfinite(normaliser.limit).any())
        told.fills_low = bool(np.isfinite(normaliser.low).any())
    if isinstance(normaliser, Counts | Shares):
        told.depth, told.levels_detection = normaliser.depth, normaliser.thins
    if isinstance(normaliser, Shares):
        told.whole = normaliser.whole
    if isinstance(normaliser, LogRatios):
        told.takes_logs = normaliser.takes_logs
    return told

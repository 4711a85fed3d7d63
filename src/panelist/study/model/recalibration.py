"""A model for another site: the same panel and weights, with predictions adapted to its samples."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from panelist.arrays import Ints
from panelist.errors import InputError
from panelist.options.declaration import checked
from panelist.options.study import STUDY_OPTIONS
from panelist.study.kind import LEAST_SAMPLES, kind_named
from panelist.study.model.examination import Examined, examine
from panelist.study.model.kind import Adapted, recalibration_of
from panelist.study.model.model import FinalModel, Models
from panelist.study.model.overlap import KnownSamples
from panelist.study.model.predict import (
    Answers,
    Scores,
    cross_validated,
    refuse_horizon,
    scored,
    validated,
)
from panelist.study.model.published import examine_with
from panelist.study.model.reference import Reference
from panelist.study.results.schema.base import Open
from panelist.study.results.schema.new_samples import Site

WISHES = "specificity", "sensitivity", "prevalence"
LIKELY, SURE = 0.5, 0.95  # that the model needed a change


@dataclass(frozen=True, eq=False)
class Recalibrated:
    models: Models
    known: KnownSamples | None
    scores: Scores  # cross-validated


def recalibrate_model(
    models: Models,
    known: KnownSamples | None,
    source: Any,
    pipeline: str | None = None,
    rescale: bool = False,
    **options: Any,
) -> Recalibrated:
    wishes, model = _wishes(options), models.pick(pipeline)
    refuse_horizon(options.pop("horizon", None))
    found = _labelled(examine(models, known, model, source, options, rescale, to_recalibrate=True))
    values = found.measured.compress(found.counted, axis=1)

    def start(rows: Ints) -> FinalModel:
        if not found.converter:
            return found.model
        return replace(found.model, conversion=found.converter(values.take(rows, axis=1)))

    return _recalibrated(found, start, wishes, Answers.as_examined(found))


def recalibrate_formula(table: Any, source: Any, **options: Any) -> Recalibrated:
    wishes = _wishes(options)
    published = examine_with(table, source, options)
    found = _labelled(published.found)
    # Without samples of its own, it is these that a later validation must not count.
    nobody = replace(found.new.columns, values=np.empty((len(found.measured), 0)))
    grouping = {name: options[name] for name in ("group", "group_pattern") if options.get(name)}
    known = KnownSamples([], nobody, [], grouping)
    stated = published.stated
    predicts = not stated.open or (stated.has_slope and stated.answers)
    before = published.answers()[1] if predicts else None
    result = _recalibrated(found, published.completed, wishes, before)
    return replace(result, known=_with_site(replace(found, known=known, telltales=found.measured)))


def _wishes(options: Open) -> Open:
    wishes = checked({name: options.pop(name, None) for name in WISHES}, STUDY_OPTIONS)
    if {"specificity", "sensitivity"} <= wishes.keys():
        raise InputError("One threshold cannot aim at both --specificity and --sensitivity.")
    return wishes


def _labelled(found: Examined) -> Examined:
    if not found.new.is_labelled:
        raise InputError("A recalibration learns from outcomes. Name their column with --outcome.")
    if (count := len(set(found.groups))) < LEAST_SAMPLES:
        raise InputError(
            f"A recalibration needs at least {LEAST_SAMPLES} independent samples that have an "
            f"outcome, that the model can judge and that it has not seen, and there are {count}. "
            "A few dozen are better."
        )
    return found


def _recalibrated(
    found: Examined, start: Callable[[Ints], FinalModel], wishes: Open, old: Answers | None
) -> Recalibrated:
    """`start` gives the model that some of the counted samples adapt. The `old` answers are
    None if it gave scores alone."""
    kind, outcome = recalibration_of(found.model.kind), found.outcome
    prevalence = wishes.pop("prevalence", None)
    aim = found.model.aim
    if wishes:
        aim = replace(
            aim, specificity=wishes.get("specificity"), sensitivity=wishes.get("sensitivity")
        )
    kind.require_adaptable(replace(found.model, aim=aim), outcome, found.groups)
    values = found.measured.compress(found.counted, axis=1)

    def learn(rows: Ints) -> Adapted:
        model = start(rows)
        scores = model.scorer.score(model.on_its_scale(values.take(rows, axis=1)))
        return kind.adapted(model, scores, outcome.take(rows), aim)

    whole = learn(np.arange(len(outcome)))
    model = _at_the_site(replace(whole.model, aim=aim), found)
    for_use = model.at_prevalence(prevalence)
    mended = replace(found, model=model, doubts=found.doubts.of_rows_alone)
    answers = cross_validated(found, model, lambda rows: learn(rows).model)
    scores = scored(mended, answers)
    before = validated(found, old, None, []) if old else None
    assert scores.validation
    census = {name: getattr(scores.validation, name) for name in ("samples", "classes", "events")}
    site = Site(**census, files=scores.files)
    notes = [_about_change(whole, bool(old)), *scores.notes]
    if model.prevalence:
        notes.insert(1, _about_prevalence(prevalence))
    scores = replace(
        scores, notes=notes, site=site, learnt=kind.mended, is_recalibration=True, before=before
    )
    models = replace(found.models, by_name={model.name: for_use}, best=model.name, site=site)
    return Recalibrated(models, _with_site(found), scores)


def _about_change(adapted: Adapted, is_whole: bool) -> str:
    if not is_whole:
        return "What the formula leaves open comes from these samples alone."
    need = "show that the model needed a change"
    if adapted.chance < LIKELY:
        need = "show no clear need for a change, so the model has changed little"
    elif adapted.chance < SURE:
        need = "suggest a change, and the model has gone part of the way"
    return f"These samples {need}. {adapted.note}".strip()


def _about_prevalence(prevalence: float | None) -> str:
    if prevalence:
        return (
            f"The saved model's probabilities are for a prevalence of {prevalence:g}. Those of "
            "this report are for these samples, and the calls are the same."
        )
    return (
        "The probabilities hold where cases are as common as in these samples. If they were "
        "chosen by their outcome, give --prevalence."
    )


def _at_the_site(model: FinalModel, found: Examined) -> FinalModel:
    """Later samples are held against these, and no longer against the study's alone."""
    values = model.on_its_scale(found.measured.compress(found.counted, axis=1))
    origin = model.scorer.preparation.apply(values.copy()).mean(axis=1)
    bands = kind_named(model.kind).bands(found.outcome, model.horizon)
    columns, unit = replace(model.columns, values=values), model.reference.unit
    local = Reference.of(columns, bands, model.scorer, values, origin, unit)
    return replace(model, reference=model.reference.moved_to(local))


def _with_site(found: Examined) -> KnownSamples | None:
    """The samples that shaped the new model."""
    if not (known := found.known) or found.telltales is None:
        return None
    new, rows = found.new, np.flatnonzero(found.counted)
    values = np.hstack([known.columns.values, found.telltales[:, rows]])
    groups = [new.group_names[code] for code in np.unique(new.groups[rows])]
    return replace(
        known,
        ids=[*known.ids, *(new.samples[row] for row in rows)],
        columns=replace(known.columns, values=values),
        groups=[*known.groups, *groups * (len(groups) < len(rows))],
    )

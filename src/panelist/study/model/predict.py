"""Scoring new samples, and validating a model on those that have an outcome."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from panelist.arrays import Bools, Floats
from panelist.data.reading.new.samples import Submission, read_new
from panelist.data.reading.targets.target import Design
from panelist.data.wording import listing
from panelist.errors import InputError
from panelist.options.declaration import checked
from panelist.options.study import STUDY_OPTIONS
from panelist.study.kind import Predicted, kind_named
from panelist.study.model.diagnostic_map import PRECEDENTS
from panelist.study.model.drift import Doubts, doubts_about
from panelist.study.model.model import FinalModel, Models
from panelist.study.model.overlap import KnownSamples
from panelist.study.model.rescaling import rescaled
from panelist.study.model.shifts import shifted_terms
from panelist.study.questions.new_cohort import against_tests, in_subgroups
from panelist.study.results.schema.base import Open
from panelist.study.results.schema.markers import MapPoints
from panelist.study.results.schema.new_samples import Shift, StudyCohort, Validation
from panelist.validation.intervals import external_interval
from panelist.validation.questions.existing_test import ExistingTest

COLUMNS = [
    *("sample", "score", "probability", "predicted", "flag", "outcome", "in_training"),
    *("map_x", "map_y", "precedents", "precedent_vote", "precedent_share"),
    *("low", "high", "risk", "risk_group", "time", "event"),
]
NEED_AN_OUTCOME = (
    *("positive", "negative", "split", "group", "group_pattern", "time", "classes"),
    *("versus", "by"),
)


@dataclass(frozen=True, eq=False)
class Scores:
    table: pd.DataFrame  # a row for each row given
    judged: Bools  # the rows that have a prediction
    pipeline: str
    kind: str
    outcome: str  # its name in the study
    classes: list[str]  # by their codes
    horizon: float | None
    panel: list[str]
    threshold: float | None  # on the probability; None where the classifier's own boundary decides
    notes: list[str]
    shifts: list[Shift]
    map: MapPoints | None  # the study's samples; the new ones' places are in the table
    validation: Validation | None  # where outcomes were given
    files: list[str]  # the names of those that were read
    study: StudyCohort | None
    rescaled: bool
    prevalence: float | None  # at which the probabilities hold


def score_new_samples(
    models: Models,
    known: KnownSamples | None,
    source: Any,
    pipeline: str | None = None,
    prevalence: float | None = None,
    rescale: bool = False,
    **options: Any,
) -> Scores:
    prevalence = checked({"prevalence": prevalence}, STUDY_OPTIONS).get("prevalence")
    model = models.pick(pipeline).at_prevalence(prevalence)
    kind, calibration = kind_named(model.kind), model.calibration
    grouping = known.grouping if known else {}
    design = Design(model.kind, tuple(model.classes), models.split, grouping, model.events)
    new = model.read(source, design=design, **options)
    if not new.is_labelled:
        _refuse_idle(options)
    if rescale:
        new = rescaled(model, new)
    doubts = doubts_about(model, new)
    judged, ranked = ~doubts.withheld, ~doubts.unfit
    terms = model.scorer.preparation.apply(new.columns.values.copy())
    scores = model.scorer.rule.score(terms)
    answers = kind.answers(scores, calibration.predictions(scores), model.classes)
    table = pd.DataFrame({"sample": new.samples, **answers, "flag": doubts.flags})
    if model.map:
        table = table.assign(**_on_the_map(model, terms, known))
    for name in table.columns.difference(["sample", "flag", "map_x", "map_y", *kind.kept_columns]):
        table[name] = table[name].where(judged)
    if doubts.displacement:
        for name, column in kind.raw_scores(scores, model.classes).items():
            table[name] = np.where(ranked, column, np.nan)
    notes, validation = _doubt_notes(new, doubts, kind.answer) + new.notes, None
    if not models.signal:
        notes.append("The study found no usable panel, so these scores may mean nothing.")
    if kind.is_uncalibrated(calibration):
        notes.append("This model could not be calibrated: every sample gets the same probability.")
    if new.is_labelled:
        seen, related = np.zeros((2, len(scores)), bool)
        if known:
            as_read = options | {"study_quantity": model.quantity}
            seen = _seen_in_training(known, source, new, design, as_read, notes)
            related = _related_to_training(known, new, new.has_outcome & ranked & ~seen, notes)
        else:
            notes.insert(0, "Without the study's folder, any training samples here count as new.")
        assert new.target is not None
        for name, column in kind.truth(new.target).items():
            table[name] = pd.Series(column).where(new.has_outcome)
        table["in_training"] = seen if known else None
        validation = _validate(
            model, models.tests, new, scores, ranked, seen, related, prevalence, notes
        )
        validation.external &= known is not None
        if (share := model.prevalence) and prevalence:
            notes.append(
                f"The probabilities are for a prevalence of {share:g}. Their calibration and Brier "
                "score here mean something only if these samples have that prevalence."
            )
        if doubts.displacement:
            notes.insert(1, "The validation shows how the withheld predictions would have fared.")
    shifts = shifted_terms(model, terms, new, ranked)
    if shifts:
        shifted = ", ".join(repr(shift.term) for shift in shifts[:10])
        notes.append(f"Unlike the study in distribution, through units or population: {shifted}.")
    return Scores(
        table=table,
        judged=judged,
        pipeline=model.name,
        kind=model.kind,
        outcome=model.outcome,
        horizon=getattr(calibration, "horizon", None),
        classes=model.classes,
        panel=model.columns.names[model.covariates :],
        threshold=getattr(calibration, "threshold", None),
        notes=notes,
        shifts=shifts,
        map=model.map.samples() if model.map else None,
        validation=validation,
        files=new.files,
        study=models.study_cohort(model.name),
        rescaled=bool(rescale),
        prevalence=model.prevalence,
    )


def _refuse_idle(options: Open) -> None:
    for name in NEED_AN_OUTCOME:
        if options.get(name) not in (None, (), []):
            raise InputError(
                f"--{name.replace('_', '-')} has no effect without --outcome. Name the outcome to "
                "validate the model, or leave the option out."
            )


def _doubt_notes(new: Submission, doubts: Doubts, answer: str) -> list[str]:
    gaps = np.isnan(new.columns.values)
    notes = [doubts.displacement.note] if doubts.displacement else []
    flagged = np.array(doubts.flags, bool) & ~doubts.withheld
    fates = (doubts.unfit, f"get no {answer}"), (flagged, f"have a {answer}, but in doubt")
    for rows, fate in fates:
        if names := [new.samples[row] for row in np.flatnonzero(rows)]:
            notes.append(
                f"{len(names):,} sample(s) {fate}: {listing(names)}. The column 'flag' gives each "
                f"reason, such as: {doubts.flags[rows.argmax()]}."
            )
    if absent := [new.columns.names[column] for column in np.flatnonzero(gaps.all(axis=1))]:
        notes.append(f"No sample has a value of {listing(absent)}, which the model relies on.")
    if filled := np.count_nonzero(gaps.any(axis=0) & ~doubts.unfit):
        notes.append(f"{filled:,} sample(s) have gaps, which the model filled.")
    return notes


def _on_the_map(model: FinalModel, terms: Floats, known: KnownSamples | None) -> dict[str, object]:
    assert model.map
    places = model.map.place(terms)
    nearest = [model.map.precedents(place) for place in places.T]
    share = [float(model.map.outcomes[each].mean()) for each in nearest]
    columns: dict[str, object] = {"map_x": places[0], "map_y": places[1]}
    if known:
        named = ([known.ids[sample] for sample in each[:PRECEDENTS]] for each in nearest)
        columns["precedents"] = ["; ".join(ids) for ids in named]
    vote = ["tie" if each == 0.5 else model.classes[int(each > 0.5)] for each in share]
    return columns | {"precedent_vote": vote, "precedent_share": share}


def _seen_in_training(
    known: KnownSamples,
    source: Any,
    new: Submission,
    design: Design,
    options: Open,
    notes: list[str],
) -> Bools:
    wanted = replace(known.columns, values=np.empty((len(known.columns), 0)))
    values = read_new(source, wanted, optional=set(wanted.names), design=design, **options).columns
    seen, perhaps = known.recognise(values.values, new.samples)
    if seen.any():
        notes.append(
            f"{seen.sum()} sample(s) have the values of training samples. They are scored, but "
            "do not count towards the validation."
        )
    if perhaps.any():
        notes.append(
            f"{perhaps.sum()} sample(s) equal a training sample in too few columns to tell whether "
            "they are the same, and are counted. More of the study's columns would settle it."
        )
    return seen


def _related_to_training(
    known: KnownSamples, new: Submission, counted: Bools, notes: list[str]
) -> Bools:
    """Samples with other values than any in training, but with the id or the group of one."""
    same_id = np.isin(new.samples, known.ids) & counted & new.has_ids
    if same_id.any():
        notes.append(
            f"{same_id.sum()} sample(s) have a training sample's id, and are counted. If they are "
            "the same people, these figures are optimistic; if not, give them ids of their own."
        )
    # A sample that is tied to no other is a group under its own id, which may be a row's number.
    groups = set(known.groups) - set(known.ids)
    in_known_group = np.isin(new.group_names, list(groups))[new.groups] & counted
    if related := np.count_nonzero(in_known_group):
        notes.append(
            f"{related} sample(s) belong to a group that was in training, and are counted. If "
            "they come from the same subjects, these figures are optimistic."
        )
    return same_id | in_known_group


def _validate(
    model: FinalModel,
    tests: dict[str, ExistingTest],
    new: Submission,
    scores: Floats,
    judged: Bools,
    seen: Bools,
    related: Bools,
    prevalence: float | None,
    notes: list[str],
) -> Validation:
    assert new.target is not None
    counted, kind = new.has_outcome & judged & ~seen, kind_named(model.kind)
    outcome, scores = model.calibration.on_its_scale(new.target.take(counted)), scores[counted]
    if not kind.can_validate(outcome):
        cause = f"{seen.sum()} of {len(seen)} samples were in training, and " if seen.any() else ""
        cause += "" if judged.all() else f"{np.sum(~judged)} could not be judged, and "
        raise InputError(
            f"Cannot validate: {cause}the {len(outcome)} new sample(s) with an outcome do not "
            f"{kind.lacking}. {new.about_outcome} Give a new cohort, or leave out --outcome "
            "to get scores alone."
        )
    groups, rows = np.unique(new.groups[counted], return_inverse=True)[1], np.arange(len(outcome))
    predicted = Predicted(
        *(outcome, groups, rows, np.zeros_like(rows)),
        *(scores, model.calibration.predictions(scores)),
        external_interval(scores, outcome, groups),
        *(prevalence, getattr(model.calibration, "horizon", None)),
        is_external=True,
    )
    measured = kind.measure(predicted)
    notes += kind.validation_notes(predicted)
    comparisons = against_tests(predicted, new, counted, model.covariates, tests, notes)
    return Validation(
        samples=len(outcome),
        classes=outcome.class_sizes or None,
        events=outcome.summary().get("events"),
        kind=model.kind,
        metric=outcome.metric(groups).name,
        in_training=int(seen.sum()),
        not_judged=int(np.sum(new.has_outcome & ~judged & ~seen)),
        related=int(related.sum()),
        measures=measured.measures,
        curves=measured.curves,
        external=bool(related.sum() <= len(outcome) / 2),
        versus={each.column: each.gain for each in comparisons},
        comparisons=comparisons,
        subgroups=in_subgroups(predicted, new, counted),
    )

"""Scoring new samples, and validating a model on those that have an outcome."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from panelist.arrays import Array, Bools, Floats, Ints
from panelist.data.reading.new.samples import Submission
from panelist.data.wording import listing
from panelist.errors import InputError
from panelist.options.declaration import checked
from panelist.options.study import STUDY_OPTIONS
from panelist.study.kind import Predicted, kind_named
from panelist.study.model.diagnostic_map import PRECEDENTS
from panelist.study.model.drift import Doubts
from panelist.study.model.examination import Examined, examine
from panelist.study.model.model import FinalModel, Models
from panelist.study.model.overlap import KnownSamples
from panelist.study.model.shifts import shifted_terms
from panelist.study.questions.external import against_tests, in_subgroups
from panelist.study.results.schema.base import Open, plain
from panelist.study.results.schema.markers import MapPoints
from panelist.study.results.schema.new_samples import Shift, Site, StudyCohort, Validation
from panelist.study.results.storage import FORMAT
from panelist.validation.intervals import external_interval
from panelist.validation.resamples import cross_validation

COLUMNS = [
    *("sample", "score", "probability", "predicted", "flag", "outcome", "in_training"),
    *("map_x", "map_y", "precedents", "precedent_vote", "precedent_share"),
    *("low", "high", "risk", "risk_group", "time", "event"),
    *("entry", "competing_score", "competing_risk"),
]
FOLDS = 10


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
    site: Site | None  # for which the model was recalibrated
    is_published: bool
    learnt: str = ""  # what came from these very samples, and so is cross-validated
    only_scores: bool = False  # the model does not give all of its kind's answers
    is_recalibration: bool = False
    before: Validation | None = None  # of the model that was recalibrated

    def document(self) -> Open:
        """The validation if there is one, and where the scores came from."""
        return {
            "format": FORMAT,
            "pipeline": self.pipeline,
            **(self.validation.document() if self.validation else {}),
            **({"before": self.before.document()} if self.before else {}),
            "scored": int(self.judged.sum()),
            "withheld": int((~self.judged).sum()),
            "files": self.files,
            "rescaled": self.rescaled,
            "study": plain(self.study),
            "site": plain(self.site),
            "notes": self.notes,
        }


class Answers(NamedTuple):
    """For some rows: their scores, and what the calibrator makes of those."""

    scores: Floats
    calibrated: dict[str, Array]

    @classmethod
    def of(cls, model: FinalModel, measured: Floats) -> Self:
        scores = model.scorer.score(model.on_its_scale(measured))
        return cls(scores, model.calibration.predictions(scores))

    @classmethod
    def as_examined(cls, found: Examined) -> Self:
        scores = found.model.scorer.score(found.new.columns.values.copy())
        return cls(scores, found.model.calibration.predictions(scores))


def cross_validated(
    found: Examined, whole: FinalModel, learn: Callable[[Ints], FinalModel]
) -> Answers:
    """Each counted sample's by a model that `learn` made without it, and the rest by the `whole`.

    `learn` takes places among the counted samples.
    """
    answers, counted = Answers.of(whole, found.measured), np.flatnonzero(found.counted)
    for weights in cross_validation(found.outcome, found.groups, FOLDS, repeats=1, seed=0):
        held_out = counted[weights == 0]
        own = Answers.of(learn(np.flatnonzero(weights)), found.measured.take(held_out, axis=1))
        answers.scores[held_out] = own.scores
        for name, column in answers.calibrated.items():
            column[held_out] = own.calibrated[name]
    return answers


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
    refuse_horizon(options.pop("horizon", None))
    model = models.pick(pipeline).at_prevalence(prevalence)
    found = examine(models, known, model, source, options, rescale)
    return scored(found, Answers.as_examined(found), prevalence)


def refuse_horizon(horizon: Any) -> None:
    if horizon:
        raise InputError("--horizon is for a table of weights. A study's model has its own.")


def scored(found: Examined, answers: Answers, prevalence: float | None = None) -> Scores:
    models, model, new, doubts = found.models, found.model, found.new, found.doubts
    kind, ranked = kind_named(model.kind), ~doubts.unfit
    terms = model.scorer.preparation.apply(new.columns.values.copy())
    table = _table(found, answers, terms)
    notes, validation = _doubt_notes(new, doubts, kind.answer) + new.notes, None
    if not models.signal:
        notes.append("The study found no usable panel, so these scores may mean nothing.")
    if kind.is_uncalibrated(model.calibration):
        notes.append("This model could not be calibrated: every sample gets the same probability.")
    if new.is_labelled:
        validation = validated(found, answers, prevalence, notes)
        if (share := model.prevalence) and prevalence:
            notes.append(
                f"The probabilities are for a prevalence of {share:g}. Their calibration and Brier "
                "score here mean something only if these samples have that prevalence."
            )
        if doubts.displacement:
            notes.insert(1, "The validation shows how the withheld predictions would have fared.")
        if models.is_published:
            proviso = "these samples had no part in choosing the panel or its weights"
            notes.insert(0, f"The figures hold only if {proviso}; otherwise they are optimistic.")
        elif not found.known:
            notes.insert(0, "Without the study's folder, any training samples here count as new.")
    shifts = shifted_terms(model, terms, new, ranked)
    if shifts:
        shifted = ", ".join(repr(shift.term) for shift in shifts[:10])
        notes.append(f"Unlike the study in distribution, through units or population: {shifted}.")
    return Scores(
        table=table,
        judged=~doubts.withheld,
        pipeline=model.name,
        kind=model.kind,
        outcome=model.outcome,
        horizon=model.horizon,
        classes=model.classes,
        panel=model.columns.names[model.covariates :],
        threshold=getattr(model.calibration, "threshold", None),
        notes=notes,
        shifts=shifts,
        map=model.map.samples() if model.map else None,
        validation=validation,
        files=new.files,
        study=models.study_cohort(model.name),
        rescaled=found.rescaled,
        prevalence=model.prevalence,
        site=models.site,
        is_published=models.is_published,
    )


def _table(found: Examined, answers: Answers, terms: Floats) -> pd.DataFrame:
    model, new, doubts, kind = found.model, found.new, found.doubts, kind_named(found.model.kind)
    columns = kind.answers(*answers, model.classes)
    table = pd.DataFrame({"sample": new.samples, **columns, "flag": doubts.flags})
    if model.map:
        table = table.assign(**_on_the_map(model, terms, found.known))
    for name in table.columns.difference(["sample", "flag"]):
        table[name] = table[name].where(~doubts.withheld)
    if doubts.displacement:
        for name, column in kind.raw_scores(answers.scores, model.classes).items():
            table[name] = np.where(doubts.unfit, np.nan, column)
    if new.target is not None:
        for name, column in kind.truth(new.target).items():
            table[name] = pd.Series(column).where(new.has_outcome)
        table["in_training"] = found.seen if found.known else None
    return table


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


def predicted_in(found: Examined, answers: Answers, prevalence: float | None = None) -> Predicted:
    outcome, groups, counted = found.outcome, found.groups, found.counted
    scores, rows = answers.scores[counted], np.arange(len(outcome))
    return Predicted(
        *(outcome, groups, rows, np.zeros_like(rows)),
        *(scores, {name: column[counted] for name, column in answers.calibrated.items()}),
        external_interval(scores, outcome, groups),
        *(prevalence, found.model.horizon),
        is_external=True,
    )


def validated(
    found: Examined, answers: Answers, prevalence: float | None, notes: list[str]
) -> Validation:
    model, new, outcome, counted = found.model, found.new, found.outcome, found.counted
    kind, predicted = kind_named(model.kind), predicted_in(found, answers, prevalence)
    is_origin_known = bool(found.known) or found.models.is_published
    measured = kind.measure(predicted)
    notes += kind.validation_notes(predicted)
    if predicted.performance.low > kind.metric.chance and not prevalence:
        notes += kind.shortfalls(*measured, len(predicted.outcome))
    comparisons = against_tests(
        predicted, new, counted, model.covariates, found.models.tests, notes
    )
    return Validation(
        samples=len(outcome),
        classes=outcome.class_sizes or None,
        events=outcome.summary().get("events"),
        kind=model.kind,
        metric=outcome.metric(found.groups).name,
        in_training=int(found.seen.sum()),
        not_judged=int(np.sum(new.has_outcome & found.doubts.unfit & ~found.seen)),
        related=int(found.related.sum()),
        measures=measured.measures,
        curves=measured.curves,
        external=is_origin_known and bool(found.related.sum() <= len(outcome) / 2),
        versus={each.column: each.gain for each in comparisons},
        comparisons=comparisons,
        subgroups=in_subgroups(predicted, new, counted),
    )

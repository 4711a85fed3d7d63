"""Scoring new samples, and validating a model on those that have an outcome."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from panelist.arrays import Bools, Floats
from panelist.data.dataset import NewSamples
from panelist.data.new_samples import Design, read_new
from panelist.errors import InputError
from panelist.study.details import curves
from panelist.study.diagnostic_map import PRECEDENTS
from panelist.study.known_samples import KnownSamples
from panelist.study.model import Fitted, Models
from panelist.study.options import STUDY_CHECKS, checked
from panelist.study.strangeness import gap_notes, range_notes, shifted_terms
from panelist.study.summary import estimates
from panelist.validation.intervals import external_auc_interval
from panelist.validation.metrics import measures

COLUMNS = [
    *("sample", "score", "probability", "predicted", "outcome", "in_training"),
    *("map_x", "map_y", "precedents", "precedent_vote", "precedent_share"),
]


@dataclass(frozen=True, eq=False)
class Scores:
    table: pd.DataFrame  # a row for each row given
    pipeline: str
    classes: list[str]  # negative, positive
    panel: list[str]
    threshold: float | None  # on the probability; None where the classifier's own boundary decides
    notes: list[str]
    shifts: list[dict[str, Any]]
    map: dict[str, Any] | None  # the study's samples; the new ones' places are in the table
    validation: dict[str, Any] | None  # where outcomes were given


def score_new_samples(
    models: Models,
    known: KnownSamples | None,
    source: Any,
    pipeline: str | None = None,
    prevalence: float | None = None,
    **options: Any,
) -> Scores:
    model = models.pick(pipeline)
    prevalence = checked({"prevalence": prevalence}, STUDY_CHECKS).get("prevalence")
    options = {name: value for name, value in options.items() if value not in (None, [], ())}
    classes = model.classes[0], model.classes[1]
    design = Design(classes, models.split, known.grouping if known else {})
    new = read_new(source, model.columns, design=design, **options)
    terms = model.scorer.preparation.apply(new.columns.values.copy())
    scores = model.scorer.rule.score(terms)
    labels = np.array(classes, object)
    table = pd.DataFrame(
        {
            "sample": new.samples,
            "score": scores,
            "probability": model.calibration.probability(scores),
            "predicted": labels[model.calibration.predicted(scores).astype(int)],
        }
    )
    if model.map:
        table = table.assign(**_on_the_map(model, terms, known))
    notes, validation = gap_notes(new) + range_notes(model, new) + new.notes, None
    if not models.signal:
        notes.append("The study found no usable panel, so these scores may mean nothing.")
    if not model.calibration.slope:
        notes.append("This model could not be calibrated: every sample gets the same probability.")
    if "outcome" in options:
        seen = np.zeros(len(scores), bool)
        if known:
            seen = _seen_in_training(known, source, new, design, options, notes)
        else:
            notes.insert(0, "Without the study's folder, any training samples here count as new.")
        table = table.assign(
            outcome=pd.Series(labels[new.y]).where(new.has_outcome),
            in_training=seen if known else None,
        )
        validation = _validate(model, new, scores, seen, prevalence)
    elif prevalence:
        notes.append("--prevalence changes only the predictive values, which need --outcome.")
    shifts = shifted_terms(model, terms, new)
    if shifts:
        shifted = ", ".join(repr(shift["term"]) for shift in shifts[:10])
        notes.append(f"These differ in distribution from the study; check their units: {shifted}.")
    return Scores(
        table=table,
        pipeline=model.name,
        classes=model.classes,
        panel=model.columns.names[model.covariates :],
        threshold=model.calibration.threshold,
        notes=notes,
        shifts=shifts,
        map=model.map.plain() if model.map else None,
        validation=validation,
    )


def _on_the_map(model: Fitted, terms: Floats, known: KnownSamples | None) -> dict[str, Any]:
    assert model.map
    places = model.map.place(terms)
    nearest = [model.map.precedents(place) for place in places.T]
    share = [float(model.map.outcomes[each].mean()) for each in nearest]
    columns: dict[str, Any] = {"map_x": places[0], "map_y": places[1]}
    if known:
        named = ([known.ids[sample] for sample in each[:PRECEDENTS]] for each in nearest)
        columns["precedents"] = ["; ".join(ids) for ids in named]
    vote = ["tie" if each == 0.5 else model.classes[int(each > 0.5)] for each in share]
    return columns | {"precedent_vote": vote, "precedent_share": share}


def _seen_in_training(
    known: KnownSamples,
    source: Any,
    new: NewSamples,
    design: Design,
    options: dict[str, Any],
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
    if same_id := np.count_nonzero(np.isin(new.samples, known.ids) & ~seen):
        notes.append(f"{same_id} sample(s) have a training sample's id, and are counted.")
    in_known_group = np.isin(new.group_names, known.groups)[new.groups]
    if related := np.count_nonzero(in_known_group & ~seen):
        notes.append(
            f"{related} sample(s) belong to a group that was in training, and are counted. If "
            "they come from the same subjects, these figures are optimistic."
        )
    return seen


def _validate(
    model: Fitted, new: NewSamples, scores: Floats, seen: Bools, prevalence: float | None
) -> dict[str, Any]:
    counted = new.has_outcome & ~seen
    y, scores = new.y[counted], scores[counted]
    if len(set(y)) < 2:
        cause = f"{seen.sum()} of {len(seen)} samples were in training, and " if seen.any() else ""
        raise InputError(
            f"Cannot validate: {cause}the {len(y)} new sample(s) with an outcome do not hold both "
            "classes. Give a new cohort, or leave out --outcome to get scores alone."
        )
    probability, predicted = (
        model.calibration.probability(scores),
        model.calibration.predicted(scores),
    )
    measured = measures(scores, probability, predicted, y, np.zeros_like(y), prevalence)
    groups = np.unique(new.groups[counted], return_inverse=True)[1]
    return {
        "samples": len(y),
        "classes": {label: int(np.sum(y == code)) for code, label in enumerate(model.classes)},
        "in_training": int(seen.sum()),
        **estimates(measured),
        "auc": asdict(external_auc_interval(scores, y, groups)),
        "curves": curves(measured),
    }

"""A table of weights, in the place of a study's model."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from msgspec import structs

from panelist.arrays import Floats, Ints
from panelist.data.dataset import Columns
from panelist.data.preparation.cohort import ColumnValues
from panelist.data.preparation.encoding import Encoding
from panelist.data.preparation.imputation import Imputer
from panelist.data.preparation.prepare import Preparation
from panelist.data.reading.new.formula import INTERCEPT, Formula
from panelist.data.reading.new.formula_columns import FormulaColumns
from panelist.data.reading.new.samples import Submission, read_new
from panelist.data.reading.options import listed
from panelist.data.reading.targets.target import Design
from panelist.data.wording import listing
from panelist.errors import InputError
from panelist.kinds import DEFAULT, KINDS
from panelist.models.rules import Linear, LinearRule, MultinomialRule
from panelist.options.declaration import checked
from panelist.options.study import STUDY_OPTIONS
from panelist.outcomes.base import Aim
from panelist.study.kind import kind_named
from panelist.study.model.drift import Doubts
from panelist.study.model.examination import Examined, refuse_idle
from panelist.study.model.kind import Stated, recalibration_of
from panelist.study.model.model import FinalModel, Models
from panelist.study.model.predict import Answers, Scores, cross_validated, predicted_in, scored
from panelist.study.model.reference import Reference
from panelist.study.results.schema.base import Open
from panelist.study.results.schema.measures import BoundedIfDefined
from panelist.study.scorer import Scorer

NEED_A_STUDY = {
    "pipeline": "a table of weights is one model",
    "rescale": "a table of weights does not say what the scale was. Convert the values yourself",
    "prevalence": "a table of weights does not say at which its probabilities hold",
}


class Published(NamedTuple):
    """A formula, and the samples that it is to score."""

    formula: Formula
    stated: Stated
    found: Examined

    def completed(self, rows: Ints) -> FinalModel:
        """With what the formula leaves open, from these of the counted samples."""
        found, model = self.found, self.found.model
        if not self.stated.open:
            return model
        scores = model.scorer.score(
            found.measured.take(np.flatnonzero(found.counted)[rows], axis=1)
        )
        kind = recalibration_of(model.kind)
        return kind.completed(model, self.formula, scores, found.outcome.take(rows))

    def answers(self) -> tuple[FinalModel, Answers]:
        """Cross-validated, if the samples have to complete the formula."""
        if not self.stated.open:
            return self.found.model, Answers.as_examined(self.found)
        whole = self.completed(np.arange(len(self.found.outcome)))
        return whole, cross_validated(self.found, whole, self.completed)


def examine_with(table: Any, source: Any, options: Open) -> Published:
    options = dict(options)
    for name, why in NEED_A_STUDY.items():
        if options.pop(name, None):
            raise InputError(f"--{name} needs a study's model: {why}.")
    horizon = checked({"horizon": options.pop("horizon", None)}, STUDY_OPTIONS).get("horizon")
    horizon, *others = listed(horizon) or [0.0]
    formula = Formula.read(table, options.get("decimal"))
    name = next((x for x in KINDS if recalibration_of(x).is_meant(formula, options)), DEFAULT)
    design = Design(name, tuple(formula.classes)) if formula.classes else None
    columns = FormulaColumns(formula.terms)
    new = read_new(source, columns.sought, design=design, settled=columns.settled, **options)
    new = columns.without_stand_ins(new)
    outcome = None if new.target is None else new.target.take(new.has_outcome)
    name = name if outcome is None else outcome.kind
    kind = recalibration_of(name)
    labels = kind.labels(formula, options) if outcome is None else list(outcome.class_sizes)
    if outcome is None:
        refuse_idle(options)
    if idle := [each for each in formula.constants if each not in kind.constants]:
        raise InputError(f"{listing(idle)} in {formula.file} has no meaning for a {name} outcome.")
    if outcome is not None and not outcome.varies:
        lacking = kind_named(name).lacking
        raise InputError(f"Cannot validate: the samples do not {lacking}. {new.about_outcome}")
    stated = kind.stated(
        formula, outcome, aim := Aim(horizon=horizon or None, other_horizons=others)
    )
    new.notes.extend(filter(None, [stated.note]))
    scorer = _scorer(formula, kind.weights(formula), new.columns, columns.encoding)
    model = FinalModel(
        *(formula.file, labels, replace(new.columns, values=np.empty((len(new.columns), 0))), 0),
        *(scorer, stated.calibration, None, _reference(new.columns, scorer)),
        kind=name,
        outcome=new.outcome or "outcome",
    )
    if horizon and not model.horizon:
        raise InputError("--horizon has no effect: it needs follow-up, or a (baseline survival).")
    events = None if outcome is None else kind_named(name).events(outcome, model.horizon)
    model = replace(model, aim=replace(aim, horizon=model.horizon), events=events)
    models = Models({model.name: model}, model.name, True, new.split, None, is_published=True)
    nobody = np.zeros(len(new.samples), bool)
    values = new.columns.values
    return Published(
        formula,
        stated,
        Examined(models, None, model, new, values, _gaps(model, new), nobody, nobody),
    )


def _scorer(formula: Formula, weights: Floats, columns: Columns, encoding: Encoding) -> Scorer:
    """It takes values as they are, so that equal sums of points stay exactly equal."""
    count, everyone = len(formula.terms), np.ones(columns.values.shape[1], np.int64)
    imputer = Imputer.fit(columns.values.copy(), everyone, ColumnValues.of(columns).levels, False)
    imputer.seen[:] = True
    intercepts = formula.constants.get(INTERCEPT, 0.0) + np.zeros(len(weights))
    rule: Linear = MultinomialRule(weights, intercepts)
    if len(weights) == 1:
        rule = LinearRule(weights[0], float(intercepts[0]))
    return Scorer(Preparation(imputer, encoding, np.zeros(count), np.ones(count)), rule)


def _reference(columns: Columns, scorer: Scorer) -> Reference:
    """Of these very samples, since no others are known. A recalibrated model keeps it."""
    terms = scorer.preparation.apply(columns.values.copy())
    unit = np.where(np.ptp(terms, axis=1) > 0, terms.std(axis=1), 1.0)
    alike = np.zeros(terms.shape[1], np.int64)
    return Reference.of(columns, alike, scorer, columns.values, terms.mean(axis=1), unit)


def _gaps(model: FinalModel, new: Submission) -> Doubts:
    """A formula does not say what stands in for a missing value."""
    gaps, flags = np.isnan(new.columns.values), [""] * len(new.samples)
    lacking = np.logical_or.reduce(gaps)
    for row in np.flatnonzero(lacking):
        flags[row] = f"no value of {model.named(gaps[:, row])}"
    if lacking.all():
        raise InputError(
            f"No sample in {new.files[0]} has every value that {model.name} needs. Most lack "
            f"{model.named(gaps.mean(axis=1) == gaps.mean(axis=1).max())}. Fill in the gaps."
        )
    return Doubts(flags, lacking, None)


def score_by_formula(published: Published) -> Scores:
    _, stated, found = published
    if stated.open and not found.new.is_labelled:
        return _as_far_as_stated(published)
    whole, answers = published.answers()
    fitted = replace(found, model=whole)
    scores = _with_direction(scored(fitted, answers))
    if not stated.open:
        return scores
    note = (
        f"The formula does not give {stated.open}. They were fitted to these samples, each "
        "sample's to the others, and so do not test the published model."
    )
    assert scores.validation
    measures, slope = scores.validation.measures, getattr(whole.calibration, "slope", 0.0)
    if not stated.has_slope and hasattr(measures, "calibration_slope"):
        scores.validation.measures = structs.replace(
            measures, calibration_slope=_slope_of_score(fitted, slope)
        )
        note += " The calibration slope is that of the score as written."
    scores.notes.insert(1, note)
    return replace(scores, learnt=stated.open)


def _slope_of_score(fitted: Examined, slope: float) -> BoundedIfDefined:
    """The model's predictions are linear in the score with this `slope`, and have their own."""
    predicted = predicted_in(fitted, Answers.as_examined(fitted))
    own = kind_named(fitted.model.kind).measure(predicted).measures.calibration_slope
    return BoundedIfDefined(*(each and each * slope for each in structs.astuple(own)))


def _as_far_as_stated(published: Published) -> Scores:
    _, stated, found = published
    scores = scored(found, answers := Answers.as_examined(found))
    raw = kind_named(scores.kind).raw_scores(answers.scores, scores.classes)
    table = scores.table[["sample", *stated.answers, "flag"]]
    for at, (name, column) in enumerate(raw.items(), 1):
        table.insert(at, name, np.where(scores.judged, column, np.nan))
    note = (
        f"The formula does not give {stated.open}. `panelist recalibrate` supplies them from "
        "samples with outcomes."
    )
    return replace(scores, table=table, notes=[note, *scores.notes], only_scores=True)


def _with_direction(scores: Scores) -> Scores:
    found, metric = scores.validation, kind_named(scores.kind).metric
    if found and found.measures.performance.high < metric.chance and metric.least >= 0:
        scores.notes.append(
            "The score runs the wrong way here. A higher one must mean the positive class or a "
            "sooner event, so check --positive and the signs of the weights."
        )
    return scores

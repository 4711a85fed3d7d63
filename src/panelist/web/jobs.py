"""What the subprocesses do. Each job tells the server the fields of its entry that it settles."""

import time
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

import panelist
from panelist.data.dataset import Dataset
from panelist.data.read import dataset_of
from panelist.data.reading.layout.tables import Layout
from panelist.data.reading.new.formula import Formula
from panelist.data.reading.options import DATA_OPTIONS, DataOptions
from panelist.data.reading.several.files import lay_out_files
from panelist.errors import InputError, Stop
from panelist.report.progress import Introduced
from panelist.report.result import Prediction
from panelist.study.execution.progress import duration
from panelist.study.model.kind import recalibration_of
from panelist.study.results.finished import read_for_prediction
from panelist.study.results.schema.base import plain
from panelist.study.results.storage import write_text
from panelist.web import overview
from panelist.web.calls import Call, call_of
from panelist.web.columns import OF_THE_OUTCOME, ROLES
from panelist.web.workspace import (
    CARD,
    COLUMNS,
    SCORES,
    STUDY,
    Entry,
    Options,
    read_entry,
    write_json,
)

Tell = Callable[..., None]
SECONDS_BETWEEN_UPDATES = 0.2


def read(entry: Entry, folder: Path, tell: Tell) -> None:
    """Tells the survey first, so that it is shown beside any question about the outcome."""
    layout, options = _laid_out(call_of(entry, folder))
    tell(survey=overview.survey_of(layout, options))
    dataset = None
    try:
        if options.outcome or layout.tables[-1].format == "CLS":
            dataset = dataset_of(layout, options)
            tell(summary=dataset.summary())
    finally:
        write_json(folder / COLUMNS, overview.of_a_study(layout, entry.data_options, dataset))


def run(entry: Entry, folder: Path, tell: Tell) -> None:
    call = call_of(entry, folder)
    result = panelist.run(
        call.data, out=folder / STUDY, overwrite=True, progress=Told(tell), **call.options
    )
    write_text(folder / CARD, result._repr_html_())
    tell(verdict=result.verdict | {"models": list(result.models)})


def score(entry: Entry, folder: Path, tell: Tell) -> None:
    """New files that have the study's own outcome columns validate it unasked."""
    alike, doubt = _outcome_as_in_study(entry, folder, _survey_new(entry, folder, tell)), ""
    call, prediction = call_of(entry, folder), None
    try:
        if alike:
            prediction = panelist.predict(call.model, call.data, **call.options | alike)
            tell(options=entry.options | alike)
            _survey_new(replace(entry, options=entry.options | alike), folder, tell)
    except InputError as error:
        why = error.question if isinstance(error, Stop) else error
        doubt = f"The scores were not checked against {alike['outcome']!r}. {why}"
    prediction = prediction or panelist.predict(call.model, call.data, **call.options)
    prediction.save(folder / SCORES, overwrite=True)
    tell(notice=doubt or entry.notice)
    _conclude(prediction, folder, tell)


def recalibrate(entry: Entry, folder: Path, tell: Tell) -> None:
    _survey_new(entry, folder, tell)
    call = call_of(entry, folder)
    adapted = panelist.recalibrate(
        call.model, call.data, out=folder / STUDY, overwrite=True, **call.options
    )
    _conclude(adapted, folder, tell)


def _outcome_as_in_study(entry: Entry, folder: Path, names: set[str]) -> Options:
    """Only at the first reading, so that the user can take the outcome away."""
    if not entry.model or entry.read_with is not None or "outcome" in entry.options:
        return {}
    study = read_entry(folder.with_name(entry.model)).options
    alike = {x: study[x] for x in (*OF_THE_OUTCOME, "matched") if x in ROLES and x in study}
    return alike if "outcome" in alike and {*alike.values()} <= names else {}


def _laid_out(call: Call, expected: Collection[str] = ()) -> tuple[Layout, DataOptions]:
    options = DataOptions.of(**{x: each for x, each in call.options.items() if x in DATA_OPTIONS})
    return lay_out_files(call.data, options, expected), options


def _needed_by_model(call: Call) -> list[str]:
    if call.model.is_file():
        terms = Formula.read(call.model, call.options.get("decimal")).terms
        return [term.partition("=")[0].strip() for term in terms]
    models, _ = read_for_prediction(call.model, pipeline := call.options.get("pipeline"))
    return models.pick(pipeline).columns.names


def _survey_new(entry: Entry, folder: Path, tell: Tell) -> set[str]:
    """Gives the columns' names. What is wrong with the files is for the scoring to say."""
    with suppress(InputError):
        needed = _needed_by_model(call := call_of(entry, folder))
        layout, options = _laid_out(call, needed)
        tell(survey=overview.survey_of(layout, options))
        write_json(folder / COLUMNS, columns := overview.of_new_samples(layout, entry, needed))
        return {each.name for each in columns}
    return set()


def _conclude(prediction: Prediction, folder: Path, tell: Tell) -> None:
    scores = prediction.scores
    write_text(folder / CARD, prediction._repr_html_())
    validation = scores.validation
    tell(
        verdict={
            "metric": validation and validation.metric,
            "performance": validation and plain(validation.measures.performance),
            "can_recalibrate": bool(validation and recalibration_of(scores.kind).mended),
            "has_threshold": scores.threshold is not None,
            "is_withheld": not scores.judged.any(),
        }
    )


class Told(Introduced):
    """Sends progress to the server."""

    def __init__(self, tell: Tell) -> None:
        self._tell = tell
        self._notes: list[str] = []
        self.start("Reading the data", 0)

    def introduce(self, dataset: Dataset) -> None:
        """The page has shown the data already."""

    def note(self, text: str) -> None:
        self._notes.append(text)
        self._send()

    def start(self, stage: str, tasks: int) -> None:
        self._stage, self._tasks, self._done, self._left = stage, tasks, 0, ""
        self._send()

    def advance(self, tasks: int = 1) -> None:
        now = time.monotonic()
        if not self._done:  # the first tasks include loading and compiling, so they set no pace
            self._first_done, self._first_time = tasks, now
        self._done += tasks
        if now - self._sent >= SECONDS_BETWEEN_UPDATES:
            if timed := self._done - self._first_done:
                pace = (now - self._first_time) / timed
                self._left = duration(max(1, pace * (self._tasks - self._done)))
            self._send()

    def _send(self) -> None:
        self._sent = time.monotonic()
        counts = {"done": self._done, "tasks": self._tasks, "left": self._left}
        self._tell(progress={"stage": self._stage, "notes": self._notes, **counts})

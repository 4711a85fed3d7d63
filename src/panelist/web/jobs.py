"""What the subprocesses do. Each job tells the server the fields of its entry that it settles."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import panelist
from panelist.data.dataset import Dataset
from panelist.data.reading.layout.tables import lay_out
from panelist.data.reading.options import DATA_OPTIONS, DataOptions
from panelist.data.survey import survey
from panelist.report.progress import Introduced
from panelist.study.execution.progress import duration
from panelist.study.results.storage import write_text
from panelist.web.forms import OF_THE_OUTCOME
from panelist.web.workspace import CARD, SCORES, STUDY, Entry, Options

Tell = Callable[..., None]
PREVIEW_ROWS, PREVIEW_COLUMNS, MOST_SUGGESTED = 5, 7, 2000
SECONDS_BETWEEN_UPDATES = 0.2


def read(entry: Entry, folder: Path, tell: Tell) -> None:
    """Tells the survey first, so that it is shown beside any question about the outcome."""
    data, given = entry.inputs(folder)
    options = {name: each for name, each in given.items() if name in DATA_OPTIONS}
    if entry.survey.get("made_with") != (made_with := _of_layout(entry.data_options)):
        tell(survey={})
        about = {name: each for name, each in options.items() if name not in OF_THE_OUTCOME[1:]}
        found = survey(data, **about)
        first = [*filter(None, [options.get("outcome")]), *found["candidates"]][:1]
        tell(survey=found | _preview(data, about, first) | {"made_with": made_with})
    if "outcome" in options or (entry.sheet and entry.sheet.stored.endswith(".cls")):
        tell(summary=panelist.read(data, **options).summary())


def run(entry: Entry, folder: Path, tell: Tell) -> None:
    data, options = entry.inputs(folder)
    result = panelist.run(data, out=folder / STUDY, overwrite=True, progress=Told(tell), **options)
    write_text(folder / CARD, result._repr_html_())
    tell(verdict=result.verdict | {"models": list(result.models)})


def score(entry: Entry, folder: Path, tell: Tell) -> None:
    data, options = entry.inputs(folder)
    prediction = panelist.predict(folder.with_name(str(entry.model)) / STUDY, data, **options)
    prediction.save(folder / SCORES, overwrite=True)
    write_text(folder / CARD, prediction._repr_html_())


def _of_layout(options: Options) -> Options:
    """Without the options that only give columns their roles, and so leave a survey as it is."""
    roles = {*OF_THE_OUTCOME, "group", "covariate", "exclude", "keep"}
    return {name: each for name, each in options.items() if name not in roles}


def _preview(data: Path, options: Options, leading: list[str]) -> dict[str, Any]:
    """The table's corner with samples in rows, after the leading columns from any of the files."""
    layout = lay_out(data, DataOptions.of(**options))
    rows, (table, *others) = layout.rows[:PREVIEW_ROWS], layout.tables
    own = [at for at in range(len(table.names))[:MOST_SUGGESTED] if at not in layout.bookkeeping]
    places = [
        (each, each.names.index(n)) for each in layout.tables for n in leading if n in each.names
    ]
    places += [(table, at) for at in own[:PREVIEW_COLUMNS]]
    columns = [
        {"name": each.names[at], "cells": each.words.spell(each.cells[at, rows])}
        for each, at in dict.fromkeys(places)
    ]
    names = [name for each in others for name in each.names[:MOST_SUGGESTED]]
    return {
        "preview": {"ids": [layout.ids[row] for row in rows], "columns": columns},
        "names": list(dict.fromkeys(names + [table.names[at] for at in own])),
    }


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

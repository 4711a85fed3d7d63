"""The requests that make, name, stop and delete entries. Each leads on to a screen."""

import shutil
from pathlib import Path
from typing import Any

from flask import Blueprint, abort, redirect, request, url_for
from werkzeug import Response

from panelist.errors import Choice, InputError
from panelist.examples import locate
from panelist.web import current
from panelist.web.uploads import Received, free_name, receive, staging
from panelist.web.workspace import COLUMNS, Entry, Problem, Upload, link

routes = Blueprint("actions", __name__)
LONGEST_TITLE = 120


def show(entry: Entry | None) -> Response:
    address = url_for("screens.entry", key=entry.id) if entry else url_for("screens.home")
    return redirect(address, 303)


def begin(entry: Entry, run: bool = False) -> Response:
    current.runner().start(entry, run)
    return show(entry)


def copy_of(entry: Entry, **changed: Any) -> Entry:
    """A new entry with the same files and settings."""
    workspace, source = current.workspace(), current.folder(entry)
    with staging(workspace.incoming) as folder:
        for name in (each.stored for each in entry.uploads):
            link(source / name if workspace.holds(source / name) else abort(404), folder / name)
        if workspace.holds(source / COLUMNS):
            link(source / COLUMNS, folder / COLUMNS)
        kept = ("uploads", "task", "model", "title", "options", "answers", "survey", "read_with")
        fields = {name: getattr(entry, name) for name in kept} | changed
        return workspace.add(folder, original=entry.id, **fields)


def _add(files: Received, **fields: Any) -> Entry:
    if not any(each.role == "data" for each in files.uploads):
        raise InputError("Choose a data file first.")
    return current.workspace().add(files.folder, uploads=files.uploads, **fields)


@routes.post("/studies")
def upload() -> Response:
    with staging(current.workspace().incoming) as folder:
        return begin(_add(receive(folder)))


@routes.post("/published")
def published() -> Response:
    """A table of weights and some samples, without any study."""
    with staging(current.workspace().incoming) as folder:
        files = receive(folder)
        if not (weights := [each for each in files.uploads if each.role == "weights"]):
            raise InputError("Type the score's weights, or choose their file.")
        entry = _add(files, task="score")
    current.workspace().name(entry, f"{Path(weights[0].shown).stem} on {entry.source}")
    return begin(entry)


@routes.post("/examples/<name>")
def example(name: str) -> Response:
    workspace, source = current.workspace(), locate(name)
    with staging(workspace.incoming) as folder:
        data = Upload(free_name(folder, source.name), source.name)
        shutil.copyfile(source, folder / data.stored)
        return begin(workspace.add(folder, uploads=[data], options={"outcome": "outcome"}))


@routes.post("/studies/<key>/copy")
def copy(key: str) -> Response:
    return begin(copy_of(current.entry(key)))


@routes.post("/studies/<key>/scores")
def score(key: str) -> Response:
    study = current.entry(key)
    if study.state != "finished" or study.task == "score":
        abort(404)
    with staging(current.workspace().incoming) as folder:
        entry = _add(receive(folder), task="score", model=key)
    if study.verdict.get("signal", True):
        return begin(entry)
    entry.problem = Problem(
        "This study found no usable panel, so its scores would mean little.",
        [Choice("score with its best attempt anyway", {"pipeline": study.verdict["pipeline"]})],
    )
    current.workspace().save(entry)
    return show(entry)


@routes.post("/studies/<key>/recalibrate")
def recalibrate(key: str) -> Response:
    """The model of these scores, on the same samples."""
    scores = current.entry(key)
    if not scores.verdict.get("can_recalibrate"):
        abort(404)
    entry = copy_of(scores, task="recalibrate", title=f"Adapted to {scores.source}")
    fields = current.fields(entry)
    entry.options = {name: each for name, each in entry.options.items() if name in fields}
    return begin(entry)


@routes.post("/studies/<key>/name")
def rename(key: str) -> Response:
    workspace, title = current.workspace(), " ".join(request.form.get("title", "").split())
    with current.runner().lock:
        workspace.name(entry := current.entry(key), title[:LONGEST_TITLE])
        workspace.save(entry)
    return show(entry)


@routes.post("/studies/<key>/cancel")
def cancel(key: str) -> Response:
    current.runner().cancel(entry := current.entry(key))
    return show(entry)


@routes.post("/studies/<key>/delete")
def delete(key: str) -> Response:
    workspace, runner = current.workspace(), current.runner()
    with runner.lock:
        if (entry := workspace.entries.get(key)) is None:
            return show(None)  # a second click, or another tab was first
        for each in (*workspace.dependents(entry), entry):
            runner.cancel(each)
            workspace.remove(each)
    return show(workspace.entries.get(entry.model or ""))

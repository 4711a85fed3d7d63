"""The requests that change something. Each leads on to a screen."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from flask import Blueprint, abort, redirect, request, url_for
from werkzeug import Response

from panelist.errors import Choice, InputError
from panelist.examples import locate
from panelist.web import current, forms
from panelist.web.uploads import Received, ending, receive, staging
from panelist.web.workspace import Entry, Problem, Upload

routes = Blueprint("actions", __name__)


def _show(entry: Entry) -> Response:
    return redirect(url_for("screens.entry", key=entry.id), 303)


def _begin(entry: Entry) -> Response:
    current.runner().start(entry)
    return _show(entry)


def _add(files: Received, model: str | None = None) -> Entry:
    if not files.data:
        raise InputError("Choose a data file first.")
    return current.workspace().add(files.folder, data=files.data, sheet=files.sheet, model=model)


@contextmanager
def _editing(key: str) -> Iterator[Entry]:
    with current.runner().lock:
        if not (entry := current.entry(key)).is_editable:
            abort(_show(entry))  # a second click, or a tab that was left open
        yield entry


@routes.post("/studies")
def upload() -> Response:
    with staging(current.workspace().incoming) as folder:
        return _begin(_add(receive(folder)))


@routes.post("/examples/<name>")
def example(name: str) -> Response:
    workspace, source = current.workspace(), locate(name)
    data = Upload("data" + ending(source.name), source.name)
    with staging(workspace.incoming) as folder:
        shutil.copyfile(source, folder / data.stored)
        return _begin(workspace.add(folder, data=[data], options={"outcome": "outcome"}))


@routes.post("/studies/<key>/copy")
def copy(key: str) -> Response:
    workspace, entry = current.workspace(), current.entry(key)
    with staging(workspace.incoming) as folder:
        for each in entry.uploads:
            source = workspace.folder(entry) / each.stored
            shutil.copyfile(source if workspace.holds(source) else abort(404), folder / each.stored)
        kept = {name: getattr(entry, name) for name in ("data", "sheet", "model", "options")}
        return _begin(workspace.add(folder, **kept))


@routes.post("/studies/<key>/scores")
def score(key: str) -> Response:
    verdict = current.entry(key).verdict or abort(404)
    with staging(current.workspace().incoming) as folder:
        entry = _add(receive(folder, to_score=True), key)
    if verdict["signal"]:
        return _begin(entry)
    entry.problem = Problem(
        "This study found no usable panel, so its scores would mean little.",
        [Choice("score with its best attempt anyway", {"pipeline": verdict["pipeline"]})],
    )
    current.workspace().save(entry)
    return _show(entry)


@routes.post("/studies/<key>/files")
def replace_files(key: str) -> Response:
    """Other data or another sheet, under the same settings."""
    workspace = current.workspace()
    with staging(workspace.incoming) as folder:
        files = receive(folder, to_score=current.entry(key).model is not None)
        if not (files.data or files.sheet):
            raise InputError("Choose a file first.")
        with _editing(key) as entry:
            for each in list(folder.iterdir()):
                each.replace(workspace.folder(entry) / each.name)
            return _with_files(entry, files.data or entry.data, files.sheet or entry.sheet)


@routes.post("/studies/<key>/remove-sheet")
def remove_sheet(key: str) -> Response:
    with _editing(key) as entry:
        entry.options = {name: v for name, v in entry.options.items() if name != "samples_sheet"}
        return _with_files(entry, entry.data, None)


def _with_files(entry: Entry, data: list[Upload], sheet: Upload | None) -> Response:
    before = {each.stored for each in entry.uploads}
    entry.data, entry.sheet, entry.survey, entry.summary = data, sheet, {}, {}
    for name in before - {each.stored for each in entry.uploads}:
        (current.workspace().folder(entry) / name).unlink(missing_ok=True)
    return _begin(entry)


@routes.post("/studies/<key>/settings")
def settings(key: str) -> Response:
    """The whole form comes with every button, so an answer loses nothing that was typed."""
    form = request.form
    with _editing(key) as entry:
        fields = current.fields(entry)
        options = forms.entered(form, fields)
        options = forms.answered(options, form.get("answer", "{}"), fields)
        if form.get("action") == "keep":
            if entry.state != "finished":  # whose options are those of its scores
                entry.options = options
                current.workspace().save(entry)
            return Response(status=204)
        entry.options = options
        current.runner().start(entry, run=form.get("action") == "run")
        return _show(entry)


@routes.post("/studies/<key>/outcome")
def outcome(key: str) -> Response:
    """An outcome of several fields, such as an event and its time."""
    form = request.form
    with _editing(key) as entry:
        others = {name: v for name, v in entry.options.items() if name not in forms.OF_THE_OUTCOME}
        entry.options = others | forms.entered(form, current.fields(entry))
        return _begin(entry)


@routes.post("/studies/<key>/cancel")
def cancel(key: str) -> Response:
    current.runner().cancel(entry := current.entry(key))
    return _show(entry)


@routes.post("/studies/<key>/delete")
def delete(key: str) -> Response:
    workspace, runner = current.workspace(), current.runner()
    with runner.lock:
        entry = current.entry(key)
        for each in (*workspace.listed(key), entry):
            runner.cancel(each)
            workspace.remove(each)
    if entry.model:
        return _show(current.entry(entry.model))
    return redirect(url_for("screens.home"), 303)

"""The requests that change an entry's files or settings. None overwrites a result or an edit."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from flask import Blueprint, abort, request
from msgspec.structs import replace
from werkzeug import Response

from panelist.data.reading.options import DATA_OPTIONS
from panelist.errors import InputError
from panelist.web import columns, current, forms
from panelist.web.actions import begin, copy_of, show
from panelist.web.uploads import free_name, receive, staging
from panelist.web.workspace import COLUMNS, Answer, Entry, Options, Upload

routes = Blueprint("edits", __name__)
STALE = (
    "This had been changed or started in another tab, so your change was made in this copy. "
    "Both are under Your studies."
)
_OF_ONE_FILE = {x for x, each in DATA_OPTIONS.items() if each.group == DATA_OPTIONS["sheet"].group}
_OF_ONE_FILE |= {"rescale"}
_OF_THESE_FILES = {*forms.BETWEEN_FILES, "only_with", "without", "markers_in"}


def _is_stale(entry: Entry) -> bool:
    """A screen's forms name the last edit that it shows, and the screen itself."""
    known = request.args.get("seen", entry.edited_in), request.args.get("tab")
    return entry.edited_in not in known or entry.is_busy


@contextmanager
def _editing(key: str) -> Iterator[Entry]:
    """The entry, or a copy if it is finished or has changed since its screen was drawn."""
    workspace, tab = current.workspace(), request.args.get("tab", "")
    with current.runner().lock:
        entry = original = current.entry(key)
        for each in list(workspace.entries.values()):
            if tab and each.edited_in == tab and not each.is_editable:
                abort(show(each))  # a second click
        is_stale = _is_stale(entry) or (entry.task == "run" and not entry.is_editable)
        if is_stale or not entry.is_editable:
            entry = copy_of(original, problem=original.problem)
        entry.edited_in, entry.notice = tab, STALE * is_stale
        try:
            yield entry
        except InputError:
            if entry is not original:
                workspace.remove(entry)
            raise


def _set(entry: Entry, options: Options) -> None:
    """An answer that no longer holds is no longer listed."""
    fields, entry.options = current.fields(entry), options
    entry.answers = [
        each
        for each in entry.answers
        if forms.answered(options, each.choice.options, fields) == options
    ]


def _forget(entry: Entry, names: Collection[str]) -> None:
    _set(entry, {name: each for name, each in entry.options.items() if name not in names})


@routes.post("/studies/<key>/settings")
def settings(key: str) -> Response:
    """The whole form comes with every button, so an answer loses nothing that was typed."""
    form = request.form
    with _editing(key) as entry:
        _take_form(entry)
        if entry.options.get("outcome") == entry.survey.get("labels_of"):
            _take_sides(entry)
        if form.get("action") == "all":
            found = columns.page(entry, current.folder(entry), form["find"], form["among"]).found
            _give_roles(entry, {each.name: form["role_of_all"] for each in found})
        if test := _test_of_rows():
            _set(entry, forms.answered(entry.options, {"where": [test]}, current.fields(entry)))
        if "answer" in form:
            _answer(entry, forms.decoded(form["answer"], forms.Changes))
        if "undo" in form:
            given = forms.decoded(form["undo"], forms.Changes)
            for each in [each for each in entry.answers if each.choice.options == given]:
                _set(entry, forms.undone(entry.options, each))
        return begin(entry, run=form.get("action") == "run" and not entry.notice)


@routes.post("/studies/<key>/draft")
def draft(key: str) -> Response:
    """What is typed is saved at once, and read when it is applied."""
    with current.runner().lock:
        if _is_stale(entry := current.entry(key)) or not entry.is_editable:
            return Response(status=409)
        entry.edited_in = request.args.get("tab", "")
        _take_form(entry)
        current.workspace().save(entry)
    return Response(status=204)


def _take_form(entry: Entry) -> None:
    fields = current.fields(entry)
    drawn = forms.drawn(entry, fields)
    others = {name: each for name, each in entry.options.items() if name not in drawn}
    roles = dict(forms.decoded(each, tuple[str, str]) for each in request.form.getlist("role"))
    _set(entry, others | forms.entered(request.form, fields))
    if roles:
        _give_roles(entry, roles)


def _give_roles(entry: Entry, roles: dict[str, str]) -> None:
    columns.require_offered(roles.values(), current.fields(entry))
    _set(entry, columns.with_roles(entry, current.folder(entry), roles))


def _take_sides(entry: Entry) -> None:
    sent = [forms.decoded(each, forms.Side) for each in request.form.getlist("side")]
    if not any(is_changed for *_, is_changed in sent):
        return
    changes = {x: [label for label, side, _ in sent if side == x] or None for x in forms.SIDES}
    if not changes["positive"]:
        raise InputError("Say which label is to be predicted. Go back, and choose one.")
    changes |= dict.fromkeys(("classes", "split", "continuous"))
    _set(entry, forms.answered(entry.options, changes, current.fields(entry)))


def _test_of_rows() -> str:
    column, sign, value = (*map(str.strip, request.form.getlist("test")), "", "", "")[:3]
    return column + sign + value if column or value else ""


def _answer(entry: Entry, changes: Options) -> None:
    before = {name: entry.options[name] for name in changes if name in entry.options}
    options = forms.answered(entry.options, changes, current.fields(entry))
    entry.answers = (
        entry.answers
        + [
            Answer(asked.text, choice, before)
            for asked in entry.questions
            for choice in asked.choices
            if choice.options == changes and options != entry.options
        ][:1]
    )
    _set(entry, options)


@routes.post("/studies/<key>/outcome")
def outcome(key: str) -> Response:
    """An outcome of several fields, such as an event and its time."""
    with _editing(key) as entry:
        chosen = forms.entered(request.form, current.fields(entry))
        _forget(entry, columns.OF_THE_OUTCOME)
        _set(entry, entry.options | chosen)
        return begin(entry)


@routes.post("/studies/<key>/files")
def add_files(key: str) -> Response:
    """More files, or others in place of the data."""
    with staging(current.workspace().incoming) as incoming:
        files = receive(incoming)
        if not files.uploads:
            raise InputError("Choose a file first.")
        with _editing(key) as entry:
            folder, names = current.folder(entry), {each.shown for each in files.uploads}
            kept = [x for x in entry.uploads if x.role not in files.replaces]
            kept = [each for each in kept if each.shown not in names]
            for each in {*entry.uploads} - {*kept}:
                (folder / each.stored).unlink(missing_ok=True)
            if "data" in files.replaces:
                _forget_the_file(entry)
            return _with_files(entry, kept + [_moved(x, incoming, folder) for x in files.uploads])


def _moved(upload: Upload, source: Path, target: Path) -> Upload:
    stored = free_name(target, upload.shown)
    (source / upload.stored).replace(target / stored)
    return replace(upload, stored=stored)


def _forget_the_file(entry: Entry) -> None:
    """What was said of one file is not taken for granted of the next."""
    for each in reversed(entry.answers):
        entry.options = forms.undone(entry.options, each)
    _forget(entry, _OF_ONE_FILE.union(columns.OF_THE_OUTCOME if entry.task == "score" else ()))
    entry.read_with = None


@routes.post("/studies/<key>/file")
def change_file(key: str) -> Response:
    """One of the files becomes data or a sample sheet, or is removed."""
    with _editing(key) as entry:
        stored, role = forms.decoded(request.form["change"], forms.FileChange)
        uploads = [x for x in entry.uploads if x.stored != stored]
        changed = [x for x in entry.uploads if x.stored == stored]
        uploads += [replace(each, role=role) for each in changed if role]
        if not any(each.role == "data" for each in uploads):
            raise InputError("At least one file must hold the data. Add another first.")
        for each in changed if not role else ():
            (current.folder(entry) / each.stored).unlink(missing_ok=True)
        return _with_files(entry, uploads)


def _with_files(entry: Entry, uploads: list[Upload]) -> Response:
    source, entry.uploads, entry.survey, entry.summary = entry.source, uploads, {}, {}
    (current.folder(entry) / COLUMNS).unlink(missing_ok=True)
    _forget(entry, _OF_THESE_FILES.union(() if entry.files("sheet") else ["samples_sheet"]))
    current.workspace().name(entry, entry.title.replace(source, entry.source))
    return begin(entry)

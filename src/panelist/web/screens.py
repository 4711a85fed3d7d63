"""The requests that only look: screens, and the parts of them that change."""

import secrets
from datetime import datetime
from functools import partial
from importlib.resources import files
from typing import Any

from flask import Blueprint, Response, render_template, request, url_for
from markupsafe import Markup
from werkzeug.exceptions import HTTPException, NotFound

from panelist.errors import InputError
from panelist.examples import EXAMPLES
from panelist.web import calls, columns, current, forms, wording
from panelist.web.actions import show
from panelist.web.downloads import prose
from panelist.web.workspace import CARD, Entry

routes = Blueprint("screens", __name__)
routes.add_app_template_global(forms.widget, "widget")
routes.add_app_template_global(wording, "wording")  # type: ignore[arg-type]
routes.add_app_template_filter(wording.without_flags, "without_flags")
routes.add_app_template_filter(columns.label, "role")
routes.add_app_template_filter("{:,}".format, "thousands")


@routes.app_template_filter()
def when(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds):%d %b %Y, %H:%M}".lstrip("0")


@routes.get("/")
def home() -> str:
    workspace = current.workspace()
    # A site's adapted model is the one that it should use, so it must be easy to find.
    studies = [
        each
        for study in workspace.listed()
        for each in (study, *workspace.dependents(study))
        if each is study or each.task == "recalibrate"
    ]
    return render_template("home.html", studies=studies, examples=EXAMPLES, root=workspace.root)


@routes.get("/published")
def published() -> str:
    return render_template("published.html")


@routes.get("/card.css")
def shared_style() -> Response:
    style = files("panelist").joinpath("report/templates/card.css").read_bytes()
    return Response(style, mimetype="text/css")


@routes.get("/studies/<key>")
def entry(key: str) -> str:
    workspace, entry = current.workspace(), current.entry(key)
    current.runner().wait_briefly(entry)
    if entry.is_busy:
        return render_template("busy.html", entry=entry, status=status(key))
    folder, fields, tab = current.folder(entry), current.fields(entry), secrets.token_hex(6)
    shown = _table(entry) | {
        "origin": workspace.entries.get(entry.model or ""),
        "fields": forms.drawn(entry, fields),
        "in_view": forms.in_view(entry) | wording.options_named(entry.problem),
        "plain": partial(wording.plain, folder=folder),
        "edit": partial(url_for, key=key, seen=entry.edited_in, tab=tab),
        "no_outcome": dict.fromkeys(name for name in columns.OF_THE_OUTCOME if name in fields),
        "scorings": workspace.listed(key),
    }
    if (earlier := workspace.entries.get(entry.original)) and earlier.state == "finished":
        shown["earlier"] = earlier
    if entry.state != "finished":
        return render_template("setup.html" if entry.task == "run" else "scores.html", **shown)
    shown["command"] = calls.command(entry, folder)
    shown["card"] = Markup(prose(entry, CARD) if workspace.holds(folder / CARD) else "")
    return render_template("scores.html" if entry.task == "score" else "result.html", **shown)


@routes.get("/studies/<key>/columns")
def column_rows(key: str) -> str:
    return render_template("column_rows.html", **_table(current.entry(key)))


def _table(entry: Entry) -> dict[str, Any]:
    find, among = request.args.get("find", ""), request.args.get("among", "")
    page = columns.page(
        entry, current.folder(entry), find, among, request.args.get("start", 0, int)
    )
    roles = columns.offered(current.fields(entry))
    return {"entry": entry, "table": page, "roles": roles, "find": find, "among": among}


@routes.get("/studies/<key>/status")
def status(key: str) -> dict[str, Any]:
    entry = current.entry(key)
    progress = current.runner().progress(entry)
    notes = [wording.without_flags(each) for each in progress.get("notes", [])]
    return progress | {"state": entry.state, "notes": notes}


@routes.get("/studies/<key>/delete")
def ask_to_delete(key: str) -> Any:
    workspace = current.workspace()
    if (entry := workspace.entries.get(key)) is None:
        return show(None)
    return render_template("delete.html", entry=entry, dependents=workspace.dependents(entry))


@routes.app_errorhandler(InputError)
@routes.app_errorhandler(OSError)
@routes.app_errorhandler(HTTPException)
def refusal(error: Exception) -> tuple[str, int]:
    text: str | None
    if isinstance(error, NotFound):
        text, code = "There is nothing here. It may have been deleted.", 404
    elif isinstance(error, HTTPException):
        text, code = error.description, error.code or 500
    elif isinstance(error, InputError):
        text, code = str(error), 400
    else:
        text, code = wording.of_failure(error), 507
    return render_template("error.html", text=text), code

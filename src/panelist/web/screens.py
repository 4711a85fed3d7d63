"""The requests that only look: screens, progress, reports and downloads."""

from datetime import datetime
from functools import partial
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from flask import Blueprint, Response, abort, render_template, send_file
from markupsafe import Markup
from werkzeug.exceptions import HTTPException, NotFound
from werkzeug.utils import secure_filename

from panelist.errors import InputError
from panelist.examples import EXAMPLES
from panelist.web import current, forms, wording
from panelist.web.access import REPORT_POLICY
from panelist.web.workspace import CALCULATOR, CARD, SCORES, STUDY, Entry, Upload

routes = Blueprint("screens", __name__)
routes.add_app_template_global(forms.widget, "widget")
routes.add_app_template_filter(wording.without_flags, "without_flags")
routes.add_app_template_filter(wording.options_named, "options_named")
routes.add_app_template_filter("{:,}".format, "thousands")


@routes.app_template_filter()
def when(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds):%d %b %Y, %H:%M}".lstrip("0")


@routes.get("/")
def home() -> str:
    workspace = current.workspace()
    return render_template(
        "home.html", studies=workspace.listed(), examples=EXAMPLES, root=workspace.root
    )


@routes.get("/card.css")
def shared_style() -> Response:
    style = files("panelist").joinpath("report/templates/card.css").read_bytes()
    return Response(style, mimetype="text/css")


@routes.get("/studies/<key>")
def entry(key: str) -> str:
    workspace, entry = current.workspace(), current.entry(key)
    folder = workspace.folder(entry)
    shown: dict[str, Any] = {
        "entry": entry,
        "study": current.entry(entry.model or key),
        "fields": current.fields(entry),
        "plain": partial(wording.plain, uploads=_uploads(entry), folder=folder),
    }
    if entry.is_busy:
        return render_template("busy.html", status=status(key), **shown)
    if entry.state == "finished":
        shown["command"] = _command(entry, folder)
        if workspace.holds(folder / CARD):
            shown["card"] = Markup(_prose(entry, CARD))
    if entry.model:
        return render_template("scores.html", **shown)
    if entry.state == "finished":
        return render_template("result.html", scorings=workspace.listed(key), **shown)
    return render_template("setup.html", no_outcome=dict.fromkeys(forms.OF_THE_OUTCOME), **shown)


@routes.get("/studies/<key>/status")
def status(key: str) -> dict[str, Any]:
    entry = current.entry(key)
    progress = current.runner().progress(entry)
    notes = [wording.without_flags(each) for each in progress.get("notes", [])]
    return progress | {"state": entry.state, "notes": notes}


@routes.get("/studies/<key>/report")
def report(key: str) -> Response:
    entry = current.entry(key)
    page = _prose(entry, "scores.report.html" if entry.model else f"{STUDY}/report.html")
    return Response(page, headers={"Content-Security-Policy": REPORT_POLICY})


@routes.get(f"/studies/<key>/{CALCULATOR}")
def calculator(key: str) -> Response:
    """Where the report's link leads."""
    page = _file(current.entry(key), f"{STUDY}/{CALCULATOR}").read_bytes()
    return Response(page, headers={"Content-Security-Policy": REPORT_POLICY})


@routes.get("/studies/<key>/download")
def download(key: str) -> Response:
    """The scores, or the study's folder without its checkpoints."""
    workspace, entry = current.workspace(), current.entry(key)
    name = secure_filename(entry.title.partition(".")[0]) or "panelist"
    if entry.model:
        scores = _file(entry, SCORES)
        return send_file(scores, as_attachment=True, download_name=f"{name}-scores.csv")
    folder = _file(entry, f"{STUDY}/result.json").parent
    packed = TemporaryFile(dir=workspace.incoming)  # noqa: SIM115  (the response closes it)
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        for path in filter(workspace.holds, sorted(folder.rglob("*"))):
            if not path.is_relative_to(folder / "work"):
                archive.write(path, path.relative_to(folder.parent))
    packed.seek(0)
    return send_file(packed, as_attachment=True, download_name=f"{name}-study.zip")


@routes.get("/studies/<key>/delete")
def ask_to_delete(key: str) -> str:
    scorings = current.workspace().listed(key)
    return render_template("delete.html", entry=current.entry(key), scorings=scorings)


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


def _file(entry: Entry, name: str) -> Path:
    workspace = current.workspace()
    path = workspace.folder(entry) / name
    return path if entry.state == "finished" and workspace.holds(path) else abort(404)


def _prose(entry: Entry, name: str) -> str:
    return wording.plain_html(_file(entry, name).read_text(encoding="utf-8"), _uploads(entry))


def _uploads(entry: Entry) -> list[Upload]:
    return entry.uploads + (current.entry(entry.model).uploads if entry.model else [])


def _command(entry: Entry, folder: Path) -> str:
    data, options = entry.inputs(folder)
    if entry.model:
        words = ["predict", folder.with_name(entry.model) / STUDY, data]
        return forms.command(words, options | {"out": f"scores-{entry.id}.csv"})
    return forms.command(["run", data], options | {"out": f"study-{entry.id}"})

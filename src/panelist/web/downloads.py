"""The files that panelist wrote: to be looked at, or saved."""

import re
from codecs import BOM_UTF8
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from flask import Blueprint, Response, abort, send_file

from panelist.web import current, wording
from panelist.web.access import REPORT_POLICY
from panelist.web.uploads import safe_name
from panelist.web.workspace import CALCULATOR, SCORES, STUDY, Entry

routes = Blueprint("downloads", __name__)
_ENDINGS = re.compile(r"(\.[A-Za-z][A-Za-z0-9]{1,7})+(?![^ ,])")


@routes.get("/studies/<key>/report")
def report(key: str) -> Response:
    return Response(_report(current.entry(key)), headers={"Content-Security-Policy": REPORT_POLICY})


@routes.get(f"/studies/<key>/{CALCULATOR}")
def calculator(key: str) -> Response:
    """Where the report's link leads."""
    page = _file(current.entry(key), f"{STUDY}/{CALCULATOR}").read_bytes()
    return Response(page, headers={"Content-Security-Policy": REPORT_POLICY})


@routes.get("/studies/<key>/report.html")
def saved_report(key: str) -> Response:
    entry = current.entry(key)
    what = "validation" if entry.task == "score" and "outcome" in entry.options else "report"
    return _saved(BytesIO(_report(entry).encode()), entry, f"{what}.html")


@routes.get("/studies/<key>/download")
def download(key: str) -> Response:
    """The scores, or the model's folder without its checkpoints."""
    workspace, entry = current.workspace(), current.entry(key)
    if entry.task == "score":
        return _saved(BytesIO(_for_excel(_file(entry, SCORES))), entry, "scores.csv")
    folder = _file(entry, f"{STUDY}/model/model.json").parents[1]
    packed = TemporaryFile(dir=workspace.incoming)  # noqa: SIM115  (the response closes it)
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        for path in filter(workspace.holds, sorted(folder.rglob("*"))):
            if not path.is_relative_to(folder / "work"):
                archive.writestr(path.relative_to(folder.parent).as_posix(), _for_excel(path))
    packed.seek(0)
    return _saved(packed, entry, "study.zip" if entry.task == "run" else "model.zip")


def prose(entry: Entry, name: str) -> str:
    return wording.plain_html(_file(entry, name).read_text(encoding="utf-8"))


def _report(entry: Entry) -> str:
    return prose(entry, "scores.report.html" if entry.task == "score" else f"{STUDY}/report.html")


def _file(entry: Entry, name: str) -> Path:
    path = current.folder(entry) / name
    return path if entry.state == "finished" and current.workspace().holds(path) else abort(404)


def _for_excel(path: Path) -> bytes:
    """Without this mark, Excel reads a CSV file in the system's own encoding."""
    return BOM_UTF8 * (path.suffix == ".csv") + path.read_bytes()


def _saved(content: IO[bytes], entry: Entry, what: str) -> Response:
    name = safe_name(f"{_ENDINGS.sub('', entry.title)}-{what}")
    return send_file(content, as_attachment=True, download_name=name)

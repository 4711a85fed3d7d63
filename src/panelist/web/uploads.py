"""Uploads stream to disk. They keep their names, by which reports and cohorts are called."""

import csv
import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile, mkdtemp
from typing import IO, Any

from flask import request
from werkzeug.formparser import parse_form_data

from panelist.data.reading.formats import size_limits
from panelist.errors import InputError
from panelist.text import printable
from panelist.web.workspace import FILES, FileRole, Upload, unlike

MOST_FILES, LONGEST_NAME = 100, 160  # a name's length is in bytes
TYPED_SCORE = "typed score.csv"
_ROLES: dict[str, FileRole] = {
    "data": "data",
    "more_data": "data",
    "sheet": "sheet",
    "weights": "weights",
}
_PLINK = (".bed", ".raw", ".bim", ".fam")
_ENDING = re.compile(r"(?i)(\.[a-z0-9]{1,8})?(\.(gz|bgz|bz2|xz|zst))?\Z")
# What some system forbids in a file's name, or takes for a device.
_UNSAFE = re.compile(r'(?i)[<>:"/\\|?*\n]|\A[. ]|[. ]\Z|\A(?=(con|prn|aux|nul|com\d|lpt\d)(\.|\Z))')
_WEIGHT = re.compile(r"(.+?)[\s,;:=]+([-+]?\d*[.,]?\d+(?:[eE][-+]?\d+)?)")


@dataclass(frozen=True)
class Received:
    folder: Path
    uploads: list[Upload]
    replaces: set[FileRole]  # the roles whose earlier files give way


def safe_name(text: str) -> str:
    end = printable(text).encode()[-LONGEST_NAME:].decode(errors="ignore")
    return _UNSAFE.sub("_", end) or "_"


def free_name(folder: Path, name: str) -> str:
    """A path in an entry's folder for a file of this name."""
    (folder / FILES).mkdir(exist_ok=True)
    name = safe_name(name)
    at = next(_ENDING.finditer(name)).start()
    taken = [each.name for each in (folder / FILES).iterdir()]
    return f"{FILES}/{unlike(taken, name[:at], name[at:].lower())}"


@contextmanager
def staging(incoming: Path) -> Iterator[Path]:
    """A folder that vanishes unless an entry takes it over."""
    folder = Path(mkdtemp(dir=incoming))
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def receive(folder: Path) -> Received:
    """Put the request's files into the folder."""
    size_limits.check("The upload", "bytes", request.content_length or 0, size_limits.FILE_BYTES)
    with ExitStack() as opened:

        def new_file(*_: Any, **__: Any) -> IO[bytes]:
            return opened.enter_context(NamedTemporaryFile(dir=folder, delete=False))

        _, form, files = parse_form_data(
            request.environ,
            new_file,
            max_content_length=size_limits.FILE_BYTES,
            max_form_memory_size=10**6,
            max_form_parts=MOST_FILES,
        )
    uploads = []
    for field, role in _ROLES.items():
        dropped = [*filter(None, files.getlist(field))]
        names = [re.split(r"[/\\]", each.filename or "")[-1] for each in dropped]
        for file, name in zip(dropped, names, strict=True):
            stored = free_name(folder, name)
            Path(file.stream.name).rename(folder / stored)
            uploads.append(
                Upload(stored, Path(stored).name, "sheet" if _is_sheet(name, names) else role)
            )
    for unused in folder.glob("tmp*"):
        unused.unlink()
    if typed := form.get("typed", "").strip():
        uploads.append(_typed_score(folder, typed))
    if sum(each.role == "weights" for each in uploads) > 1:
        raise InputError("Give one score: either its file, or its weights typed in.")
    return Received(folder, uploads, {_ROLES[x] for x in ("data", "weights") if files.get(x)})


def _is_sheet(name: str, dropped: list[str]) -> bool:
    """Whether its format says so: classes, or a table that comes with PLINK's files."""
    is_plinks = {each: each.lower().endswith(_PLINK) for each in dropped}
    is_sheet = name.lower().endswith(".cls") or (any(is_plinks.values()) and not is_plinks[name])
    return is_sheet and len(dropped) > 1


def _typed_score(folder: Path, typed: str) -> Upload:
    rows = [("feature", "weight")]
    for line in filter(None, map(str.strip, typed.replace("−", "-").splitlines())):
        if not (found := _WEIGHT.fullmatch(line)):
            raise InputError(f"{line!r} is not a name followed by its weight, as in 'CRP 0.8'.")
        rows.append((found[1], found[2].replace(",", ".")))
    stored = free_name(folder, TYPED_SCORE)
    with (folder / stored).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return Upload(stored, TYPED_SCORE, "weights")

"""Uploads stream to disk under names of ours. Only a plain ending is kept, to tell the format."""

import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile, mkdtemp
from typing import IO, Any

from flask import request
from werkzeug.datastructures import FileStorage
from werkzeug.formparser import parse_form_data

from panelist.data.reading.formats import size_limits
from panelist.errors import InputError
from panelist.text import printable
from panelist.web.workspace import Upload

MOST_FILES, LONGEST_NAME = 20, 200
_ENDING = re.compile(r"(\.[a-z0-9]{1,8})?(\.(gz|bgz|bz2|xz|zst))?\Z")
_PLINK = (".bed", ".raw", ".bim", ".fam")  # the first of these that is there is the one to read


@dataclass(frozen=True)
class Received:
    folder: Path
    data: list[Upload]
    sheet: Upload | None


def ending(name: str) -> str:
    return next(_ENDING.finditer(name.lower()))[0]


@contextmanager
def staging(incoming: Path) -> Iterator[Path]:
    """A folder that vanishes unless an entry takes it over."""
    folder = Path(mkdtemp(dir=incoming))
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def receive(folder: Path, to_score: bool = False) -> Received:
    """Put the request's fields `data` and `sheet` into the folder."""
    prefix = "new_" * to_score  # one message can name both these files and their study's
    size_limits.check("The upload", "bytes", request.content_length or 0, size_limits.FILE_BYTES)
    with ExitStack() as opened:

        def new_file(*_: Any, **__: Any) -> IO[bytes]:
            return opened.enter_context(NamedTemporaryFile(dir=folder, delete=False))

        files = parse_form_data(
            request.environ,
            new_file,
            max_content_length=size_limits.FILE_BYTES,
            max_form_memory_size=10**6,
            max_form_parts=MOST_FILES,
        )[2]
    data, sheets = _roles(*([*filter(None, files.getlist(name))] for name in ("data", "sheet")))
    received = Received(
        folder,
        [_kept(each, f"{prefix}data") for each in data],
        _kept(sheets[0], f"{prefix}sheet") if sheets else None,
    )
    for unused in folder.glob("tmp*"):
        unused.unlink()
    return received


def _roles(
    dropped: list[FileStorage], sheets: list[FileStorage]
) -> tuple[list[FileStorage], list[FileStorage]]:
    """Of two tables that were dropped together, the smaller is the sample sheet."""
    by_ending = {ending(each.filename or ""): each for each in dropped}
    data = [by_ending[each] for each in _PLINK if each in by_ending]
    data = data or sorted(dropped, key=lambda each: _path(each).stat().st_size)[-1:]
    sheets = sheets + [each for each in dropped if each not in data]
    if len(sheets) > 1:
        raise InputError(
            "These are too many files. Give one data file, or PLINK's .bed, .bim and .fam, and at "
            "most one sample sheet."
        )
    return data, sheets


def _path(file: FileStorage) -> Path:
    return Path(file.stream.name)


def _kept(file: FileStorage, role: str) -> Upload:
    name = re.split(r"[/\\]", file.filename or "")[-1][-LONGEST_NAME:]
    upload = Upload(role + ending(name), printable(name) or role)
    _path(file).rename(_path(file).with_name(upload.stored))
    return upload

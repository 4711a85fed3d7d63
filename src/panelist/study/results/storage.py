"""Writing files so that a crash leaves the old one whole, and reading them with a clear error."""

import json
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from panelist.errors import InputError

FORMAT = 3  # `migrations` has a step from each earlier one


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` once it is complete and on disk."""
    draft = path.with_name(f".partial-{path.name}")
    try:
        yield draft
        with draft.open("ab") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def write_json(path: Path, document: Any, indent: int | None = None) -> None:
    write_text(path, json.dumps(document, indent=indent, allow_nan=False, default=repr) + "\n")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turns whatever a damaged file causes into a message that names it."""
    try:
        yield
    except InputError:
        raise
    except (
        *(OSError, EOFError, BadZipFile, zlib.error),
        *(ValueError, LookupError, TypeError, AttributeError, RecursionError),
    ) as error:
        raise InputError(
            f"{path} is missing or damaged ({type(error).__name__}: {error}). Restore it from a "
            "copy, or repeat the study's command with --overwrite, which reuses the finished work."
        ) from error


def read_json(path: Path) -> Any:
    """A document of a format that this version knows, as it was written."""
    with reading(path):
        document = json.loads(path.read_text(encoding="utf-8"))
        if document["format"] > FORMAT:
            raise InputError(
                f"{path} has format {document['format']}, which a newer panelist wrote; this one "
                f"reads up to format {FORMAT}. Upgrade panelist to open it."
            )
        return document

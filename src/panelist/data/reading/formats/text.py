"""The lines and fields of a text file, compressed or not."""

import bz2
import csv
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from bs4.dammit import EncodingDetector, UnicodeDammit

from panelist.data.reading import size_limits
from panelist.data.reading.options import DataOptions
from panelist.errors import InputError

COMPRESSIONS: dict[str, Callable[..., IO[Any]]] = {
    ".gz": gzip.open,
    ".bgz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}

Row = tuple[int, list[str]]  # a line's number, from 1, and its fields

# Single-byte encodings cannot be told apart by a few accents, so only the commonest is on offer.
_ENCODINGS = ["utf-8", "windows-1252", "latin-1"]  # the last has the bytes that Windows leaves out


def lines(path: Path, options: DataOptions, notes: list[str]) -> Iterator[str]:
    opener = COMPRESSIONS.get(path.suffix.lower(), open)
    most = size_limits.decompressed_bytes(path.stat().st_size)
    number = size = 0
    try:
        with opener(path, "rb") as stream:
            stated = options.encoding or EncodingDetector.strip_byte_order_mark(stream.read(4))[1]
        # Latin-1 passes bytes through, so that the library decodes a line at a time.
        with opener(path, "rt", encoding=stated or "latin-1") as stream:
            while line := stream.readline(size_limits.LINE_CHARACTERS + 1):
                number += 1
                size += len(line)
                size_limits.check(
                    path.name, "characters in a line", len(line), size_limits.LINE_CHARACTERS
                )
                size_limits.check(path.name, "bytes when decompressed", size, most)
                size_limits.check(path.name, "rows", number, size_limits.ROWS)
                if not (stated or line.isascii()):
                    line = _decoded(line.encode("latin-1"), path.name, notes)
                yield line.removeprefix("\ufeff")
    except UnicodeError:
        raise InputError(
            f"{path.name} is not {stated} text after line {number:,}. Name its encoding with "
            "--encoding, such as cp1252, or save it as UTF-8."
        ) from None
    except (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile) as error:
        raise InputError(
            f"{path.name} is cut short or damaged ({error}). Download or compress it again."
        ) from None


def _decoded(line: bytes, file: str, notes: list[str]) -> str:
    decoded = UnicodeDammit(line, user_encodings=_ENCODINGS)
    note = f"{file} was read as {decoded.original_encoding} text; --encoding names another."
    if decoded.original_encoding != "utf-8" and note not in notes:
        notes.append(note)
    return decoded.unicode_markup or ""


def rows(source: Iterable[str], separator: str, file: str) -> Iterator[Row]:
    """The fields of each line. A space as the separator stands for any run of blanks."""
    if separator == " ":
        source = (line.replace("\t", " ").strip() + "\n" for line in source)
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for fields in reader:
            if reader.line_num > line and any(
                field.count(separator) >= max(2, len(fields) - 1) and "\n" in field
                for field in fields
            ):
                raise csv.Error("a quotation mark is not closed")
            yield line, fields
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{file}, line {line:,}: {error}. Check the quotation marks there, and --separator."
        ) from None

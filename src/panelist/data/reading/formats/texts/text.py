"""The lines and fields of a text file, compressed or not."""

import bz2
import csv
import gzip
import io
import lzma
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from bs4.dammit import UnicodeDammit

from panelist.data.reading.formats import size_limits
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
_BLOCK = 2**20


def lines(path: Path, options: DataOptions, notes: list[str], size: int = -1) -> Iterator[str]:
    """Those of the whole file, or of its first `size` bytes."""
    content = unpacked(path, COMPRESSIONS.get(path.suffix.lower(), open), size)
    decoded = UnicodeDammit(content, user_encodings=[options.encoding or "utf-8", *_ENCODINGS])
    whole, encoding = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
    if encoding in _ENCODINGS[1:] and encoding != options.encoding:
        notes.append(f"{path.name} was read as {encoding} text; --encoding names another.")
    del content, decoded
    if "\r" in whole:
        whole = whole.replace("\r\n", "\n").replace("\r", "\n")
    size_limits.check(path.name, "rows", whole.count("\n"), size_limits.ROWS)
    waiting = whole.split("\n")[::-1]  # each line is freed once it is read
    del whole
    longest = max(map(len, waiting))
    size_limits.check(path.name, "characters in a line", longest, size_limits.LINE_CHARACTERS)
    while len(waiting) > 1:
        yield waiting.pop().removeprefix("\ufeff") + "\n"
    yield from filter(None, waiting)


def unpacked(path: Path, opener: Callable[..., IO[Any]], size: int = -1) -> bytes:
    most, content = size_limits.decompressed_bytes(path.stat().st_size), io.BytesIO()
    try:
        with opener(path, "rb") as stream:
            while content.write(stream.read(_BLOCK if size < 0 else size - content.tell())):
                size_limits.check(path.name, "bytes when decompressed", content.tell(), most)
    except (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile) as error:
        raise InputError(
            f"{path.name} is cut short or damaged ({error}). Download or compress it again."
        ) from None
    return content.getvalue()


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

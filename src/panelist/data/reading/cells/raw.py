"""A file's cells, before any column has a role or a kind.

Numbers and text share one float64 matrix: a cell of text is a NaN whose spare bits index a list
of words, and an empty cell is the plain NaN. A table then costs eight bytes a cell whatever it
holds, and is transposed without a copy.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from panelist.arrays import Bools, Floats, Ints
from panelist.data.reading.cells.spelling import clean, number_text

CHUNK_CELLS = 250_000

_EMPTY = np.float64(np.nan).view(np.int64)
_PLAIN_NUMBER = {mark: rf"^-?[0-9]+(\{mark}[0-9]+)?([eE][+-]?[0-9]{{1,2}})?$" for mark in ".,"}


def chunks(count: int, cells_each: int) -> Iterator[slice]:
    """Slices of `count` items, small enough that temporary arrays do not matter."""
    step = max(1, CHUNK_CELLS // max(1, cells_each))
    return (slice(start, min(count, start + step)) for start in range(0, count, step))


def word_codes(cells: Floats) -> Ints:
    """Where in the list of words these cells, which are all NaN, point."""
    return cells.view(np.int64) - _EMPTY


def is_empty(cells: Floats) -> Bools:
    return cells.view(np.int64) == _EMPTY


class Words:
    """The distinct texts of a table."""

    def __init__(self) -> None:
        self.texts = [""]
        self._codes = {"": 0}

    def cells(self, texts: Sequence[str]) -> Floats:
        """Cells that hold these texts as text, even those that look like numbers."""
        codes = []
        for text in map(clean, texts):
            codes.append(self._codes.setdefault(text, len(self.texts)))
            if codes[-1] == len(self.texts):
                self.texts.append(text)
        return (np.array(codes, np.int64) + _EMPTY).view(np.float64)

    def parse(self, texts: list[str], decimal: str | None, verbatim: Bools) -> Floats:
        """Cells that hold plain numbers as numbers, except where `verbatim`."""
        strings = pc.ascii_trim_whitespace(pa.array(texts, pa.large_string()))
        plain = pc.match_substring_regex(strings, _PLAIN_NUMBER[decimal or "."])
        plain = plain.to_numpy(zero_copy_only=False) & ~verbatim
        numbers = strings.filter(plain)
        if decimal == ",":
            numbers = pc.replace_substring(numbers, ",", ".")
        others = strings.filter(~plain).dictionary_encode()
        cells = np.empty(len(texts))
        cells[plain] = numbers.cast(pa.float64()).to_numpy()
        cells[~plain] = self.cells(others.dictionary.to_pylist())[others.indices.to_numpy()]
        return cells

    def spell(self, cells: Floats) -> list[str]:
        return [
            self.texts[code] if number != number else number_text(number)
            for number, code in zip(cells.tolist(), word_codes(cells).tolist(), strict=True)
        ]


@dataclass(eq=False)
class RawTable:
    file: str  # as messages name it
    format: str
    names: list[str]
    cells: Floats  # (columns, rows), in any memory order
    words: Words
    lines: Ints | None = None  # each row's line in the file
    decimal: str | None = None  # the decimal mark, where the file or the user settles it
    ids: list[str] | None = None  # of the samples, once they are known to be the rows
    annotations: "RawTable | None" = None  # what the format says about each sample
    is_matrix: bool = False  # every column is a measurement, whatever its name
    is_genotypes: bool = False  # every cell is a pair of alleles
    is_plink: bool = False  # PLINK's codes hold: 1 is a control and 2 a case
    index_levels: int = 0  # how many of the first columns were a pandas index
    copies: dict[int, str] = field(default_factory=dict)  # the first names of renamed duplicates
    labels: dict[str, str] = field(default_factory=dict)  # a gene or the like, by column name
    above: list[list[str]] = field(default_factory=list)  # the rows skipped above the header
    reading: dict[str, str | int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of_texts(cls, file: str, columns: Sequence[tuple[str, Sequence[str]]]) -> Self:
        words = Words()
        cells = np.array([words.cells(texts) for _, texts in columns])
        return cls(file, "text", [clean(name) for name, _ in columns], cells, words)

    @property
    def rows(self) -> int:
        return int(self.cells.shape[1])

    def texts(self, column: int) -> list[str]:
        return self.words.spell(self.cells[column])

    def drop(self, columns: Sequence[int]) -> list[str]:
        """Take these columns out, and return their names."""
        dropped = [self.names[at] for at in columns]
        self.names = [self.names[at] for at in np.delete(np.arange(len(self.names)), columns)]
        self.cells = np.delete(self.cells, columns, axis=0)
        return dropped

    def aligned(self, rows: Ints) -> Self:
        """A copy with these rows, in which row -1 is empty."""
        cells = self.cells[:, rows]
        cells[:, rows < 0] = np.nan
        return replace(self, cells=cells, lines=None if self.lines is None else self.lines[rows])

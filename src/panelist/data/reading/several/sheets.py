"""Lays out each data file with the sample sheets that describe it."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from os import PathLike, fspath
from typing import Any

import numpy as np

from panelist.data.reading.cells.raw import RawTable
from panelist.data.reading.formats import load_sheet
from panelist.data.reading.layout import names
from panelist.data.reading.layout.joining import NoSharedIdsError, Pairing, joined
from panelist.data.reading.layout.tables import Layout, lay_out
from panelist.data.reading.options import DATA_OPTIONS, DataOptions, listed
from panelist.data.reading.several.merging import Piece, merged
from panelist.data.wording import listing, together
from panelist.errors import InputError, Stop

# Among several files, these are meant for those that they fit.
_OF_ONE_FILE = ["id", "sheet", "samples_sheet", "quantity", "orientation", "header"]
_OF_ONE_FILE += ["long_sample", "long_feature", "long_value"]


class Reader:
    """Reads the files of one study, and keeps account of what fitted which."""

    def __init__(
        self, sources: Sequence[Any], options: DataOptions, expected: Collection[str]
    ) -> None:
        self.sources, self.options, self.expected = sources, options, expected
        self.sheets = listed(options.samples)
        self.pairings: list[dict[int, Pairing]] = [{} for _ in sources]  # by the sheet's number
        self._refusals: dict[int, InputError] = {}  # why a sheet did not fit
        self._misfits: dict[int, InputError] = {}  # why a file was read without some options

    def layouts(self) -> list[Layout]:
        found = [self._described(at) for at in range(len(self.sources))]
        if len(self._misfits) == len(found):
            raise self._misfits[0]
        for number in range(len(self.sheets)):
            if not any(number in own for own in self.pairings):
                raise self._refusals.get(number) or InputError(
                    f"Sample sheet {number + 1} repeats the ids of another, and goes with no data "
                    "file. Give one sheet for each file, in the same order."
                )
        return found

    def guided(self, at: int, ids: list[str]) -> Layout | None:
        """A file without a sheet or an outcome shows its samples only by another file's ids."""
        with suppress(NoSharedIdsError):
            guide = RawTable.of_texts("the other files", [("sample", [*dict.fromkeys(ids)])])
            layout = self._laid_out(at, None, guide)
            notes = [note for note in layout.notes if guide.file not in note]
            del layout.reading["samples"]
            return replace(layout, tables=layout.tables[:-1], notes=notes)
        return None

    def _laid_out(self, at: int, sheet: Any, guide: RawTable | None = None) -> Layout:
        options = replace(self.options, samples=sheet, samples_sheet=None)
        if sheet is not None:
            options = replace(options, samples_sheet=self.options.samples_sheet)
        try:
            return lay_out(self.sources[at], options, self.expected, guide)
        except InputError as error:
            given = [name for name in _OF_ONE_FILE if getattr(options, name)]
            if isinstance(error, Stop) or len(self.sources) == 1:
                raise
            for dropped in [*([name] for name in given), *[given] * (len(given) > 1)]:
                with suppress(InputError):
                    fewer = replace(options, **dict.fromkeys(dropped))  # type: ignore[arg-type]
                    layout = lay_out(self.sources[at], fewer, self.expected, guide)
                    flags = " and ".join(DATA_OPTIONS[name].flag for name in dropped)
                    layout.notes.append(f"{layout.file} was read without {flags}, as it must be.")
                    self._misfits[at] = error
                    return layout
            raise

    def _described(self, at: int, first: int | None = None) -> Layout:
        source = self.sources[at]
        likeness = [self._likeness(source, sheet) for sheet in self.sheets]
        order = sorted(range(len(likeness)), key=lambda n: (n != first, -likeness[n], n != at))
        while order:
            try:
                layout = self._laid_out(at, self.sheets[own := order.pop(0)])
                break
            except NoSharedIdsError as error:
                self._refusals[own] = error
        else:
            return self._laid_out(at, None)
        self.pairings[at] = pairings = {own: layout.pairings[0]}
        if len(self.sheets) > 1 or len(self.sources) > 1:
            layout.notes = [note for note in layout.notes if note not in pairings[own].unmatched]
        for number in order:
            notes: list[str] = []
            if not (other := self._joined(number, layout, notes)):
                continue
            if len(self.sheets) == len(self.sources) and self._are_rivals(pairings[own], other):
                is_closer = _unmatched(other) < _unmatched(pairings[own])
                if first is None and is_closer and likeness[number] == likeness[own]:
                    return self._described(at, number)
                continue
            pairings[number] = other
            layout.tables.append(other.sheet.aligned(other.rows))
            layout.notes += other.sheet.notes + notes
        if len(self.sheets) > 1 and len(self.sources) > 1:
            described = together(each.sheet.file for each in pairings.values())
            layout.notes.append(f"The samples of {layout.file} are described by {described}.")
        return layout

    def _joined(self, number: int, layout: Layout, notes: list[str]) -> Pairing | None:
        """By the samples' ids or, as a sheet of patients is, by a column of another sheet."""
        options, data = replace(self.options, samples=self.sheets[number]), layout.tables[0]
        sheet = load_sheet(self.sheets[number], options, data)
        names.tell_apart(sheet)
        keys = [layout.ids if layout.has_ids else None] + [
            [next(filter(None, row), "") for row in zip(*columns, strict=True)]
            for name in filter(names.may_identify, sheet.names)
            if (columns := [x.texts(x.names.index(name)) for x in layout.tables if name in x.names])
            if name != layout.reading["id"]
        ]
        # Patients numbered from 1 would fit samples numbered from 1 as well.
        is_of_samples = any(map(names.SAMPLE.fullmatch, sheet.names))
        for ids in keys if is_of_samples or layout.reading["id"] in sheet.names else keys[::-1]:
            try:
                return joined(sheet, data, ids, layout.rows, options, notes)
            except NoSharedIdsError as error:
                self._refusals.setdefault(number, error)
        return None

    def _are_rivals(self, one: Pairing, other: Pairing) -> bool:
        """Whether two sheets say the same kind of thing about the same ids."""
        asked, sheets = self.options.outcome_columns, (one.sheet, other.sheet)
        is_alike = set(one.sheet.names) == set(other.sheet.names) or (
            bool(asked) and all(names.position(asked[0], each.names) is not None for each in sheets)
        )
        return is_alike and bool(np.mean(one.rows[other.rows >= 0] >= 0) > 0.5)

    def _likeness(self, source: Any, sheet: Any) -> int:
        """How many words their paths share that no other data file has."""
        others = [_words(each) for each in self.sources if each is not source]
        return len(_words(source).difference(*others) & _words(sheet))

    def left_over(self, about: RawTable, notes: list[str]) -> RawTable | None:
        """The rows of the sheets that fit no sample of any file, in the columns of `about`."""
        pieces, count = [], 0
        for number in range(len(self.sheets)):
            first, *others = (own[number] for own in self.pairings if number in own)
            rows = np.setdiff1d(first.unused, np.hstack([first.rows, *(x.rows for x in others)]))
            if len(rows):
                notes.append(
                    f"Samples of {first.sheet.file} that are in no data file ({len(rows):,}): "
                    f"{listing([first.ids[row] for row in rows], 20)}."
                )
                names.tell_apart(first.sheet)
                pieces.append(Piece(first.sheet, rows, count + np.arange(len(rows))))
                count += len(rows)
        file = together(each.table.file for each in pieces) if pieces else None
        return merged(file, about.names, pieces, count) if file else None


def _unmatched(pairing: Pairing) -> int:
    return len(pairing.unused) + int((pairing.rows < 0).sum())


def _words(source: Any) -> set[str]:
    if not isinstance(source, str | PathLike):
        return set()
    path = re.sub(r"(\.[a-zA-Z]\w*)+$", "", fspath(source))
    return set(re.findall(r"[^\W\d_]+|\d+", path.lower()))

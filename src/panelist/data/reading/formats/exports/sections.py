"""Finds an export's table among the other lines of its file."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from panelist.data.reading.formats.exports.catalogue import EXPORTS
from panelist.data.reading.formats.exports.description import Export, Section
from panelist.data.reading.formats.texts.text import Row
from panelist.errors import InputError

_JUDGED_CHARACTERS = 2000
_FEWEST_SUBJECTS = 4  # with fewer, the field holds a species or a group
_AS_TABS = str.maketrans({"\xa0": " ", ",": "\t", ";": "\t", '"': None, "\n": None})
_PADDING = re.compile(r"(?<![^\t]) +| +(?![^\t])")


@dataclass(frozen=True)
class Place:
    """Positions among a file's lines, from 0."""

    export: Export
    above: list[int]
    headings: int | None
    header: int
    end: int
    note: str
    subject_of: dict[str, str]

    @property
    def lines(self) -> set[int]:
        headings = [] if self.headings is None else [self.headings]
        return {*self.above, *headings, *range(self.header, self.end)}

    def split(self, rows: Iterable[Row], numbers: Sequence[int]) -> tuple[Row, list[Row]]:
        """The header and the body, from rows whose lines bear these numbers."""
        fields = dict(rows)
        names = fields[numbers[self.header]]
        if self.headings is not None:
            pairs = zip_longest(names, fields[numbers[self.headings]], fillvalue="")
            names = [
                heading if at and heading.strip() else name
                for at, (name, heading) in enumerate(pairs)
            ]
        body = [numbers[at] for at in (*self.above, *range(self.header + 1, self.end))]
        found = [(at, fields[at]) for at in body if at in fields]
        if len(set(self.subject_of.values())) >= _FEWEST_SUBJECTS:
            subjects = [self.subject_of.get(name.strip(), "") for name in names[1:]]
            found.insert(0, (numbers[self.header], ["Subject", *subjects]))
        return (numbers[self.header], names), found


def _with_tabs(line: str) -> str:
    return _PADDING.sub("", line[:_JUDGED_CHARACTERS].translate(_AS_TABS))


def signed(first_lines: Iterable[str]) -> Export | None:
    """The export whose sign is among these lines."""
    lines = list(map(_with_tabs, first_lines))
    return next(
        (each for each in EXPORTS if each.section and _first(each.section.sign, lines) is not None),
        None,
    )


def _first(start: str, lines: Sequence[str], first: int = 0) -> int | None:
    matches = re.compile(start or "(?!)", re.IGNORECASE).match
    return next((at for at in range(first, len(lines)) if matches(lines[at])), None)


def locate(file: str, export: Export, all_lines: Iterable[str]) -> Place | None:
    """Where the table is; nowhere if the file only resembles the export."""
    if export.refusal:
        raise InputError(f"{file} ({export.name}) {export.refusal}")
    section, lines = export.section or Section(""), list(map(_with_tabs, all_lines))
    starts = [at for start in section.starts if (at := _first(start, lines)) is not None]
    first = starts[0] + 1 if starts else 0
    header = _first(section.header, lines, first)
    if section.starts and (not starts or header is None):
        raise InputError(
            f"{file} starts as {export.name} files do, but holds no table of measurements. Check "
            "that it is whole, and that the results are not in a file of their own."
        )
    if header is None:
        return None
    end = _first(section.end, lines, header + 1)
    if end is None and section.must_end:
        raise InputError(f"{file} stops before the end of its table. Download it again.")
    end = end or len(lines)
    above = [at for at in range(first, header) if section.keeps_above and lines[at][:1] == "\t"]
    block = f", after {' '.join(lines[first - 1].split())!r}" if len(section.starts) > 1 else ""
    note = f"The table of {file} is lines {header + 1:,} to {end:,}{block}; no other was read."
    headings = _first(section.headings, lines[:header], first)
    pairs = filter(None, map(re.compile(section.subjects or "(?!)").match, lines[:first]))
    return Place(export, above, headings, header, end, note, {pair[2]: pair[1] for pair in pairs})

"""One of several data files, under the name of its cohort or block."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from panelist.data.reading.cells.raw import RawTable
from panelist.data.reading.layout import names
from panelist.data.reading.layout.tables import Layout
from panelist.data.reading.options import DataOptions
from panelist.data.reading.several.merging import keys_of, named_by
from panelist.errors import InputError

_ENDINGS = re.compile(r"(?i)(?<=.)(\.[a-z][a-z0-9]{1,7})?(\.(gz|bz2|xz|zst))?$")


@dataclass(eq=False)
class Member:
    name: str
    layout: Layout
    # For each sample, the sheets and their rows that describe it.
    described: list[frozenset[tuple[int, int]]] = field(default_factory=list)

    @property
    def file(self) -> str:
        return self.layout.file

    @property
    def ids(self) -> list[str]:
        return [self.layout.ids[row] for row in self.layout.rows]

    def features(self, options: DataOptions) -> list[str]:
        layout = self.layout
        columns = [name for table in layout.tables[: layout.measured] for name in table.names]
        roles = named_by(options, columns)
        return [
            x for at, x in enumerate(columns) if at not in layout.bookkeeping and x not in roles
        ]

    def place(self, name: str) -> tuple[RawTable, int] | None:
        for table in reversed(self.layout.tables):
            if (column := names.position(name, table.names)) is not None:
                return table, column
        return None

    def keys(self, name: str) -> list[str]:
        """Each sample's value in a column, which is a gap if there is no such column."""
        place = self.place(name)
        return keys_of(*place, self.layout.rows) if place else [""] * len(self.layout.rows)

    def outcomes(self, options: DataOptions) -> list[list[str]]:
        last = self.layout.tables[-1]
        asked = options.outcome_columns or last.names[:1] * (last.format == "CLS")
        return [self.keys(name) for name in asked]


def names_of(sources: Sequence[Any]) -> list[tuple[str, str]]:
    """Each source's short name, and its name in messages. Namesakes go by their folders."""
    paths = [
        Path(each).expanduser().absolute() if isinstance(each, str | PathLike) else None
        for each in sources
    ]
    for real, count in Counter(each.resolve() for each in paths if each).items():
        if count > 1:
            raise InputError(f"{real.name} is given twice. Name each data file once.")
    stems = Counter(_ENDINGS.sub("", path.name) for path in paths if path)
    found = []
    for number, path in enumerate(paths, 1):
        if path is None:
            found.append((f"table {number}", f"table {number}"))
        elif stems[stem := _ENDINGS.sub("", path.name)] == 1:
            found.append((stem, path.name))
        elif sum(bool(each and each.parent == path.parent) for each in paths) == 1:
            found.append((path.parent.name, f"{path.parent.name}/{path.name}"))
        else:
            found.append((f"{path.parent.name}/{path.name}",) * 2)
    counts = Counter(name for name, _ in found)
    return [
        (name if counts[name] == 1 else f"{name} {number}", file)
        for number, (name, file) in enumerate(found, 1)
    ]

"""Files of different samples become one table, in which each is a cohort."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from panelist.data.reading import patterns
from panelist.data.reading.cells.raw import RawTable
from panelist.data.reading.layout.matching import match_names
from panelist.data.reading.layout.tables import Layout
from panelist.data.reading.options import DataOptions
from panelist.data.reading.rows.where import tested
from panelist.data.reading.several.labels import spell_alike
from panelist.data.reading.several.member import Member
from panelist.data.reading.several.merging import Piece, is_record, merged, named_by
from panelist.data.reading.several.people import tell_people_apart
from panelist.data.wording import counted, listing, quoted, together
from panelist.errors import InputError, Stop

COHORT = "cohort"


def stacked(members: Sequence[Member], options: DataOptions, expected: Collection[str]) -> Layout:
    """A model's `expected` columns must be in every file."""
    notes: list[str] = []
    _name_alike(members, notes)
    layouts = [each.layout for each in members]
    shared = [_shared(layouts, index) for index in range(layouts[0].measured)]
    in_all = {name for own in shared for name in own}
    _require_columns(members, options, expected, in_all)
    used = in_all.intersection(expected) if expected else in_all
    if stops := spell_alike(members, used, options, notes):
        raise Stop.together(stops)
    tell_people_apart(members, options, notes)

    starts = np.cumsum([0, *(len(each.rows) for each in layouts)]).tolist()
    count = starts.pop()

    def pieces(tables: slice) -> list[Piece]:
        return [
            Piece(table, each.rows, start + np.arange(len(each.rows)))
            for each, start in zip(layouts, starts, strict=True)
            for table in each.tables[tables]
        ]

    tables = [_block(own, pieces(slice(at, at + 1)), count) for at, own in enumerate(shared)]
    described = _descriptions(layouts, options, in_all)
    cohort = COHORT if COHORT not in {*described, *in_all} else "cohort (file)"
    files = [each.name for each in members for _ in each.layout.rows]
    last = Piece(RawTable.of_texts("", [(cohort, files)]), np.arange(count), np.arange(count))
    about = merged("", [*described, cohort], [last, *pieces(slice(None))], count)
    about.file = together(each.tables[-1].file for each in layouts)
    idle = {each.tables[0].names[at] for each in layouts for at in each.bookkeeping}
    reading = _agreed([each.reading for each in layouts])
    reading["id"] = reading.get("id") or (
        "the files' own" if any(x.has_ids for x in layouts) else None
    )
    for key in ("format", "orientation"):
        reading[key] = together(each.reading[key] for each in layouts)
    lost = {each: [x for x in each.features(options) if x not in in_all] for each in members}
    reading["features_lost"] = {each.name: len(own) for each, own in lost.items()}
    notes[:0] = _notes(members, lost, len(members[0].features(options)) - len(lost[members[0]]))
    return Layout(
        [*tables, about],
        [sample for each in members for sample in each.ids],
        np.arange(count),
        {at for at, name in enumerate(shared[0]) if name in idle},
        reading,
        None,
        notes,
        blocks=layouts[0].blocks,
        cohort=cohort,
    )


def _name_alike(members: Sequence[Member], notes: list[str]) -> None:
    """Give the columns of each file the spelling of those before it."""
    known: dict[str, None] = {}
    for each in members:
        own = {name: None for table in each.layout.tables for name in table.names}
        for match in match_names(known, own):
            usual = {other: name for name, other in match.pairs.items()}
            for table in each.layout.tables:
                table.names = [usual.get(name, name) for name in table.names]
            each.layout.reading["id"] = usual.get(x := each.layout.reading["id"], x)
            notes.append(f"Columns of {each.file} go by names that differ {match.shown()}.")
        known |= {name: None for table in each.layout.tables for name in table.names}


def _shared(layouts: Sequence[Layout], index: int) -> list[str]:
    first, *others = (each.tables[index].names for each in layouts)
    common = set(first).intersection(*others)
    return [name for name in first if name in common]


def _require_columns(
    members: Sequence[Member], options: DataOptions, expected: Collection[str], in_all: set[str]
) -> None:
    """A column that one cohort lacks would be a gap in all of its samples."""
    columns = {name for each in members for table in each.layout.tables for name in table.names}
    asked = {
        *options.outcome_columns,
        *filter(None, [options.cohort, options.entry, options.matched]),
    }
    asked |= patterns.matched_by(options.covariate, columns)
    for name in sorted(asked):
        having = [each for each in members if each.place(name)]
        for each in (each for each in members if having and each not in having):
            raise InputError(
                f"{each.file} has no column {quoted(name)}, which {having[0].file} has. Give it "
                "that name in every file, or add a sample sheet that has it with --samples."
            )
    if not expected and not any(name in in_all for name in members[0].features(options)):
        raise InputError(
            f"No feature is in all of {together(each.file for each in members)}, so they cannot "
            "be stacked. Name the features alike, or leave a file out."
        )


def _block(shared: list[str], pieces: list[Piece], count: int) -> RawTable:
    own = [each.table for each in pieces]
    has_lines = all(each.lines is not None for each in own)
    return replace(
        merged(together(each.file for each in own), shared, pieces, count),
        lines=np.hstack([x.table.lines[x.rows] for x in pieces]) if has_lines else None,  # type: ignore[index]
        is_matrix=all(each.is_matrix for each in own),
        is_genotypes=all(each.is_genotypes for each in own),
        labels={name: label for each in reversed(own) for name, label in each.labels.items()},
        copies={
            at: first
            for name, first in ((x.names[at], first) for x in own for at, first in x.copies.items())
            for at in [shared.index(name) if name in shared else None]
            if at is not None
        },
        reading=_agreed([each.reading for each in own]),
    )


def _descriptions(layouts: Sequence[Layout], options: DataOptions, in_all: set[str]) -> list[str]:
    """The columns of the sheets, and those that are no features and that only some files have."""
    found = [
        x
        for each in layouts
        for table in each.tables[: each.measured - 1 : -1]
        for x in table.names
    ]
    for table in (table for each in layouts for table in each.tables[: each.measured]):
        named = named_by(options, table.names) | {*options.keep} | tested(options, table.names)
        found += [
            name
            for at, name in enumerate(table.names)
            if name not in in_all and (name in named or is_record(table, at))
        ]
    return [*dict.fromkeys(found)]


def _agreed(readings: Sequence[dict[str, Any]]) -> dict[str, Any]:
    first, *others = readings
    return {key: x for key, x in first.items() if all(each.get(key) == x for each in others)}


def _notes(members: Sequence[Member], lost: dict[Member, list[str]], shared: int) -> list[str]:
    sizes = ", ".join(f"{quoted(each.name)} ({len(each.ids):,})" for each in members)
    return [
        f"The files were stacked, and each is a cohort: {sizes}. They share "
        f"{counted(shared, 'column')}."
    ] + [
        f"{each.file} lost {len(own):,} of its {len(own) + shared:,} columns, which another file "
        f"lacks: {listing(own)}."
        for each, own in lost.items()
        if own
    ]

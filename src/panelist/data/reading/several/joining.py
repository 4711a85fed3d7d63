"""Files of the same samples become tables with the same rows, and each is a block."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from panelist.arrays import Ints
from panelist.data.reading.cells.raw import RawTable
from panelist.data.reading.cells.spelling import label_key
from panelist.data.reading.layout.matching import match_ids, nearest
from panelist.data.reading.layout.tables import Layout
from panelist.data.reading.options import DataOptions
from panelist.data.reading.several.labels import spell_alike
from panelist.data.reading.several.member import Member
from panelist.data.reading.several.merging import Piece, keys_of, merged, named_by
from panelist.data.wording import listing, quoted, together
from panelist.errors import InputError, Stop

_FEWEST_VALUES = 2  # a column that is the same in all samples agrees with any other


def as_spelled_in(known: Sequence[Member], member: Member, notes: list[str]) -> list[str]:
    """The member's ids as other files have them: by a row of a sheet, or under one rewrite."""
    theirs = [sample for each in known for sample in each.ids]
    rows = [rows for each in known for rows in each.described]
    owners = {row: set[str]() for own in rows for row in own}
    for sample, own in zip(theirs, rows, strict=True):
        for row in own:
            owners[row].add(sample)
    # A row that describes several samples is a patient's, and says nothing of which is which.
    uses = Counter(
        row for _, own in {*zip(member.ids, member.described, strict=True)} for row in own
    )
    single = {row: min(own) for row, own in owners.items() if len(own) == 1 and uses[row] == 1}
    spelled = set(theirs)
    ids = [
        x if x in spelled else next((single[row] for row in sorted(own) if row in single), x)
        for x, own in zip(member.ids, member.described, strict=True)
    ]
    if (match := match_ids(ids, theirs)).pairs:
        notes.append(f"Ids of {member.file} were joined to others that differ {match.shown()}.")
    return [match.pairs.get(sample, sample) for sample in ids]


def joined(members: Sequence[Member], options: DataOptions, expected: Collection[str]) -> Layout:
    """A sample that a file lacks has gaps there. A lone member is joined to its sheets."""
    notes: list[str] = []
    if stops := spell_alike(members, (), options, notes):
        raise Stop.together(stops)
    ids, rows = _rows(members, options, notes)
    pieces = [
        Piece(table, own[own >= 0], np.flatnonzero(own >= 0))
        for each, own in zip(members, rows, strict=True)
        for table in each.layout.tables
    ]
    columns = {name for each in pieces for name in each.table.names}
    roles = named_by(options, columns)
    _spell_roles_alike(pieces, roles)
    _require_agreement(pieces, named_by(options, {x for p in pieces for x in p.table.names}), ids)
    if len(members) == 1:
        layout = members[0].layout
        data = layout.tables[0].aligned(rows[0])
        tables, blocks, bookkeeping = [data], [], layout.bookkeeping
    else:
        tables = _blocks(members, rows, options, expected, notes)
        blocks = [each.name for each, own in zip(members, tables, strict=True) if own.names]
        tables, bookkeeping = [each for each in tables if each.names], set()
        sizes = ", ".join(
            f"{quoted(x)} ({len(t.names):,})" for x, t in zip(blocks, tables, strict=True)
        )
        notes.insert(0, f"The files were joined by their ids, and each is a block: {sizes}.")
    if not tables:
        raise InputError(f"{together(each.file for each in members)} hold nothing but ids.")
    described = [name for each in members for x in each.layout.tables[:0:-1] for name in x.names]
    for each in members if len(members) > 1 else ():
        data, named = each.layout.tables[0], named_by(options, each.layout.tables[0].names)
        described += [x for x in data.names if x in named or x == each.layout.reading["id"]]
    about = merged("", [*dict.fromkeys(described)], pieces, len(ids))
    sheets = [table.file for each in members for table in each.layout.tables[1:]]
    about.file = together(sheets or [each.file for each in members])
    reading = dict(members[0].layout.reading)
    for key in ("format", "orientation"):
        reading[key] = together(each.layout.reading[key] for each in members)
    if any(each.layout.has_ids for each in members):
        reading["id"] = reading["id"] or "the files' own"
    everyone = np.arange(len(ids))
    tables += [about] * bool(about.names)
    return Layout(tables, ids, everyone, bookkeeping, reading, None, notes, blocks=blocks)


def _rows(
    members: Sequence[Member], options: DataOptions, notes: list[str]
) -> tuple[list[str], list[Ints]]:
    """The ids of all files, and each file's row for them, or -1."""
    _require_ids(members, options)
    for at, each in enumerate(members[1:], 1):
        spelled = as_spelled_in(members[:at], each, notes)
        for row, sample in zip(each.layout.rows, spelled, strict=True):
            each.layout.ids[row] = sample
    # A sample that one file has several times, as replicates, has its one row of another in each.
    repeating = [each for each in members if len(set(each.ids)) < len(each.ids)]
    for one, other in combinations(repeating, 2):
        if one.ids != other.ids:
            twice = [sample for sample, count in Counter(other.ids).items() if count > 1]
            raise InputError(
                f"Ids repeat in both {one.file} and {other.file} ({listing(twice, 3)}), so their "
                "rows cannot be paired. Give each sample an id of its own, or name one with --id."
            )
    ids = (repeating or members)[0].ids
    known = set(ids)
    ids += dict.fromkeys(x for each in members for x in each.ids if x not in known)
    rows = []
    for each in members:
        row_of = dict(zip(each.ids, each.layout.rows.tolist(), strict=True))
        rows.append(np.array([row_of.get(sample, -1) for sample in ids]))
        if each in repeating:
            rows[-1][: len(each.ids)] = each.layout.rows
        others = {sample for other in members if other is not each for sample in other.ids}
        if others and others.isdisjoint(row_of):
            raise InputError(
                f"No id of {each.file} ({listing(each.ids, 3)}) is in another file, so they cannot "
                f"be joined.{nearest(each.ids, others)} Make them equal, or name their column "
                "with --id."
            )
        if absent := [sample for sample in ids if sample not in row_of]:
            notes.append(f"Samples that {each.file} lacks ({len(absent):,}): {listing(absent)}.")
    return ids, rows


def _require_ids(members: Sequence[Member], options: DataOptions) -> None:
    """Only the user can say that rows without ids stand in the same order."""
    unnamed = [each for each in members if not each.layout.has_ids]
    in_order = len(unnamed) == len(members) and len({len(each.ids) for each in members}) == 1
    if unnamed and len(members) > 1 and not (in_order and options.combine):
        raise InputError(
            f"{unnamed[0].file} has no sample ids by which to join it. Add a column of them, or "
            "name it with --id."
        )


def _spell_roles_alike(pieces: Sequence[Piece], roles: set[str]) -> None:
    usual = {label_key(name): name for name in sorted(roles)}
    for table in (each.table for each in pieces):
        if len(own := roles.intersection(table.names)) == len({*map(label_key, own)}):
            table.names = [usual[label_key(x)] if x in own else x for x in table.names]


def _require_agreement(pieces: Sequence[Piece], roles: set[str], ids: list[str]) -> None:
    for name in sorted(roles):
        said: dict[int, tuple[str, str]] = {}
        for each in (each for each in pieces if name in each.table.names):
            keys = keys_of(each.table, each.table.names.index(name), each.rows)
            for place, key in zip(each.places.tolist(), keys, strict=True):
                if key and (earlier := said.setdefault(place, (key, each.table.file)))[0] != key:
                    raise InputError(
                        f"{quoted(name)} of the sample {quoted(ids[place])} is "
                        f"{quoted(earlier[0])} in {earlier[1]}, but {quoted(key)} in "
                        f"{each.table.file}. Correct one, or take the column out of one file. If "
                        "these are different people, give each its own id."
                    )


def _blocks(
    members: Sequence[Member],
    rows: Sequence[Ints],
    options: DataOptions,
    expected: Collection[str],
    notes: list[str],
) -> list[RawTable]:
    """Each file's features. One that several have counts once if they agree on it."""
    tables: list[RawTable] = []
    for each, own in zip(members, rows, strict=True):
        data, features = each.layout.tables[0], set(each.features(options))
        kept = [at for at, name in enumerate(data.names) if name in features]
        tables.append(_with_columns(data, kept).aligned(own))
    owners = Counter(name for table in tables for name in table.names)
    places = [{name: at for at, name in enumerate(table.names)} for table in tables]
    differing, repeated = set(), {}
    for name in (name for name, count in owners.items() if count > 1):
        first, *others = (at for at, own in enumerate(places) if name in own)
        columns = [(tables[at], places[at][name]) for at in (first, *others)]
        if all(are_equal(columns[0], other) for other in columns[1:]):
            repeated[name] = first
        else:
            differing.add(name)
    if repeated:
        notes.append(f"Columns that several files repeat count once: {listing(repeated)}.")
    if differing:
        notes.append(
            f"Columns that several files have with different values ({len(differing):,}) got "
            f"their file's name in brackets: {listing(sorted(differing))}."
        )
    studied = {found[1] for name in expected if (found := re.search(r" \(([^()]+)\)$", name))}
    for at, each in enumerate(members):
        kept = [place for name, place in places[at].items() if repeated.get(name, at) == at]
        tables[at] = table = _with_columns(tables[at], kept)
        block = _as_studied(each.name, studied)
        marked = {x: f"{x} ({block})" for x in table.names}
        marked = {x: new for x, new in marked.items() if x in differing or new in expected}
        table.names = [marked.get(name, name) for name in table.names]
        table.labels = {marked.get(name, name): label for name, label in table.labels.items()}
    return tables


def _as_studied(name: str, blocks: Collection[str]) -> str:
    """The study's name for a block, which a new file may hold as words: rna in new_rna."""
    own = f" {' '.join(re.findall(r'[a-z0-9]+', name.lower()))} "
    fitting = [x for x in blocks if f" {' '.join(re.findall(r'[a-z0-9]+', x.lower()))} " in own]
    return fitting[0] if len(fitting) == 1 else name


def are_equal(one: tuple[RawTable, int], other: tuple[RawTable, int]) -> bool:
    """Whether two columns of the same rows say the same wherever both have a value."""
    first, second = (table.cells[column] for table, column in (one, other))
    both = np.isfinite(first) & np.isfinite(second)
    if (first[both] != second[both]).any():
        return False
    everyone = np.arange(len(first))
    pairs = [
        x for x in zip(keys_of(*one, everyone), keys_of(*other, everyone), strict=True) if all(x)
    ]
    return len(set(pairs)) >= _FEWEST_VALUES and all(a == b for a, b in pairs)


def _with_columns(table: RawTable, kept: list[int]) -> RawTable:
    if len(kept) == len(table.names):
        return table
    copies = {new: table.copies[old] for new, old in enumerate(kept) if old in table.copies}
    names = [table.names[at] for at in kept]
    return replace(table, names=names, cells=table.cells[kept], copies=copies, index_levels=0)

"""From any number of data files and sample sheets to one `Layout`."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from panelist.data.reading.cells import gaps
from panelist.data.reading.layout.partners import with_partner
from panelist.data.reading.layout.tables import Layout
from panelist.data.reading.options import DATA_OPTIONS, DataOptions, listed
from panelist.data.reading.rows.where import narrowed
from panelist.data.reading.several.joining import as_spelled_in, joined
from panelist.data.reading.several.labels import relabel
from panelist.data.reading.several.member import Member, names_of
from panelist.data.reading.several.relation import JOIN, STACK, relation, unrelated
from panelist.data.reading.several.sheets import Reader
from panelist.data.reading.several.stacking import stacked
from panelist.data.wording import together
from panelist.errors import InputError


def lay_out_files(data: Any, options: DataOptions, expected: Collection[str] = ()) -> Layout:
    """With the rows that pass --where. `expected` are the features that a model needs."""
    layout = _combined(data, options, expected)
    layout.notes += gaps.blank_named(layout.tables, options)
    layout = narrowed(layout, options, is_new=bool(expected))
    if layout.cohort and options.where:
        table, column = layout.column("--cohort", layout.cohort)
        layout.cohort = (
            layout.cohort
            if len({*table.words.spell(table.cells[column][layout.rows])}) > 1
            else None
        )
    return layout


def _combined(data: Any, options: DataOptions, expected: Collection[str]) -> Layout:
    sources = listed(data) or [data]
    for name in ("combine", "same_id", "relabel", "as_written") if len(sources) == 1 else ():
        if getattr(options, name):
            raise InputError(f"{DATA_OPTIONS[name].flag} has no effect with one data file.")
    if len(sources) == 1 and len(listed(options.samples)) < 2:
        return with_partner(sources[0], options, expected)
    if options.outcome is not None and options.outcome_column is None:
        raise InputError("With several files, the outcome must be the name of a column.")
    reader, notes = Reader(sources, options, expected), list[str]()
    members = _members(reader)
    relabel(members, options, notes)
    notes += [note for each in members for note in _own_notes(each, len(members))]
    cohorts = _cohorts(members, options)
    if len(cohorts) == 1:
        layout = joined(members, options, expected)
    else:
        wholes = [_whole(each, options, expected, notes) for each in cohorts]
        layout = stacked(wholes, options, expected)
    layout.notes += notes
    layout.left_over = reader.left_over(layout.tables[-1], layout.notes)
    sheets = [x.sheet.file for own in reader.pairings for x in own.values()]
    layout.reading["files"] = [*dict.fromkeys([*(each.file for each in members), *sheets])]
    layout.reading |= {"samples": together(sheets)} if sheets else {}
    layout.reading |= {"combined": STACK if layout.cohort else JOIN} if len(members) > 1 else {}
    return layout


def _members(reader: Reader) -> list[Member]:
    options, called, members = reader.options, names_of(reader.sources), []
    for (name, _), layout, own in zip(called, reader.layouts(), reader.pairings, strict=True):
        described = [
            frozenset((n, int(x.rows[row])) for n, x in own.items() if x.rows[row] >= 0)
            for row in layout.rows
        ]
        members.append(Member(name, layout, described))

    def certainty(each: Member) -> tuple[bool, bool, int, int]:
        has_outcome = any(map(any, each.outcomes(options)))
        known = sum(name in reader.expected for name in each.layout.tables[0].names)
        return has_outcome, any(each.described), known, -len(each.layout.tables[0].names)

    surest = max(members, key=certainty)
    for at, each in enumerate(members):
        if each is surest or any(certainty(each)[:2]) or not surest.layout.has_ids:
            continue
        is_paired = each.layout.has_ids and {*surest.ids} & {*as_spelled_in([surest], each, [])}
        if not is_paired and (guided := reader.guided(at, surest.ids)):
            members[at] = Member(each.name, guided, [frozenset()] * len(guided.rows))
    for each, (_, file) in zip(members, called, strict=True) if len(members) > 1 else ():
        own_name = each.layout.tables[0].file
        for table in each.layout.tables:
            table.file = file if table.file == own_name else table.file
    return members


def _own_notes(member: Member, files: int) -> list[str]:
    is_clear = files == 1
    return [
        note if is_clear or member.file in note else f"{member.file}: {note}"
        for note in member.layout.notes
    ]


def _cohorts(members: Sequence[Member], options: DataOptions) -> list[list[Member]]:
    """The files of each set of samples, in the same order of assays."""
    if options.combine:
        return [[*members]] if options.combine == JOIN else [[each] for each in members]
    cohorts: list[list[Member]] = []
    for each in members:
        for own in cohorts:
            found = {relation(other, each, options) for other in own}
            if JOIN in found and STACK not in found:
                own.append(each)
                break
        else:
            cohorts.append([each])
    first = cohorts[0]
    for own in cohorts[1:]:
        alike = [[x for x in own if relation(model, x, options) == STACK] for model in first]
        if not any(alike):
            raise unrelated(first[0], own[0], options)
        if len(own) != len(first):
            raise InputError(
                f"{together(x.file for x in first)} hold one set of samples, and "
                f"{together(x.file for x in own)} another, but not with the same assays. Give "
                "each cohort one file of each assay."
            )
        for at, model in enumerate(first):
            features = set(model.features(options))
            own[at:] = sorted(own[at:], key=lambda x: -len(features & {*x.features(options)}))
    return cohorts


def _whole(
    members: list[Member], options: DataOptions, expected: Collection[str], notes: list[str]
) -> Member:
    """One cohort's files as one. Of north_rna and north_prot, it is north and they rna and prot."""
    if len(members) == 1 and len(members[0].layout.tables) < 3:
        return members[0]
    name = members[0].name
    starts = [name[: at + 1] for at, sign in enumerate(name) if sign in "_-. /" and members[1:]]
    start = max((x for x in starts if all(each.name.startswith(x) for each in members)), default="")
    parts = [replace(each, name=each.name[len(start) :] or each.name) for each in members]
    layout = joined(parts, options, expected)
    notes += layout.notes
    described = {
        x: rows for each in members for x, rows in zip(each.ids, each.described, strict=True)
    }
    return Member(start[:-1] or members[0].name, layout, [described[x] for x in layout.ids])

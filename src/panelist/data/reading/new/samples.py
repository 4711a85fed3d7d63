"""Reads samples to be scored, in the columns and level codes of a model."""

import re
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from panelist.arrays import Array, Bools, Floats, Ints
from panelist.data.dataset import Columns, NewSamples
from panelist.data.meaning.cohorts import Cohorts, cohorts_named, large_cohorts
from panelist.data.meaning.ties import tie_by_names
from panelist.data.reading.cells import gaps
from panelist.data.reading.cells.columns import single_column, subgroup_column
from panelist.data.reading.cells.genotypes import alleles_of, on_other_strand
from panelist.data.reading.cells.raw import RawTable
from panelist.data.reading.cells.reader import CellReader, level_codes
from panelist.data.reading.cells.spelling import Form, is_gap, label_key, parsed
from panelist.data.reading.layout.matching import match_names, nearest
from panelist.data.reading.layout.tables import Layout
from panelist.data.reading.new.strands import Readings, choose_strands
from panelist.data.reading.options import DataOptions
from panelist.data.reading.rows.landmark import at_landmark
from panelist.data.reading.rows.pools import pools
from panelist.data.reading.several.files import lay_out_files
from panelist.data.reading.targets.target import Design, read_target
from panelist.data.wording import listing, quoted
from panelist.errors import InputError
from panelist.outcomes.base import Outcome


@dataclass(frozen=True, eq=False, kw_only=True)
class Submission(NewSamples):
    """New samples, with what their reading left in doubt."""

    target: Outcome | None  # of all rows; it counts where `has_outcome`
    outcome: str  # its name
    split: float | None  # where it was cut into two classes
    about_outcome: str  # how it was read
    layout: Layout  # as a source, it gives further columns without a second reading
    files: list[str]
    has_ids: bool
    is_labelled: bool  # an outcome was named, or came in a CLS file
    unseen: Bools  # (columns, samples) levels that the model does not know, which became gaps
    strand_in_doubt: Bools  # (columns, samples)
    stand_ins: Bools  # (columns, samples) values put for cells that should not be empty
    logged: Bools  # the samples that hold logarithms of what is to be normalised, and became gaps
    versus: list[Columns]  # existing tests, one column each
    by: list[Columns]  # subgroups, likewise
    cohorts: Cohorts | None = None
    rescaled: tuple[int, ...] = ()  # the columns that were given the study's mean and SD


def read_new(
    source: Any,
    wanted: Columns,
    *,
    optional: Collection[str] = (),
    design: Design | None = None,
    frequencies: Floats | None = None,
    study_quantity: str | None = None,
    study_cohort: str | None = None,
    settled: Callable[[Layout], Columns] | None = None,
    **options: Any,
) -> Submission:
    """Read the `wanted` columns of every row. Those in `optional` may be absent or unreadable.

    `frequencies` are those of `choose_strands`. `settled` gives the wanted columns anew, where they
    depend on the file. The other keywords are the fields of `DataOptions`.
    """
    given = DataOptions.of(**options)
    if isinstance(source, pd.Series | dict):
        source = pd.DataFrame([source])
    if isinstance(source, Layout):
        layout = replace(source, notes=[])
    else:
        layout = _laid_out(source, given, dict.fromkeys(wanted.names), study_quantity)
        layout = at_landmark(layout, given, design)
    rows, notes = layout.rows, layout.notes
    wanted = settled(layout) if settled else wanted
    found = locate(layout, wanted, set(optional))
    notes += _blank_as_in_study(wanted, found)
    values = np.full((len(wanted), len(rows)), np.nan)
    labels: dict[int, Array] = {}
    variants: dict[int, Readings] = {}
    for table in layout.tables:
        reader = CellReader(table, rows, layout.ids)
        here = {at: column for at, (owner, column) in found.items() if owner is table}
        numeric = [at for at in here if at not in wanted.levels]
        block = np.empty((len(numeric), len(rows)))
        for place in reader.fill(np.array([here[at] for at in numeric], np.int64), block):
            block[place] = np.nan
            with _excusing(wanted.names[numeric[place]] in optional):
                block[place] = _numbers(reader, here[numeric[place]])
        values[numeric] = block
        for at in sorted(here.keys() & wanted.levels.keys()):
            with _excusing(wanted.names[at] in optional):
                if at in wanted.genotypes:
                    variants[at] = _genotypes(reader, here[at], wanted.levels[at])
                else:
                    labels[at] = _categories(reader, here[at], wanted.levels[at])
        notes += reader.notes()

    unseen, strand_in_doubt, turned = np.zeros((3, *values.shape), bool)
    for at, (turn, doubt) in choose_strands(variants, frequencies).items():
        labels[at] = np.where(turn, variants[at].turned, variants[at].direct)
        turned[at], strand_in_doubt[at] = turn, doubt
    if names := [wanted.names[at] for at in np.flatnonzero(turned.any(axis=1))]:
        notes.append(f"Read from the other DNA strand, and matched: {listing(names)}.")
    for at, of_rows in sorted(labels.items()):
        values[at] = level_codes(of_rows.tolist(), wanted.levels[at])
        unseen[at] = np.isnan(values[at]) & (of_rows != "")
        if unseen[at].any():
            notes.append(
                f"{quoted(wanted.names[at])} has values that the model never saw, which count as "
                f"gaps: {listing(sorted(set(of_rows[unseen[at]])))}. It knows "
                f"{listing(wanted.levels[at])}."
            )

    is_cls = layout.tables[-1].format == "CLS"
    named = layout.outcome_column(given) or (
        is_cls and not isinstance(source, Layout) and (layout.tables[-1], 0)
    )
    if named and design and not (given.group or given.group_pattern):
        given = _grouped_as_in(design, layout, given)
    target = read_target(layout, named, given, design) if named else None
    if sets := target.sets if target else None:
        # Studies number their sets alike, so none may pass for a group that was in training.
        sets = sets[0], [key and f"new {key}" for key in sets[1]]
    ties = tie_by_names(layout, rows, given, sets)
    if target:
        notes += target.notes + target.left_out_notes(ties.samples, "are scored, not counted")
        is_pool, note = pools(layout, given)
        if (is_pool & target.is_known).any():
            target = replace(target, is_known=target.is_known & ~is_pool)
            notes.append(note)
        notes += ties.notes + [each.evidence for each in ties.proposals]
    is_here = any(study_cohort in table.names for table in layout.tables)
    column = given.cohort or layout.cohort or (study_cohort if is_here else None)
    cohorts = cohorts_named(layout, rows, column) if column else None
    if target and not cohorts:
        cohorts = large_cohorts(layout, rows, target)
    if target and cohorts and not cohorts.among(target.is_known).obstacle(target.known().outcome):
        target = replace(target, outcome=replace(target.outcome, cohorts=cohorts.codes))
        notes.append(f"Samples were compared only within each {quoted(cohorts.column)}.")
    has_outcome = target.is_known if target else np.zeros(len(rows), bool)
    y = getattr(target and target.outcome, "y", np.zeros(len(rows), np.int64))
    columns = Columns(wanted.names, values, wanted.levels, wanted.genotypes)
    return Submission(
        *(ties.samples, columns, y, has_outcome, *ties.groups(), notes),
        target=target.outcome if target else None,
        outcome=target.name if target else "",
        split=target.threshold if target else None,
        about_outcome=" ".join([f"The outcome is {quoted(target.name)}.", *target.notes])
        if target
        else "",
        layout=layout,
        files=layout.reading.get("files") or [*dict.fromkeys(each.file for each in layout.tables)],
        has_ids=layout.has_ids,
        is_labelled=bool(named),
        unseen=unseen,
        strand_in_doubt=strand_in_doubt,
        stand_ins=np.zeros(values.shape, bool),
        logged=np.zeros(len(rows), bool),
        versus=[single_column(layout, rows, "--versus", name, given) for name in given.versus],
        by=[subgroup_column(layout, rows, name, given) for name in given.by],
        cohorts=cohorts,
    )


def in_levels(column: Columns, levels: Sequence[str]) -> tuple[Columns, list[str]]:
    """A single column in a study's levels, and the values that are none of them and became gaps."""
    distinct, place = np.unique(column.values[0], return_inverse=True)
    known = distinct[~np.isnan(distinct)]
    texts = [column.levels[0][int(each)] if column.levels else f"{each:.12g}" for each in known]
    code_of = {label_key(level): code for code, level in enumerate(levels)}
    codes = np.array([*(code_of.get(label_key(text), np.nan) for text in texts), np.nan])
    unseen = [text for text in texts if label_key(text) not in code_of]
    return Columns(column.names, codes[place][None], {0: tuple(levels)}), unseen


def _laid_out(
    source: Any, given: DataOptions, names: Collection[str], quantity: str | None
) -> Layout:
    """An export is read by the study's `quantity`. A plain table has none to choose."""
    if given.quantity or not quantity:
        return lay_out_files(source, given, names)
    try:
        return lay_out_files(source, replace(given, quantity=quantity), names)
    except InputError:
        if "usual_assay" in (layout := lay_out_files(source, given, names)).reading:
            raise
        return layout


def _blank_as_in_study(wanted: Columns, found: dict[int, tuple[RawTable, int]]) -> list[str]:
    """A lone sample cannot show that 999 is a code, so the study's reading decides."""
    blanked = []
    for at, (table, column) in found.items():
        if texts := wanted.gaps.get(wanted.names[at]):
            is_gap_there = gaps.named(table, table.cells[column], texts)
            table.cells[column, is_gap_there] = np.nan
            blanked += [wanted.names[at]] if is_gap_there.any() else []
    return [f"The study's codes for a gap were read as gaps in {listing(blanked)}."] * bool(blanked)


def _excusing(is_optional: bool) -> AbstractContextManager[None]:
    return suppress(InputError) if is_optional else nullcontext()


def _grouped_as_in(design: Design, layout: Layout, given: DataOptions) -> DataOptions:
    column, pattern = design.grouping.get("group"), design.grouping.get("group_pattern")
    if column and any(column in table.names for table in layout.tables):
        given = replace(given, group=column)
    if pattern and any(re.search(pattern, sample) for sample in layout.ids):
        given = replace(given, group_pattern=pattern)
    if design.grouping and not (given.group or given.group_pattern):
        layout.notes.append(
            f"The study grouped its samples by {quoted(column or pattern or '')}, which is not "
            "found here. If these samples are related too, give --group, or the interval is too "
            "narrow."
        )
    return given


def locate(layout: Layout, columns: Columns, optional: set[str]) -> dict[int, tuple[RawTable, int]]:
    """The table and column of each wanted name that is present."""
    wanted = columns.names
    place_of = {
        name: (table, column)
        for table in reversed(layout.tables)
        for column, name in enumerate(table.names)
    }
    absent = [name for name in wanted if name not in place_of]
    for match in match_names(wanted, place_of):
        place_of |= {name: place_of[other] for name, other in match.pairs.items()}
        layout.notes.append(f"Columns were found under names that differ {match.shown()}.")
    matched = {}
    for at, name in enumerate(wanted):
        if at in columns.genotypes and (place := _by_alleles(layout, place_of, columns, at)):
            matched[name] = place
        elif name in place_of and name not in optional:
            _require_single(*place_of[name], name)
    place_of |= matched
    if lacking := [name for name in absent if name not in place_of and name not in optional]:
        sheet, needed = layout.reading.get("sheet"), set(wanted)
        raise InputError(
            f"{layout.file} lacks columns that the model needs: {listing(lacking, 30)}. "
            "Add them, or give a sample sheet that has them with --samples; a cell may be empty "
            "where a value was not measured."
            + nearest(lacking, (name for name in place_of if name not in needed), 0.6, 30)
            + (f" The sheet {quoted(sheet)} was read; --sheet chooses another." if sheet else "")
        )
    return {at: place_of[name] for at, name in enumerate(wanted) if name in place_of}


def _namesakes(table: RawTable, column: int) -> list[int]:
    """The columns that had this one's name in the file."""
    name = table.copies.get(column, table.names[column])
    copies = [at for at, first in table.copies.items() if first == name]
    return [table.names.index(name), *copies] if copies else [column]


def _are_alike(table: RawTable, columns: list[int]) -> bool:
    return len({tuple(table.words.spell(table.cells[at])) for at in columns}) == 1


def _require_single(table: RawTable, column: int, name: str) -> None:
    if not _are_alike(table, namesakes := _namesakes(table, column)):
        raise InputError(
            f"{table.file} has {len(namesakes)} columns named {quoted(table.names[namesakes[0]])} "
            f"with different values. Which one does the model need? Call it {quoted(name)}, and "
            "rename or delete the rest."
        )


def _by_alleles(
    layout: Layout, place_of: dict[str, tuple[RawTable, int]], wanted: Columns, at: int
) -> tuple[RawTable, int] | None:
    """The record with the model's alleles, where several share a position and so a name.

    Their order, which tells their names apart, differs from file to file.
    """
    name, known = wanted.names[at], alleles_of(wanted.levels[at])
    place = place_of.get(name) or place_of.get(re.sub(r" \(\d+\)$", "", name))
    if place is None:
        return None
    table, records = place[0], _namesakes(*place)
    if len(records) == 1 and name in place_of:
        return None
    reader = CellReader(table, layout.rows, layout.ids)
    calls = {each: list(filter(None, _calls(reader, each)[0])) for each in records}
    for strand in (str, on_other_strand):
        shown = {each: alleles_of(map(strand, calls[each])) for each in records}
        shared = {each: len(alleles) for each, alleles in shown.items() if alleles <= known}
        best = [each for each in shared if shared[each] == max(shared.values())]
        # A lone record that shows only the reference allele may be any of the study's.
        if best and (len(records) > 1 or shown[best[0]] == known):
            return (table, best[0]) if _are_alike(table, best) else None
    return None


def _numbers(reader: CellReader, column: int) -> Floats:
    values = reader.numbers(column)
    texts, text_of_row = reader.distinct(column)
    words = np.flatnonzero(np.array([parsed(t).form == Form.WORD for t in texts])[text_of_row])
    if len(words) > np.count_nonzero(~np.isnan(values)):
        raise InputError(
            f"{reader.table.file} has {reader.place(column, words[0])}, where the model needs a "
            "number. Write a number, or leave the cell empty."
        )
    return values


def _calls(reader: CellReader, column: int) -> tuple[list[str], Ints]:
    texts, text_of_row = reader.distinct(column)
    calls = reader.genotypes(column, texts, text_of_row, expected=True)
    return calls or [""] * len(texts), text_of_row


def _genotypes(reader: CellReader, column: int, levels: tuple[str, ...]) -> Readings:
    if {"1", "2"} & set(reader.distinct(column)[0]):
        raise InputError(
            f"{quoted(reader.table.names[column])} in {reader.table.file} holds counts, but does "
            f"not say of which allele. Write genotypes such as {quoted(levels[0])}, or give a "
            "PLINK or VCF file."
        )
    return Readings.of(levels, *_calls(reader, column))


def _categories(reader: CellReader, column: int, levels: tuple[str, ...]) -> Array:
    """Each row's level in the model's spelling; empty for a gap."""
    texts, text_of_row = reader.distinct(column)
    level_of = {label_key(level): level for level in levels}
    labels = [level_of.get(label_key(text), "" if is_gap(text) else text) for text in texts]
    return np.array(labels, object)[text_of_row]

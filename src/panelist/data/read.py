"""From a file or a DataFrame to a `Dataset`."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from panelist.arrays import Ints
from panelist.data.assays import find_assays
from panelist.data.dataset import Assay, Columns, Dataset
from panelist.data.guards.annotations import Use
from panelist.data.guards.restatements import Target
from panelist.data.guards.screening import Screening
from panelist.data.preparation.normalisation import NORMALISERS, normalise
from panelist.data.reading import gaps, names
from panelist.data.reading.cells import RawTable, chunks
from panelist.data.reading.columns import Gathered, gather
from panelist.data.reading.kinds import CellReader
from panelist.data.reading.labels import labels_of, left_out_notes, read_outcome
from panelist.data.reading.layout import Layout, lay_out
from panelist.data.reading.options import DataOptions
from panelist.data.reading.spelling import label_key
from panelist.data.taxa import other_ranks
from panelist.data.wording import listing, quoted
from panelist.errors import Choice, InputError, Stop
from panelist.outcomes.binary import Binary

_MOST_CLASSES = 12  # of a column that is offered as an outcome
_MOST_CANDIDATES = 20


def read(source: Any, **options: Any) -> Dataset:
    """Read a file or a DataFrame. The keywords are the fields of `DataOptions`."""
    given = DataOptions.of(**options)
    layout = lay_out(source, given)
    layout.notes += gaps.blank_named(layout.tables, given)
    data = layout.tables[0]
    table, column = layout.outcome_column(given) or _only_outcome(layout)
    outcome = read_outcome(CellReader(table, layout.rows, layout.ids), column, given)
    classified = outcome.y >= 0
    rows, y = layout.rows[classified], outcome.y[classified]
    if y.all() or not y.any():
        raise InputError(f"--positive and --negative leave one class only in {table.file}.")
    notes = layout.notes + outcome.notes
    notes += left_out_notes(outcome, [layout.ids[row] for row in layout.rows], "were left out")

    target = Target(
        table.names[column],
        y,
        np.array(outcome.labels)[classified].tolist(),
        None if outcome.measured is None else outcome.measured[classified],
        outcome.threshold,
    )
    uses = _uses(layout, given, target.name)
    screening = Screening(layout, rows, given, uses, target)
    readers = [CellReader(each, rows, layout.ids) for each in layout.tables]
    gathered = gather(readers, screening.feature_columns(), given.gap)
    covariates = gather(
        readers, [np.flatnonzero(each == Use.COVARIATE) for each in uses], given.gap
    )
    ranks, note = other_ranks(gathered.columns) if "plain" not in given.assay else (set(), None)
    if note:
        gathered = gathered.without(ranks)
        notes.append(note)
    gathered = screening.find_relatives(gathered, _comparable(given, layout, gathered))
    notes += screening.left_out_notes() + [note for reader in readers for note in reader.notes()]
    notes += _check_usable(gathered.columns, data.file, screening.left_out_notes())
    warnings = screening.check_batches()
    notes += screening.check_restatements(gathered)

    ties = screening.ties
    groups, group_names = ties.groups()
    blocks = _blocks(given, layout, gathered, notes)
    assays, about_assays = _assays(given, layout, gathered, blocks)
    reading = layout.reading | {"rows": data.rows, "rows_left_out": data.rows - len(rows)}
    if outcome.threshold is not None:
        reading["split"] = outcome.threshold
    return Dataset(
        samples=ties.samples,
        features=gathered.columns,
        covariates=covariates.columns,
        target=Binary(y, (outcome.negative, outcome.positive)),
        outcome=target.name,
        groups=groups,
        group_names=group_names,
        group=ties.sources,
        measured_outcome=target.measured,
        blocks=blocks,
        assays=assays,
        labels=data.labels,
        notes=about_assays + notes + ties.notes,
        warnings=warnings,
        source=None if data.format == "DataFrame" else data.file,
        options=given.given(),
        reading=reading,
    )


def _assays(
    options: DataOptions, layout: Layout, gathered: Gathered, blocks: dict[str, Ints]
) -> tuple[list[Assay], list[str]]:
    is_of_data, of_format = gathered.origins[:, 0] == 0, layout.reading.get("assay")
    return find_assays(gathered.columns, blocks, is_of_data, options.assay, of_format)


def _comparable(options: DataOptions, layout: Layout, gathered: Gathered) -> Columns:
    """The features free of depth and loading, for the guards alone."""
    assays = _assays(options, layout, gathered, _blocks(options, layout, gathered, []))[0]
    features = gathered.columns
    if assays := [each for each in assays if each.kind in NORMALISERS]:
        features = replace(features, values=features.values.copy())
    for assay in assays:
        normalise(features.values, assay, None, np.ones(features.values.shape[1], np.int64), "mean")
    return features


def survey(source: Any, **options: Any) -> dict[str, Any]:
    """What a file holds, for a user who has yet to name the outcome."""
    given = DataOptions.of(**options)
    layout = lay_out(source, given)
    layout.notes += gaps.blank_named(layout.tables, given)
    data = layout.tables[0]
    notes = layout.notes
    candidates = _candidates(layout)
    if not candidates:
        notes.append(
            "No column has a few classes. Give a sample sheet with --samples, cut a numeric "
            "outcome with --split, or give --orientation features-in-rows."
        )
    return {
        "source": None if data.format == "DataFrame" else data.file,
        "samples": len(layout.rows),
        "columns": len(data.names) - len(layout.bookkeeping),
        "annotations": [name for table in layout.tables[1:] for name in table.names],
        "reading": layout.reading,
        "candidates": candidates,
        "notes": notes,
    }


def _candidates(layout: Layout) -> dict[str, dict[str, int]]:
    """Columns with a few classes, and their counts; text before numbers, and genotypes never."""
    found: list[tuple[bool, str, dict[str, int]]] = []
    for table in reversed(layout.tables):
        if table.is_matrix:
            continue
        reader = CellReader(table, layout.rows, layout.ids)
        for column in _with_few_values(table):
            texts, text_of_row = reader.distinct(column)
            numeric = reader.is_numeric(texts, text_of_row)
            if numeric and len(found) >= _MOST_CANDIDATES:
                continue
            counts = Counter(filter(None, labels_of([texts[at] for at in text_of_row])))
            repeats = 1 < len(counts) < counts.total()
            if repeats and (numeric or not reader.genotypes(column, texts, text_of_row)):
                found.append((numeric, table.names[column], dict(counts.most_common())))
    found.sort(key=lambda candidate: candidate[0])
    return {name: counts for _, name, counts in found[:_MOST_CANDIDATES]}


def _with_few_values(table: RawTable) -> list[int]:
    columns: list[int] = []
    for part in chunks(*table.cells.shape):
        ordered = np.sort(table.cells[part].view(np.int64), axis=1)
        changes = (ordered[:, 1:] != ordered[:, :-1]).sum(axis=1)
        columns += (
            part.start + np.flatnonzero((changes > 0) & (changes <= _MOST_CLASSES))
        ).tolist()
    return columns


def _only_outcome(layout: Layout) -> tuple[RawTable, int]:
    """A CLS file holds nothing but the outcome; in any other case it has to be named."""
    if layout.tables[-1].format == "CLS":
        return layout.tables[-1], 0
    candidates = _candidates(layout)
    file = layout.tables[0].file
    raise Stop(
        f"Name the outcome of {file} with --outcome. "
        + (
            f"Columns with a few classes: {listing(candidates, 10)}."
            if candidates
            else "If it is in another file, give that with --samples."
        ),
        "no outcome",
        f"Which column of {file} holds the outcome?",
        [Choice(name, {"outcome": name}) for name in candidates],
    )


def _uses(layout: Layout, options: DataOptions, outcome: str) -> list[np.ndarray]:
    """For each table, the `Use` of each column."""
    tables = layout.tables
    group = None
    if options.group:
        table, column = layout.column("--group", options.group)
        group = table.names[column]
    for option, named in (("--covariate", options.covariate), ("--group", [group])):
        if outcome in named:
            raise InputError(f"{quoted(outcome)} is the outcome. Take it out of {option}.")
    kept = names.matching("--keep", options.keep, tables)
    covariates = names.matching("--covariate", options.covariate, tables)
    excluded = names.matching("--exclude", options.exclude, tables)
    uses = []
    supplied: set[str] = set()  # a column that two tables have is taken from the first
    for index, table in enumerate(tables):
        # Each of these overrides those before it.
        use = np.full(len(table.names), Use.UNUSED if index else Use.FEATURE)
        use[[name == group for name in table.names]] = Use.GROUP
        use[list(kept[index])] = Use.KEPT
        use[list(covariates[index])] = Use.COVARIATE
        if index == 0:
            use[[at for at in layout.bookkeeping if table.names[at] != group]] = Use.UNUSED
        use[list(excluded[index])] = Use.EXCLUDED
        use[[name in supplied for name in table.names]] = Use.DUPLICATE
        if index == 0 and not table.is_matrix and outcome not in table.names:
            use[[label_key(name) == label_key(outcome) for name in table.names]] = Use.OUTCOME
        use[[name == outcome for name in table.names]] = Use.OUTCOME
        supplied.update(table.names)
        uses.append(use)
    return uses


def _check_usable(features: Columns, file: str, left_out: list[str]) -> list[str]:
    low, high = np.fmin.reduce(features.values, axis=1), np.fmax.reduce(features.values, axis=1)
    if not (low < high).any():
        raise InputError(
            f"{file} has no usable feature: no column but the outcome, ids and covariates varies "
            "between samples. "
            + (" ".join(left_out) or "Check the file, --exclude and --covariate.")
        )
    notes = []
    for what, found in (("Empty", np.isnan(low)), ("Constant", low == high)):
        if idle := [features.names[column] for column in np.flatnonzero(found)]:
            notes.append(
                f"{what} features, which no panel can use ({len(idle):,}): {listing(idle)}."
            )
    return notes


def _blocks(
    options: DataOptions, layout: Layout, gathered: Gathered, notes: list[str]
) -> dict[str, Ints]:
    globs: dict[str, list[str]] = {}
    for block in options.block:
        name, _, glob = block.partition("=")
        globs.setdefault(name.strip(), []).append(glob)
    feature_names = gathered.columns.names
    blocks = {}
    claimed = np.zeros(len(feature_names), bool)
    for name, of_block in globs.items():
        members = gathered.among(names.matching("--block", of_block, layout.tables))
        # Later blocks take what is left, so that 'clinical=*' can follow 'genetic=rs*'.
        if (shared := members & claimed).any():
            notes.append(
                f"{shared.sum():,} features that match the block {quoted(name)} stay in an "
                "earlier block."
            )
        blocks[name] = np.flatnonzero(members & ~claimed)
        if not len(blocks[name]):
            raise InputError(
                f"--block {name}: its columns in {layout.tables[0].file} are no features, or "
                "belong to an earlier block. Change its pattern, or name them in --keep."
            )
        claimed |= members
    if blocks and not claimed.all():
        outside = [feature_names[column] for column in np.flatnonzero(~claimed)]
        notes.append(f"Features in no block ({len(outside):,}): {listing(outside)}.")
    return blocks

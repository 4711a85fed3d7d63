"""From a file or a DataFrame to a `Dataset`."""

from dataclasses import replace
from typing import Any

import numpy as np

from panelist.arrays import Ints
from panelist.data.assays import find_assays
from panelist.data.dataset import Assay, Columns, Dataset
from panelist.data.guards.annotations import Use
from panelist.data.guards.screening import Screening
from panelist.data.preparation.normalisation import NORMALISERS, normalise
from panelist.data.reading import gaps, names
from panelist.data.reading.columns import Gathered, gather, single_column, subgroup_column
from panelist.data.reading.kinds import CellReader
from panelist.data.reading.layout import Layout, lay_out
from panelist.data.reading.options import DataOptions
from panelist.data.reading.spelling import label_key
from panelist.data.reading.targets import Target, read_target
from panelist.data.survey import only_outcome
from panelist.data.taxa import other_ranks
from panelist.data.wording import listing, quoted
from panelist.errors import InputError
from panelist.outcomes.binary import Binary


def read(source: Any, **options: Any) -> Dataset:
    """Read a file or a DataFrame. The keywords are the fields of `DataOptions`."""
    given = DataOptions.of(**options)
    layout = lay_out(source, given)
    layout.notes += gaps.blank_named(layout.tables, given)
    data = layout.tables[0]
    target = read_target(layout, layout.outcome_column(given) or only_outcome(layout), given)
    notes = layout.notes + target.notes
    notes += target.left_out_notes([layout.ids[row] for row in layout.rows], "were left out")
    rows, target = layout.rows[target.is_known], target.known()
    if isinstance(target.outcome, Binary) and not np.ptp(target.outcome.y):
        raise InputError(f"--positive and --negative leave one class only in {data.file}.")

    uses = _uses(layout, given, target)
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
    if target.threshold is not None:
        reading["split"] = target.threshold
    return Dataset(
        samples=ties.samples,
        features=gathered.columns,
        covariates=covariates.columns,
        target=target.outcome,
        outcome=target.name,
        groups=groups,
        group_names=group_names,
        group=ties.sources,
        time=target.time,
        measured_outcome=None if target.threshold is None else target.measured,
        blocks=blocks,
        versus=[single_column(layout, rows, "--versus", name, given) for name in given.versus],
        by=[subgroup_column(layout, rows, name, given) for name in given.by],
        batches=screening.batch_labels(),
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
    is_of_data, of_format = gathered.origins[:, 0] == 0, layout.reading.get("usual_assay")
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


def _uses(layout: Layout, options: DataOptions, target: Target) -> list[np.ndarray]:
    """For each table, the `Use` of each column."""
    tables, outcome = layout.tables, target.name
    group = None
    if options.group:
        table, column = layout.column("--group", options.group)
        group = table.names[column]
    versus, by = (
        [table.names[at] for table, at in (layout.column(flag, name) for name in named)]
        for flag, named in (("--versus", options.versus), ("--by", options.by))
    )
    roles = {"--covariate": options.covariate, "--group": [group], "--versus": versus, "--by": by}
    for option, named in roles.items():
        for name in {outcome, target.time or outcome} & set(named):
            raise InputError(f"{quoted(name)} is the outcome. Take it out of {option}.")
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
        is_by = np.isin(table.names, by)
        use[is_by & (use == Use.FEATURE)] = Use.UNUSED
        use[is_by & (use == Use.KEPT)] = Use.EXCLUDED
        use[np.isin(table.names, versus)] = Use.OUTCOME
        use[list(covariates[index])] = Use.COVARIATE
        if index == 0:
            use[[at for at in layout.bookkeeping if table.names[at] != group]] = Use.UNUSED
        use[list(excluded[index])] = Use.EXCLUDED
        use[[name in supplied for name in table.names]] = Use.DUPLICATE
        if index == 0 and not table.is_matrix and outcome not in table.names:
            use[[label_key(name) == label_key(outcome) for name in table.names]] = Use.OUTCOME
        use[[name in (outcome, target.time) for name in table.names]] = Use.OUTCOME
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

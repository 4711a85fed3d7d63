"""From a file or a DataFrame to a `Dataset`."""

from dataclasses import replace
from typing import Any

import numpy as np

from panelist.data.coverage import covered
from panelist.data.dataset import Columns, Dataset
from panelist.data.meaning.account import Topic
from panelist.data.meaning.annotations import Use
from panelist.data.meaning.interpret import interpret
from panelist.data.reading.cells import gaps
from panelist.data.reading.cells.columns import gather, single_column, subgroup_column
from panelist.data.reading.cells.reader import CellReader
from panelist.data.reading.cells.spelling import label_key
from panelist.data.reading.layout import names
from panelist.data.reading.layout.tables import Layout
from panelist.data.reading.options import DataOptions
from panelist.data.reading.several.files import lay_out_files
from panelist.data.reading.targets.kind import kind_named
from panelist.data.reading.targets.target import Target, read_target
from panelist.data.survey import only_outcome
from panelist.data.wording import listing, quoted
from panelist.errors import InputError


def read(source: Any, **options: Any) -> Dataset:
    """Read a file, a DataFrame or a list of them. The keywords are the fields of `DataOptions`."""
    typed = DataOptions.of(**options)
    layout = lay_out_files(source, typed)
    given = replace(typed, cohort=typed.cohort or layout.cohort)
    layout.notes += gaps.blank_named(layout.tables, given)
    data = layout.tables[0]
    target = read_target(layout, layout.outcome_column(given) or only_outcome(layout), given)
    notes = layout.notes + target.notes
    notes += target.left_out_notes([layout.ids[row] for row in layout.rows], "were left out")
    rows, target = layout.rows[target.is_known], target.known()
    kind_named(target.outcome.kind).require_usable(target, layout.file)

    uses = _uses(layout, given, target)
    is_covered, given, about_blocks = covered(layout, rows, uses, target, given)
    if not is_covered.all():
        rows, target = rows[is_covered], replace(target, is_known=is_covered).known()
    notes += about_blocks
    readers = [CellReader(each, rows, layout.ids) for each in layout.tables]
    found = interpret(layout, readers, uses, target, given)
    covariates = gather(
        readers, [np.flatnonzero(each == Use.COVARIATE) for each in uses], given.gap
    )
    entries, ties, cohorts = found.meaning.entries, found.ties, found.cohorts
    about_assays = [each.sentence for each in entries if each.topic is Topic.ASSAY]
    decisions = [each.sentence for each in entries if each.topic is not Topic.ASSAY]
    notes += decisions + found.notes + [note for reader in readers for note in reader.notes()]
    left_out = [sentence for sentence in decisions if sentence.startswith("Left out")]
    notes += _check_usable(found.features, layout.file, left_out)
    groups, group_names = ties.groups()
    reading = layout.reading | {"rows": data.rows, "rows_left_out": data.rows - len(rows)}
    if target.threshold is not None:
        reading["split"] = target.threshold
    return Dataset(
        samples=ties.samples,
        features=found.features,
        covariates=covariates.columns,
        target=replace(target.outcome, cohorts=cohorts.codes) if cohorts else target.outcome,
        outcome=target.name,
        groups=groups,
        group_names=group_names,
        group=ties.sources,
        cohort_names=cohorts.names if cohorts else [],
        cohort=cohorts.column if cohorts else None,
        time=target.time,
        measured_outcome=None if target.threshold is None else target.measured,
        blocks=found.blocks,
        versus=[single_column(layout, rows, "--versus", name, given) for name in given.versus],
        by=[subgroup_column(layout, rows, name, given) for name in given.by],
        batches=found.batches,
        assays=found.assays,
        labels={
            name: x for each in layout.tables[: layout.measured] for name, x in each.labels.items()
        },
        notes=about_assays + notes + ties.notes,
        meaning=found.meaning,
        source=None if data.format == "DataFrame" else layout.file,
        options=typed.given(),
        reading=reading,
    )


def _uses(layout: Layout, options: DataOptions, target: Target) -> list[np.ndarray]:
    """For each table, the `Use` of each column."""
    tables, outcome = layout.tables, target.name
    group = None
    if options.group:
        table, column = layout.column("--group", options.group)
        group = table.names[column]
    design = [
        table.names[at]
        for flag, name in (("--entry", options.entry), ("--matched", options.matched))
        if name
        for table, at in [layout.column(flag, name)]
    ]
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
        use = np.full(len(table.names), Use.FEATURE if index < layout.measured else Use.UNUSED)
        use[[name == group for name in table.names]] = Use.GROUP
        use[list(kept[index])] = Use.KEPT
        is_by = np.isin(table.names, by)
        use[is_by & (use == Use.FEATURE)] = Use.UNUSED
        use[is_by & (use == Use.KEPT)] = Use.EXCLUDED
        use[np.isin(table.names, versus)] = Use.OUTCOME
        use[np.isin(table.names, design)] = Use.OUTCOME
        use[list(covariates[index])] = Use.COVARIATE
        if index == 0:
            use[[at for at in layout.bookkeeping if table.names[at] != group]] = Use.UNUSED
        use[list(excluded[index])] = Use.EXCLUDED
        use[[name in supplied for name in table.names]] = Use.DUPLICATE
        if index < layout.measured and not table.is_matrix and outcome not in table.names:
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

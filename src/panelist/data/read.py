"""From a file or a DataFrame to a `Dataset`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from panelist.arrays import Ints
from panelist.data.coverage import covered, filled
from panelist.data.dataset import Columns, Dataset
from panelist.data.meaning.account import Topic
from panelist.data.meaning.annotations import Use
from panelist.data.meaning.interpret import Interpreted, interpret
from panelist.data.reading.cells.columns import gather, single_column, subgroup_column
from panelist.data.reading.cells.reader import CellReader
from panelist.data.reading.layout.tables import Layout
from panelist.data.reading.options import DataOptions
from panelist.data.reading.rows.landmark import at_landmark
from panelist.data.reading.rows.pools import without_pools
from panelist.data.reading.several.files import lay_out_files
from panelist.data.reading.targets.kind import kind_named
from panelist.data.reading.targets.target import read_target
from panelist.data.roles import only_candidates, uses_of
from panelist.data.survey import only_outcome
from panelist.data.wording import listing
from panelist.errors import InputError


def read(source: Any, **options: Any) -> Dataset:
    """Read a file, a DataFrame or a list of them. The keywords are the fields of `DataOptions`."""
    typed = DataOptions.of(**options)
    return dataset_of(lay_out_files(source, typed), typed)


def dataset_of(layout: Layout, typed: DataOptions) -> Dataset:
    """Of files that were laid out with these options."""
    given = replace(typed, cohort=typed.cohort or layout.cohort)
    layout = replace(at_landmark(without_pools(layout, given), given))
    data = layout.tables[0]
    target = read_target(layout, layout.outcome_column(given) or only_outcome(layout), given)
    notes = layout.notes + target.notes
    notes += target.left_out_notes([layout.ids[row] for row in layout.rows], "were left out")
    unlabelled = target.labels.count("")
    rows, target = layout.rows[target.is_known], target.known()
    kind_named(target.outcome.kind).require_usable(target, layout.file)

    uses = uses_of(layout, given, target, notes)
    is_covered, given, about_blocks = covered(layout, rows, uses, target, given)
    if not is_covered.all():
        rows, target = rows[is_covered], replace(target, is_known=is_covered).known()
    notes += about_blocks
    readers = [CellReader(each, rows, layout.ids) for each in layout.tables]
    found = interpret(layout, readers, uses, target, given)
    covariates = gather(
        readers, [np.flatnonzero(each == Use.COVARIATE) for each in uses], given.gap
    )
    found, is_candidate = only_candidates(found, layout.passed_over, notes)
    entries, ties, cohorts = found.meaning.entries, found.ties, found.cohorts
    about_assays = [each.sentence for each in entries if each.topic is Topic.ASSAY]
    decisions = [each.sentence for each in entries if each.topic is not Topic.ASSAY]
    notes += decisions + found.notes + [note for reader in readers for note in reader.notes()]
    left_out = [sentence for sentence in decisions if sentence.startswith("Left out")]
    notes += _check_usable(found.features, layout.file, left_out)
    notes += kind_named(target.outcome.kind).check_columns(
        target, found.features, covariates.columns
    )
    groups, group_names = ties.groups()
    reading = layout.reading | {"rows": data.rows, "rows_left_out": data.rows - len(rows)}
    missing = _missing(layout, uses, found, covariates.columns, rows) | {"outcome": unlabelled}
    reading["missing"] = {where: count for where, count in missing.items() if count}
    reading["excluded"] = [
        table.names[at]
        for table, use in zip(layout.tables, uses, strict=True)
        for at in np.flatnonzero(use == Use.EXCLUDED)
    ]
    if given.only:
        reading["only"] = [*given.only]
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
        is_candidate=is_candidate,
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


def _missing(
    layout: Layout, uses: Sequence[np.ndarray], found: Interpreted, covariates: Columns, rows: Ints
) -> dict[str, int]:
    """The gaps of the rows that are studied, by where they are."""
    features = found.features
    counted = {*features.names, *covariates.names}
    others = [
        [
            at
            for at, name in enumerate(table.names)
            if name not in counted and use[at] is not Use.DUPLICATE
        ]
        for table, use in zip(layout.tables[: layout.measured], uses, strict=False)
    ]
    signals = [each.columns for each in found.assays if each.holds == "intensity"]
    return {
        "features": int(np.count_nonzero(np.isnan(features.values))),
        "not detected": sum(
            int((features.values == 0).sum(axis=1)[each].sum()) for each in signals
        ),
        "covariates": int(np.count_nonzero(np.isnan(covariates.values))),
        "other columns": sum(
            int(np.count_nonzero(~filled(table, np.array(own, np.int64), rows)))
            for table, own in zip(layout.tables, others, strict=False)
        ),
    }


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

"""What a reading found, as the page shows it: the table's corner, and each column's role."""

from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from panelist.data.dataset import Dataset
from panelist.data.meaning.account import Topic
from panelist.data.reading.layout.tables import Layout
from panelist.data.reading.options import DataOptions
from panelist.data.reading.rows.pools import without_pools
from panelist.data.reading.targets.labels import labels_of
from panelist.data.survey import surveyed
from panelist.errors import Stop
from panelist.web.columns import CANDIDATES, MARKER, READ, UNREAD, UNSETTLED, UNUSED, Column, told
from panelist.web.workspace import Entry, Options

PREVIEW_ROWS, PREVIEW_COLUMNS, VALUES_SHOWN = 5, 7, 3
MOST_LABELS, MOST_SUGGESTED = 50, 2000


def survey_of(layout: Layout, options: DataOptions) -> dict[str, Any]:
    """What `inspect` says, with a preview and the outcome's labels."""
    found = surveyed(layout, options)
    with suppress(Stop):  # which the reading then asks
        layout = without_pools(layout, options)
    # A file's name is seldom the outcome, so the column that holds it comes last.
    found["candidates"] = dict(
        sorted(found["candidates"].items(), key=lambda x: x[0] == layout.cohort)
    )
    leading = [options.outcome_column or next(iter(found["candidates"]), None), options.time]
    places = [
        (table, table.names.index(name))
        for name in leading
        for table in layout.tables
        if name in table.names
    ]
    labels: Counter[str] = Counter()
    if options.outcome_column and places:
        table, at = places[0]
        labels.update(filter(None, labels_of(table.words.spell(table.cells[at, layout.rows]))))
    data, rows = layout.tables[0], layout.rows[:PREVIEW_ROWS]
    own = [at for at in range(len(data.names))[:MOST_SUGGESTED] if at not in layout.bookkeeping]
    places += [(data, at) for at in own[:PREVIEW_COLUMNS]]
    columns = [
        {"name": table.names[at], "cells": table.words.spell(table.cells[at, rows])}
        for table, at in dict.fromkeys(places)
    ]
    names = [name for each in reversed(layout.tables) for name in each.names[:MOST_SUGGESTED]]
    return found | {
        "preview": {"ids": [layout.ids[row] for row in rows], "columns": columns},
        "file_column": layout.cohort,
        "labels_of": options.outcome_column,
        "labels": dict(labels.most_common()) if len(labels) <= MOST_LABELS else {},
        "names": [*dict.fromkeys(names)][:MOST_SUGGESTED],
    }


def of_a_study(layout: Layout, options: Options, dataset: Dataset | None) -> list[Column]:
    """Without a data set, as while a question is open, only the roles that were given are known."""
    given = told(options)
    if dataset is None:
        return _columns(layout, given, UNSETTLED)
    found = dict.fromkeys(dataset.features.names, MARKER)
    found |= dict.fromkeys(dataset.covariates.names, "covariate")
    taken = {"group": dataset.group, "cohort": dataset.cohort, "time": dataset.time}
    found |= {name: role for role, name in (taken | {"outcome": dataset.outcome}).items() if name}
    # A wish that the reading did not grant, such as to make the ids a marker, is not shown.
    granted = {
        name: role
        for name, role in given.items()
        if role not in CANDIDATES or found.get(name) == MARKER
    }
    columns = _columns(layout, found | granted, UNUSED)
    reasons = {
        name: f"Taken as {each.reading}: {each.evidence}."
        for each in dataset.meaning.entries
        for name in each.columns
        if each.topic is not Topic.ASSAY and name not in given and found.get(name) != MARKER
    }
    for column in columns:
        column.why = reasons.get(column.name, "")
        if "only" in options and column.role == UNUSED and not (column.why or column.sheet):
            column.role = MARKER  # which the table shows as passed over
    return columns


def of_new_samples(layout: Layout, entry: Entry, needed: Collection[str]) -> list[Column]:
    return _columns(layout, dict.fromkeys(needed, READ) | told(entry.options), UNREAD)


def _columns(layout: Layout, roles: dict[str, str], otherwise: str) -> list[Column]:
    roles, rows = {layout.reading["id"]: "id"} | roles, layout.rows[:VALUES_SHOWN]
    columns: dict[str, Column] = {}
    for index, table in enumerate(layout.tables):
        sheet = table.file if index >= layout.measured else None
        values = table.words.spell(table.cells[:, rows].ravel())
        for at, name in enumerate(table.names):
            own = values[at * len(rows) : (at + 1) * len(rows)]
            columns.setdefault(name, Column(name, own, roles.get(name, otherwise), sheet=sheet))
    return sorted(columns.values(), key=lambda each: each.sheet is None)

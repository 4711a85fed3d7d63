"""What a file holds, and which of its columns could be the outcome."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from panelist.data.meaning import vocabulary
from panelist.data.reading.cells.raw import RawTable, chunks
from panelist.data.reading.cells.reader import CellReader
from panelist.data.reading.layout import names
from panelist.data.reading.layout.ids import ID_PREFIX, prefixes
from panelist.data.reading.layout.tables import Layout
from panelist.data.reading.options import DataOptions
from panelist.data.reading.rows.pools import without_pools
from panelist.data.reading.several.files import lay_out_files
from panelist.data.reading.targets.kind import MOST_CLASSES
from panelist.data.reading.targets.labels import labels_of
from panelist.data.wording import listing
from panelist.errors import Choice, Stop

_MOST_CANDIDATES = 20
_TELLING = re.compile(r"(?i)outcome|time|days|weeks|months|years|surv|follow")
_ENDS = ("stop", "tstop")  # of start–stop rows
_MOMENTS = ("day", "week", "month", "year")  # as often a visit's or a calendar's as a duration


def survey(source: Any, **options: Any) -> dict[str, Any]:
    """What a file holds, for a user who has yet to name the outcome."""
    given = DataOptions.of(**options)
    return surveyed(lay_out_files(source, given), given)


def surveyed(layout: Layout, given: DataOptions) -> dict[str, Any]:
    """Of files that were laid out with these options. The layout stays as it is."""
    layout = without_pools(layout, replace(given, outcome=None))
    data, measured = layout.tables[0], layout.tables[: layout.measured]
    notes = [*layout.notes]
    candidates = _candidates(layout)
    numeric = _numeric_columns(layout)
    events = [name for name, labels in candidates.items() if _is_event(name, labels)]
    times = [name for name in numeric if _is_time(name) and name not in events]
    if not candidates and len(layout.tables) == 1 and data.is_matrix:
        notes.append(
            f"{data.file} has a column for each sample, and no outcome. Give a sample sheet with "
            "--samples. If its rows are the samples, give --orientation samples-in-rows."
        )
        if classes := Counter(filter(None, prefixes(layout.ids))):
            candidates[ID_PREFIX] = dict(classes.most_common())
    elif not candidates:
        notes.append(
            "No column has a few classes. Give a sample sheet with --samples, name a numeric "
            "outcome, or give --orientation features-in-rows."
        )
    return {
        "source": None if data.format == "DataFrame" else layout.file,
        "samples": len(layout.rows),
        "columns": sum(len(table.names) for table in measured) - len(layout.bookkeeping),
        "annotations": [name for table in layout.tables[layout.measured :] for name in table.names],
        "reading": layout.reading,
        "candidates": candidates,
        "continuous": numeric[:_MOST_CANDIDATES],
        "times": times[:_MOST_CANDIDATES],
        "events": {name: _time_of(name, times) for name in events if times},
        "notes": notes,
    }


def _is_event(name: str, labels: Collection[str]) -> bool:
    is_code = name.lower() == "status" and all(map(str.isdecimal, labels))
    return is_code or any(map(vocabulary.is_event, (name, *labels)))


def _is_time(name: str) -> bool:
    is_time = vocabulary.is_time(name) and not vocabulary.is_trait(name)
    return is_time or vocabulary.is_survival(name) or name.lower() in _ENDS


def _time_of(event: str, times: list[str]) -> str | None:
    """The time that belongs to an event, if the names leave no doubt."""
    stem, plain = vocabulary.stem(event), {"survival", "follow", "up", "followup", "futime", "fu"}
    times = [each for each in times if each.lower() not in _MOMENTS]
    for fits in (
        lambda time: vocabulary.stem(time) == stem,
        lambda time: vocabulary.share_a_word(time, event),
        lambda time: vocabulary.stem(time) <= plain,
        lambda time: not stem,
    ):
        if len(found := [*filter(fits, times)]) == 1:
            return found[0]
    return None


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


def _numeric_columns(layout: Layout) -> list[str]:
    """Those with many values: the sample sheet's first, and then the data's from its two ends."""
    found = []
    for index, table in reversed([*enumerate(layout.tables)]):
        count, reader = len(table.names), CellReader(table, layout.rows, layout.ids)
        ends = [*range(min(count, _MOST_CANDIDATES - 5)), *range(max(0, count - 5), count)]
        telling = [at for at, name in enumerate(table.names) if _TELLING.search(name)]
        for column in dict.fromkeys(telling[:50] + ends) if not table.is_matrix else ():
            name, (texts, text_of_row) = table.names[column], reader.distinct(column)
            is_id = names.may_identify(name) or (index == 0 and column in layout.bookkeeping)
            if len(texts) > 5 and not is_id and reader.is_numeric(texts, text_of_row):
                found.append(name)
    return list(dict.fromkeys(found))


def _with_few_values(table: RawTable) -> list[int]:
    columns: list[int] = []
    for part in chunks(*table.cells.shape):
        ordered = np.sort(table.cells[part].view(np.int64), axis=1)
        changes = (ordered[:, 1:] != ordered[:, :-1]).sum(axis=1)
        columns += (part.start + np.flatnonzero((changes > 0) & (changes <= MOST_CLASSES))).tolist()
    return columns


def only_outcome(layout: Layout) -> tuple[RawTable, int]:
    """A CLS file holds nothing but the outcome; in any other case it has to be named."""
    if layout.tables[-1].format == "CLS":
        return layout.tables[-1], 0
    candidates = _candidates(layout)
    file = layout.file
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

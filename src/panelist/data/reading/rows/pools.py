"""Quality-control pools and blanks, which are nobody's samples and belong to no class."""

import re

import numpy as np

from panelist.arrays import Bools
from panelist.data.reading.cells.spelling import label_key
from panelist.data.reading.layout.tables import Layout
from panelist.data.reading.options import DataOptions
from panelist.data.reading.targets.labels import outcome_labels
from panelist.data.wording import counted, listing, quoted
from panelist.errors import Choice, Stop

_QC = r"[lspt]?qc|quality[\W_]*control|pool(ed)?"
_POOL = re.compile(rf"(?i)((study|sample)[\W_]*)?(({_QC})s?[\W_]*){{1,2}}(samples?|plasma|serum)?")
_BLANK = re.compile(r"(?i)((solvent|extraction|process|method)[\W_]*)?blanks?")
_IN_ID = re.compile(rf"(?i)(?<![a-z])({_QC}|pooledqc|qcpool|blank)(?![a-z])")
_TYPE = re.compile(r"(?i)((sample|injection)[\W_]*)?(type|class|group|role|category)")
_MOST = 1 / 3  # of the ids; more are named after a place or a method


def without_pools(layout: Layout, options: DataOptions) -> Layout:
    is_pool, note = pools(layout, options)
    if is_pool.any():
        layout = layout.keeping(layout.rows[~is_pool], "Without quality controls", note)
        layout.reading["pools"] = int(is_pool.sum())
    return layout


def pools(layout: Layout, options: DataOptions) -> tuple[Bools, str]:
    """Which of the layout's rows are such, and a note. If only their ids say so, it asks."""
    rows, outcome = layout.rows, layout.outcome_column(options)
    is_pool, evidence = np.zeros(len(rows), bool), []
    if options.pools == "keep":
        return is_pool, ""
    types = [
        (table, column)
        for table in layout.tables
        for column, name in enumerate(() if table.is_matrix else table.names)
        if _TYPE.fullmatch(name)
    ]
    labels = [""] * len(rows)
    if outcome:
        labels = outcome_labels(outcome[0].words.spell(outcome[0].cells[outcome[1]][rows]), options)
    for table, column in dict.fromkeys([*filter(None, [outcome]), *types]):
        texts = table.words.spell(table.cells[column][rows])
        found = set(filter(_POOL.fullmatch, {*texts}))
        # Among treatments, the blank group is the untreated one.
        if found or "type" in table.names[column].lower():
            found |= set(filter(_BLANK.fullmatch, {*texts}))
        # They may be just what is to be told from the others.
        if found and len({*texts} - found - {""}) > ((table, column) == outcome):
            is_pool |= [text in found for text in texts]
            evidence.append(f"{listing(sorted(found))} in {quoted(table.names[column])}")
    is_pool &= [label_key(x) not in options.named_labels or not _is_one(x) for x in labels]
    if outcome and len({labels[at] for at in np.flatnonzero(~is_pool)} - {""}) < 2:
        is_pool[:] = False
    ids = np.array([layout.ids[row] for row in rows])
    is_named = np.array([bool(_IN_ID.search(each)) for each in ids]) & ~is_pool
    is_named &= [bool(label) and not _is_one(label) for label in labels]
    classes = {labels[at] for at in np.flatnonzero(is_named)}
    if len(classes) == 1 and is_named.mean() <= _MOST:
        if not options.pools:
            raise _question(ids[is_named].tolist(), classes.pop())
        is_pool |= is_named
        evidence.append("their ids")
    return is_pool, (
        f"Quality controls belong to no class, and do not count ({is_pool.sum():,}, by "
        f"{' and '.join(evidence)}): {listing(ids[is_pool].tolist())}. --pools keep changes that."
    )


def _is_one(label: str) -> bool:
    return bool(_POOL.fullmatch(label) or _BLANK.fullmatch(label))


def _question(ids: list[str], label: str) -> Stop:
    return Stop.asking(
        "pools",
        f"The ids of {counted(len(ids), 'sample')} look like those of quality controls "
        f"({listing(ids)}), but they would count as {quoted(label)}. What are they?",
        [
            Choice("pools or blanks: they are left out (safer if unsure)", {"pools": "omit"}),
            Choice("samples like any other: they count", {"pools": "keep"}),
        ],
    )

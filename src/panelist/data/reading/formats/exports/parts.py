"""A table taken apart: its values, and what it says of each feature and each sample."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from panelist.arrays import Bools, Floats, Ints
from panelist.data.reading.cells.raw import RawTable, is_empty
from panelist.data.reading.cells.spelling import is_gap
from panelist.data.reading.formats.exports.description import matching, pattern

_NO_LABEL = re.compile(r"(?i)unknown|(w/o|no) MS2:.*|hypothetical protein")
_FIELD = re.compile(r"\{(.+?)\}")


@dataclass
class Parts:
    values: Floats  # (features, samples)
    features: RawTable  # a row for each feature
    samples: RawTable  # a row for each sample


def facts(table: RawTable, names: Sequence[str], cells: Floats) -> RawTable:
    """A table of other cells that shares this one's words."""
    return RawTable(table.file, table.format, list(names), cells, table.words, None, table.decimal)


def chosen(table: RawTable, columns: Sequence[int], rows: Ints) -> RawTable:
    cells = table.cells[np.ix_(np.array(columns, np.int64), rows)]
    return facts(table, [table.names[at] for at in columns], cells)


def codes_of(table: RawTable, *columns: int) -> Ints:
    """Equal numbers for rows that agree in these columns, from 0 in order of appearance."""
    codes = np.zeros(table.rows, np.int64)
    for column in columns:
        own, distinct = pd.factorize(table.cells[column].view(np.int64))
        codes = pd.factorize(codes * len(distinct) + own)[0]
    return codes


def first_rows(codes: Ints) -> Ints:
    """Where each of the codes of `codes_of` appears first."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))


def first_filled(cells: Floats, codes: Ints) -> Floats:
    """For each code, the first of its cells that is not empty."""
    filled = np.flatnonzero(~is_empty(cells))
    filled = filled[~pd.Index(codes[filled]).duplicated()]
    found = np.full(codes.max() + 1, np.nan)
    found[codes[filled]] = cells[filled]
    return found


def is_constant_within(cells: Floats, codes: Ints) -> bool:
    same = first_filled(cells, codes)[codes].view(np.int64) == cells.view(np.int64)
    return bool((same | is_empty(cells)).all())


def flagged(table: RawTable, rules: Mapping[str, str], but: str | None = None) -> Bools:
    """The rows in which a column named by a rule, other than `but`, holds that rule's text."""
    found = np.zeros(table.rows, bool)
    for name, telling in rules.items():
        for column in matching(name, table.names):
            if table.names[column] != but:
                codes = codes_of(table, column)
                texts = table.words.spell(table.cells[column, first_rows(codes)])
                found |= np.array([bool(pattern(telling).fullmatch(t)) for t in texts])[codes]
    return found


def telling_apart(table: RawTable, columns: Sequence[int]) -> tuple[int, list[str]]:
    """The first column that nearly tells the rows apart, and its names, completed by the others."""
    texts = {at: ["" if is_gap(text) else text for text in table.texts(at)] for at in columns}
    best = max(columns, key=lambda at: min(len(set(texts[at]) - {""}), 0.8 * table.rows))
    found = texts.pop(best)
    for others in texts.values():
        copies, pairs = Counter(found), Counter(zip(found, others, strict=True))
        found = [
            f"{name} ({other})"
            if name and other and pairs[name, other] < copies[name]
            else name or other
            for name, other in zip(found, others, strict=True)
        ]
    return best, found


def labels_of(table: RawTable, templates: Sequence[str], names: Sequence[str]) -> dict[str, str]:
    """For each name, the first template that its row fills."""
    found: dict[str, str] = {}
    for template in templates:
        columns = [matching(field, table.names) for field in _FIELD.findall(template)]
        if all(columns):
            plain = _FIELD.sub("{}", template)
            for name, *texts in zip(names, *(table.texts(at[0]) for at in columns), strict=True):
                if not any(is_gap(text) or _NO_LABEL.fullmatch(text) for text in texts):
                    found.setdefault(name, plain.format(*texts))
    return {name: label for name, label in found.items() if label != name}


def assembled(table: RawTable, parts: Parts, names: list[str], ids: list[str]) -> RawTable:
    """The values with samples as rows, annotated by the facts that say something."""
    filled = np.flatnonzero(~is_empty(parts.samples.cells).all(axis=1)).tolist()
    about = chosen(parts.samples, filled, np.arange(len(ids))) if filled else None
    return replace(
        table,
        names=names,
        cells=parts.values,
        ids=ids,
        lines=None,
        annotations=about,
        index_levels=0,
    )

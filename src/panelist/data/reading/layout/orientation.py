"""Which way round a table lies."""

import re
from collections.abc import Collection
from itertools import islice

import numpy as np

from panelist.data.reading.cells.raw import RawTable, is_empty
from panelist.data.reading.formats.exports.parts import chosen, labels_of
from panelist.data.reading.formats.texts.matrix import turned
from panelist.data.reading.layout import names
from panelist.data.reading.layout.ids import (
    ID_PREFIX,
    id_candidates,
    leading,
    prefixes,
    share_of_text,
)
from panelist.data.reading.layout.matching import overlaps
from panelist.data.reading.options import FEATURES_IN_ROWS, SAMPLES_IN_ROWS, DataOptions
from panelist.data.wording import listing, quoted
from panelist.errors import Choice, InputError, Stop

_DESCRIBING = re.compile(
    r"(?i)chr(om(osome)?)?|start|end|strand|(gene|effective|sequence)?[\W_]*length|entrez.*|m\W?z"
    r"|(m\W?z|rt)(min|max|med)|rt|ret(ention)?[\W_]*(time|index).*|(exact[\W_]*)?mass|npeaks"
    r"|(pubchem|hmdb|kegg|chebi|tax|gene)[\W_]*c?id|(unique[\W_]*)?peptides|mol.*weight.*"
    r"|base_?mean|log2?[\W_]*f(c|old.*)|(adj[\W_]*)?[pq][\W_]*val(ue)?|padj|fdr"
)
_NAMING = re.compile(r"(?i)(ensembl|uniprot|probe|protein|transcript|feature).*(?<!description)")
_JUDGED, _FEWEST_FEATURES = 500, 10
_LABELS = (
    "{(gene|hgnc) ?(symbol|name)s?|genes?|symbol}",
    "{(metabolite|compound|protein) ?(names?)?|name|taxonomy|description}",
)


def with_samples_in_rows(
    data: RawTable, sheet: RawTable | None, options: DataOptions, expected: Collection[str]
) -> RawTable:
    if data.ids is not None or not _has_features_in_rows(data, sheet, options, expected):
        return data
    column = _name_column(data, options, expected)
    sought = {*expected, options.outcome_column}
    is_free = data.names[column] != options.id and sought.isdisjoint(data.texts(column))
    data = _transposed(data, column, is_free)
    if sheet is not None:
        data.is_matrix = True
        if sheet.format != "CLS":
            _check_corner(data, sheet, options)
    elif not (expected or options.orientation or np.isnan(data.cells[:, 1:]).all(axis=1).any()):
        data.is_matrix = names.position(options.outcome_column or "\0", data.names) is None
    return data


def _has_features_in_rows(
    data: RawTable, sheet: RawTable | None, options: DataOptions, expected: Collection[str]
) -> bool:
    if options.orientation or data.is_matrix:
        return options.orientation != SAMPLES_IN_ROWS
    if options.outcome_column == ID_PREFIX and sheet is None:
        return bool(prefixes(data.names[1:]))
    if sheet is not None and sheet.format == "CLS":
        return sheet.rows != data.rows
    if sheet is not None:
        sought = {text for column in id_candidates(sheet, options) for text in sheet.texts(column)}
        columns = id_candidates(data, options)
    else:
        sought = set(expected) or {options.outcome_column or ""}
        columns = list(leading(data) if expected else leading(data)[:2])
    sought.discard("")
    across, *in_columns = overlaps(sought, [data.names, *map(data.texts, columns)])
    down = max(in_columns)
    if not (across or down):
        is_alone = sheet is None and not expected
        has_own_outcome = options.outcome is not None and not options.outcome_column
        return is_alone and not has_own_outcome and _is_matrix(data)
    if sheet is not None and across == down > 1:
        raise Stop.asking(
            "orientation",
            f"The ids of {sheet.file} match both the rows and the columns of {data.file}. "
            "Say which are the samples",
            [
                Choice("each row is a sample", {"orientation": SAMPLES_IN_ROWS}),
                Choice("each column is a sample", {"orientation": FEATURES_IN_ROWS}),
            ],
        )
    return down > across if sheet is None else across > down


def _is_matrix(data: RawTable) -> bool:
    """Whether the values, and the name of the first column, show that the rows are features."""
    corner = data.names[0]
    if (names.SAMPLE.fullmatch(corner) and corner.lower() != "id") or names.SUBJECT.fullmatch(
        corner
    ):
        return False
    glance = data.cells[:: 1 + len(data.names) // _JUDGED, :: 1 + data.rows // _JUDGED][1:]
    is_numeric = np.isfinite(glance).mean(axis=1) > 0.2
    values = glance[is_numeric]
    if len(values) < max(4, 0.6 * len(glance)) or data.rows < _FEWEST_FEATURES:
        return False
    # An outcome would be a column of a few labels.
    few = (at for at in range(len(data.names)) if not np.isfinite(data.cells[at, :_JUDGED]).any())
    if any(1 < len(set(data.texts(at)) - {"+", "-"}) <= 4 for at in islice(few, 50)):
        return False
    if min(len(np.unique(each[np.isfinite(each)])) for each in values) <= 2:
        return False
    is_named = share_of_text(data, 0) > 0.9
    if names.FEATURE.fullmatch(corner.lstrip("#")) and corner.lower() not in ("name", "key"):
        return is_named or names.may_identify(corner)
    # Features differ far more in their level than samples do.
    logs = np.arcsinh(np.nan_to_num(values, posinf=0, neginf=0))
    of_rows, of_columns = logs.mean(axis=0).var(), logs.mean(axis=1).var()
    is_named &= data.rows > 2 * len(data.names)
    return bool(is_named and of_rows > max(0.5 * logs.var(), 4 * of_columns))


def _name_column(data: RawTable, options: DataOptions, expected: Collection[str]) -> int:
    """The column that names the features, where these are the rows."""
    if options.id in data.names[: len(leading(data))]:
        return data.names.index(options.id)
    sought = {*expected, options.outcome_column}
    filled = [at for at in leading(data) if not is_empty(data.cells[at]).all()] or [0]
    best = max(filled, key=lambda column: len(sought.intersection(data.texts(column))))
    counter = [str(row) for row in range(data.rows)]
    counts_rows = best + 1 in filled and data.texts(best) == counter
    return best + 1 if counts_rows and share_of_text(data, best + 1) == 1 else best


def _transposed(table: RawTable, name_column: int, is_free: bool) -> RawTable:
    """The table with its samples as rows, less the columns that describe the features."""
    last = len(table.names) - 1
    while last > name_column and not table.names[last]:
        last -= 1
    first = name_column + 1
    holds_numbers = share_of_text(table, (first + last + 1) // 2 if first <= last else last) < 0.5

    def describes(column: int) -> bool:
        is_text = holds_numbers and share_of_text(table, column) > 0.9
        return is_text or bool(_DESCRIBING.fullmatch(table.names[column]))

    while first < last and describes(first):
        first += 1
    while first < last and describes(last):
        last -= 1
    described = [*range(name_column, first), *range(last + 1, len(table.names))]
    if is_free:
        name_column = next((at for at in described if _tells_apart(table, at)), name_column)
    others = [at for at in described if at != name_column and table.names[at]]
    if others:
        skipped = [table.names[at] for at in others]
        table.notes.append(
            f"Columns that describe the features are no samples: {listing(skipped)}."
        )
        about = chosen(table, others, np.arange(table.rows))
        table.labels = labels_of(about, _LABELS, table.texts(name_column))
    return turned(table, name_column, slice(first, last + 1))


def _tells_apart(table: RawTable, column: int) -> bool:
    name = table.names[column]
    if column and not (names.may_identify(name) or _NAMING.fullmatch(name)):
        return False
    return len(set(table.texts(column)) - {""}) == table.rows


def _check_corner(data: RawTable, sheet: RawTable, options: DataOptions) -> None:
    corner = str(data.reading["feature names"])
    if corner and any(corner in sheet.texts(at) for at in id_candidates(sheet, options)):
        raise InputError(
            f"The first column of {data.file} is the sample {quoted(corner)}, so the features "
            "have no names. Put a column of their names first."
        )

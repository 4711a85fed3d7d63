"""Reads any export by its description."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from panelist.arrays import Bools, Floats, Ints
from panelist.data.reading.cells.gaps import are_cycles
from panelist.data.reading.cells.raw import RawTable, is_empty
from panelist.data.reading.cells.spelling import Form, is_dash, is_gap, parsed
from panelist.data.reading.formats.exports import lefse, long, quantities
from panelist.data.reading.formats.exports.catalogue import EXPORTS, LEFSE
from panelist.data.reading.formats.exports.description import (
    Export,
    Shape,
    matching,
    pattern,
    present,
)
from panelist.data.reading.formats.exports.parts import (
    Parts,
    assembled,
    chosen,
    codes_of,
    facts,
    flagged,
    labels_of,
    telling_apart,
)
from panelist.data.reading.layout import names
from panelist.data.reading.layout.ids import share_of_text
from panelist.data.reading.options import (
    FEATURES_IN_ROWS,
    SAMPLES_IN_ROWS,
    DataOptions,
    which_decimal,
)
from panelist.data.wording import listing, quoted
from panelist.errors import InputError

NO_MARKERS = "decoys, contaminants, counters or control probes, which are no markers"
_NO_SAMPLES = "controls, blanks or summaries, which are no samples"
_LEADING = 200  # columns among which telling names are sought
_MOST_LOGGED = 50
_LEAST_READS = 1000  # of the largest estimated count
_NO_CYCLE = 0, -1, 999
_FALSE_DISCOVERIES = 0.01


def recognised(
    table: RawTable, sheet_ids: Mapping[str, str], options: DataOptions, expected: Collection[str]
) -> Export | None:
    """The description that fits the table, unless the options say otherwise."""
    if table.ids is not None or table.is_matrix:
        return None
    export = next((each for each in EXPORTS if _fits(each, table, options)), None)
    if export and export.refusal:
        raise InputError(f"{table.file} ({export.name}) {export.refusal}")
    export = quantities.described(table, export, sheet_ids, options, expected)
    if export is None or export.shape is Shape.TIDY:
        return None
    lies = FEATURES_IN_ROWS if export.shape is Shape.FEATURES_IN_ROWS else SAMPLES_IN_ROWS
    if export.shape is Shape.LONG:
        return None if options.orientation else export
    return export if options.orientation in (None, lies) else None


def _fits(export: Export, table: RawTable, options: DataOptions) -> bool:
    if table.format == export.name and not export.columns:
        return True
    first_names = table.names[:_LEADING]
    if not all(matching(each, first_names) for each in export.columns):
        return False
    if export.holds:
        return bool(np.isnan(table.cells[0]).any() and matching(export.holds, table.texts(0)))
    if not export.columns:
        return False
    if export.shape is Shape.LONG:
        sample, feature = (present(each, table.names)[0] for each in (export.ids, export.names))
        repeats = codes_of(table, sample).max() < max(1, table.rows - 1)
        return bool(repeats) and table.names[feature] != options.outcome_column
    if export.quantities:
        return any(matching(each, table.names) for each in export.quantities.values())
    if export.shape is not Shape.FEATURES_IN_ROWS or export.refusal:
        return True
    # A long table may have the same columns, but repeats its features.
    features = codes_of(table, *present(export.names, table.names) or [0]).max() + 1
    return bool(2 * features > table.rows) and options.outcome_column not in table.names


def read(table: RawTable, export: Export, options: DataOptions) -> RawTable:
    """The export's markers, with samples as rows and all else about them as annotations."""
    is_long = export.shape is Shape.LONG
    if export.quantities and not (is_long and options.long_value):
        name, heading = quantities.chosen(table, export, options)
        export = replace(
            export, quantities={name: heading}, assay=export.assays.get(name, export.assay)
        )
    parts = (_long_parts if is_long else _wide_parts)(table, export, options)
    columns = present(export.names, parts.features.names) or [0]
    if export.shape is Shape.FEATURES_IN_ROWS and options.id in parts.features.names:
        columns = [parts.features.names.index(options.id)]
    if is_long and options.long_feature:
        columns = [0]
    column, feature_names = telling_apart(parts.features, columns)
    id_column, ids = _ids(parts.samples, export, options)
    labels = labels_of(parts.features, export.labels, feature_names)
    if not is_long:
        asked = np.isin(feature_names, [*options.keep, *options.covariate])
        markers = ~flagged(parts.features, export.no_markers) | asked
        samples = ~flagged(parts.samples, export.no_samples, options.outcome_column)
        feature_names = _kept(table, feature_names, markers, NO_MARKERS)
        wholes = asked[markers] | ~np.isin(
            range(markers.sum()), matching(export.parts, feature_names)
        )
        if wholes.any():
            feature_names = _kept(table, feature_names, wholes, "parts of another feature")
            markers[markers] = wholes
        ids = _kept(table, ids, samples, _NO_SAMPLES)
        if not (markers.all() and samples.all()):
            parts.values = parts.values[np.ix_(markers, samples)]
            parts.samples = parts.samples.aligned(np.flatnonzero(samples))
    if export.is_presence:
        zero = parts.values.view(np.int64) == table.words.cells(["0"]).view(np.int64)
        parts.values = 1.0 - (is_empty(parts.values) | (parts.values == 0) | zero)
    parts.samples = _with_factors(parts.samples, export)
    table = assembled(table, parts, feature_names, ids)
    table.format, table.labels = export.name, labels
    table.is_matrix = export.shape is not Shape.SAMPLES_IN_ROWS
    table.reading["id"] = id_column
    if export.shape is Shape.FEATURES_IN_ROWS:
        table.reading["orientation"] = FEATURES_IN_ROWS
        table.reading["feature names"] = parts.features.names[column]
    if export.assay == "counts" and not options.decimal:
        _refuse_thousands_points(table)
    if assay := _assay(export, table):
        table.reading["usual_assay"] = assay
    return table


def _kept(table: RawTable, items: Sequence[str], kept: Bools, what: str) -> list[str]:
    if not kept.any():
        raise InputError(f"{table.file} holds nothing but {what}. Check the export.")
    if gone := list(dict.fromkeys(compress(items, ~kept))):
        table.notes.append(f"Left out as {what} ({len(gone):,}): {listing(gone)}.")
    return list(compress(items, kept))


def _ids(samples: RawTable, export: Export, options: DataOptions) -> tuple[str, list[str]]:
    if export.shape is Shape.FEATURES_IN_ROWS:
        if named := present(export.ids, samples.names):
            return samples.names[named[0]], samples.texts(named[0])
        ids = samples.texts(0)
        for heading in map(pattern, export.quantities.values()):
            ids = [found[1] for found in map(heading.fullmatch, ids) if found]
        return "column names", ids
    columns = [0] if options.long_sample else present(export.ids, samples.names) or [0]
    rows = zip(*map(samples.texts, columns), strict=True)
    return samples.names[columns[0]], [next(filter(None, row), "") for row in rows]


def _quantity(table: RawTable, export: Export) -> list[int]:
    return [at for heading in export.quantities.values() for at in matching(heading, table.names)]


def _mark_undetected(table: RawTable, rows: Ints, value: int) -> None:
    """Instruments write 0, -1, 999, NaN or nothing for a well that never amplified."""
    cells = table.cells[value, rows]
    none = np.isin(cells, _NO_CYCLE)
    if matching("Well( Position)?|Pos(ition)?|Fluor", table.names):
        none |= np.array(
            [
                (is_gap(text) and text[:1] != "#") or is_dash(text)
                for text in table.words.spell(cells)
            ],
            bool,
        )
    if none.any() and (none.all() or are_cycles(cells[~none])):
        table.cells[value, rows[none]] = table.words.cells(["Undetermined"])[0]
        table.notes.append(
            f"Wells without a cycle in {quoted(table.names[value])} never amplified, and were "
            f"read as 'Undetermined' ({none.sum():,})."
        )


def _long_parts(table: RawTable, export: Export, options: DataOptions) -> Parts:
    sample, feature, value = long.named_columns(table, options)
    sample = present(export.ids, table.names)[0] if sample is None else sample
    features = present(export.names, table.names) if feature is None else [feature]
    value = _quantity(table, export)[0] if value is None else value
    samples = ~flagged(table, export.no_samples, options.outcome_column)
    markers = ~flagged(table, export.no_markers)
    _kept(table, table.texts(features[0]), markers, NO_MARKERS)
    _kept(table, table.texts(sample), samples, "controls or omitted wells")
    doubtful = (table.cells[matching(export.q_values, table.names)] > _FALSE_DISCOVERIES).any(0)
    if doubtful.any():
        table.notes.append(f"Rows with a q-value above 1% were left out ({doubtful.sum():,}).")
    rows = np.flatnonzero(samples & markers & ~doubtful)
    if export.is_cycles:
        _mark_undetected(table, rows, value)
    return long.widened(table, rows, sample, features, value, options)


def _wide_parts(table: RawTable, export: Export, options: DataOptions) -> Parts:
    in_rows = export.shape is Shape.FEATURES_IN_ROWS
    keys = present(export.names if in_rows else export.ids, table.names) or [_first_named(table)]
    corner = _corner(table, export)
    margin = _margin(table, export, keys[-1], corner)
    if export.quantities:
        columns = _quantity(table, export)
    else:
        described = {*keys, *matching(export.describing, table.names)}
        columns = [at for at in range(corner + 1, len(table.names)) if table.names[at]]
        columns = [at for at in columns if at not in described]
        if not export.is_presence:
            columns = _without_text(table.aligned(np.flatnonzero(~margin)[:1000]), columns, options)
    others = sorted({*range(len(table.names))} - {*columns}, key=lambda at: (at != keys[0], at))
    others = [at for at in others if table.names[at] or at in keys]
    body = ~margin & ~_scraps(table, keys, columns, in_rows)
    for column in present([export.block], table.names):
        body &= _first_block(table, column)
    if not (columns and body.any()):
        raise InputError(f"{table.file} ({export.name}) holds no measurements. Check the export.")
    rows, margins = np.flatnonzero(body), np.flatnonzero(margin)
    values = (table.cells if body.all() else table.cells[:, rows])[columns]
    down = chosen(table, others, rows)
    titles = table.words.spell(table.cells[corner if corner >= 0 else keys[0], margins])
    headings = table.words.cells([table.names[at] for at in columns])
    cells = np.vstack([headings, table.cells[np.ix_(np.array(columns), margins)].T])
    across = facts(table, [export.heading, *titles], cells)
    if not export.quantities:
        what = "features are no samples" if in_rows else "samples are no features"
        if skipped := list(dict.fromkeys(down.names[1:])):
            table.notes.append(f"Columns that describe the {what}: {listing(skipped)}.")
    return Parts(values.T, down, across) if in_rows else Parts(values, across, down)


def _scraps(table: RawTable, keys: list[int], columns: list[int], in_rows: bool) -> Bools:
    """Rows without values: legends, and the overflow of a cell too long for a spreadsheet."""
    empty = is_empty(table.cells)
    valueless = np.asarray(empty[columns].all(axis=0))
    if in_rows:
        texts = table.words.spell(table.cells[keys[0], valueless])
        overflow = np.flatnonzero(valueless)[matching(r"[\d;]*;[\d;]*", texts)]
        empty[np.ix_(np.array(keys), overflow)] = True
    scraps: Bools = valueless & empty[keys].all(axis=0)
    if in_rows and scraps.any():
        table.notes.append(f"Rows without a name or a value were left out ({scraps.sum():,}).")
    if empty[keys[0], -1] and names.SUMMARY.fullmatch(table.words.spell(table.cells[:1, -1])[0]):
        table.notes.append("The last row sums up those above it, and was left out.")
        scraps[-1] = True
    return scraps


def _first_named(table: RawTable) -> int:
    """The first column, unless it merely counts the rows."""
    return int(not table.names[0] and table.texts(0) == [*map(str, range(table.rows))])


def _corner(table: RawTable, export: Export) -> int:
    """The last column to the left of the values, or -1."""
    if export.corner:
        for column, name in enumerate(table.names[:_LEADING]):
            if matching(export.corner, [name, *table.words.spell(table.cells[column, :5])]):
                return column
    return -1


def _margin(table: RawTable, export: Export, key: int, corner: int) -> Bools:
    """The rows that describe the columns."""
    margin = np.zeros(table.rows, bool)
    if export is LEFSE:
        rows = table.cells[:, : lefse.LEADING_ROWS].T
        margin[: lefse.count_leading([table.words.spell(row) for row in rows])] = True
    if corner >= 0:
        margin[: np.argmin(is_empty(table.cells[key]))] = True
    elif export.shape is Shape.FEATURES_IN_ROWS and not export.is_presence:
        margin[0] |= _holds_units(table, key)
    if export.margin:
        margin[matching(export.margin, table.texts(key))] = True
    return margin


def _holds_units(table: RawTable, key: int) -> bool:
    """Whether the first row has neither a name nor a number."""
    kinds = {parsed(text).form for text in table.words.spell(table.cells[:, 0])}
    return bool(is_empty(table.cells[key])[0]) and kinds.isdisjoint({Form.NUMBER, Form.MARKED})


def _without_text(body: RawTable, columns: list[int], options: DataOptions) -> list[int]:
    """Less the outcome and the columns of text at either end, which people add."""
    outcome = names.position(options.outcome_column or "", body.names)
    columns = [at for at in columns if at != outcome]
    first, last = 0, len(columns)
    while first < last and share_of_text(body, columns[first]) > 0.9:
        first += 1
    while first < last and share_of_text(body, columns[last - 1]) > 0.9:
        last -= 1
    return columns[first:last]


def _first_block(table: RawTable, column: int) -> Bools:
    first = codes_of(table, column) == 0
    if not first.all():
        table.notes.append(
            f"{table.file} holds a table for each {quoted(table.names[column])}. Only the first, "
            f"{quoted(table.texts(column)[0])}, was read."
        )
    return first


def _with_factors(samples: RawTable, export: Export) -> RawTable:
    factors: dict[str, list[str]] = {}
    for column in matching(export.factors, samples.names):
        for row, text in enumerate(samples.texts(column)):
            for name, colon, level in (entry.partition(":") for entry in text.split("|")):
                if colon:
                    factors.setdefault(name.strip(), [""] * samples.rows)[row] = level
    cells = np.vstack([samples.cells, *map(samples.words.cells, factors.values())])
    return replace(samples, names=[*samples.names, *factors], cells=cells)


def _refuse_thousands_points(table: RawTable) -> None:
    """Among counts that all stay below a thousand, 1.112 is likely 1,112."""
    if np.fmax.reduce(table.cells, axis=None) < 1000:
        numbers = table.cells[~np.isnan(table.cells)]
        broken = numbers[numbers != np.floor(numbers)]
        if 0 < 2 * len(broken) < len(numbers) and broken.min() > 1:
            raise which_decimal(f"{table.file}: the count {broken[0]:.3f}")


def _assay(export: Export, table: RawTable) -> str | None:
    """The export's assay, unless its values were transformed after it was written."""
    values: Floats = table.cells
    low, high = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
    if export.assay == "intensity":
        return "plain" if high < _MOST_LOGGED else "intensity"
    if export.assay == "shares":
        has_lineages = any("|" in name for name in table.names)
        return "shares" if low >= 0 and high <= (100 if has_lineages else 1) else None
    if export.assay == "counts":
        is_text = np.isnan(values)  # whose bits would upset the arithmetic
        numbers = np.where(is_text, 0, values)
        totals = numbers.sum(axis=0)
        if export.is_estimated and low >= 0 and 0 < totals.max() <= 1.001:
            return "shares"
        is_estimate = export.is_estimated and high > _LEAST_READS
        is_estimate &= np.ptp(totals) > 0.01 * totals.max()
        return (
            "counts" if low >= 0 and (is_estimate or (numbers == np.floor(numbers)).all()) else None
        )
    return export.assay

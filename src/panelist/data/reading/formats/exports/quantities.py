"""Columns named by a quantity and a sample, such as 'Area S1' and 'Height S1', of any program.

A quantity is written as a heading with a star in the place of the sample: 'Area *'.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

import numpy as np

from panelist.data.reading.cells.raw import RawTable
from panelist.data.reading.cells.spelling import label_key
from panelist.data.reading.formats.exports.description import Export, Shape, literal, matching
from panelist.data.reading.layout.ids import leading, share_of_text
from panelist.data.reading.options import SAMPLES_IN_ROWS, DataOptions
from panelist.data.wording import listing, quoted
from panelist.errors import Choice, InputError, Stop

_UNKNOWN = Export("table of quantities")
_BREAK = re.compile(r"[\W_]+")
_QUANTITY = re.compile(
    r"(?i)(?<![a-z])(area|height|intensit|abundan|count|reads|tpm|[rf]pkm|cpm|signal|ratio|conc"
    r"|amount|quant|norm|raw|frac|num|p\W?val|detection|rt\b)"
)
_REPEAT = re.compile(
    r"(?i)([\W\d_]|rep(licate)?|run|lane|visit|day|week|month|pre|post|before|after|baseline|tumou?r"
    r"|normal|left|right|(?<![a-z])[a-z](?![a-z])|raw$|mzml$|bam$|cel$)*"
)
_FEWEST_SAMPLES = 3
_MOST_BREAKS = 12
_MOST_COLUMNS = 20_000


def described(
    table: RawTable,
    known: Export | None,
    sheet_ids: Mapping[str, str],
    options: DataOptions,
    expected: Collection[str],
) -> Export | None:
    """The `known` description, completed if the table has several quantities that it lacks."""
    if known and (known.quantities or known.shape is not Shape.FEATURES_IN_ROWS):
        return known
    found = (
        {}
        if _lies_otherwise(table, sheet_ids, options, expected)
        else _families(table.names, sheet_ids)
    )
    quantity = options.quantity
    if quantity is None:
        if len(found) < 2 or all(_REPEAT.fullmatch(each.replace("*", "")) for each in found):
            return known
        # Without a quantity's word, such columns may as well be a subject's tissues or visits.
        subject = None if _are_named(found) else _id_column(table, found, sheet_ids)
        if subject and subject == options.group:
            return known
        if "*" not in found:
            raise _which(table, found, subject)
        quantity = "*"
    if quantity not in found and not matching(_pattern(quantity), table.names):
        raise _no_such(table, quantity, found)
    columns = found.get(quantity) or matching(_pattern(quantity), table.names)
    # 'Area *' fits 'Area normalised S1' too, so the other quantities are ruled out.
    others = "".join(
        f"(?!{_pattern(other, '.+')}$)" for other in found if len(other) > len(quantity)
    )
    own = _pattern(quantity) if quantity != "*" else _exactly(table, columns)
    export = known or replace(_UNKNOWN, names=[literal(naming(table, columns, expected))])
    return replace(export, quantities={quantity: others + own})


def chosen(table: RawTable, export: Export, options: DataOptions) -> tuple[str, str]:
    """The name and the pattern of the quantity asked for, or else of the best that has values."""
    found = {name: each for name, each in export.quantities.items() if matching(each, table.names)}
    if asked := options.quantity:
        best = next((name for name in found if label_key(name) == label_key(asked)), asked)
        found.setdefault(best, _pattern(asked))
        if not matching(found[best], table.names):
            raise _no_such(table, asked, found.keys() - {asked})
    else:
        best = max(
            found,
            key=lambda name: any(
                (table.cells[at] > 0).any() for at in matching(found[name], table.names)
            ),
        )
    others = [name for name in found if name != best]
    table.notes.append(
        f"{table.file} was read as {export.name} output, by its {best}."
        if export.name != _UNKNOWN.name
        else f"Of the quantities in {table.file}, the columns {quoted(best)} were read."
    )
    table.notes[-1] += f" --quantity chooses another: {listing(others, 8)}." * bool(others)
    return best, found[best]


def _lies_otherwise(
    table: RawTable, sheet_ids: Collection[str], options: DataOptions, expected: Collection[str]
) -> bool:
    if options.orientation == SAMPLES_IN_ROWS or len(table.names) > _MOST_COLUMNS:
        return True
    if not sheet_ids:
        down = (text for at in leading(table) for text in table.texts(at))
        return not (options.orientation or (expected and any(text in expected for text in down)))
    return any(
        2 * sum(text in sheet_ids for text in table.words.spell(table.cells[at, :100]))
        > min(100, table.rows)
        for at in leading(table)
    )


def _families(headings: list[str], sheet_ids: Collection[str]) -> dict[str, list[int]]:
    """The columns of each quantity that nearly all samples have."""
    keys = {_key(sample) for sample in sheet_ids}
    cuts = [
        (column, before, sample, after)
        for column, heading in enumerate(headings)
        for before, sample, after in _cuts(heading, keys)
    ]
    if keys:
        # Of the sheet's texts in one heading, the id is the rarest; another may be a class.
        copies = Counter(cut[2] for cut in cuts)
        cuts.sort(key=lambda cut: (cut[0], -copies[cut[2]], len(cut[2])))
        cuts = list({cut[0]: cut for cut in cuts}.values())
    # A heading may also hold the sample's number or class, on one side of its name.
    for keeps_before, keeps_after in ((True, True), (True, False), (False, True)):
        families: dict[str, dict[str, int]] = defaultdict(dict)
        for column, before, sample, after in cuts:
            families[f"{before * keeps_before}*{after * keeps_after}"][sample] = column
        # Without a sheet, the largest family tells which the samples are.
        samples = (
            {cut[2] for cut in cuts} if keys else {*max(families.values(), key=len, default=())}
        )
        enough = max(_FEWEST_SAMPLES, 0.8 * len(samples))
        found = {
            quantity: list(columns.values())
            for quantity, columns in families.items()
            if len(samples & columns.keys()) >= enough
        }
        if found or not keys:
            return found if keys or _are_named(found) else {}
    return {}


def _cuts(heading: str, keys: set[str]) -> Iterator[tuple[str, str, str]]:
    """What stands before a sample's name, its key, and what follows it."""
    if _key(heading) in keys:
        yield "", _key(heading), ""
        return
    breaks = list(_BREAK.finditer(heading))[:_MOST_BREAKS]
    spans = [
        (start, stop)
        for start in (0, *(each.end() for each in breaks))
        for stop in (len(heading), *(each.start() for each in breaks))
        if start < stop
    ]
    for start, stop in spans:
        before, sample, after = heading[:start], heading[start:stop], heading[stop:]
        is_named = not keys and _QUANTITY.search(before + after) and not _QUANTITY.search(sample)
        if is_named or _key(sample) in keys:
            yield before, _key(sample), after


def _key(sample: str) -> str:
    return _BREAK.sub(" ", sample).strip().casefold()


def _are_named(quantities: Collection[str]) -> bool:
    return any(map(_QUANTITY.search, quantities))


def _pattern(quantity: str, sample: str = "(.+)") -> str:
    """Without a star, the quantity is a word before or after the sample."""
    before, star, after = map(literal, quantity.partition("*"))
    if star:
        return f"{before}{sample}{after}"
    return rf"(?:{before}[\W_]+|(?=.+[\W_]{before}$))(.+?)(?:[\W_]+{before})?"


def _exactly(table: RawTable, columns: list[int]) -> str:
    return f"({'|'.join(literal(table.names[at]) for at in columns)})"


def naming(table: RawTable, columns: list[int], expected: Collection[str]) -> str:
    """The column of a model's features, else the first of text that tells rows apart."""

    def merit(column: int) -> tuple[int, bool, bool]:
        texts = set(table.texts(column)) - {""}
        is_name = share_of_text(table, column) > 0.9
        return sum(text in expected for text in texts), len(texts) >= 0.8 * table.rows, is_name

    before = np.setdiff1d(np.arange(min(max(1, min(columns)), 30)), columns).tolist()
    return table.names[max(before or [0], key=merit)]


def _id_column(table: RawTable, found: dict[str, list[int]], sheet_ids: Mapping[str, str]) -> str:
    column_of = {_key(sample): name for sample, name in sheet_ids.items()}
    keys, columns = set(column_of), next(iter(found.values()))
    held = {cut[1] for at in columns for cut in _cuts(table.names[at], keys)}
    return Counter(column_of[key] for key in held).most_common(1)[0][0]


def _which(table: RawTable, found: dict[str, list[int]], subject: str | None) -> Stop:
    # Notes such as 'Found in sample' are no measurement.
    numeric = [each for each in found if share_of_text(table, found[each][0]) < 0.5] or [*found]
    return Stop.asking(
        "quantity",
        f"{table.file} has several columns for each sample. Say which of these quantities to read",
        [
            Choice(f"columns such as {quoted(table.names[found[each][0]])}", {"quantity": each})
            for each in numeric[:12]
        ]
        + [Choice("all: they are several samples of a subject", {"group": subject})]
        * bool(subject),
    )


def _no_such(table: RawTable, asked: str, found: Collection[str]) -> InputError:
    remedy = f"Choose among {listing(sorted(found), 12)}." if found else "Write it as 'Area *'."
    return InputError(f"--quantity {asked!r} fits no column of {table.file}. {remedy}")

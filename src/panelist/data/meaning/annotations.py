"""The columns that may say something about the samples, other than a measurement."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

import numpy as np

from panelist.arrays import Array, Floats, Ints
from panelist.data.meaning import vocabulary
from panelist.data.meaning.families import set_apart
from panelist.data.meaning.trial import stretches
from panelist.data.reading.cells.dates import days_of
from panelist.data.reading.cells.genotypes import genotype, is_no_call
from panelist.data.reading.cells.raw import RawTable, chunks, word_codes
from panelist.data.reading.cells.reader import CellReader
from panelist.data.reading.cells.spelling import Form, is_date, parsed
from panelist.data.reading.layout import names
from panelist.data.reading.layout.tables import Layout
from panelist.data.reading.targets.labels import labels_of

_BULK = 20  # whole-number columns from which, as a table's majority, they are its assay
_MOST_OF_A_KIND = 500
_STRETCHES = 10  # into which an order is cut, to be held out
_LEVELS = 12  # up to which whole numbers may be codes
_LAST_NUMBER = re.compile(r"(\d{1,15})\D*$")


class Use(Enum):
    """What the user's options, or else the column's place, make of it."""

    FEATURE = auto()
    KEPT = auto()
    COVARIATE = auto()
    GROUP = auto()
    COHORT = auto()
    EXCLUDED = auto()
    UNUSED = auto()  # the ids, or a column of the sample sheet
    OUTCOME = auto()  # or an existing test, which may well be as good
    DUPLICATE = auto()  # another table supplies it


@dataclass(frozen=True, eq=False)
class Annotation:
    name: str
    place: tuple[int, int]  # the table, and the column in it
    use: Use
    levels: list[str]  # in rising order
    codes: Ints  # (samples,) -1 for a gap
    numbers: Floats | None  # (samples,) unless it holds text
    in_bulk: bool  # one of many columns like it, which together are the assay
    is_apart: bool  # one of a few columns beside such an assay

    @property
    def keys(self) -> list[str]:
        spelled = [*self.levels, ""]
        return [spelled[code] for code in self.codes.tolist()]

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.levels))

    @property
    def is_text(self) -> bool:
        return self.numbers is None

    @cached_property
    def is_whole(self) -> bool:
        return self.numbers is not None and not (np.abs(np.modf(self.numbers)[0]) > 0).any()

    @property
    def is_category(self) -> bool:
        most = len(self.codes) / 2 if self.is_text else min(_LEVELS, len(self.codes) / 2)
        return 1 < len(self.levels) <= most and (self.is_text or self.is_whole)

    @cached_property
    def is_date(self) -> bool:
        return 2 * (self.counts @ np.array([*map(is_date, self.levels)])) > self.counts.sum()

    @cached_property
    def positions(self) -> Floats:
        """Each sample's number, day, or the number that ends its label; NaN if it has none."""
        if self.numbers is not None:
            return self.numbers
        if self.is_date:
            of_level = days_of(self.levels)
        else:
            found = map(_LAST_NUMBER.search, self.levels)
            of_level = np.array([float(match[1]) if match else np.nan for match in found])
        return np.append(of_level, np.nan)[self.codes]

    @cached_property
    def is_order(self) -> bool:
        """Whether its values lie along a line, as dates, numbers and numbered labels do."""
        return self.is_date or (not self.is_category and bool(np.isfinite(self.positions).any()))

    @property
    def is_sample_id(self) -> bool:
        is_id = self.is_text or (self.use in (Use.UNUSED, Use.EXCLUDED) and self.place == (0, 0))
        is_order = self.is_date or vocabulary.is_order(self.name)
        return is_id and not is_order and len(self.levels) > len(self.codes) / 2

    @property
    def stake(self) -> Array:
        return self.positions if self.is_order else self.codes

    @property
    def sets(self) -> Ints:
        """What grouping by it holds out. Single dates would leave neighbours on both sides."""
        is_cut = self.is_order and self.counts.max() == 1 and not names.may_identify(self.name)
        return stretches(self.positions, _STRETCHES) if is_cut else self.codes


def find_annotations(layout: Layout, uses: Sequence[np.ndarray], rows: Ints) -> list[Annotation]:
    """Text, numbers that are not the assay itself, and columns with a telling name."""
    found = []
    for index, (table, use) in enumerate(zip(layout.tables, uses, strict=True)):
        reader = CellReader(table, rows, layout.ids)  # its repairs are not reported
        for column, *setting in _worth_a_look(table, rows, is_sheet=index >= layout.measured):
            if use[column] in (Use.OUTCOME, Use.DUPLICATE):
                continue
            texts, text_of_row = reader.distinct(column)
            name, numbers = table.names[column], None
            if reader.is_numeric(texts, text_of_row) and not any(map(is_date, texts[-2:])):
                numbers = np.array([_number(text) for text in texts])[text_of_row]
            elif reader.genotypes(column, texts, text_of_row):
                continue
            if numbers is None or names.may_identify(name):
                levels, codes = _levels_of_text(texts, text_of_row)
            else:
                levels, codes = _levels_of_numbers(numbers)
            if levels:
                place = index, column
                found.append(Annotation(name, place, use[column], levels, codes, numbers, *setting))
    return found


def _worth_a_look(table: RawTable, rows: Ints, is_sheet: bool) -> Iterator[tuple[int, bool, bool]]:
    """Columns, and whether each is one of a bulk, or stands apart from it."""
    if table.is_genotypes:
        return
    texts = table.words.texts
    is_label = np.array([_is_label(text) for text in texts])
    number_of_text = np.array([_number(text) for text in texts])
    textual, whole, numbering = np.zeros((3, len(table.names)), bool)
    for part in chunks(*table.cells.shape):
        block = table.cells[part][:, rows]
        is_text = np.isnan(block)
        codes = word_codes(block[is_text])
        block[is_text] = number_of_text[codes]
        is_text[is_text] = is_label[codes]
        known = (~np.isnan(block)).sum(axis=1)
        textual[part] = 10 * is_text.sum(axis=1) > known
        whole[part] = ~textual[part] & (known > 0) & ~(np.abs(np.modf(block)[0]) > 0).any(axis=1)
        for at in np.flatnonzero(whole[part] & _could_number_rows(block, known)).tolist():
            numbering[part.start + at] = len(np.unique(block[at])) == len(rows)
    bulk = textual & (textual.sum() > _MOST_OF_A_KIND)
    if whole.sum() > min(_MOST_OF_A_KIND, max(_BULK, len(whole) / 2)):
        bulk |= whole
    chosen, apart = textual & ~bulk, np.zeros(len(bulk), bool)
    if not table.is_matrix:
        apart = set_apart(table.names, table.cells) | (is_sheet and len(bulk) < _MOST_OF_A_KIND)
        bulk &= ~apart
        chosen |= (whole & ~bulk) | numbering | apart
        chosen |= _tellingly_named(table.names, textual | whole)
    for column in np.flatnonzero(chosen).tolist():
        yield column, bool(bulk[column]), bool(apart[column])


def _is_label(text: str) -> bool:
    return parsed(text).form == Form.WORD and not (genotype(text) or is_no_call(text))


def _number(text: str) -> float:
    _, with_point, with_comma = parsed(text)
    return with_comma if np.isnan(with_point) else with_point


def _could_number_rows(block: Floats, known: Ints) -> np.ndarray:
    high, low = np.fmax.reduce(block, axis=1), np.fmin.reduce(block, axis=1)
    rows = block.shape[1]
    return (known == rows) & (high >= low + rows - 1) & (high < low + 3 * rows)


def _tellingly_named(column_names: Sequence[str], holds_labels: np.ndarray) -> np.ndarray:
    is_narrow = len(column_names) < _MOST_OF_A_KIND  # among genes, some bear any word

    def tells(name: str, as_labels: bool) -> bool:
        if not (as_labels or vocabulary.MAY_TELL.search(name.lower())):
            return False
        if names.DATE.fullmatch(name) or vocabulary.is_survival(name) or vocabulary.is_time(name):
            return True
        is_handling = vocabulary.is_handling(name) and (is_narrow or "_" not in name)
        return is_handling or (
            as_labels
            and (
                names.may_identify(name)
                or vocabulary.is_batch(name)
                or vocabulary.mentions_batch(name)
                or vocabulary.is_order(name)
                or vocabulary.is_event(name)
            )
        )

    return np.array([*map(tells, column_names, holds_labels.tolist())], bool)


def _levels_of_text(texts: list[str], text_of_row: Ints) -> tuple[list[str], Ints]:
    labels = labels_of(texts)
    levels = sorted(set(labels) - {""}, key=natural_order)
    code_of = {level: code for code, level in enumerate(levels)}
    return levels, np.array([code_of.get(label, -1) for label in labels])[text_of_row]


def _levels_of_numbers(numbers: Floats) -> tuple[list[str], Ints]:
    distinct = np.unique(numbers[~np.isnan(numbers)])
    codes = np.where(np.isnan(numbers), -1, np.searchsorted(distinct, numbers))
    return [f"{number:.15g}" for number in distinct.tolist()], codes


def natural_order(label: str) -> str:
    """A key by which P2 comes before P10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), label) + label

"""From cells to columns of numbers, categories or genotypes. Nothing is fitted across rows."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import compress

import numpy as np

from panelist.arrays import Bools, Floats, Ints
from panelist.data.reading.cells import gaps, spelling
from panelist.data.reading.cells.dates import days_of
from panelist.data.reading.cells.genotypes import as_genotypes
from panelist.data.reading.cells.raw import RawTable, chunks, word_codes
from panelist.data.reading.cells.spelling import Form, parsed
from panelist.data.reading.options import which_decimal
from panelist.data.wording import counted, quoted, some
from panelist.errors import InputError

_STRAY = "Text that does not fit its column was read as a gap"
_ERROR = "Spreadsheet errors and placeholders were read as gaps"
_BOUND = "Values beyond a limit were read as low or high values, not as gaps"
_INFINITE = "Infinite values were read as lower or higher than any other"
_RESPELLED = "Numbers with another decimal mark, or a mark between thousands, were converted"
_PLUS = "Numbers that end in a plus were read without it"
_MERGED = "Labels that differ only in case or spaces were merged"
_MIXED = "Columns that mix numbers and much text were read as categories"
_CODE = "Codes that recur outside the values of their column were read as gaps"
_NO_CYCLE = "A cycle of 0 was read as no amplification, which is later than any other"
_EXAMPLES = 5
_DIFFERENCE = re.compile(r"(?i)delta|[Δ∆]|\bdd?\b|diff")
_WITH_POINT = re.compile(r"-?[0-9]+\.[0-9]+([eE][+-]?[0-9]{1,2})?")
_LEVEL = re.compile(r"[<>≤≥]?\d.*|\S*\d\S*")  # 3a, 4 or more, T2, P017


class CellReader:
    """Reads some rows of a table, and keeps account of every repair."""

    def __init__(self, table: RawTable, rows: Ints, ids: Sequence[str]) -> None:
        self.table = table
        self.rows = rows
        self.ids = ids  # of all the table's rows
        self._counts: Counter[str] = Counter()
        self._examples: dict[str, list[str]] = defaultdict(list)

    def fill(self, columns: Ints, values: Floats) -> list[int]:
        """Copy columns into `values`. Returns those places that need `numbers` or `levels`."""
        unsettled: list[int] = []
        for part in chunks(len(columns), self.table.rows):
            block = values[part]
            block[:] = self.table.cells[columns[part]][:, self.rows]
            self._report(_INFINITE, columns[part], np.isinf(block))
            unsettled += (part.start + self._settle(columns[part], block)).tolist()
        return unsettled

    def _settle(self, columns: Ints, block: Floats) -> Ints:
        """Convert, all at once, the columns whose texts leave no doubt. Returns the others."""
        is_text = np.isnan(block)
        codes, code_of_cell = np.unique(word_codes(block[is_text]), return_inverse=True)
        texts = [self.table.words.texts[code] for code in codes]
        meanings = [parsed(text) for text in texts]

        def where(of_text: Sequence[bool]) -> np.ndarray:
            found = np.zeros(block.shape, bool)
            found[is_text] = np.array(of_text, bool)[code_of_cell]
            return found

        doubts = [
            (each.form > Form.BOUND and not self._has_plain_point(text))
            or spelling.is_undetermined(text)
            or _is_star_allele(text)
            for text, each in zip(texts, meanings, strict=True)
        ]
        doubtful = np.logical_or.reduce(where(doubts), 1)
        settled = ~doubtful[:, None]
        for repair, applies in _repairs(texts).items():
            if any(applies):
                self._report(repair, columns, where(applies) & settled)
        block[is_text] = np.array([each.with_point for each in meanings])[code_of_cell]
        is_lowest = (is_text & np.isneginf(block) | (block == 0)).any(axis=1)
        for at in np.flatnonzero(is_lowest & ~doubtful).tolist():
            self._late_if_cycles(columns[at], block[at])
        return np.flatnonzero(doubtful)

    def _has_plain_point(self, text: str) -> bool:
        """A matrix's first sample is kept as text, and must not put every feature in doubt."""
        return self.table.decimal != "," and _WITH_POINT.fullmatch(text) is not None

    def _late_if_cycles(self, column: int, values: Floats) -> None:
        """Among Ct values, too little to detect means a late cycle, and so does a cycle of 0."""
        if gaps.names_cycles(name := self.table.names[column]):
            values[np.isneginf(values)] = np.inf
            others = values[(values != 0) & np.isfinite(values)]
            is_pcr = gaps.are_cycles(others) and others.min() > 10 and (others % 1).any()
            if is_pcr and not _DIFFERENCE.search(name):
                self._report(_NO_CYCLE, [column], (values == 0)[None])
                values[values == 0] = np.inf

    def blank_codes(self, columns: Ints, values: Floats, numeric: Bools) -> dict[int, list[str]]:
        """Turn codes such as 999 into gaps. Returns them for each place that had any."""
        found = gaps.codes_in(values, numeric, self.table.is_matrix)
        for at, codes in found.items():
            is_code = np.isin(values[at], codes)
            self._report(_CODE, [columns[at]], is_code[None])
            values[at, is_code] = np.nan
        return {at: [*map(spelling.number_text, codes)] for at, codes in found.items()}

    def blank_undetermined(self, column: int, texts: list[str]) -> list[str]:
        """`Undetermined` is high only among Ct values. Returns its spellings where it is a gap."""
        words = list(filter(spelling.is_undetermined, texts))
        if not words or gaps.names_cycles(self.table.names[column]):
            return []
        either_way = np.array([parsed(text)[1:] for text in texts])
        if gaps.may_be_cycles(np.fmin.reduce(either_way, axis=1)):
            return []
        cells = self.table.cells[column]
        found = gaps.named(self.table, cells, words)
        self._report(_STRAY, [column], found[self.rows][None])
        cells[found] = np.nan
        return words

    def distinct(self, column: int) -> tuple[list[str], Ints]:
        """A column's distinct texts, and each row's index into them."""
        bits = self.table.cells[column][self.rows].view(np.int64)
        unique, text_of_row = np.unique(bits, return_inverse=True)
        return self.table.words.spell(unique.view(np.float64)), text_of_row

    def is_numeric(self, texts: list[str], text_of_row: Ints) -> bool:
        """Whether a column holds numbers, so that its words are remarks rather than levels."""
        kinds = [parsed(text).form for text in texts]
        if _are_many_dates(texts) or sum(spelling.without_plus(t) != t for t in texts) > 6:
            return True
        if self.table.is_genotypes or not {Form.NUMBER, Form.MARKED, Form.BOUND} & set(kinds):
            return False
        if all(_is_star_allele(text) or spelling.is_gap(text) for text in texts):
            return False
        counts = np.bincount(text_of_row).tolist()
        words = [count for count, kind in zip(counts, kinds, strict=True) if kind == Form.WORD]
        is_number = [
            kind in (Form.NUMBER, Form.MARKED) and not spelling.is_bound(text)
            for text, kind in zip(texts, kinds, strict=True)
        ]
        numbers = list(compress(counts, is_number))
        few_strays = sum(words) <= min(sum(numbers), max(2, sum(numbers) // 10))
        if few_strays or len(numbers) > max(6, len(words)):
            return True
        if any(_LEVEL.fullmatch(text) for text in texts if parsed(text).form == Form.WORD):
            return False
        # Whole numbers may be levels, as in 0, mild and severe, unless they outnumber the words.
        is_measured = any(parsed(text).with_point % 1 for text in compress(texts, is_number))
        return len(numbers) > len(words) or (is_measured and len(words) <= 2 * len(numbers) - 1)

    def numbers(self, column: int) -> Floats:
        cells = self.table.cells[column][self.rows]
        is_text = np.isnan(cells)
        written = self.table.words.spell(cells[is_text])
        texts = [*map(spelling.without_plus, written)]
        if is_text.all() and all(spelling.is_date(text) or spelling.is_gap(text) for text in texts):
            return days_of(texts)
        decimal = self._decimal(column, texts, cells[~is_text])
        other = "," if decimal == "." else "."
        values = np.array([parsed(text).value(decimal) for text in texts])
        otherwise = np.array([parsed(text).value(other) for text in texts])
        cells[is_text] = np.where(np.isnan(values), otherwise, values)
        self._late_if_cycles(column, cells)
        repairs = _repairs(texts)
        repairs[_STRAY] = [parsed(text).form == Form.WORD for text in texts]
        repairs[_PLUS] = [text != each for text, each in zip(texts, written, strict=True)]
        foreign = "." if self.table.decimal == "," else ","
        repairs[_RESPELLED] = [
            parsed(text).form == Form.MARKED and foreign in text for text in texts
        ]
        for repair, applies in repairs.items():
            if any(applies):
                found = np.zeros(len(cells), bool)
                found[is_text] = applies
                self._report(repair, [column], found[None])
        return cells

    def _decimal(self, column: int, texts: list[str], numbers: Floats) -> str:
        """The mark by which to read the likes of 1,234 in this column."""
        ambiguous = next(filter(spelling.is_ambiguous, texts), None)
        if ambiguous is None:
            return "."
        marks = set(spelling.decimal_marks(texts))
        if self.table.decimal and (not marks or (numbers != np.round(numbers)).any()):
            marks.add(self.table.decimal)
        if len(marks) == 1:
            return marks.pop()
        if not marks and "," not in ambiguous:
            return "."
        written = self.table.words.spell(self.table.cells[column][self.rows])
        row = [*map(spelling.without_plus, written)].index(ambiguous)
        where = f"{self.table.file}: {self.place(column, row)}"
        if marks:
            raise InputError(
                f"{where} can be read with a decimal point or a decimal comma. The column has "
                "both; use one throughout."
            )
        raise which_decimal(where)

    def genotypes(
        self, column: int, texts: list[str], text_of_row: Ints, expected: bool = False
    ) -> list[str] | None:
        """Each distinct text as a genotype, empty for a gap; None if the column is not one."""
        if self.table.is_genotypes:
            return texts
        present = tuple(text for text in texts if not spelling.is_gap(text))
        call_of = dict(zip(present, as_genotypes(present), strict=True))
        calls = [call_of.get(text, "") for text in texts]
        if None in calls:
            strays = np.array([call is None for call in calls])[text_of_row]
            called = np.array([bool(call) for call in calls])[text_of_row].sum()
            if not expected and strays.sum() > max(called >= 4, called // 20):
                return None
            self._report(_STRAY, [column], strays[None])
        return [call or "" for call in calls] if expected or any(calls) else None

    def categories(self, column: int, texts: list[str], text_of_row: Ints) -> list[str]:
        """Each distinct text as a level, empty for a gap."""
        usual = spelling.usual_spellings(texts[at] for at in text_of_row.tolist())
        levels = ["" if spelling.is_gap(text) else usual[text] for text in texts]
        merged = np.array(
            [level not in ("", text) for level, text in zip(levels, texts, strict=True)]
        )
        self._report(_MERGED, [column], merged[text_of_row][None])
        is_error = np.array([text.startswith("#") and spelling.is_gap(text) for text in texts])
        self._report(_ERROR, [column], is_error[text_of_row][None])
        is_number = np.array(
            [parsed(text).form == Form.NUMBER and not _is_star_allele(text) for text in texts]
        )
        self._report(_MIXED, [column], is_number[text_of_row][None])
        return levels

    def place(self, column: int, row: int) -> str:
        """A cell with its text, for messages. `row` counts among the rows being read."""
        table, at = self.table, self.rows[row]
        text = table.words.spell(table.cells[column, at : at + 1])[0]
        line = "" if table.lines is None else f"line {table.lines[at]}, "
        name, sample = quoted(table.names[column]), quoted(self.ids[at])
        return f"{quoted(text)} in {name} ({line}sample {sample})"

    def _report(self, repair: str, columns: Sequence[int] | Ints, found: np.ndarray) -> None:
        if count := int(np.count_nonzero(found)):
            self._counts[repair] += count
            examples = self._examples[repair]
            for column, row in np.argwhere(found)[: _EXAMPLES - len(examples)]:
                examples.append(self.place(columns[column], row))

    def notes(self) -> list[str]:
        return [
            f"{repair} ({counted(count, 'cell')} of {self.table.file}): "
            f"{some(self._examples[repair], count, _EXAMPLES)}."
            for repair, count in self._counts.items()
        ]


def _is_star_allele(text: str) -> bool:
    """*17 is an allele of a CYP gene, unless the column's other cells are numbers."""
    return text.startswith("*") and text[1:].isdecimal()


def _are_many_dates(texts: list[str]) -> bool:
    """As a covariate, so many dates serve better as a count of days than as categories."""
    return len(texts) > 10 and all(
        spelling.is_date(each) or spelling.is_gap(each) for each in texts
    )


def _repairs(texts: list[str]) -> dict[str, list[bool]]:
    """For each repair that is worth a note, the texts that need it."""
    meanings = [parsed(text) for text in texts]
    return {
        _ERROR: [
            each.form == Form.PLACEHOLDER or (each.form == Form.GAP and text.startswith("#"))
            for text, each in zip(texts, meanings, strict=True)
        ],
        _BOUND: [
            each.form != Form.WORD and spelling.is_bound(text)
            for text, each in zip(texts, meanings, strict=True)
        ],
        _INFINITE: [
            each.form == Form.NUMBER and abs(each.with_point) == np.inf for each in meanings
        ],
    }


def level_codes(labels: Sequence[str], levels: Sequence[str]) -> Floats:
    """Each label's index among the levels, or NaN."""
    code_of = {level: code for code, level in enumerate(levels)}
    return np.array([code_of.get(label, np.nan) for label in labels], np.float64)

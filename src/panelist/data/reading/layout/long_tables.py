"""Recognises a long table that no export describes, and which of its columns hold what."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from panelist.arrays import Ints
from panelist.data.reading.cells.raw import RawTable
from panelist.data.reading.cells.spelling import is_date
from panelist.data.reading.formats.exports import long
from panelist.data.reading.formats.exports.parts import (
    assembled,
    codes_of,
    first_rows,
    is_constant_within,
    labels_of,
)
from panelist.data.reading.layout import names
from panelist.data.reading.layout.ids import share_of_text
from panelist.data.reading.options import SAMPLES_IN_ROWS, DataOptions
from panelist.data.wording import listing, quoted
from panelist.errors import Choice, InputError, Stop

_VALUE = re.compile(
    r"(?i)(.*[\W_])?(value|val|aval|lbstresn|result|conc(entration)?|level|intensity|abundance"
    r"|area|counts?|reads|expression|expr|quantity|amount|signal|npx|mfi|rfu|ct|cq|tpm|genotype)"
    r"([\W_].*)?"
)
_RUN = re.compile(r"(?i)(run|file|replicate|(bio)?sample)[\W_]*(id|name)?")
_REPLICATE = re.compile(r"(?i)(.*[\W_])?(rep(licate)?|well|dup(licate)?)([\W_].*)?")
_OCCASION_LEVEL = re.compile(
    r"(?i)(visit|v|t|day|d|week|wk?|month|rep|r)[\W_]*\d+|baseline|pre|post|follow.?up|screening"
)
_LABELS = ("{gene( ?(name|symbol))?|symbol}",)
_MOST_COLUMNS = 150
_MOST_CANDIDATES = 8
_FEW_VALUES = 6  # columns that may stand beside the value, such as its limit and its error
_MANY_FEATURES = 10, 50  # more than a person has visits, beside few and beside many such columns


@dataclass(frozen=True)
class _Reading:
    sample: int
    feature: int
    values: list[int]  # the likeliest first
    evidence: int
    is_certain: bool


def turned_wide(
    table: RawTable, sheet_ids: Collection[str], options: DataOptions, expected: Collection[str]
) -> RawTable:
    """The table turned wide if it is long, or else as it is."""
    sample, feature, value = given = long.named_columns(table, options)
    is_declared = given != [None] * 3
    if sample is None or feature is None or value is None:
        is_settled = table.ids is not None or table.is_matrix or options.orientation
        is_wide = len(table.names) > _MOST_COLUMNS or any(name in expected for name in table.names)
        if not is_declared and (is_settled or is_wide):
            return table
        search = _Search(table, sheet_ids, options, expected)
        readings = sorted(search.readings(sample, feature, value), key=lambda each: -each.evidence)
        if not readings and is_declared:
            raise InputError(
                f"Name all three columns of {table.file}, with --long-sample, --long-feature and "
                f"--long-value. It has {listing(table.names, 12)}."
            )
        if not readings:
            return table
        if not readings[0].is_certain:
            raise _which_columns(table, readings)
        sample, feature, value = readings[0].sample, readings[0].feature, readings[0].values[0]
    parts = long.widened(table, np.arange(table.rows), sample, [feature], value, options)
    wide = assembled(table, parts, parts.features.texts(0), parts.samples.texts(0))
    wide.labels = labels_of(parts.features, _LABELS, wide.names)
    wide.reading["id"] = table.names[sample]
    return wide


def _which_columns(table: RawTable, readings: list[_Reading]) -> Stop:
    choices = []
    for reading in readings[:3]:
        for value in reading.values[:4]:
            named = [table.names[at] for at in (reading.sample, reading.feature, value)]
            label = "samples in {}, features in {}, values in {}".format(*map(quoted, named))
            if codes_of(table, reading.sample, reading.feature).max() < table.rows - 1:
                label += "; repeated rows are averaged"
            options = zip(("long_sample", "long_feature", "long_value"), named, strict=True)
            choices.append(Choice(label, dict(options)))
    choices.append(Choice("it is not long: each row is a sample", {"orientation": SAMPLES_IN_ROWS}))
    return Stop.asking(
        "long table",
        f"{table.file} seems to have a row for each sample and feature. Name its columns",
        choices,
        [table.names[at] for at in (readings[0].sample, readings[0].feature)],
    )


class _Search:
    """Seeks two columns that cross each other, and values that vary with both."""

    def __init__(
        self,
        table: RawTable,
        sheet_ids: Collection[str],
        options: DataOptions,
        expected: Collection[str],
    ) -> None:
        self._table, self._options = table, options
        self._sheet_ids, self._expected = sheet_ids, expected
        self._outcome = names.position(options.outcome_column or "\0", table.names)
        self._codes = cache(self._own_codes)
        self._is_text = [share_of_text(table, at) > 0.9 for at in range(len(table.names))]

    def _own_codes(self, column: int) -> Ints:
        return codes_of(self._table, column)

    def _count(self, column: int) -> int:
        return int(self._codes(column).max()) + 1

    def _levels(self, column: int) -> list[str]:
        return self._table.words.spell(self._table.cells[column, first_rows(self._codes(column))])

    def readings(
        self, sample: int | None, feature: int | None, value: int | None
    ) -> Iterator[_Reading]:
        table = self._table
        keys = [
            at
            for at, name in enumerate(table.names)
            if at not in (self._outcome, value)
            if self._is_text[at]
            or names.may_identify(name)
            or ((at < 3 or names.FEATURE.fullmatch(name)) and self._is_whole(at))
        ]
        if sample is None and any(map(self._names_each_row, keys)):
            return
        samples = [at for at in keys if 1.5 * self._count(at) <= table.rows]
        samples = sorted(samples, key=self._count, reverse=True)[:_MOST_CANDIDATES]
        features = [at for at in keys if self._may_name_features(at)]
        features = sorted(features, key=self._count, reverse=True)[:_MOST_CANDIDATES]
        for one in sorted(samples) if sample is None else [sample]:
            for other in sorted(features) if feature is None else [feature]:
                if one != other and (found := self._reading(one, other, value, feature == other)):
                    yield found

    def _is_whole(self, column: int) -> bool:
        return all(text.isdecimal() for text in self._levels(column)[:100] if text)

    def _names_each_row(self, column: int) -> bool:
        """Whether each row is another sample. A bare 'id' may be a database's row number."""
        name = self._table.names[column]
        is_named = names.SAMPLE.fullmatch(name) or names.SUBJECT.fullmatch(name)
        return bool(is_named) and name.lower() != "id" and self._count(column) == self._table.rows

    def _may_name_features(self, column: int) -> bool:
        name, options = self._table.names[column], self._options
        if name in (options.id, options.group, *options.covariate, *options.keep):
            return False
        if not 1 < self._count(column) <= self._table.rows / (1 if self._expected else 3):
            return False
        if found := names.FEATURE.fullmatch(name):
            # Numbers under 'gene' are ids, but under 'total protein' they are readings.
            is_bare = not found[1] and len(self._table.names) <= _FEW_VALUES
            return self._is_text[column] or names.may_identify(name) or is_bare
        if not self._is_text[column] or long.OCCASION.fullmatch(name) or _REPLICATE.fullmatch(name):
            return False
        levels = self._levels(column)[:100]
        are_occasions = all(_OCCASION_LEVEL.fullmatch(each) or is_date(each) for each in levels)
        return not (self._names_samples(column) or (are_occasions and len(levels) < 20))

    def _names_samples(self, column: int) -> bool:
        name = self._table.names[column]
        if name == self._options.id or _RUN.fullmatch(name):
            return True
        if any(each.fullmatch(name) for each in (names.SAMPLE, names.SUBJECT, names.RECORD)):
            return True
        return any(level in self._sheet_ids for level in self._levels(column))

    def _reading(
        self, sample: int, feature: int, value: int | None, is_given: bool
    ) -> _Reading | None:
        table, options = self._table, self._options
        samples, features = self._count(sample), self._count(feature)
        is_named = is_given or bool(names.FEATURE.fullmatch(table.names[feature]))
        is_expected = any(level in self._expected for level in self._levels(feature))
        is_named |= is_expected
        if samples < (1 if self._expected else 4) or (not is_named and features < 3):
            return None
        pairs = int(codes_of(table, sample, feature).max()) + 1
        if pairs < 1.5 * samples or (not is_named and 2 * pairs < samples * features):
            return None
        may_be_ids = self._is_text[sample] or names.may_identify(table.names[sample])
        if samples > 1 and pairs < 1.5 * features and not (is_given or may_be_ids):
            return None  # a matrix: each feature has one row, and the "samples" are its counts
        keys = long.sample_columns(table, sample, [feature], options)
        distinct = int(codes_of(table, *keys, feature).max()) + 1
        is_unique = distinct == table.rows
        may_repeat = is_named or (features >= _MANY_FEATURES[0] and self._names_samples(sample))
        if not may_repeat and pairs < 0.9 * table.rows:
            return None
        values = [value] if value is not None else self._values(keys, feature)
        named = [at for at in values if at == value or _VALUE.fullmatch(table.names[at])]
        has_samples = self._names_samples(sample) or table.names[sample] == options.long_sample
        has_samples |= is_expected
        if self._outcome is not None and not has_samples:
            has_samples = is_constant_within(table.cells[self._outcome], self._codes(sample))
        is_crossed = distinct >= 0.9 * table.rows or (has_samples and samples >= 8)
        is_crossed &= has_samples or len(values) <= _FEW_VALUES
        is_many = features >= _MANY_FEATURES[len(values) > _FEW_VALUES]
        is_few = len(values) == 1 or (len(values) <= _FEW_VALUES and is_named and bool(named))
        if not (
            values and is_crossed and (is_few or is_many or (is_named and named and features > 4))
        ):
            return None
        has_replicates = any(map(_REPLICATE.fullmatch, table.names))
        is_certain = has_samples and (len(values) == 1 or len(named) == 1)
        is_certain &= (is_unique or has_replicates) and (is_named or len(values) == 1)
        evidence = 4 * has_samples + 2 * is_named + is_unique
        evidence += 2 * bool(names.SAMPLE.fullmatch(table.names[sample]) or self._joins(sample))
        return _Reading(sample, feature, list(dict.fromkeys(named + values)), evidence, is_certain)

    def _joins(self, column: int) -> bool:
        return any(level in self._sheet_ids for level in self._levels(column))

    def _values(self, keys: list[int], feature: int) -> list[int]:
        """The columns that describe neither the sample nor the feature."""
        table = self._table
        of_sample = codes_of(table, *keys)
        return [
            at
            for at, name in enumerate(table.names)
            if at not in (*keys, feature, self._outcome)
            if not self._is_text[at] or _VALUE.fullmatch(name)
            if not (names.INDEX.fullmatch(name) or names.may_identify(name))
            if not _REPLICATE.fullmatch(name)
            if not is_constant_within(table.cells[at], of_sample)
            if len(of_sample) == self._count(feature)
            or not is_constant_within(table.cells[at], self._codes(feature))
        ]

"""Which samples must stay on one side of every split."""

import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.data import names
from panelist.data.cells import chunks
from panelist.data.layout import Layout
from panelist.data.options import DataOptions
from panelist.data.outcomes import labels_of
from panelist.data.wording import listing, quoted
from panelist.errors import InputError

_VISIT = re.compile(r"(?i)(.+?)([-_. ](?:v|visit|t|tp|time|rep|d|day|w|wk|week|m|month)[-_ ]?)\d+")
_CHANCE_OF_A_TWIN = 0.01  # above this, equal rows are taken for different subjects


@dataclass
class Ties:
    """Reasons to keep samples together. Samples linked by any chain of them form a group."""

    samples: list[str]
    keys: dict[str, list[str]] = field(default_factory=dict)  # a key for each sample, by source
    notes: list[str] = field(default_factory=list)

    def add(self, source: str, keys: list[str]) -> bool:
        """Tie the samples that share a key, unless it is empty. False if none do."""
        present = list(filter(None, keys))
        if repeats := len(set(present)) < len(present):
            self.keys[source] = keys
        return repeats

    def groups(self) -> tuple[Ints, list[str]]:
        """Each sample's code, and each code's name."""
        leader = list(range(len(self.samples)))

        def lead(row: int) -> int:
            while leader[row] != row:
                leader[row] = leader[leader[row]]
                row = leader[row]
            return row

        for keys in self.keys.values():
            first_with: dict[str, int] = {}
            for row, key in enumerate(keys):
                if key:
                    earlier, later = sorted((lead(first_with.setdefault(key, row)), lead(row)))
                    leader[later] = earlier
        firsts, codes = np.unique([lead(row) for row in range(len(leader))], return_inverse=True)
        sources = [*self.keys.values(), self.samples]
        return codes, [next(keys[row] for keys in sources if keys[row]) for row in firsts]


def subject_columns(layout: Layout, options: DataOptions) -> list[tuple[int, int]]:
    """Tables and columns that are named like a subject and have more than two values."""
    spared = {options.outcome_column, *options.keep, *options.covariate}
    return [
        (index, column)
        for index, table in enumerate(layout.tables)
        if not table.is_matrix
        for column, name in enumerate(table.names)
        if names.SUBJECT.fullmatch(name) and name not in spared
        if len(set(labels_of(table.texts(column))) - {""}) > 2
    ]


def tie_by_names(layout: Layout, rows: Ints, options: DataOptions) -> Ties:
    ties = Ties([layout.ids[row] for row in rows])
    if options.group:
        table, column = layout.column("--group", options.group)
        keys = labels_of(table.words.spell(table.cells[column][rows]))
        if not ties.add(table.names[column], keys):
            ties.notes.append(f"No two samples share a value of {quoted(options.group)}.")
        if lone := [sample for sample, key in zip(ties.samples, keys, strict=True) if not key]:
            ties.notes.append(
                f"Samples without {quoted(options.group)} are each a group of their own "
                f"({len(lone):,}): {listing(lone)}."
            )
    if options.group_pattern:
        ties.add("id pattern", _stems(ties.samples, options.group_pattern, layout.tables[0].file))
    for index, column in subject_columns(layout, options):
        table = layout.tables[index]
        keys = labels_of(table.words.spell(table.cells[column][rows]))
        if table.names[column] not in ties.keys and ties.add(table.names[column], keys):
            ties.notes.append(
                f"Values of {quoted(table.names[column])} repeat, so it serves as the group: "
                "a subject's samples stay on one side of every split."
            )
        elif index == 0 and table.names[column] not in (*ties.keys, layout.reading["id"]):
            ties.notes.append(f"{quoted(table.names[column])} names subjects, and is no feature.")
    if not _already_tied(ties, ties.samples) and ties.add("repeated ids", ties.samples):
        repeated = [sample for sample, count in Counter(ties.samples).items() if count > 1]
        ties.notes.append(f"Rows with the same id form a group: {listing(repeated)}.")
    _point_out_visits(ties)
    return ties


def _already_tied(ties: Ties, keys: list[str]) -> bool:
    pairs = {(key, code) for key, code in zip(keys, ties.groups()[0].tolist(), strict=True) if key}
    return len(pairs) == len({key for key, _ in pairs})


def _stems(samples: list[str], pattern: str, file: str) -> list[str]:
    """What the pattern's first brackets, or else all of it, match in each id."""
    matches = [re.search(pattern, sample) for sample in samples]
    if not any(matches):
        raise InputError(
            f"--group-pattern {pattern!r} matches no id of {file}, such as {listing(samples, 3)}. "
            r"Put brackets around the part that names the subject, as in '(.+)_V\d+'."
        )
    return [
        (match[min(1, match.re.groups)] if match else None) or sample
        for match, sample in zip(matches, samples, strict=True)
    ]


def _point_out_visits(ties: Ties) -> None:
    matches = [_VISIT.fullmatch(sample) for sample in ties.samples]
    stems = [match[1] if match else "" for match in matches]
    counts = Counter(filter(None, stems))
    visits = [match for match in matches if match and counts[match[1]] > 1]
    if len(counts) > 1 and not _already_tied(ties, stems):
        suffixes = "|".join(sorted({re.escape(match[2]) for match in visits}))
        suffix = f"(?:{suffixes})" if "|" in suffixes else suffixes
        ties.notes.append(
            f"{len(visits):,} ids differ from another only by a suffix like a visit's: "
            f"{listing(sorted(match[0] for match in visits), 4)}. If they are samples of the same "
            rf"subjects, give --group-pattern '(.+){suffix}\d+$', or performance is overstated."
        )


def tie_identical_rows(ties: Ties, values: Floats) -> None:
    """Tie rows that are equal in every feature, unless so few features make that natural."""
    prints = np.zeros(values.shape[1], np.uint64)
    filled = np.zeros(values.shape[1], bool)
    rng = np.random.default_rng(0)
    for part in chunks(*values.shape):
        bits = (values[part] + 0.0).view(np.uint64)  # adding zero turns -0.0 into 0.0
        # Round numbers differ only in their high bits, which a product would shift out.
        bits ^= bits >> np.uint64(32)
        prints += rng.integers(2**64, size=len(bits), dtype=np.uint64) @ bits
        filled |= ~np.isnan(values[part]).all(axis=0)
    _, first, twin, counts = np.unique(
        prints, return_index=True, return_inverse=True, return_counts=True
    )
    repeated = (counts[twin] > 1) & filled
    keys = [ties.samples[first[twin[row]]] if repeated[row] else "" for row in range(len(twin))]
    if _already_tied(ties, keys):
        return
    if _twins_are_natural(values[:, first]):
        ties.notes.append(
            f"{repeated.sum():,} rows equal another in every feature. With so few distinct "
            "values that is to be expected, so they count as different subjects."
        )
        return
    ties.add("identical rows", keys)
    twins = [ties.samples[row] for row in np.argsort(first[twin], kind="stable") if repeated[row]]
    ties.notes.append(
        f"Identical rows stay on one side of every split ({len(twins):,}): {listing(twins, 6)}."
    )


def _twins_are_natural(distinct_rows: Floats) -> bool:
    """Whether independent columns like these would often give some pair of equal rows."""
    rows = distinct_rows.shape[1]
    expected_pairs = rows * (rows - 1) / 2
    for column in distinct_rows:
        counts = np.unique(column, return_counts=True)[1]
        expected_pairs *= max(1, int(counts @ (counts - 1))) / max(1, rows * (rows - 1))
        if expected_pairs < _CHANCE_OF_A_TWIN and rows > 4:
            return False
    return True

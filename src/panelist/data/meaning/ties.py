"""Which samples must stay on one side of every split."""

import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from panelist.arrays import Ints
from panelist.data.meaning.account import Proposal, Standing, Topic
from panelist.data.reading.cells.raw import RawTable
from panelist.data.reading.cells.spelling import Form, parsed
from panelist.data.reading.layout import names
from panelist.data.reading.layout.tables import Layout
from panelist.data.reading.options import DataOptions
from panelist.data.reading.targets.labels import labels_of
from panelist.data.wording import counted, listing, quoted, some
from panelist.errors import InputError

_VISIT = re.compile(
    r"(?i)(.+?)[-_. ](?:(?:v|visit|tp|time|timepoint|rep|day|wk|week|month|fu)[-_ ]?\d+"
    r"|pre|post|baseline|bl|followup|before|after)"
)
_FEWEST_FAMILIES = 4
_USUAL_FAMILY = 20  # larger sets under such a name are populations or housing


@dataclass
class Ties:
    """Reasons to keep samples together. Samples linked by any chain of them form a group."""

    samples: list[str]
    keys: dict[str, list[str]] = field(default_factory=dict)  # a key for each sample, by source
    proposals: list[Proposal] = field(default_factory=list)  # of ties that were not asked for
    subjects: list[str] = field(default_factory=list)  # columns that name people or families
    notes: list[str] = field(default_factory=list)

    def add(self, source: str, keys: list[str]) -> bool:
        """Tie the samples that share a key, unless it is empty. False if none do."""
        present = list(filter(None, keys))
        if repeats := len(set(present)) < len(present):
            self.keys[source + "'" * sum(each.startswith(source) for each in self.keys)] = keys
        return repeats

    def link(
        self, source: str, keys: list[str], why: str, standing: Standing = Standing.EVIDENT
    ) -> None:
        """Tie the samples that share a key, if that is news, and say which and why."""
        if self.has_tied(keys):
            return
        self.add(source, keys)
        members: dict[str, list[str]] = {}
        for sample, key in zip(self.samples, keys, strict=True):
            members.setdefault(key, []).append(sample)
        sets = [each for key, each in members.items() if key and len(each) > 1]
        examples = some((f"({listing(each, 4)})" for each in sets), len(sets), 3)
        evidence = (
            f"{sum(map(len, sets)):,} samples in {counted(len(sets), 'set')} {why}, so each set "
            f"stays on one side of every split: {examples}."
        )
        self.proposals.append(Proposal(Topic.GROUPS, "related samples", evidence, [], standing))

    def joined(self, sets: Ints) -> Ints:
        """The groups, were these sets tied too."""
        keys = [str(code) * (code >= 0) for code in sets.tolist()]
        return Ties(self.samples, self.keys | {"": keys}).groups()[0]

    def has_tied(self, keys: list[str]) -> bool:
        pairs = {(key, code) for key, code in zip(keys, self.groups()[0], strict=True) if key}
        return len(pairs) == len({key for key, _ in pairs})

    @property
    def sources(self) -> str | None:
        return " and ".join(dict.fromkeys(source.rstrip("'") for source in self.keys)) or None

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


def _subject_columns(layout: Layout, options: DataOptions) -> list[tuple[int, int]]:
    """Tables and columns that are named like a subject or a family, and hold labels of such."""
    return [
        (index, column)
        for index, table in enumerate(layout.tables)
        if not table.is_matrix
        for column, name in enumerate(table.names)
        if name not in (options.outcome_column, options.cohort) and _names_subjects(table, column)
    ]


def _names_subjects(table: RawTable, column: int) -> bool:
    name = table.names[column]
    if names.SUBJECT.fullmatch(name):
        return len(set(_keys(table, column)) - {""}) > 2
    if not (names.RECORD.fullmatch(name) or names.FAMILY.fullmatch(name)):
        return False
    sizes = Counter(filter(None, _keys(table, column)))
    if len(sizes) < _FEWEST_FAMILIES or any(parsed(key).form == Form.MARKED for key in sizes):
        return False
    return sizes.total() <= _USUAL_FAMILY * len(sizes) and 2 * max(sizes.values()) <= table.rows


def _keys(table: RawTable, column: int) -> list[str]:
    keys = labels_of(table.texts(column))
    # PLINK writes 0 for a sample of no family.
    return ["" if key == "0" else key for key in keys] if "FID" in table.names[column] else keys


def tie_by_names(
    layout: Layout, rows: Ints, options: DataOptions, sets: tuple[str, list[str]] | None = None
) -> Ties:
    """`sets` are the matched ones, as a `Target` has them."""
    ties, subjects = Ties([layout.ids[row] for row in rows]), _subject_columns(layout, options)
    ties.subjects = [layout.tables[index].names[column] for index, column in subjects]
    if sets:
        ties.add(*sets)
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
        ties.add("id pattern", _stems(ties.samples, options.group_pattern, layout.file))
    if options.independent:
        return ties
    for index, column in subjects:
        table = layout.tables[index]
        name, keys = table.names[column], _keys(table, column)
        if name not in (*options.keep, *options.covariate, sets and sets[0]):
            why = f"share a value of {quoted(name)}"
            ties.link(name, [keys[row] for row in rows], why, Standing.TOLD)
    ties.link("repeated ids", ties.samples, "have the same id")
    visits = [match[1] if (match := _VISIT.fullmatch(each)) else each for each in ties.samples]
    sizes = Counter(visits)
    if len(sizes) >= _FEWEST_FAMILIES and max(sizes.values()) <= max(3, len(visits) / 5):
        ties.link("id stems", visits, "have ids that differ only by a visit")
    return ties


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

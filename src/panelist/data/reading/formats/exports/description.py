"""The terms in which an export is described.

Texts are regular expressions for a whole name or cell. Case does not count, and a space also
stands for the point or underscore that R and pandas put in its place.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache

HEADING = "column name"  # the fact that the header itself states


class Shape(Enum):
    TIDY = auto()  # an ordinary table, once it is found
    FEATURES_IN_ROWS = auto()
    SAMPLES_IN_ROWS = auto()
    LONG = auto()


@dataclass(frozen=True)
class Section:
    """Where the table stands among other lines. Patterns match a line's start, split by tabs."""

    sign: str  # one of the file's first lines
    starts: Sequence[str] = ()  # the line before the table; the first that occurs is taken
    header: str = r".*\S"
    headings: str = ""  # a line above the header that names the columns of values
    keeps_above: bool = False  # the lines between the start and the header describe the columns
    end: str = ""
    must_end: bool = False
    subjects: str = ""  # lines that pair a subject (group 1) with a sample (group 2)


@dataclass(frozen=True)
class Export:
    """A fact is a column or a row that describes the features or the samples."""

    name: str
    shape: Shape = Shape.FEATURES_IN_ROWS
    assay: str | None = None
    # How it is known
    section: Section | None = None
    columns: Sequence[str] = ()  # all of these are there
    holds: str = ""  # some cell of the first column
    refusal: str = ""  # why it cannot be read, and what to do
    # Where its values are
    quantities: Mapping[str, str] = field(default_factory=dict)  # best first; group 1 is the name
    assays: Mapping[str, str] = field(default_factory=dict)  # of quantities unlike the others
    corner: str = ""  # a cell above the first sample or feature; values lie to its right
    describing: str = ""  # columns that are facts
    margin: str = ""  # rows that are facts, by their first cell
    block: str = ""  # a column whose values tell stacked tables apart
    # What its facts say
    names: Sequence[str] = ()  # of the features, best first
    labels: Sequence[str] = ()  # templates of facts, best first
    ids: Sequence[str] = ()  # of the samples, best first
    no_markers: Mapping[str, str] = field(default_factory=dict)  # a fact, and its telling cells
    parts: str = ""  # features that divide another up, and count only where there is no other
    no_samples: Mapping[str, str] = field(default_factory=dict)
    q_values: str = ""  # a long table's rows count up to 1%
    heading: str = HEADING  # what the header says of each sample, if it is not the id
    factors: str = ""  # a fact that packs several, as 'Diet:fat | Sex:F'
    is_cycles: bool = False  # a well without a value never amplified
    is_presence: bool = False  # any text means present
    is_estimated: bool = False  # its counts need not be whole


@cache
def pattern(text: str) -> re.Pattern[str]:
    return re.compile(text.replace(" ", "[ ._]") or "(?!)", re.IGNORECASE)


def literal(text: str) -> str:
    return re.escape(text).replace("\\ ", " ")


def matching(text: str, names: Sequence[str]) -> list[int]:
    matches = pattern(text).fullmatch
    return [at for at, name in enumerate(names) if matches(name)]


def present(texts: Iterable[str], names: Sequence[str]) -> list[int]:
    """The first match of each pattern that has one."""
    return [at for text in texts for at in matching(text, names)[:1]]

"""The account of what a table means, and what a detector proposes for it."""

from dataclasses import dataclass, field
from enum import StrEnum

from panelist.arrays import Array


class Standing(StrEnum):
    TOLD = "told"  # by an option, the file's format, or a standard's own name for a column
    EVIDENT = "evident"  # the values allow one reading
    GUESSED = "guessed"  # from a word in a name, or a threshold on values


class Topic(StrEnum):
    """What an entry is about, and so the cause of a stop. Questions come in this order."""

    COHORTS = "cohorts"  # sites or studies, within which samples are compared
    MATCHING = "matching"  # sets of a case and its own controls
    BATCH = "batch"  # a column that markers could stand in for
    RESTATEMENT = "restatement"  # a column that a new patient would not have
    BOOKKEEPING = "bookkeeping"  # a column that measures nothing
    ASSAY = "assay"
    GROUPS = "groups"
    CLUSTERS = "clusters"
    PREPARATION = "preparation"  # what was done to the table before it was read


ROLES = (Topic.BATCH, Topic.RESTATEMENT, Topic.BOOKKEEPING)


@dataclass(frozen=True, eq=False)
class Proposal:
    """The safer reading of some columns or rows."""

    topic: Topic
    reading: str  # completes "taken as ..."; of an assay, its name
    evidence: str  # a clause
    columns: list[str] = field(default_factory=list)
    standing: Standing = Standing.GUESSED
    # For each sample, what the reading takes away: whole numbers are levels, and others amounts.
    # A guess without a stake was found through the outcome, and is known to matter.
    stake: Array | None = None
    block: str | None = None


@dataclass(frozen=True)
class Entry:
    topic: Topic
    reading: str
    standing: Standing
    evidence: str
    columns: list[str]  # the first of them
    count: int  # of all its columns
    sentence: str  # what was done about it


@dataclass(frozen=True)
class Meaning:
    """A column without an entry is a marker, taken as it is, and a row is a person of its own."""

    entries: list[Entry] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # what may make the figure false
    optimistic: str | None = None  # why no sample can be held out, where that is so

"""Column names: finding them, telling them apart, and what they suggest."""

import re
from collections.abc import Sequence

from panelist.data.reading import patterns
from panelist.data.reading.cells.raw import RawTable
from panelist.data.reading.cells.spelling import clean, is_date, label_key
from panelist.data.wording import counted, listing
from panelist.errors import InputError

_NUMBERED = r"[\W_]*(id|identifier|identification|no|nr|num|number|code|name)?\.?"
_SUBJECT = "(subject|subj|patient|participant|donor|individual|person|animal|mouse|volunteer)"
_SAMPLE = "(sample|specimen|isolate)"

SAMPLE = re.compile(rf"(?i){_SAMPLE}s?{_NUMBERED}|i?id|#iid|geo_accession")
SUBJECT = re.compile(rf"(?i){_SUBJECT}{_NUMBERED}|(id|no)[\W_]*{_SUBJECT}|u?subjid|p(a?t)?_?id")
# These name a person or a family too, but may stand beside the samples' own ids.
_RECORD = r"(medical[\W_]*)?record|chart|mrn|rid|eid|ptid|patno|nhs|proband|pid|usubjid"
_FAMILY = (
    r"#?fid|fam(ily)?|pedigree|kindred|household|litter|dam|cage|twin|(twin|matched)?[\W_]*pair"
)
RECORD = re.compile(rf"(?i)({_RECORD}|([a-z]+[\W_]+)+{_SUBJECT}){_NUMBERED}")
FAMILY = re.compile(rf"(?i)({_FAMILY}|match(ed|ing)?[\W_]*(set|group|id)){_NUMBERED}")
INDEX = re.compile(r"(?i)|unnamed: 0(\.\d)?|\.\.\.1|index|idx|row[\W_]*(names?)?|__index_level_0__")
IDENTIFIER = re.compile(
    r"(?i:(.*[\W_])?(id|identifier|barcode|accession|mrn)|(id|mrn)[\W_].*|#?fid|nr\.?|#"
    rf"|(record|case|study|lab){_NUMBERED})|.*[a-z]I[Dd]|[Nn]o\.?"
)
FEATURE = re.compile(
    r"(?i)(.*[\W_])?(assay|analyte|(bio)?marker|feature|variable|gene|transcript|protein|peptide"
    r"|metabolite|compound|molecule|lipid|cytokine|antigen|target|probe|mirna|taxon|taxa|otu|asv"
    r"|genus|species|snp|variant|test|lbtest(cd)?|param(eter|cd)?|measure(ment)?|symbol|seqid)"
    r"s?[\W_]*(id|name|code)?|name|key"
)
DATE = re.compile(r"(?i:(.*[\W_])?(date|datum|dob|timestamp)([\W_].*)?)|.*[a-z]Date")
SUMMARY = re.compile(r"(?i)(grand )?totals?:?|sum|summe|mean|average|median")
REMARK = re.compile(r"(?i)(.*[\W_])?(comment|note|remark)s?")


def may_identify(name: str) -> bool:
    """Whether a column's text must be kept as typed, since 007 is not 7 in an id."""
    return any(pattern.fullmatch(name) for pattern in (SAMPLE, SUBJECT, RECORD, IDENTIFIER))


def position(name: str, names: Sequence[str]) -> int | None:
    """Where the name is; failing that, the only name that differs just in case or spaces."""
    name = clean(name)
    if name in names:
        return names.index(name)
    key = label_key(name)
    alike = [index for index, other in enumerate(names) if label_key(other) == key]
    return alike[0] if len(alike) == 1 else None


def find(option: str, name: str, tables: Sequence[RawTable]) -> tuple[RawTable, int]:
    """The column that an option names; the last table that has it counts."""
    exact = [table for table in tables if name in table.names]
    for table in reversed(exact or tables):
        column = position(name, table.names)
        if column is None:
            continue
        if table.names[column] in table.copies.values():
            raise InputError(
                f"{table.file} has several columns named {name!r}, so {option} is ambiguous. "
                "Rename or delete all but one."
            )
        return table, column
    raise InputError(f"{option} {name!r}: {_no_such_column(name, tables)}")


def matching(
    option: str, globs: Sequence[str], tables: Sequence[RawTable], notes: list[str] | None = None
) -> list[set[int]]:
    """Each table's columns that the globs match, by the rules of `patterns.select`."""
    if not globs:
        return [set() for _ in tables]
    known = [name for table in tables for name in table.names]
    try:
        found = set(patterns.select(option, globs, known, notes))
    except InputError:
        for glob in globs:
            if not (glob.startswith("@") or patterns.matched_by([glob], known)):
                reason = _no_such_column(glob, tables)
                raise InputError(f"{option} {glob!r} matches nothing: {reason}") from None
        raise
    return [
        {
            at
            for at, name in enumerate(table.names)
            if table.copies.get(at) in found or name in found
        }
        for table in tables
    ]


def _no_such_column(name: str, tables: Sequence[RawTable]) -> str:
    places = (
        table.file + (f", sheet {sheet!r}" if (sheet := table.reading.get("sheet")) else "")
        for table in tables
    )
    files = " or ".join(dict.fromkeys(places))
    known = list(dict.fromkeys(name for table in reversed(tables) for name in table.names))
    if tables[0].is_matrix and all(each.file == tables[0].file for each in tables):
        files += ", which has only measurements. A sample sheet goes with --samples"
    hint = patterns.near(name, known)
    return f"there is no such column in {files}.{hint or f' The columns are {listing(known, 12)}.'}"


def tell_apart(table: RawTable) -> None:
    """Give every column a name of its own, and report those that Excel turned into dates."""
    taken = set(table.names)
    if len(taken) < len(table.names) or "" in taken:
        last_copy: dict[str, int] = {}
        for column, name in enumerate(table.names):
            if not name:
                table.names[column] = _unused(f"unnamed {column + 1}", 1, taken)[0]
            elif name in last_copy:
                table.names[column], last_copy[name] = _unused(name, last_copy[name], taken)
                table.copies[column] = name
            else:
                last_copy[name] = 1
    if table.copies:
        renamed = [table.names[column] for column in table.copies]
        table.notes.append(
            f"Duplicate names in {table.file} were all kept and told apart: {listing(renamed)}."
        )
    if dates := [name for name in table.names if is_date(name)]:
        table.notes.append(
            f"{table.file} has {counted(len(dates), 'name')} in the form of a date: "
            f"{listing(dates)}. Excel does this to genes such as SEPT2 and MARCH1. They were "
            "left as they are; restore them from the original file."
        )


def _unused(name: str, copy: int, taken: set[str]) -> tuple[str, int]:
    candidate = name
    while candidate in taken:
        copy += 1
        candidate = f"{name} ({copy})"
    taken.add(candidate)
    return candidate, copy

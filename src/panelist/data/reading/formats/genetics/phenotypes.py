"""Sample sheets in PLINK's manner: an optional header, any blanks between fields, and its codes."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from panelist.data.reading.cells.raw import RawTable
from panelist.data.reading.cells.spelling import Form, clean, parsed
from panelist.data.reading.formats.genetics import pedigree
from panelist.data.reading.formats.texts import grid, text
from panelist.data.reading.options import DataOptions

_JUDGED_LINES = 20


def read(path: Path, options: DataOptions, data: RawTable) -> RawTable | None:
    """The sheet, if only PLINK's rules make sense of it."""
    notes: list[str] = []
    lines = (line.replace("\N{NO-BREAK SPACE}", " ") for line in text.lines(path, options, notes))
    head = list(islice(lines, _JUDGED_LINES))
    separator = next((each for each in "\t,; " if _divides(head, each, path.name)), None)
    if separator is None:
        return None
    rows = _filled(text.rows(chain(head, lines), separator, path.name))
    line, first = next(rows)
    if pedigree.starts_with_ids(first):
        if separator != " ":
            return None
        names = first
    elif data.is_genotypes and _is_sample(first, data):
        names = _names(path, [fields for _, fields in text.rows(head, separator, "")], data)
        if names[-1] == "PHENO1" and _is_meant_as_outcome(options, data):
            names[-1] = options.outcome_column or names[-1]
        notes.append(f"{path.name} has no header, so its columns were named {' '.join(names)}.")
        rows = chain([(line, first)], rows)
    else:
        return None
    table = grid.build(path.name, "PLINK phenotypes", (line, names), rows, options, options.decimal)
    table.notes[:0] = notes
    return table


def _filled(rows: Iterator[text.Row]) -> Iterator[text.Row]:
    return (row for row in rows if any(map(str.strip, row[1])))


def _divides(head: list[str], separator: str, file: str) -> bool:
    """Whether all lines have as many fields, of which the first is a single word."""
    if not any(separator in line for line in head):
        return False
    rows = [next(text.rows([line], separator, file))[1] for line in head if line.strip()]
    return len(set(map(len, rows))) == 1 and all(
        len(fields) > 1 and len(fields[0].split()) == 1 for fields in rows
    )


def _individuals(data: RawTable) -> set[str]:
    pairs = pedigree.id_pairs(data.annotations)
    return {one for _, one in pairs} if pairs else set(data.ids or ())


def _is_sample(fields: list[str], data: RawTable) -> bool:
    """Whether a line names a sample of the data, or has values where a header has names."""
    fields = list(map(clean, fields))
    kinds = {parsed(field).form for field in fields[2:] or fields[1:]}
    has_values = kinds <= {Form.NUMBER, Form.MARKED, Form.GAP} and all(fields)
    return has_values or not _individuals(data).isdisjoint(fields[:2])


def _names(path: Path, head: list[list[str]], data: RawTable) -> list[str]:
    """As PLINK 2 names them. The ids take two columns, unless only the first one fits."""
    rows = [fields for fields in head if len(fields) > 1]
    width, known = len(rows[0]), _individuals(data)
    if path.suffix.lower() == ".fam" and width == len(pedigree.FIELDS):
        return list(pedigree.FIELDS)
    first, second = (len(known & {clean(fields[at]) for fields in rows}) for at in (0, 1))
    pairs = set(pedigree.id_pairs(data.annotations))
    has_families = width > 2 and (second >= first or any(tuple(row[:2]) in pairs for row in rows))
    ids = ["FID", "IID"] if has_families else ["IID"]
    return ids + [f"PHENO{number + 1}" for number in range(width - len(ids))]


def _is_meant_as_outcome(options: DataOptions, data: RawTable) -> bool:
    """A lone phenotype answers to whatever the user calls the outcome, if nothing else does."""
    has_other_use = "PHENO1" in (*options.covariate, *options.keep, options.group)
    return not has_other_use and options.outcome_column not in (*pedigree.FIELDS[:-1], *data.names)

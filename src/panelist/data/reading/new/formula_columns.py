"""The columns of new samples that a formula's terms stand for."""

import re
from dataclasses import replace

import numpy as np

from panelist.data.dataset import Columns
from panelist.data.preparation.encoding import NUMERIC, Encoding
from panelist.data.reading.cells import gaps
from panelist.data.reading.cells.columns import gather
from panelist.data.reading.cells.genotypes import genotype
from panelist.data.reading.cells.reader import CellReader
from panelist.data.reading.cells.spelling import label_key, number_text
from panelist.data.reading.layout.matching import BY_AFFIX, match_names
from panelist.data.reading.layout.tables import Layout
from panelist.data.reading.new.samples import Submission, locate
from panelist.data.wording import listing, quoted
from panelist.errors import InputError

_CALL = re.compile(r"\w+\((.+)\)")


class FormulaColumns:
    """A term is a column of numbers, or else COLUMN=LEVEL, which is 0 for every other level."""

    encoding: Encoding  # once `settled`

    def __init__(self, terms: list[str]) -> None:
        self.terms = terms
        self.sought = _named([*terms, *(term.partition("=")[0].strip() for term in terms)])

    def settled(self, layout: Layout) -> Columns:
        present = {name for table in layout.tables for name in table.names}
        parts = [
            (term, "") if term in present else (name.strip(), level.strip())
            for term in self.terms
            for name, _, level in [term.partition("=")]
        ]
        wanted, levels, genotypes = _named([name for name, _ in parts]), {}, set()
        place = {name: at for at, name in enumerate(wanted.names)}
        _require_no_transform(wanted.names, present, layout.file)
        found = locate(replace(layout, notes=[]), wanted, set())
        for name in dict.fromkeys(name for name, level in parts if level):
            if (name, "") in parts:
                raise InputError(
                    f"{quoted(name)} has a weight as a number and for a level. Copy the column "
                    "under another name for one of them."
                )
            table, column = found[place[name]]
            own = gather([CellReader(table, layout.rows, layout.ids)], [np.array([column])]).columns
            if own.genotypes:  # AG and GA are A/G
                parts = [(x, (x == name and genotype(level)) or level) for x, level in parts]
            weighed = [level for other, level in parts if other == name]
            levels[place[name]] = _levels(own, weighed, layout.notes)
            genotypes |= {place[name]} if own.genotypes else set()
        codes = [
            [*map(label_key, levels[place[name]])].index(label_key(level)) if level else NUMERIC
            for name, level in parts
        ]
        self.encoding = Encoding(np.array([place[name] for name, _ in parts]), np.array(codes))
        return replace(wanted, levels=levels, genotypes=frozenset(genotypes))

    def without_stand_ins(self, new: Submission) -> Submission:
        """No study has said what a code such as 999 means, or what to put for '<LOD'."""
        columns, values = new.columns, new.columns.values
        values[np.isinf(values)] = np.nan
        is_number = ~np.isin(np.arange(len(columns)), list(columns.levels))
        blanked = {}
        for at, codes in gaps.codes_in(values, is_number, is_matrix=False).items():
            values[at, np.isin(values[at], codes)] = np.nan
            name, texts = columns.names[at], tuple(map(number_text, codes))
            blanked[name] = texts
            new.notes.append(f"In {quoted(name)}, {listing(texts)} was read as a code for a gap.")
        return replace(new, columns=replace(columns, gaps=blanked))


def _named(names: list[str]) -> Columns:
    distinct = [*dict.fromkeys(names)]
    return Columns(distinct, np.empty((len(distinct), 0)))


def _require_no_transform(names: list[str], present: set[str], file: str) -> None:
    """A study's model checks the values that it finds under a longer name, and a formula cannot."""
    affixed = [x.pairs for x in match_names(names, sorted(present)) if x.rewrite == BY_AFFIX]
    calls = {x: found[1] for x in names if x not in present and (found := _CALL.fullmatch(x))}
    for pairs in (*affixed, {x: inner for x, inner in calls.items() if inner in present}):
        for name, other in pairs.items():
            raise InputError(
                f"{file} lacks {listing(list(pairs), 30)}. It has {quoted(other)}, which need not "
                f"be {quoted(name)}. If the formula transforms a marker, add a column with the "
                "result; if not, name the features as the data do."
            )


def _levels(column: Columns, weighed: list[str], notes: list[str]) -> tuple[str, ...]:
    """Those of the samples and those that have a weight."""
    name, values = column.names[0], column.values[0]
    here = column.levels.get(0) or [*map(number_text, np.unique(values[np.isfinite(values)]))]
    absent = [level for level in weighed if label_key(level) not in map(label_key, here)]
    others = [level for level in here if label_key(level) not in map(label_key, weighed)]
    # One level is the reference. A second beside a weight that found none is a misspelling.
    if absent and len(others) > 1:
        raise InputError(
            f"No sample has {listing(absent)} in {quoted(name)}, which holds {listing(here)}. "
            "Spell the level in the table of weights as the data do, or delete its row."
        )
    if others:
        notes.append(f"In {quoted(name)}, nothing is added to the score for {listing(others)}.")
    return tuple(sorted({*here, *absent}))

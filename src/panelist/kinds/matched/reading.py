"""Reading cases and controls with their sets."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from panelist.arrays import Array, Bools, Floats, Ints
from panelist.data.dataset import Columns
from panelist.data.meaning.vocabulary import is_cohort
from panelist.data.reading.layout.tables import Layout
from panelist.data.reading.options import DataOptions
from panelist.data.reading.targets.kind import OutcomeColumn
from panelist.data.reading.targets.labels import labels_of
from panelist.data.reading.targets.target import Target
from panelist.data.wording import counted, listing, quoted
from panelist.errors import InputError, Stop
from panelist.kinds.binary.outcome import two_classes
from panelist.kinds.binary.reading import BinaryReading
from panelist.kinds.matched.outcome import Matched
from panelist.outcomes.base import of_kind

FEWEST_SETS = 8  # in fewer pairs, hardly any result lies beyond chance
KEPT = 0.8  # of the samples, when sets are divided by site
MOST_CASES = 20  # of a set; the exact likelihood's work grows with them


@dataclass(frozen=True, eq=False, kw_only=True)
class MatchedTarget(Target):
    """A row is known only if it can be compared."""

    has_class: Bools

    @property
    def sets(self) -> tuple[str, list[str]]:
        outcome = of_kind(self.outcome, Matched)
        return outcome.column, [outcome.set_names[code] for code in outcome.sets]

    @property
    def cases(self) -> Array:
        """Of each set, among the known rows."""
        outcome = of_kind(self.outcome, Matched)
        return np.bincount(outcome.sets, outcome.y * self.is_known)

    def left_out_notes(self, ids: list[str], fate: str) -> list[str]:
        outcome = of_kind(self.outcome, Matched)
        notes = Target.left_out_notes(replace(self, is_known=self.has_class), ids, fate)
        keys, lost = np.array(outcome.set_names)[outcome.sets], self.has_class & ~self.is_known
        if lone := [ids[row] for row in np.flatnonzero(lost & (keys == ""))]:
            notes.append(
                f"Samples without {quoted(outcome.column)} have nobody to be compared with, and "
                f"{fate} ({len(lone):,}): {listing(lone, 10)}."
            )
        for code, lacking in enumerate(("case", "control")):
            rows = lost & (keys != "") & (outcome.y == code)
            if sets := [*dict.fromkeys(keys[rows].tolist())]:
                notes.append(
                    f"Matched sets without a {lacking} allow no comparison, and {fate} "
                    f"({counted(len(sets), 'set')}, {counted(rows.sum(), 'sample')}): "
                    f"{listing(sets, 10)}."
                )
        return notes


class MatchedReading(BinaryReading):
    def asked_by(self, options: DataOptions) -> list[str]:
        return ["--matched"] * (options.matched is not None)

    def read(self, column: OutcomeColumn, options: DataOptions) -> Target:
        layout, design = column.layout, column.design
        typed = options.matched or (design.events.column if design else "")
        if options.matched is None and all(typed not in each.names for each in layout.tables):
            raise InputError(
                "This model compares each case with its own controls, so it is validated within "
                f"matched sets, and {layout.file} lacks the study's column {quoted(typed)}. Name "
                "the sets with --matched, or leave out --outcome to get scores alone."
            )
        name, keys = _keys(layout, "--matched", typed)
        if name == column.name:
            raise InputError(f"{quoted(name)} is the outcome. Take it out of --matched.")
        try:
            target = super().read(column, options)
        except Stop as stop:
            if stop.cause != "classes":
                raise
            raise _of_two_classes(stop) from None
        found = _in_sets(target, name, keys)
        if found.cases.max() > 1:
            found = _by_site(found, target, layout, options.cohort or layout.cohort)
        outcome, cases = of_kind(found.outcome, Matched), found.cases
        if cases.max() > MOST_CASES:
            largest = quoted(outcome.set_names[cases.argmax()])
            raise InputError(
                f"{quoted(name)} has {cases.max():,.0f} cases in {largest}, and a matched set may "
                f"hold {MOST_CASES}. Give large strata, such as sites or age bands, as --cohort or "
                "--covariate."
            )
        if crowded := [outcome.set_names[code] for code in np.flatnonzero(cases > 1)]:
            target.notes.append(
                f"Matched sets with several cases ({len(crowded):,}): {listing(crowded)}. If each "
                "site numbers its sets anew, name the sites in --cohort."
            )
        return found

    def require_usable(self, known: Target, file: str) -> None:
        outcome = of_kind(known.outcome, Matched)
        if (count := outcome.summary()["sets"]) < FEWEST_SETS:
            raise InputError(
                f"In {file}, {quoted(outcome.column)} gives {counted(count, 'set')} with a case "
                f"and a control, and a matched study needs at least {FEWEST_SETS}. A case and its "
                "controls must have the same value there. Name another column in --matched, or "
                "give a few large strata as --cohort."
            )

    def check_columns(self, known: Target, features: Columns, covariates: Columns) -> list[str]:
        sets, notes = of_kind(known.outcome, Matched).sets, []
        for what, columns in (("Features", features), ("Covariates", covariates)):
            within, at_all = (_varies(columns.values, each) for each in (sets, 0 * sets))
            if columns is features and not within.any():
                raise InputError(
                    "No feature differs within any matched set, so none can tell a case from its "
                    "controls. Check --matched."
                )
            if idle := [columns.names[at] for at in np.flatnonzero(at_all & ~within)]:
                notes.append(
                    f"{what} that are constant within every matched set, as matching variables "
                    f"are, and so have no odds ratio and add nothing to a score ({len(idle):,}): "
                    f"{listing(idle, 10)}."
                )
        return notes


def _keys(layout: Layout, flag: str, name: str) -> tuple[str, list[str]]:
    """A column's own name, and each row's label; empty where it has none."""
    table, at = layout.column(flag, name)
    return table.names[at], labels_of(table.words.spell(table.cells[at][layout.rows]))


def _in_sets(target: Target, column: str, keys: list[str]) -> MatchedTarget:
    both, (names, sets) = two_classes(target.outcome), np.unique(keys, return_inverse=True)
    outcome = Matched(both.y, both.classes, sets=sets, set_names=(*names.tolist(),), column=column)
    is_known = outcome.is_compared(target.is_known & (names != "")[sets])
    compared = replace(target, outcome=outcome, is_known=is_known)
    return MatchedTarget(**vars(compared), has_class=target.is_known)


def _by_site(
    found: MatchedTarget, target: Target, layout: Layout, told: str | None
) -> MatchedTarget:
    """Sites number their sets anew if telling them apart gives more sets with a case and a
    control, and costs hardly a sample."""
    column, keys = found.sets
    named = [x for each in layout.tables if not each.is_matrix for x in each.names if is_cohort(x)]
    for name in [told] if told else named:
        pairs = zip(keys, _keys(layout, "--cohort", name)[1], strict=True)
        apart = _in_sets(target, column, [key and f"{key} of {site}" for key, site in pairs])
        has_more = np.count_nonzero(apart.cases) > np.count_nonzero(found.cases)
        if has_more and apart.is_known.sum() >= KEPT * found.is_known.sum():
            target.notes.append(f"The matched sets are numbered anew in each {quoted(name)}.")
            return apart
    return found


def _varies(values: Floats, sets: Ints) -> Any:
    order = np.argsort(sets, kind="stable")
    ordered, starts = values[:, order], np.unique(sets[order], return_index=True)[1]
    return (np.fmin.reduceat(ordered, starts, 1) < np.fmax.reduceat(ordered, starts, 1)).any(axis=1)


def _of_two_classes(stop: Stop) -> Stop:
    """The same question, without the answers that lead to another kind of outcome."""
    choices = [each for each in stop.choices if not {"continuous", "classes"} & {*each.options}]
    question = f"A matched study compares cases with controls. {stop.question.removesuffix(':')}"
    if not choices:
        return Stop(f"{question} Name them with --positive and --negative.", stop.cause, question)
    return Stop.asking(stop.cause, question, choices, stop.columns)


KIND = MatchedReading()

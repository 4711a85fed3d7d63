"""From the outcome's columns to an `Outcome` of the kind that the options or the values ask for."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from panelist.arrays import Bools, Floats, Ints
from panelist.data.reading.cells.magnitudes import LARGEST_OUTCOME, require_computable
from panelist.data.reading.cells.raw import RawTable
from panelist.data.reading.cells.reader import CellReader
from panelist.data.reading.layout.tables import Layout
from panelist.data.reading.options import DataOptions
from panelist.data.reading.targets import labels as two
from panelist.data.reading.targets.kind import Kind, OutcomeColumn, kind_named
from panelist.data.reading.targets.losses import check_losses
from panelist.data.wording import listing
from panelist.errors import InputError
from panelist.kinds import DEFAULT, KINDS
from panelist.outcomes.base import Outcome


@dataclass(frozen=True)
class Design:
    """How a study read its outcome and groups, which a validation repeats."""

    kind: str
    classes: tuple[str, ...] = ()  # of two, the negative first
    split: float | None = None
    grouping: dict[str, str] = field(default_factory=dict)  # options, by name
    events: Any = None  # what the kind recalls of how the outcome was recorded


@dataclass(frozen=True, eq=False)
class Target:
    """The outcome of some rows, with what its reading found."""

    name: str
    outcome: Outcome
    is_known: Bools
    labels: list[str]  # as written, before any were pooled; empty for a gap
    notes: list[str]
    measured: Floats | None = None  # the values, the times, or the numbers that were split
    threshold: float | None = None
    time: str | None = None  # the name of its column
    untimed: Ints | None = None  # 1 for an event and 0 for a censored row that lacks its time

    @property
    def is_measured(self) -> bool:
        """Whether its column holds numbers, and not labels."""
        return self.measured is not None and self.time is None

    @property
    def sets(self) -> tuple[str, list[str]] | None:
        """The column of any matched sets, and each row's set; empty where it has none."""
        return None

    def known(self) -> "Target":
        rows = np.flatnonzero(self.is_known)
        return replace(
            self,
            outcome=self.outcome.take(rows),
            is_known=self.is_known[rows],
            labels=[self.labels[row] for row in rows],
            measured=None if self.measured is None else self.measured[rows],
        )

    def left_out_notes(self, ids: list[str], fate: str) -> list[str]:
        unknown, notes = np.flatnonzero(~self.is_known), []
        if gaps := [ids[row] for row in unknown if not self.labels[row]]:
            notes.append(f"Rows without an outcome {fate} ({len(gaps):,}): {listing(gaps)}.")
        if others := Counter(filter(None, (self.labels[row] for row in unknown))):
            notes.append(f"Rows of other classes {fate}: {two.tally(others)}.")
        return notes


def read_target(
    layout: Layout, place: tuple[RawTable, int], options: DataOptions, design: Design | None = None
) -> Target:
    """Of all the layout's rows. With a study's `design`, of that study's kind."""
    column = OutcomeColumn(layout, CellReader(place[0], layout.rows, layout.ids), place[1], design)
    kind = kind_named(design.kind) if design else _kind_asked_for(column, options)
    if options.time is not None and not kind.takes_time:
        raise InputError("--time has no effect: this model does not predict survival.")
    target = kind.read(column, options)
    if options.matched is not None and not target.sets:
        raise InputError(
            "--matched has no effect: this model was not fitted within matched sets. To allow "
            "for the sets in its interval, name them in --group."
        )
    if target.measured is not None and target.threshold is None:
        names, ids = [target.time or target.name], [layout.ids[row] for row in layout.rows]
        require_computable(names, target.measured[None], ids, LARGEST_OUTCOME)
    if not (target.is_measured or target.is_known.all()):
        pairs = zip(column.texts, column.labels(options), strict=True)
        if unknown := Counter(text for text, label in pairs if text and not label):
            target.notes.append(f"These say that the outcome is not known: {two.tally(unknown)}.")
    if design is None and not options.accept_loss:
        check_losses(layout, place, options, target)
    return target


def _kind_asked_for(column: OutcomeColumn, options: DataOptions) -> Kind:
    kinds = [kind_named(name) for name in KINDS]
    given = {flag: kind for kind in kinds for flag in kind.asked_by(options)}
    if len(given) > 1:
        raise InputError(f"{' and '.join(given)} ask for different kinds of outcome. Give one.")
    evident = (kind for kind in kinds if kind.is_evident(column))
    return next(iter(given.values()) if given else evident, kind_named(DEFAULT))

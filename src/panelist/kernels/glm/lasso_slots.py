"""The terms that are in a lasso's model, each in a slot.

A term's coefficients for all lines are a length times a unit vector, which for a single line is
its sign.
"""

from typing import NamedTuple

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.kernels.glm.losses import Fit, shape_of
from panelist.kernels.runtime.jit import allocating_part, vector_part

# A ridge too small to see, which keeps covariates finite where they predict without error.
COVARIATE_RIDGE = 1e-9
USED, KNOWN, WASTED = range(3)


class Slots(NamedTuple):
    """The unpenalised come first, and keep their unit vectors."""

    free: int  # unpenalised slots
    counts: Ints  # slots in use; those that the inverse covers; iterations that its age has cost
    term: Ints  # −1 for an intercept
    design: Floats  # (slots, rows) z-scores
    length: Floats  # only a free slot's can be negative
    unit: Floats  # (lines, slots)
    previous: Floats  # (lines, slots) the coefficients at the penalty before
    previous_score: Floats  # (lines, rows) what they give
    due: Floats  # (terms,) when a term must next be checked for entry; infinite while it has a slot
    scratch: Floats  # (3, slots)


@allocating_part
def new_slots(free: int, room: int, terms: int, lines: int, rows: int) -> Slots:
    return Slots(
        free,
        np.zeros(3, np.int64),
        np.zeros(room, np.int64),
        np.empty((room, rows)),
        np.zeros(room),
        np.zeros((lines, room)),
        np.zeros((lines, room)),
        np.zeros((lines, rows)),
        np.zeros(terms),
        np.empty((3, room)),
    )


@vector_part
def ridge_of(slots: Slots, slot: int) -> float:
    """Of a free slot. An intercept needs one only where a class can be without rows."""
    return COVARIATE_RIDGE if slots.term[slot] >= 0 or len(slots.unit) > 1 else 0.0


@vector_part
def release(slots: Slots, fit: Fit, slot: int) -> None:
    """Take what is left of a slot out of the scores. The last takes its place."""
    (lines, rows), last = shape_of(fit), slots.counts[USED] - 1
    for line in range(lines):
        left, before = slots.length[slot] * slots.unit[line, slot], slots.previous[line, slot]
        for row in range(rows):
            fit.score[line, row] -= left * slots.design[slot, row]
            slots.previous_score[line, row] -= before * slots.design[slot, row]
        slots.unit[line, slot] = slots.unit[line, last]
        slots.previous[line, slot] = slots.previous[line, last]
    for row in range(rows):
        slots.design[slot, row] = slots.design[last, row]
    slots.due[slots.term[slot]] = 0.0
    slots.term[slot], slots.length[slot] = slots.term[last], slots.length[last]
    slots.counts[USED] = last


@vector_part
def extrapolate(slots: Slots, fit: Fit, share: float) -> None:
    """Repeat that share of the last change of the coefficients, but take none of them past 0.

    Leaves the change of the scores in `fit.move`.
    """
    lines, rows = shape_of(fit)
    for line in range(lines):
        for row in range(rows):
            fit.move[line, row] = share * (fit.score[line, row] - slots.previous_score[line, row])
            slots.previous_score[line, row] = fit.score[line, row]
    for slot in range(slots.counts[USED]):
        length, along, squares = slots.length[slot], 0.0, 0.0
        for line in range(lines):
            beta = length * slots.unit[line, slot]
            ahead = beta + share * (beta - slots.previous[line, slot])
            along, squares = along + ahead * slots.unit[line, slot], squares + ahead * ahead
        stops = slot >= slots.free and along < 0.0
        turns = lines > 1 and slot >= slots.free and squares > 1e-24 and not stops
        slots.length[slot] = np.sqrt(squares) if turns else 0.0 if stops else along
        for line in range(lines):
            beta = length * slots.unit[line, slot]
            ahead = beta + share * (beta - slots.previous[line, slot])
            slots.previous[line, slot] = beta
            if turns:
                slots.unit[line, slot] = ahead / slots.length[slot]
            elif stops:
                for row in range(rows):
                    fit.move[line, row] -= ahead * slots.design[slot, row]

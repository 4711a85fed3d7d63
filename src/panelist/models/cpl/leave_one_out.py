"""Leave-one-out for the perceptron criterion, with as few and as short walks as are exact.

Leaving a row out shrinks its class, which raises that class's α and the default λ. So the
criterion is first minimised at those prices with every row still in, once for each class and
number of copies. From that minimum, a row's absence is the one change of its own α to 0.
"""

from collections.abc import Iterator

import numpy as np

from panelist.arrays import Bools, Floats, Ints
from panelist.kernels.cpl.restarts import ZERO
from panelist.models.cpl.solver import Solver


def misclassified(margins: Floats, y: Ints) -> Bools:
    """From y·score; a score of zero predicts the negative class."""
    return np.where(y == 1, margins <= ZERO, margins < -ZERO)


def _starts(solver: Solver) -> Iterator[tuple[Ints, Solver]]:
    """Rows whose absence gives the same prices, and the minimum at those prices.

    A row that is its whole class is not among them.
    """
    problem = solver.problem
    codes = 2 * problem.copies + problem.y
    for code in np.unique(codes):
        sizes = problem.class_sizes
        sizes[code % 2] -= code // 2
        if sizes.all():
            yield np.flatnonzero(codes == code), solver.repriced(*problem.prices(sizes))


def left_out_fits(solver: Solver) -> tuple[Floats, Floats]:
    """Each row's y·score, and the criterion, at the minimum without that row."""
    count = len(solver.problem.rows)
    # Without its only row a class is never predicted, and nothing is lost.
    margins, objectives = np.full(count, -1.0), np.zeros(count)
    for rows, start in _starts(solver):
        margins[rows], objectives[rows] = start.margins()[rows], start.objective()
        # A row beyond the margin costs nothing nearby, so by convexity the minimum stays.
        start.leave_out(rows[margins[rows] <= 1 + ZERO], margins, objectives)
    return margins, objectives


def left_out_errors(solver: Solver, most: float, drops: Floats) -> Bools | None:
    """The rows that a fit without them misclassifies; None once their copies exceed `most`.

    `drops` guesses how far each row's y·score falls when it is left out, so that likely errors
    are tried first. It is updated for the next call.
    """
    y, copies = solver.problem.y, solver.problem.copies
    margins, objectives = np.full(len(y), -1.0), np.empty(len(y))
    starts = list(_starts(solver))
    start_of_row = np.full(len(y), -1)
    for index, (rows, start) in enumerate(starts):
        margins[rows], start_of_row[rows] = start.margins()[rows], index
    # A row's loss cannot fall when it is left out, so one that is wrong already stays wrong.
    open_rows = np.flatnonzero(~misclassified(margins, y) & (margins <= 1 + ZERO))
    open_rows = open_rows[np.argsort((margins - drops)[open_rows], kind="stable")]
    before = margins.copy()
    while True:
        errors = misclassified(margins, y)
        spare = most - int(copies @ errors)
        if spare < 0:
            return None
        if not len(open_rows):
            return errors
        batch, open_rows = np.split(open_rows, [int(min(spare + 4, len(y)))])
        for index, (_, start) in enumerate(starts):
            start.leave_out(
                batch[start_of_row[batch] == index], margins, objectives, signs_only=True
            )
        drops[batch] += (before[batch] - margins[batch] - drops[batch]) / 2

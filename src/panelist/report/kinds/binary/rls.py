"""The figures and tables of Bobrowski et al. (2014): the RLS sequence, and the diagnostic map."""

from typing import Any

import numpy as np

from panelist.data.preparation.cohort import ALL
from panelist.data.wording import counted
from panelist.kinds.binary.documents import RlsSequence
from panelist.report.exhibits import style
from panelist.report.exhibits.chart import Chart
from panelist.report.exhibits.exhibit import best_with
from panelist.report.exhibits.style import Axes
from panelist.report.exhibits.table import OPTIMISTIC, UNADJUSTED, Column, Table
from panelist.report.text import wording
from panelist.report.text.wording import decimal, precise, whole
from panelist.report.view import NewSamples, View, block_title, first_of_each
from panelist.study.results.schema.markers import MapPoints

CONFUSIONS = 7
MOST_POINTS = 3000  # of a class, or of the new samples
Places = tuple[list[float], list[float]]


def runs(study: View) -> list[View]:
    """A pipeline for each RLS sequence; with the CPL classifier, if the study has that."""
    found = [view for view in study.everyone if view.own.sequence]
    found.sort(key=lambda view: not view.traits("classifier").has_map)
    return first_of_each(found, lambda view: (view.entry.selector, view.entry.block))


def maps(study: View) -> list[View]:
    """Those of RLS on all features, which has both axes, and of the verdict's pipeline."""
    wanted = [*(view for view in runs(study) if view.entry.block == ALL), study]
    drawn = [view for view in wanted if view.own.map] or best_with(lambda own: own.map)(study)
    return first_of_each(drawn, lambda view: view.name)


def errors(view: View) -> Chart | None:
    if not (sequence := view.own.sequence):
        return None
    terms, best, separable = sequence.terms, sequence.best, sequence.separable
    # The first step can drop thousands of terms at once, and would leave no room for the rest.
    is_cut = len(terms) > 2 and terms[0] > 1.5 * terms[1] and best > 0
    full = f" (off the chart: all {terms[0]:,}, leave-one-out error {sequence.loo_error[0]:.2f})"

    def draw(ax: Axes) -> None:
        style.frame(ax, f"Terms in the subspace{full if is_cut else ''}", "Error")
        (loo,) = ax.plot(terms, sequence.loo_error, color=style.OPTIMISTIC, linewidth=1.6)
        (apparent,) = ax.plot(terms, sequence.apparent_error, ":", color=style.OPTIMISTIC)
        lowest = terms[best], sequence.loo_error[best]
        style.dots(ax, *lowest, style.INK, markersize=10, fillstyle="none")
        held_out = ax.axhline(
            view.held_out.error.estimate, color=style.HELD_OUT, linewidth=2, zorder=1
        )
        shown: list[tuple[Any, str]] = [
            (held_out, f"{view.words.held_out}, whole pipeline"),
            (loo, "Optimistic: leave-one-out"),
            (apparent, "Optimistic: apparent"),
        ]
        if separable:
            shown.append(
                (
                    ax.axvspan(separable[0], separable[1], color=style.RULE, alpha=0.6, zorder=0),
                    "Separable",
                )
            )
        ax.set_xlim(0, 1.02 * terms[is_cut])
        ax.locator_params(axis="x", integer=True)
        ax.locator_params(axis="y", nbins=5, steps=[1, 2, 5, 10])
        style.legend(ax, shown)

    guide = (
        f"Terms leave from right to left; the ring marks the lowest leave-one-out error, at "
        f"{counted(terms[best], 'term')}, and the level line is {view.name} {view.words.where}"
    )
    guide += (
        f"; the classes separate from {separable[0]:,} terms down to {separable[1]:,}."
        if separable
        else "."
    )
    return Chart(f"Errors along the sequence, {block_title(view.entry.block)}", guide, draw, 2.4)


def diagnostic_map(view: View) -> Chart | None:
    return _map(view.own.map, view.classes, view.name) if view.own.map else None


def map_of_new_samples(new: NewSamples) -> Chart | None:
    if not new.scores.map:
        return None
    places = new.judged["map_x"].tolist(), new.judged["map_y"].tolist()
    return _map(new.scores.map, new.words.classes, new.name, places)


def _map(found: MapPoints, classes: list[str], pipeline: str, new: Places | None = None) -> Chart:
    points, outcomes = np.array([found.x, found.y]), np.array(found.outcomes)
    # With markers of one block only, every sample would lie on one line.
    spread = [bool(np.ptp(axis)) for axis in points]
    along = None if all(spread) else int(spread[1])

    def laid_out(places: Any, row: float) -> Any:
        x, y = np.asarray(places)[:, :: 1 + len(places[0]) // MOST_POINTS]
        return (
            (x, y) if along is None else (x + y, row + 0.6 * (np.arange(len(x)) * 0.618 % 1 - 0.5))
        )

    def draw(ax: Axes) -> None:
        shown = []
        for code in (1, 0):
            look = {"markersize": 5, "markeredgewidth": 0, "alpha": 0.3 if new else 0.7}
            x, y = laid_out(points[:, outcomes == code], 1 - code)
            dots = style.dots(
                ax, x, y, style.CLASS_COLOURS[code], style.CLASS_MARKERS[code], **look
            )
            shown.append((dots, style.labels(classes, 36)[code]))
        if new:
            x, y = laid_out(new, 2)
            dots = style.dots(ax, x, y, style.INK, "D", markersize=5, fillstyle="none")
            shown.append((dots, "New sample"))
        names = [f"Part of the score: {name}" for name in style.labels(found.axes, 36)]
        if along is None:
            style.frame(ax, *names)
            ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim())
            ends = np.array(ax.get_xlim())
            (line,) = ax.plot(ends, found.boundary - ends, color=style.INK, linewidth=1)
        else:
            style.rows(ax, [*classes[::-1], *(["New"] if new else [])], names[along])
            line = ax.axvline(found.boundary, color=style.INK, linewidth=1)
        style.legend(ax, [*shown, (line, "Boundary")])

    side = "above and right of" if along is None else "right of"
    guide = (
        f"Samples {side} the boundary score as {classes[1]}; the study's own samples set that "
        "boundary, so their separation is optimistic."
    )
    return Chart(f"Diagnostic map of {pipeline}", guide, draw, 4.4 if along is None else 2.0)


def factors(view: View) -> Table | None:
    if not (found := view.own.equation) or found.softened:
        return None
    terms = found.terms
    correlations, p_values = [each.correlation for each in terms], [each.p_value for each in terms]
    return Table(
        f"Factors of {view.name}",
        "A factor is a term's weight per standard deviation. Correlations are with "
        f"{view.data.outcome} as it was given; the same samples chose these terms, so the "
        "p-values are too small and test nothing.",
        [
            Column("term", "Term", [each.term for each in terms]),
            Column("factor", "Factor", [each.factor for each in terms], precise),
            Column("unadjusted_r", "Pearson's r", correlations, decimal, UNADJUSTED),
            Column("unadjusted_p", "p-value", p_values, wording.p_value, UNADJUSTED),
        ],
        abridged_in_print=True,
    )


def sequence(view: View) -> Table | None:
    found = view.own.sequence
    return _subspaces(view, found, list(range(len(found.terms)))) if found else None


def confusion(view: View) -> Table | None:
    """A few subspaces spread along the sequence, the best among them."""
    if not (found := view.own.sequence):
        return None
    last = len(found.terms) - 1
    spread = {round(step * last / (CONFUSIONS - 2)) for step in range(CONFUSIONS - 1)}
    return _subspaces(view, found, sorted(spread | {found.best}))


def _subspaces(view: View, found: RlsSequence, steps: list[int]) -> Table:
    def along(values: list) -> list:
        return [values[step] for step in steps]

    def calls(key: str, true: int, called: int) -> Column:
        counts = [matrix[true][called] for matrix in along(found.confusion)]
        heading = f"{view.classes[true]}, called {'rightly' if true == called else 'wrongly'}"
        return Column(f"optimistic_{key}", heading, counts, whole, OPTIMISTIC)

    def errors(key: str, heading: str, values: list[float]) -> Column:
        return Column(f"optimistic_{key}", heading, along(values), precise, OPTIMISTIC)

    return Table(
        f"Confusion matrices along the sequence, {block_title(view.entry.block)}",
        "Each row is one subspace's matrix of leave-one-out calls; the highlighted row has the "
        "fewest errors.",
        [
            Column("terms", "Terms", along(found.terms), whole),
            Column("features", "Features", along(found.features), whole),
            calls("true_positives", 1, 1),
            calls("false_negatives", 1, 0),
            calls("true_negatives", 0, 0),
            calls("false_positives", 0, 1),
            errors("apparent_error", "Apparent error", found.apparent_error),
            errors("loo_error", "Leave-one-out error", found.loo_error),
        ],
        marked=[steps.index(found.best)],
    )

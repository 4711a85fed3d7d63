"""The selector × classifier grid, laid out as tables 3 to 5 of Bobrowski et al. (2014)."""

from collections.abc import Callable

from panelist.data.wording import counted
from panelist.report.exhibits.table import Column, Table, pipeline_column, size_column
from panelist.report.text import wording
from panelist.report.text.wording import Context, listed, precise, whole
from panelist.report.view import View, block_title, first_of_each


def blocks(study: View) -> list[View]:
    return first_of_each(study.everyone, lambda view: view.entry.block)


def _members(view: View) -> list[View]:
    """The pipelines of one block, if any selector meets several classifiers there."""
    members = [each for each in view.everyone if each.entry.block == view.entry.block]
    pairs = {(each.entry.selector, each.entry.classifier) for each in members}
    return members if len(pairs) > len({selector for selector, _ in pairs}) else []


def flat(view: View) -> Table | None:
    if not (entries := [each.entry for each in _members(view)]):
        return None
    timings = [view.timing.selectors[each.name] for each in entries]
    figures: dict[str, list] = {
        view.words.key: [each.held_out.performance for each in entries],
        **view.words.in_grid(entries),
        "terms": [each.terms for each in entries],
    }
    return Table(
        f"Selectors by {view.words.model}s",
        "",
        [
            pipeline_column(entries),
            Column("block", "block", [each.block for each in entries]),
            Column("selector", "selector", [each.selector for each in entries]),
            Column("classifier", "classifier", [each.classifier for each in entries]),
            size_column(entries),
            *(Column(key, key, values, precise) for key, values in figures.items()),
            Column(
                "selector_seconds", "Time", [each.all_rows for each in timings], wording.seconds
            ),
        ],
    )


def laid_out(view: View) -> Context | None:
    """The grid of this pipeline's block: for each selector, a line for each figure."""
    if not (members := _members(view)):
        return None
    classifiers = list(dict.fromkeys(each.entry.classifier for each in members))
    lines: list[tuple[str, str, Callable[[View], str]]] = [
        (
            f"{view.words.standing} {view.words.metric}",
            "",
            lambda each: view.words.interval(each.performance),
        )
    ]
    if view.settings["protocol"] == "loo":
        lines.append((f"{view.words.standing} error ± SD", "", _held_out_error))
        lines.append(("Optimistic error ± SD", "optimistic", _loo_error))
    lines.append(("Features", "", _size))
    selectors = []
    for first in first_of_each(members, _selection):
        row = {
            each.entry.classifier: each for each in members if _selection(each) == _selection(first)
        }
        cells = [row.get(classifier) for classifier in classifiers]
        seconds = view.timing.selectors[first.name].all_rows
        selectors.append(
            {
                "name": first.entry.selector,
                "time": wording.seconds(seconds) if seconds and first.selects else "",
                "best": [bool(each and each.is_best) for each in cells],
                "lines": [
                    {"name": name, "style": style, "cells": [show(c) if c else "–" for c in cells]}
                    for name, style, show in lines
                ],
            }
        )
    return {
        "title": f"Selectors by {view.words.model}s, {block_title(view.entry.block)}",
        "guide": _guide(view, members),
        "classifiers": classifiers,
        "selectors": selectors,
    }


def _selection(view: View) -> tuple[str, int | str, int]:
    return view.entry.selector, view.entry.size_rule, view.entry.bags


def _held_out_error(view: View) -> str:
    return f"{precise(view.held_out.error.estimate)} ± {precise(view.held_out.error.sd)}"


def _loo_error(view: View) -> str:
    error, sd = view.entry.optimistic.loo_error, view.entry.optimistic.loo_sd
    return "–" if error is None or sd is None else f"{precise(error)} ± {precise(sd)}"


def _size(view: View) -> str:
    size, terms = view.entry.size, view.entry.terms
    return whole(size) + ("" if terms == size else f" ({counted(terms, 'term')})")


def _guide(view: View, members: list[View]) -> str:
    guide = (
        "Rows choose the markers, and columns predict with them. Under each selector stands the "
        "processor time of one run on all samples."
    )
    if view.settings["protocol"] == "loo":
        guide += (
            " The optimistic error is that of Bobrowski et al.: markers chosen on all samples, and "
            "only the classifier refitted without each one. SD is √(e(1 − e))."
        )
    if searching := [(each.entry, grid) for each in members if (grid := each.entry.size_grid)]:
        names = listed(list(dict.fromkeys(entry.selector for entry, _ in searching)))
        _, sizes = searching[0]
        guide += (
            f" For {names}, leave-one-out error chose the size: on all samples among "
            f"{_sizes(sizes.all_rows)}; within each resample among {_sizes(sizes.resamples)}."
        )
    for each in first_of_each(members, _selection):
        if (search := each.own.size_search) and "inner_errors" in search:
            guide += (
                f" For {each.entry.selector}, inner cross-validation chose one size for all "
                f"classifiers, among {_sizes(sorted(search['sizes']))}."
            )
    return guide


def _sizes(grid: list[int]) -> str:
    """Such as "1 to 30, 33 and 37"."""
    unbroken = sum(size == place for place, size in enumerate(grid, 1))
    words = [f"1 to {unbroken}", *grid[unbroken:]] if unbroken > 3 else grid
    return listed(words, len(words))

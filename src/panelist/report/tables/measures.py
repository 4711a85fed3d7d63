"""The measures beside the verdict's metric."""

from typing import Any

from panelist.report.tables.table import Column, Table
from panelist.report.view import View
from panelist.report.words.base import Words


def held_out(view: View) -> Table:
    guide = view.words.rule(getattr(view.entry.calibration, "threshold", None))
    if view.is_calibrated_once and not view.is_best:
        guide += " These measures come from the first repeat."
    return measures_table(f"Held-out measures of {view.name}", guide, view.held_out, view.words)


def measures_table(title: str, guide: str, figures: Any, words: Words) -> Table:
    rows = words.measures(figures)
    return Table(
        title,
        guide,
        [
            Column("measure", "Measure", [each.name for each in rows]),
            Column(
                "estimate",
                "Estimate",
                [each.value for each in rows],
                repr,
                texts=[each.shown for each in rows],
            ),
            Column("meaning", "Meaning", [each.meaning for each in rows]),
        ],
    )

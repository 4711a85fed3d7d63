"""The measures beside the verdict's metric."""

from typing import Any

from panelist.report.tables.table import Column, Table
from panelist.report.view import View
from panelist.report.words.base import Words


def held_out(view: View) -> Table:
    guide = view.words.rule(getattr(view.entry.calibration, "threshold", None))
    if view.is_calibrated_once and not view.is_best:
        guide += " These measures come from the first repeat."
    return measures_table(
        f"{view.words.standing} measures of {view.name}", guide, view.held_out, view.words
    )


def measures_table(title: str, guide: str, figures: Any, words: Words) -> Table:
    rows = words.measures(figures)
    lows, highs = (
        [getattr(getattr(figures, each.key), limit, None) for each in rows]
        for limit in ("low", "high")
    )
    limits = [
        "" if low is None or high is None else f"{each.show(low)} to {each.show(high)}"
        for each, low, high in zip(rows, lows, highs, strict=True)
    ]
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
            Column("low", "95% interval", lows, repr, texts=limits),
            Column("high", "", highs, repr, on_page=False),
            Column("meaning", "Meaning", [each.meaning for each in rows]),
        ],
    )

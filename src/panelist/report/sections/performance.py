"""How the chosen model did."""

from collections.abc import Iterator
from typing import Any

from panelist.report.exhibits.exhibit import Exhibit, table
from panelist.report.exhibits.table import Column, Table, of_each
from panelist.report.kinds import PRESENTATIONS
from panelist.report.sections.base import Element, Part, Section, side_by_side
from panelist.report.text.words import Words
from panelist.report.view import NewSamples, View


class Performance(Section[View]):
    anchor, heading = "performance", "Performance"

    def parts(self, study: View) -> Iterator[Part]:
        words, tries = study.words, study.verdict.configurations
        whose = ": those that had no part in choosing its markers or fitting it"
        yield (
            f"How the {'chosen model' if study.verdict.signal else 'best attempt'} did "
            f"{words.where}{whose * (not words.is_optimistic)}."
        ) + (
            f" Unlike the verdict's figure, nothing here allows for its being picked from {tries} "
            "tries."
        ) * (tries > 1)
        yield side_by_side(*measured(study, "figure"))
        chooses = f"chooses markers by {study.title('selector')}"
        uses = "uses your panel" if study.is_given else "uses all features"
        yield Element(
            "p",
            "named",
            f"It {chooses if study.selects else uses} and {words.models_by} by "
            f"{study.title('classifier')}. The tables call this pipeline {study.name}.",
        )
        yield from self.in_results(study)
        yield table("measures", measures_of)
        yield from measured(study, "table")

    def in_results(self, study: View) -> list[str]:
        return [study.words.target(study.settings, study.held_out)]

    in_terminal = in_results


def measured(subject: View | NewSamples, noun: str) -> list[Exhibit]:
    return [each for each in PRESENTATIONS[subject.kind].measured if each.noun == noun]


def measures_of(view: View) -> Table:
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
                "estimate", "Estimate", of_each(rows, "value"), repr, texts=of_each(rows, "shown")
            ),
            Column("low", "95% interval", lows, repr, texts=limits),
            Column("high", "", highs, repr, on_page=False),
            Column("meaning", "Meaning", [each.meaning for each in rows]),
        ],
    )

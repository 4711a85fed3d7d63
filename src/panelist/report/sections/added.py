"""What the markers add to the covariates, and the blocks to each other."""

from collections.abc import Iterator

from panelist.report.exhibits.exhibit import table
from panelist.report.exhibits.table import Column, Table, held_out_column
from panelist.report.sections.base import Line, Part, Section, no_findings
from panelist.report.text import wording
from panelist.report.text.finding import about_blocks
from panelist.report.text.wording import decimal
from panelist.report.view import View
from panelist.validation.intervals import Interval


class AddedValue(Section[View]):
    anchor, heading = "added", "Added value"
    shows_attempts = False  # only the comparison of blocks does

    def parts(self, study: View) -> list[Part]:
        notice = [no_findings(study)] * bool(study.summary.blocks)
        return [
            *notice,
            about_blocks(study),
            table("added_value", _added_value),
            table("yardstick", _yardstick),
            table("blocks", _blocks),
        ]

    def in_methods(self, study: View) -> Iterator[str]:
        if forced := study.settings.get("force"):
            yield f"Every panel held {wording.listed(forced)}; the rest was chosen to add to that."
        if study.is_given:
            yield (
                f"The panel ({wording.listed(study.entry.panel, 100)}) was specified beforehand, "
                "and only its weights were fitted in each resample."
            )

    def in_results(self, study: View) -> Iterator[str]:
        if other := study.verdict.yardstick:
            yield (
                f"{_yardstick_name(study)} reached {study.words.interval(other.performance)}; the "
                f"panel's gain over that was {wording.gain(other.gain)}."
            )

    def in_terminal(self, study: View) -> Iterator[Line]:
        yield about_blocks(study).replace("−", "-")


def _added_value(study: View) -> Table | None:
    verdict = study.verdict
    if not verdict.baseline:
        return None
    models = [f"Covariates alone ({verdict.baseline.name})", "Covariates and markers"]
    return Table(
        "What the markers add to the covariates",
        "The markers count only if the whole interval of their gain over the best model of "
        f"{wording.listed(study.data.covariates)} alone is above 0.",
        [
            Column("model", "Model", models),
            held_out_column(study.words, [verdict.baseline.performance, verdict.performance]),
            Column("gain", "Gain (95% interval)", [None, verdict.added_performance], wording.gain),
        ],
    )


def _yardstick_name(study: View) -> str:
    return "A fresh search of the same size" if study.is_given else "The forced markers alone"


def _yardstick(study: View) -> Table | None:
    if not (other := study.verdict.yardstick):
        return None
    panels = [wording.listed(each) for each in (other.panel, study.entry.panel)]
    return Table(
        "Your panel beside a fresh search" if study.is_given else "What the other markers add",
        "Both were scored on the same samples. They differ clearly only if the whole interval of "
        "the gain lies on one side of 0.",
        [
            Column("model", "Model", [_yardstick_name(study), "The panel"]),
            held_out_column(study.words, [other.performance, study.verdict.performance]),
            Column("gain", "Gain (95% interval)", [None, other.gain], wording.gain),
            Column("panel", "Markers", panels),
        ],
    )


def _blocks(study: View) -> Table | None:
    if not (entries := study.summary.blocks):
        return None
    figures = {view.name: view.at_chosen_size.estimate for view in study.everyone}
    entries = sorted(entries, key=lambda each: -figures[each.pipeline])
    gains, key, metric = [each.gain for each in entries], study.words.key, study.words.heading
    alone = [figures[each.alone] for each in entries]
    together = [figures[each.pipeline] for each in entries]
    return Table(
        "Does combining the blocks help?",
        f"The gain is the {study.words.held_out_metric} with all blocks less that with one block, "
        "on the same resamples; combining clearly helps only where the whole interval is above 0. "
        "Nothing here allows for the choice of each panel's size, or for the number "
        "of comparisons.",
        [
            Column("pipeline", "Pipeline", [each.pipeline for each in entries]),
            Column("block", "Block", [each.block for each in entries]),
            Column(f"{key}_alone", f"{metric} alone", alone, decimal),
            Column(f"{key}_all", f"{metric} with all", together, decimal),
            Column("gain", "Gain (95% interval)", gains, wording.gain),
            Column("reading", "Combining", [_reading(each) for each in gains]),
        ],
    )


def _reading(gain: Interval) -> str:
    return "helps" if gain.low > 0 else "harms" if gain.high < 0 else "is not clearly better"

"""Tables of held-out figures."""

from collections import Counter

from panelist.report import wording
from panelist.report.tables.table import (
    Column,
    Table,
    performance_column,
    pipeline_column,
    size_column,
)
from panelist.report.view import View
from panelist.report.wording import decimal, precise, whole
from panelist.study.results.schema.result import PipelineEntry
from panelist.validation.intervals import Interval


def _held_out(study: View, figures: list[Interval]) -> Column:
    return performance_column(study.words, f"{study.words.standing} {study.words.metric}", figures)


def _compared(views: list[View]) -> list[Column]:
    by_measure = zip(*(view.words.compared(view.held_out) for view in views), strict=True)
    return [
        Column(row[0].key, row[0].name, [each.value for each in row], row[0].show)
        for row in by_measure
    ]


def pipelines(study: View) -> Table:
    entries = [view.entry for view in study.ranked]
    failed = [each.failed_resamples or None for each in entries]
    return Table(
        "All pipelines",
        _about_pipelines(study),
        [
            pipeline_column(entries),
            size_column(entries),
            _held_out(study, [view.performance for view in study.ranked]),
            *_compared(study.ranked),
            Column("stability", "Stability", [each.stability for each in entries], decimal),
            Column(
                "dropped_after",
                "Dropped after resample",
                [each.resamples for each in entries],
                whole,
            ),
            Column("failed", "Failed", failed, whole),
        ],
        marked=[0],
    )


def _about_pipelines(study: View) -> str:
    words = study.words
    guide = (
        f"A pipeline is a way to choose markers plus a {words.model}"
        + (", on the block named after any @" if study.summary.blocks else "")
        + ". Stability is 1 if every resample chose the same panel, and near 0 if at random."
    )
    if not (rivals := study.ranked[1:]):
        return guide
    guide += (
        f" Where intervals overlap widely, the order may be luck. Each {words.metric} allows for "
        "the choice of its size, but only the verdict's allows for picking the best row."
    )
    if any(view.entry.resamples for view in rivals):
        guide += (
            " A rival that could not catch up with the favourite was dropped before the last of "
            f"the {study.summary.resamples} resamples."
        )
    if study.is_calibrated_once:
        guide += f" Below the first row, the {words.calibrated} come from the first repeat."
    if rivals[0].performance.estimate > study.performance.estimate:
        guide += " The chosen pipeline comes first although another scores higher here: " + (
            "it was the favourite beforehand, and yields only to a clear lead."
            if study.settings.get("favourite") == study.name
            else "the choice compares figures before the allowance for size, as Methods describes."
        )
    return guide


def grid(view: View) -> Table | None:
    """The pipelines of one block, if any selector meets several classifiers there."""
    entries = [each.entry for each in view.everyone if each.entry.block == view.entry.block]
    pairs = {(each.selector, each.classifier) for each in entries}
    if len(pairs) == len({selector for selector, _ in pairs}):
        return None
    timings = [view.timing.selectors[each.name] for each in entries]
    figures: dict[str, list] = {
        view.words.key: [each.held_out.performance for each in entries],
        **(_errors(entries) if view.kind == "binary" else {}),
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


def _errors(entries: list[PipelineEntry]) -> dict[str, list]:
    return {
        "error": [each.held_out.error.estimate for each in entries],
        "error_sd": [each.held_out.error.sd for each in entries],
        "optimistic_loo_error": [each.optimistic.loo_error for each in entries],
        "optimistic_loo_sd": [each.optimistic.loo_sd for each in entries],
    }


def blocks(study: View) -> Table | None:
    if not (entries := study.summary.blocks):
        return None
    figures = {view.name: view.at_chosen_size.estimate for view in study.everyone}
    entries = sorted(entries, key=lambda each: -figures[each.pipeline])
    gains, key, metric = [each.gain for each in entries], study.words.key, study.words.heading
    return Table(
        "Does combining the blocks help?",
        f"The gain is the held-out {study.words.metric} with all blocks less that with one block, "
        "on the same resamples; combining clearly helps only where the whole interval is above 0. "
        "Nothing here allows for the choice of each panel's size, or for the number "
        "of comparisons.",
        [
            Column("pipeline", "Pipeline", [each.pipeline for each in entries]),
            Column("block", "Block", [each.block for each in entries]),
            Column(
                f"{key}_alone",
                f"{metric} alone",
                [figures[each.alone] for each in entries],
                decimal,
            ),
            Column(
                f"{key}_all",
                f"{metric} with all",
                [figures[each.pipeline] for each in entries],
                decimal,
            ),
            Column("gain", "Gain (95% interval)", gains, wording.gain),
            Column("reading", "Combining", [_reading(each) for each in gains]),
        ],
    )


def _reading(gain: Interval) -> str:
    return "helps" if gain.low > 0 else "harms" if gain.high < 0 else "is not clearly better"


def added_value(study: View) -> Table | None:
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
            _held_out(study, [verdict.baseline.performance, verdict.performance]),
            Column("gain", "Gain (95% interval)", [None, verdict.added_performance], wording.gain),
        ],
    )


def failures(study: View) -> Table | None:
    found = study.summary.failures
    if not (counts := Counter((each.pipeline, each.cause) for each in found)):
        return None
    first = {(each.pipeline, each.cause): each.resample for each in reversed(found)}
    return Table(
        "Fits that failed",
        f"A failed resample counts as chance ({study.words.metric} {study.words.chance:g}), so "
        "failing never helps a pipeline.",
        [
            Column("pipeline", "Pipeline", [pipeline for pipeline, _ in counts]),
            Column("times", "Times", list(counts.values()), whole),
            Column("first", "First in", [first[key] for key in counts]),
            Column("cause", "Cause", [cause for _, cause in counts]),
        ],
    )

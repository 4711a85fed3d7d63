"""Tables of held-out figures."""

from collections import Counter

from panelist.report import wording
from panelist.report.tables.table import Column, Table, pipeline_column, size_column
from panelist.report.view import View
from panelist.report.wording import decimal, percent, precise, whole
from panelist.validation.intervals import Interval

AUC = "Held-out AUC (95% interval)"


def pipelines(study: View) -> Table:
    entries = [view.entry for view in study.ranked]
    measures = [each.held_out for each in entries]
    failed = [each.failed_resamples or None for each in entries]
    return Table(
        "All pipelines",
        _about_pipelines(study),
        [
            pipeline_column(entries),
            size_column(entries),
            Column(
                "auc", AUC, [each.held_out.auc for each in entries], wording.interval, bar="auc"
            ),
            Column(
                "sensitivity",
                "Sensitivity",
                [each.sensitivity.estimate for each in measures],
                percent,
            ),
            Column(
                "specificity",
                "Specificity",
                [each.specificity.estimate for each in measures],
                percent,
            ),
            Column("error", "Error", [each.error.estimate for each in measures], percent),
            Column("stability", "Stability", [each.stability for each in entries], decimal),
            Column("failed", "Failed", failed, whole),
        ],
        marked=[0],
    )


def _about_pipelines(study: View) -> str:
    guide = (
        "A pipeline is a way to choose markers plus a classifier"
        + (", on the block named after any @" if study.summary.blocks else "")
        + ". Stability is 1 if every resample chose the same panel, and near 0 if at random."
    )
    if not (rivals := study.ranked[1:]):
        return guide
    guide += (
        " Where intervals overlap widely, the order may be luck. Each AUC allows for the choice of "
        "its size, but only the verdict's allows for picking the best row."
    )
    if rivals[0].auc.estimate > study.auc.estimate:
        guide += " The chosen pipeline comes first although another scores higher here: " + (
            "it was the favourite beforehand, and yields only to a clear lead."
            if study.settings.get("favourite") == study.name
            else "the choice compares AUCs before the allowance for size, as Methods describes."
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
        "auc": [each.held_out.auc for each in entries],
        "error": [each.held_out.error.estimate for each in entries],
        "error_sd": [each.held_out.error.sd for each in entries],
        "optimistic_loo_error": [each.optimistic.loo_error for each in entries],
        "optimistic_loo_sd": [each.optimistic.loo_sd for each in entries],
        "terms": [each.terms for each in entries],
    }
    return Table(
        "Selectors by classifiers",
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


def blocks(study: View) -> Table | None:
    if not (entries := study.summary.blocks):
        return None
    aucs = {view.name: view.auc_at_chosen_size.estimate for view in study.everyone}
    entries = sorted(entries, key=lambda each: -aucs[each.pipeline])
    gains = [each.gain for each in entries]
    return Table(
        "Does combining the blocks help?",
        "The gain is the held-out AUC with all blocks less that with one block, on the same "
        "resamples; combining clearly helps only where the whole interval is above 0. Nothing here "
        "allows for the choice of each panel's size, or for the number of comparisons.",
        [
            Column("pipeline", "Pipeline", [each.pipeline for each in entries]),
            Column("block", "Block", [each.block for each in entries]),
            Column("auc_alone", "AUC alone", [aucs[each.alone] for each in entries], decimal),
            Column("auc_all", "AUC with all", [aucs[each.pipeline] for each in entries], decimal),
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
            Column(
                "auc",
                AUC,
                [verdict.baseline.auc, verdict.auc],
                wording.interval,
                bar="auc",
            ),
            Column("gain", "Gain (95% interval)", [None, verdict.added_auc], wording.gain),
        ],
    )


def failures(study: View) -> Table | None:
    found = study.summary.failures
    if not (counts := Counter((each.pipeline, each.cause) for each in found)):
        return None
    first = {(each.pipeline, each.cause): each.resample for each in reversed(found)}
    return Table(
        "Fits that failed",
        "A failed resample counts as chance (AUC 0.5), so failing never helps a pipeline.",
        [
            Column("pipeline", "Pipeline", [pipeline for pipeline, _ in counts]),
            Column("times", "Times", list(counts.values()), whole),
            Column("first", "First in", [first[key] for key in counts]),
            Column("cause", "Cause", [cause for _, cause in counts]),
        ],
    )

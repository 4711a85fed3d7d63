"""Tables of held-out figures."""

from collections import Counter
from typing import Any

from panelist.report import wording
from panelist.report.tables.table import Column, Table, pipeline_column, pluck, size_column
from panelist.report.view import View
from panelist.report.wording import decimal, percent, precise, rate, whole

AUC = "Held-out AUC (95% interval)"


def pipelines(study: View) -> Table:
    entries = [view.entry for view in study.ranked]

    def held_out(key: str, heading: str) -> Column:
        return Column(key, heading, pluck(entries, f"held_out.{key}.estimate"), percent)

    failed = [count or None for count in pluck(entries, "failed_resamples")]
    return Table(
        "All pipelines",
        _about_pipelines(study),
        [
            pipeline_column(entries),
            size_column(entries),
            Column("auc", AUC, pluck(entries, "held_out.auc"), wording.interval, bar="auc"),
            held_out("sensitivity", "Sensitivity"),
            held_out("specificity", "Specificity"),
            held_out("error", "Error"),
            Column("stability", "Stability", pluck(entries, "stability"), decimal),
            Column("failed", "Failed", failed, whole),
        ],
        marked=[0],
    )


def _about_pipelines(study: View) -> str:
    guide = (
        "A pipeline is a way to choose markers plus a classifier"
        + (", on the block named after any @" if study.document["blocks"] else "")
        + ". Stability is 1 if every resample chose the same panel, and near 0 if at random."
    )
    if not (rivals := study.ranked[1:]):
        return guide
    guide += (
        " Where intervals overlap widely, the order may be luck. Each AUC allows for the choice of "
        "its size, but only the verdict's allows for picking the best row."
    )
    if rivals[0].auc["estimate"] > study.auc["estimate"]:
        guide += " The chosen pipeline comes first although another scores higher here: " + (
            "it was the favourite beforehand, and yields only to a clear lead."
            if study.settings.get("favourite") == study.name
            else "the choice compares AUCs before the allowance for size, as Methods describes."
        )
    return guide


def measures(view: View) -> Table:
    threshold = view.entry["calibration"]["threshold"]
    return measures_table(
        f"Held-out measures of {view.name}",
        f"The model fitted to all samples calls a sample {view.classes[1]} "
        f"{decision_rule(threshold)}.",
        view.entry["held_out"],
        view.classes,
    )


def decision_rule(threshold: float | None) -> str:
    if threshold is None:
        return "by the classifier's own boundary"
    return f"when its probability is above {wording.threshold(threshold)}"


def measures_table(title: str, guide: str, figures: dict[str, Any], classes: list[str]) -> Table:
    negative, positive = classes
    prevalence = wording.fine_percent(figures["prevalence"]["estimate"])
    common = f"where {prevalence} of samples are {positive}"
    rows = {
        "sensitivity": ("Sensitivity", f"Share of {positive} samples that are called so"),
        "specificity": ("Specificity", f"Share of {negative} samples that are called so"),
        "ppv": ("Positive predictive value", f"Share of {positive} calls that are right, {common}"),
        "npv": ("Negative predictive value", f"Share of {negative} calls that are right, {common}"),
        "error": ("Error", "Share of all calls that are wrong"),
        "average_precision": ("Average precision", "Area under the precision–recall curve"),
        "brier": ("Brier score", "Mean squared error of the probabilities; 0 is perfect"),
        "calibration_slope": ("Calibration slope", "1 is ideal; less is too bold, more too timid"),
        "calibration_intercept": ("Calibration intercept", "0 is ideal, with a slope of 1"),
    }
    return Table(
        title,
        guide,
        [
            Column("measure", "Measure", [name for name, _ in rows.values()]),
            Column("estimate", "Estimate", [figures[key]["estimate"] for key in rows], rate),
            Column("meaning", "Meaning", [meaning for _, meaning in rows.values()]),
        ],
    )


def grid(view: View) -> Table | None:
    """The pipelines of one block, if any selector meets several classifiers there."""
    entries = [each.entry for each in view.everyone if each.entry["block"] == view.entry["block"]]
    pairs = {(each["selector"], each["classifier"]) for each in entries}
    if len(pairs) == len({selector for selector, _ in pairs}):
        return None
    timings = [view.timing["selectors"][each["name"]] for each in entries]
    figures = {
        "auc": "held_out.auc",
        "error": "held_out.error.estimate",
        "error_sd": "held_out.error.sd",
        "optimistic_loo_error": "optimistic.loo_error",
        "optimistic_loo_sd": "optimistic.loo_sd",
        "terms": "terms",
    }
    return Table(
        "Selectors by classifiers",
        "",
        [
            pipeline_column(entries),
            *(Column(key, key, pluck(entries, key)) for key in ("block", "selector", "classifier")),
            size_column(entries),
            *(Column(key, key, pluck(entries, path), precise) for key, path in figures.items()),
            Column("selector_seconds", "Time", pluck(timings, "all_rows"), wording.seconds),
        ],
    )


def blocks(study: View) -> Table | None:
    if not (entries := study.document["blocks"]):
        return None
    aucs = {view.name: view.auc_at_chosen_size["estimate"] for view in study.everyone}
    entries = sorted(entries, key=lambda each: -aucs[each["pipeline"]])
    gains = pluck(entries, "gain")
    return Table(
        "Does combining the blocks help?",
        "The gain is the held-out AUC with all blocks less that with one block, on the same "
        "resamples; combining clearly helps only where the whole interval is above 0. Nothing here "
        "allows for the choice of each panel's size, or for the number of comparisons.",
        [
            Column("pipeline", "Pipeline", pluck(entries, "pipeline")),
            Column("block", "Block", pluck(entries, "block")),
            Column("auc_alone", "AUC alone", [aucs[each["alone"]] for each in entries], decimal),
            Column(
                "auc_all", "AUC with all", [aucs[each["pipeline"]] for each in entries], decimal
            ),
            Column("gain", "Gain (95% interval)", gains, wording.gain),
            Column("reading", "Combining", [_reading(each) for each in gains]),
        ],
    )


def _reading(gain: wording.Interval) -> str:
    return "helps" if gain["low"] > 0 else "harms" if gain["high"] < 0 else "is not clearly better"


def added_value(study: View) -> Table | None:
    verdict = study.verdict
    if not verdict["baseline"]:
        return None
    models = [f"Covariates alone ({verdict['baseline']['name']})", "Covariates and markers"]
    return Table(
        "What the markers add to the covariates",
        "The markers count only if the whole interval of their gain over the best model of "
        f"{wording.listed(study.data['covariates'])} alone is above 0.",
        [
            Column("model", "Model", models),
            Column(
                "auc",
                AUC,
                [verdict["baseline"]["auc"], verdict["auc"]],
                wording.interval,
                bar="auc",
            ),
            Column("gain", "Gain (95% interval)", [None, verdict["added_auc"]], wording.gain),
        ],
    )


def failures(study: View) -> Table | None:
    found = study.document["failures"]
    if not (counts := Counter((each["pipeline"], each["cause"]) for each in found)):
        return None
    first = {(each["pipeline"], each["cause"]): each["resample"] for each in reversed(found)}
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

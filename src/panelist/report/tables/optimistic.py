"""The papers' figures, beside the held-out ones and the audit."""

from panelist.report.tables.table import (
    AUDIT,
    HELD_OUT,
    OPTIMISTIC,
    Column,
    Table,
    pipeline_column,
    pluck,
)
from panelist.report.view import View
from panelist.report.wording import precise

AUCS = {
    "apparent_auc": "Apparent",
    "bootstrap_auc": "Bootstrap",
    "validated_auc": "“Validated”",
    "optimism": "Optimism",
    "corrected_auc": "Corrected",
    "auc_632": ".632",
    "auc_632_plus": ".632+",
}
ERRORS = {
    "apparent_error": "Apparent",
    "loo_error": "Leave-one-out",
    "loo_sd": "± SD",
    "error_632": ".632",
    "error_632_plus": ".632+",
}
# The figure that each protocol's paper reports, and the held-out measure that it stands for.
HEADLINE = {
    "cv": ("apparent_auc", "auc"),
    "bootstrap": ("validated_auc", "auc"),
    "loo": ("loo_error", "error"),
}


def aucs(study: View) -> Table:
    guide = "Apparent: the model fitted to all samples, scored on those same samples."
    if study.settings["protocol"] == "bootstrap":
        guide += (
            " Bootstrap: each resample's model on its own resample. “Validated”: that model on all "
            "samples, most of which trained it. Optimism is the difference of those two, and "
            "Corrected is Apparent less Optimism. The .632 rules blend Apparent with Held out."
        )
    return _beside_held_out(study, "Optimistic AUC", guide, "auc", "AUC", AUCS)


def errors(study: View) -> Table | None:
    if study.settings["protocol"] == "cv":
        return None
    guide = "Shares of wrong calls, so lower is better."
    if study.settings["protocol"] == "loo":
        guide += (
            " Leave-one-out refits only the classifier, on markers that were chosen with every "
            "sample. SD is √(e(1 − e)), the spread of one sample's error, as in Bobrowski et al."
        )
    return _beside_held_out(study, "Optimistic error", guide, "error", "Error", ERRORS)


def _beside_held_out(
    study: View, title: str, guide: str, measure: str, heading: str, figures: dict[str, str]
) -> Table:
    entries = [view.entry for view in study.ranked]
    if any(entry["dropped_samples"] for entry in entries):
        guide += " Apparent figures also count the samples that had too many gaps to train on."
    held_out = pluck(entries, f"held_out.{measure}.estimate")
    columns = [
        pipeline_column(entries),
        Column(f"held_out_{measure}", heading, held_out, precise, HELD_OUT),
    ]
    for key, name in figures.items():
        values = pluck(entries, f"optimistic.{key}")
        columns.append(Column(f"optimistic_{key}", name, values, precise, OPTIMISTIC))
    audited = HEADLINE[study.settings["protocol"]][0]
    if audited in figures:
        values = pluck(entries, f"audit.{audited}")
        columns.append(Column(f"audit_{audited}", figures[audited], values, precise, AUDIT))
    return Table(title, guide, columns, marked=[0])

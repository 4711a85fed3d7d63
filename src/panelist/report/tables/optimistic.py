"""The papers' figures, beside the held-out ones and the audit."""

from collections.abc import Callable
from typing import NamedTuple

from panelist.report.tables.table import (
    AUDIT,
    HELD_OUT,
    OPTIMISTIC,
    Column,
    Table,
    pipeline_column,
)
from panelist.report.view import View
from panelist.report.wording import precise
from panelist.study.results.schema.result import Optimistic, PipelineEntry


class Figure(NamedTuple):
    key: str  # in the names of columns
    heading: str
    of: Callable[[Optimistic], float | None]

    def audited(self, entry: PipelineEntry) -> float | None:
        return self.of(entry.audit) if entry.audit else None


AUCS = [
    APPARENT := Figure("apparent_auc", "Apparent", lambda each: each.apparent_auc),
    Figure("bootstrap_auc", "Bootstrap", lambda each: each.bootstrap_auc),
    VALIDATED := Figure("validated_auc", "“Validated”", lambda each: each.validated_auc),
    Figure("optimism", "Optimism", lambda each: each.optimism),
    Figure("corrected_auc", "Corrected", lambda each: each.corrected_auc),
    Figure("auc_632", ".632", lambda each: each.auc_632),
    Figure("auc_632_plus", ".632+", lambda each: each.auc_632_plus),
]
ERRORS = [
    Figure("apparent_error", "Apparent", lambda each: each.apparent_error),
    LOO := Figure("loo_error", "Leave-one-out", lambda each: each.loo_error),
    Figure("loo_sd", "± SD", lambda each: each.loo_sd),
    Figure("error_632", ".632", lambda each: each.error_632),
    Figure("error_632_plus", ".632+", lambda each: each.error_632_plus),
]
PERFORMANCE = Figure("apparent_performance", "Apparent", lambda each: each.apparent_performance)
ABOUT_APPARENT = "Apparent: the model fitted to all samples, scored on those same samples."
# The figure that each protocol's paper reports, and its name in a legend.
HEADLINE = {
    "cv": (APPARENT, "apparent AUC"),
    "bootstrap": (VALIDATED, "“validated” AUC"),
    "loo": (LOO, "leave-one-out error"),
}


def headline(study: View) -> tuple[Figure, str]:
    if study.kind == "binary":
        return HEADLINE[study.settings["protocol"]]
    return PERFORMANCE, f"apparent {study.words.metric}"


def apparent(study: View) -> Table | None:
    """Two classes have the papers' fuller tables instead."""
    if study.kind == "binary":
        return None
    values = [view.performance.estimate for view in study.ranked]
    held_out = Column("held_out_performance", study.words.heading, values, precise, HELD_OUT)
    return _beside(
        held_out, study, f"Optimistic {study.words.metric}", ABOUT_APPARENT, [PERFORMANCE]
    )


def aucs(study: View) -> Table:
    guide = ABOUT_APPARENT
    if study.settings["protocol"] == "bootstrap":
        guide += (
            " Bootstrap: each resample's model on its own resample. “Validated”: that model on all "
            "samples, most of which trained it. Optimism is the difference of those two, and "
            "Corrected is Apparent less Optimism. The .632 rules blend Apparent with Held out."
        )
    values = [view.performance.estimate for view in study.ranked]
    held_out = Column("held_out_auc", "AUC", values, precise, HELD_OUT)
    return _beside(held_out, study, "Optimistic AUC", guide, AUCS)


def errors(study: View) -> Table | None:
    if study.settings["protocol"] == "cv":
        return None
    guide = "Shares of wrong calls, so lower is better."
    if study.settings["protocol"] == "loo":
        guide += (
            " Leave-one-out refits only the classifier, on markers that were chosen with every "
            "sample. SD is √(e(1 − e)), the spread of one sample's error, as in Bobrowski et al."
        )
    values = [view.held_out.error.estimate for view in study.ranked]
    held_out = Column("held_out_error", "Error", values, precise, HELD_OUT)
    return _beside(held_out, study, "Optimistic error", guide, ERRORS)


def _beside(held_out: Column, study: View, title: str, guide: str, figures: list[Figure]) -> Table:
    entries = [view.entry for view in study.ranked]
    if any(entry.dropped_samples for entry in entries):
        guide += " Apparent figures also count the samples that had too many gaps to train on."
    columns = [pipeline_column(entries), held_out]
    for figure in figures:
        values = [figure.of(each.optimistic) for each in entries]
        columns.append(
            Column(f"optimistic_{figure.key}", figure.heading, values, precise, OPTIMISTIC)
        )
    audited, _ = headline(study)
    if audited in figures:
        values = [audited.audited(each) for each in entries]
        columns.append(Column(f"audit_{audited.key}", audited.heading, values, precise, AUDIT))
    return Table(title, guide, columns, marked=[0])

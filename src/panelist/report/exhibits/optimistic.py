"""Tables that set optimistic figures beside the held-out one and the audit."""

from dataclasses import replace

from panelist.report.exhibits.table import (
    AUDIT,
    OPTIMISTIC,
    Column,
    Table,
    of_each,
    pipeline_column,
)
from panelist.report.text.wording import precise
from panelist.report.text.words import Flattering
from panelist.report.view import View

ABOUT_APPARENT = "Apparent: the model fitted to all samples, scored on those same samples."


def beside_held_out(
    held_out: Column, study: View, title: str, guide: str, figures: list[Flattering]
) -> Table:
    entries = [view.entry for view in study.ranked]
    if any(entry.dropped_samples for entry in entries):
        guide += " Apparent figures also count the samples that had too many gaps to train on."
    columns = [pipeline_column(entries), replace(held_out, group=study.words.held_out)]
    for flattering in figures:
        values = [flattering.of(each) for each in entries]
        columns.append(
            Column(f"optimistic_{flattering.key}", flattering.heading, values, precise, OPTIMISTIC)
        )
    audited = study.words.flattering(study.settings["protocol"])
    if audited.key in of_each(figures, "key"):
        values = [audited.audited(each) for each in entries]
        columns.append(Column(f"audit_{audited.key}", audited.heading, values, precise, AUDIT))
    return Table(title, guide, columns, marked=[0])

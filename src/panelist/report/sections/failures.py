"""Fits that failed."""

from collections import Counter

from panelist.report.exhibits.exhibit import table
from panelist.report.exhibits.table import Column, Table
from panelist.report.sections.base import Part, Section
from panelist.report.text.wording import whole
from panelist.report.view import View


class Failures(Section[View]):
    anchor, heading = "failures", "Failures"
    shows_attempts = False

    def parts(self, study: View) -> list[Part]:
        return [table("failures", _table)]


def _table(study: View) -> Table | None:
    found = study.summary.failures
    if not (counts := Counter((each.pipeline, each.cause) for each in found)):
        return None
    first = {(each.pipeline, each.cause): each.resample for each in reversed(found)}
    return Table(
        "Fits that failed",
        f"A failed resample counts as chance ({study.words.metric} {study.words.chance:g}), so "
        "failing never helps a pipeline. A calibration does without the inner fits that failed.",
        [
            Column("pipeline", "Pipeline", [pipeline for pipeline, _ in counts]),
            Column("times", "Times", list(counts.values()), whole),
            Column("first", "First in", [first[key] for key in counts]),
            Column("cause", "Cause", [cause for _, cause in counts]),
        ],
    )

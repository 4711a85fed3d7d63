"""The compact panel, which is the one that a lab would build."""

from collections.abc import Iterator
from dataclasses import replace

from panelist.report.exhibits.exhibit import Exhibit, table
from panelist.report.kinds import PRESENTATIONS
from panelist.report.sections.base import Line, Part, Section
from panelist.report.sections.models import Models
from panelist.report.sections.performance import measures_of
from panelist.report.text.wording import listed
from panelist.report.view import View


class CompactPanel(Section[View]):
    anchor, heading = "compact", "Compact panel"

    def parts(self, study: View) -> Iterator[Part]:
        if not (compact := study.compact):
            return
        names = listed([study.known_as(each) for each in compact.entry.panel])
        yield (
            f"The smallest panel that does nearly as well is {names}. Its "
            f"{study.words.held_out_metric} is {study.words.interval(compact.performance)}. "
            + study.words.in_practice(compact.held_out)
        )
        of_model = PRESENTATIONS[study.kind].exhibits(compact).get(Models.anchor, [])
        for each in [table("measures", measures_of), *of_model]:
            if each.noun == "table":
                yield _for(each, compact)

    def in_terminal(self, study: View) -> Iterator[Line]:
        if compact := study.compact:
            yield (
                f"The compact panel is {listed(compact.entry.panel)}. "
                f"{study.words.in_practice(compact.held_out)} `predict --pipeline compact` uses it."
            )


def _for(exhibit: Exhibit, compact: View) -> Exhibit:
    return replace(exhibit, name=f"compact_{exhibit.name}", subjects=lambda _: [compact])

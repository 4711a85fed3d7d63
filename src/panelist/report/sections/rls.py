"""The sequence of relaxed linear separability, for the kinds of outcome that have the method."""

from collections.abc import Iterator

from panelist.report.sections.base import Part, Section
from panelist.report.view import View


class Rls(Section[View]):
    anchor, heading, in_menu = "rls", "Relaxed linear separability", "RLS"

    def parts(self, study: View) -> Iterator[Part]:
        yield (
            "RLS removes terms one by one. Every sample helped to choose this sequence, so all "
            "errors along it are optimistic."
        )
        yield from self.of_kind(study)

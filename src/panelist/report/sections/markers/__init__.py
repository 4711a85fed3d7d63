"""The panel's markers, and how often features were chosen."""

from collections.abc import Iterator

from panelist.report.exhibits.exhibit import figure, table
from panelist.report.sections.base import Element, Part, Section, small_print, subheading
from panelist.report.sections.markers import charts, tables
from panelist.report.view import View


class Markers(Section[View]):
    anchor, heading = "markers", "Markers"

    def parts(self, study: View) -> Iterator[Part]:
        yield table("panel", tables.panel)
        yield figure("markers", charts.by_class)
        yield figure("frequency", charts.frequency, on_page=False)
        yield from self.of_kind(study)
        choosing = [view for view in tables.selectors(study) if view.entry.frequency]
        has_cards = len(choosing) > 1 or study.settings["protocol"] == "bootstrap"
        if has_cards:
            yield subheading("Each selector's most frequent features")
            yield small_print(
                f"{tables.OVERLAPPING} Stability is 1 when every resample chooses the same panel, "
                "and near 0 when they choose at random."
            )
        cards = table("top_features", tables.top_features, tables.selectors, on_page=has_cards)
        yield Element("div", "cards", [cards])
        yield table("overlap", tables.overlap)
        yield table("frequencies", tables.frequencies)

"""Material for a manuscript."""

from collections.abc import Iterator, Sequence

from panelist.report.exhibits.exhibit import table
from panelist.report.exhibits.table import Column, Table
from panelist.report.sections.base import Element, Part, Section, small_print
from panelist.report.sections.methods.text import paragraphs
from panelist.report.sections.methods.tripod import tripod
from panelist.report.text.references import cited_in
from panelist.report.view import View


class Methods(Section[View]):
    anchor, heading = "methods", "Methods"
    shows_attempts = False

    def __init__(self, others: Sequence[Section[View]]) -> None:
        self._others = others

    def applies(self, study: View) -> bool:
        return True

    def parts(self, study: View) -> Iterator[Part]:
        yield small_print("Written from this study's settings, to adapt for a manuscript.")
        text = paragraphs(study, [each for each in self._others if each.applies(study)])
        sources = filter(None, (view.traits("selector").source for view in study.everyone))
        works = cited_in(" ".join(text), sources, study.words.works)
        references = [Element("p", "reference", each) for each in works]
        yield Element("div", "manuscript", [*text, *references])
        yield table("parameters", _parameters)
        yield table("tripod", tripod)


def _parameters(study: View) -> Table:
    rows = [
        (title, name, ", ".join(f"{key} = {value}" for key, value in own.items()) or "none set")
        for role, title in (("selector", "selector"), ("classifier", study.words.model))
        for name, own in study.settings[f"{role}s"].items()
    ]
    roles, names, values = map(list, zip(*rows, strict=True))
    return Table(
        "The methods' parameters",
        "A parameter that is not listed follows from the data. study.toml repeats the study.",
        [
            Column("role", "Role", roles),
            Column("method", "Method", names),
            Column("parameters", "Parameters", values),
        ],
    )

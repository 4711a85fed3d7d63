"""A section of a page, and the parts that it is made of."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar, Generic, NamedTuple

from panelist.report.exhibits.exhibit import Exhibit, Subject
from panelist.report.kinds import PRESENTATIONS
from panelist.report.text.finding import in_brief
from panelist.report.view import View


class Element(NamedTuple):
    """One with nothing to show is left out."""

    tag: str
    style: str
    content: "str | Sequence[Part]"


Part = str | Element | Exhibit  # a string is a paragraph


class Rows(NamedTuple):
    """A table for the terminal."""

    headings: list[str]
    cells: list[list[str]]


Line = str | Rows


class Section(ABC, Generic[Subject]):
    """Of a study's page, of the page of new samples, or of both. Empty strings are left out."""

    anchor: ClassVar[str]
    heading: ClassVar[str]
    in_menu: ClassVar[str] = ""  # where the heading is too long
    shows_attempts: ClassVar[bool] = True  # and so opens with `no_findings`

    @abstractmethod
    def parts(self, subject: Subject, /) -> Iterable[Part]:
        """Text, tables and figures from the top down. Also asked where it does not apply."""

    def applies(self, subject: Subject, /) -> bool:
        return any(each.made(subject) for each in exhibits_in(self.parts(subject)))

    def title(self, subject: Subject, /) -> str:
        return self.heading

    def in_terminal(self, subject: Subject, /) -> Iterable[Line]:
        return ()

    def in_methods(self, study: View) -> Iterable[str]:
        """Sentences for the methods text, on how it was done."""
        return ()

    def in_results(self, study: View) -> Iterable[str]:
        """Sentences for that text's last paragraph, on what was found."""
        return ()

    def of_kind(self, study: View) -> list[Exhibit]:
        """What the kind of outcome adds to this section."""
        return PRESENTATIONS[study.kind].exhibits(study).get(self.anchor, [])


def exhibits_in(parts: Iterable[Part]) -> Iterator[Exhibit]:
    for part in parts:
        if isinstance(part, Exhibit):
            yield part
        elif isinstance(part, Element) and not isinstance(part.content, str):
            yield from exhibits_in(part.content)


def no_findings(study: View) -> Element:
    """A notice, unless there is a usable panel."""
    record = "What follows is a record of the attempts, and none of it is a finding."
    return Element("p", "notice", "" if study.verdict.signal else f"{in_brief(study)}. {record}")


def subheading(text: str) -> Element:
    return Element("h3", "", text)


def small_print(text: str) -> Element:
    return Element("p", "guide", text)


def side_by_side(*parts: Part) -> Element:
    return Element("div", "pair", parts)

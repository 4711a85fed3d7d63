"""From sections and plain summaries to HTML."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import jinja2
from markupsafe import Markup

from panelist.report.exhibits.exhibit import Exhibit, Subject
from panelist.report.sections.base import Element, Part, Section
from panelist.report.text.wording import Context
from panelist.report.view import NewSamples, View

LONGEST_WORD, LONGEST_LINE = 22, 40


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("panelist.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["fit"] = _fit
    return environment


def _fit(text: str) -> str:
    """A cell's classes. Only a word too long for any column may break, and so no number does."""
    longest = max(map(len, text.split(" ")))
    return " unbroken" * (longest > LONGEST_WORD) + " lengthy" * (len(text) > LONGEST_LINE)


def render(template: str, **summary: Any) -> str:
    return _environment().get_template(template).render(summary)


def written(section: Section[Subject], subject: Subject, opening: Sequence[Part] = ()) -> Context:
    """For the template of a page."""
    title = section.title(subject)
    return {
        "anchor": section.anchor,
        "title": title,
        "in_menu": section.in_menu or title,
        "body": _html([*opening, *section.parts(subject)], subject),
    }


def _html(parts: Sequence[Part], subject: View | NewSamples) -> Markup:
    pieces = []
    for part in parts:
        if not isinstance(part, Exhibit):
            tag, style, content = Element("p", "", part) if isinstance(part, str) else part
            if inner := content if isinstance(content, str) else _html(content, subject):
                styled = Markup(' class="{}"').format(style) if style else ""
                pieces.append(Markup("<{0}{1}>{2}</{0}>").format(tag, styled, inner))
        elif part.on_page:
            macro = getattr(_environment().get_template("parts.html").module, part.noun)
            pieces += [macro(each, part.name) for each in part.made(subject).values()]
    return Markup("\n").join(pieces)

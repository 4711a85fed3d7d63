"""A study's report."""

from panelist.report.pages.first_screen import first_screen
from panelist.report.pages.html import render, written
from panelist.report.sections import OF_A_STUDY
from panelist.report.sections.base import Element
from panelist.report.sections.comparison import pipelines_table
from panelist.report.text import finding
from panelist.report.view import View


def study_page(study: View) -> str:
    notice = Element(
        "p",
        "notice",
        f"{finding.in_brief(study)}. What follows is a record of the attempts, and none of it is a "
        "finding.",
    )
    sections = [
        written(each, study, [notice] * (not study.verdict.signal and each.shows_attempts(study)))
        for each in OF_A_STUDY
        if each.applies(study)
    ]
    version = study.summary.own_version
    return render("pages/study.html", first=first_screen(study), sections=sections, version=version)


def study_card(study: View) -> str:
    """The first screen and the best pipelines, for a notebook."""
    first, table = first_screen(study), pipelines_table(study)
    return render("card.html", summary="pages/verdict.html", first=first, table=table)

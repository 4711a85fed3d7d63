"""A study's report."""

from panelist.report.pages.first_screen import first_screen
from panelist.report.pages.html import render, written
from panelist.report.sections import OF_A_STUDY
from panelist.report.sections.base import no_findings
from panelist.report.sections.comparison import pipelines_table
from panelist.report.view import View


def study_page(study: View) -> str:
    sections = [
        written(each, study, [no_findings(study)] * each.shows_attempts)
        for each in OF_A_STUDY
        if each.applies(study)
    ]
    version = study.summary.own_version
    return render("pages/study.html", first=first_screen(study), sections=sections, version=version)


def study_card(study: View) -> str:
    """The first screen and the best pipelines, for a notebook."""
    first, table = first_screen(study), pipelines_table(study)
    return render("card.html", summary="pages/verdict.html", first=first, table=table)

"""From plain summaries to HTML."""

from functools import cache
from typing import Any

import jinja2

from panelist.report import grid, normalisation, questions
from panelist.report.figures import FIGURES, MEASURED_FIGURES
from panelist.report.first_screen import first_screen
from panelist.report.methods_text import methods_text
from panelist.report.tables import MEASURED_TABLES, TABLES
from panelist.report.tables.markers import OVERLAPPING
from panelist.report.view import View

LONGEST_WORD, LONGEST_LINE = 22, 40


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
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


def measured_exhibits(kind: str) -> dict[str, list[str]]:
    """The names of those that show how well a model did."""
    return {"figures": list(MEASURED_FIGURES[kind]), "tables": list(MEASURED_TABLES[kind])}


def study_page(study: View, no_calculator: str | None = "") -> str:
    """`no_calculator` says why the study has none, and is None if it has one."""
    tables, figures = TABLES.every(study), FIGURES.every(study)
    summary, words, found = study.summary, study.words, study.summary.associations
    return render(
        "study.html",
        first=first_screen(study),
        words=study.words,
        own=measured_exhibits(study.kind),
        normalised="" if study.name in tables.get("equation", {}) else normalisation.in_full(study),
        best=study.name,
        no_calculator=no_calculator,
        selector=study.title("selector") if study.selects else "",
        classifier=study.title("classifier"),
        tries=study.verdict.configurations,
        protocol=study.settings["protocol"],
        version=study.summary.own_version,
        notes=list(study.data.notes),
        holds_training_values=study.entry.model_holds_training_values,
        methods=methods_text(study),
        grids=[grid.laid_out(study.at(pipeline)) for pipeline in tables.get("grid", {})],
        overlapping=OVERLAPPING,
        answers={
            "target": questions.target(summary),
            "versus": [questions.against(each, words) for each in summary.comparisons],
            "associations": questions.about_associations(summary),
            "has_discoveries": bool(found and found.found),
            "sample_size": questions.sample_size(summary, words),
            "price": questions.price(summary),
        },
        tables=tables,
        figures=figures,
    )


def study_card(study: View) -> str:
    """The first screen and the best pipelines, for a notebook."""
    table = TABLES.named("pipelines", study, None)[study.name]
    return render("card.html", summary="verdict.html", first=first_screen(study), table=table)

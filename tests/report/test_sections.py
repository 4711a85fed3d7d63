"""What holds for every section, and for every kind's presentation."""

import re

import pytest
from cohorts import cohort, study
from kind_cohorts import OUTCOMES, cohort_of, study_of
from report_cases import manuscript

from panelist.cli import printing
from panelist.report import catalogue, sections
from panelist.report.exhibits.exhibit import table
from panelist.report.exhibits.table import Column, Table
from panelist.report.kinds import PRESENTATIONS, view_of
from panelist.report.pages.study import study_page
from panelist.report.sections.base import Section
from panelist.report.sections.methods import Methods


class Seeds(Section):
    anchor, heading = "seeds", "The seed"

    def parts(self, study):
        columns = [Column("seed", "Seed", [study.settings["seed"]])]
        return ["One <seed>.", table("seeds", lambda view: Table("Seeds", "", columns))]

    def in_terminal(self, study):
        return ["A line on the seed."]

    def in_methods(self, study):
        return ["A sentence on the seed."]


@pytest.fixture
def with_seeds(result_of):
    result, before = result_of("noise"), list(sections.OF_A_STUDY)
    sections.OF_A_STUDY[:] = [Seeds(), Methods([Seeds()])]
    yield result
    sections.OF_A_STUDY[:] = before


def test_a_section_in_the_list_is_shown_everywhere(with_seeds, capsys, tmp_path):
    view = view_of(with_seeds.finished)
    page = study_page(view)
    for expected in ('href="#seeds">The seed', "<p>One &lt;seed&gt;.</p>", 'data-name="seeds"'):
        assert expected in page
    assert with_seeds.table("seeds")["seed"].tolist() == [view.settings["seed"]]
    assert "A sentence on the seed." in manuscript(view)
    printing.study(with_seeds, tmp_path)
    assert "A line on the seed." in capsys.readouterr().out


@pytest.mark.parametrize("kind", PRESENTATIONS)
def test_each_exhibit_has_a_name_of_its_own_and_a_section(kind, result_of, validated_of):
    result = validated_of(kind)[1] if kind in OUTCOMES else result_of("rls-comparison")
    view = view_of(result.finished)
    assert set(PRESENTATIONS[kind].exhibits(view)) <= {each.anchor for each in sections.OF_A_STUDY}
    for noun in ("figure", "table"):
        names = [each.name for each in catalogue.exhibits(noun, sections.OF_A_STUDY, view)]
        assert len(names) == len(set(names))


def optimistic_study(kind):
    """With every section that it can have, and new samples with outcomes."""
    options = {"preparation": "saw-outcome", "versus": "m7", "by": "smoker", "covariate": "m6"}
    options |= {"size": "auto", "cost": {"m0": 2}, "budget": 5}
    if kind in OUTCOMES:
        return study_of(kind, **options), cohort_of(kind, seed=1), OUTCOMES[kind]
    frame, new = cohort(mixed=True), cohort(mixed=True, seed=1)
    frame.loc[0, "status"] = "case"  # which is then nearly always called wrongly
    options |= {"selector": "auc,rls", "block": {"genes": ["rs*"]}, "favourite": "auc+logistic"}
    options |= {"protocol": "bootstrap", "resamples": 8, "specificity": 0.9, "jobs": 1}
    return study(frame, **options), new, {"outcome": "status"}


@pytest.mark.parametrize("kind", PRESENTATIONS)
def test_an_optimistic_study_calls_no_figure_held_out(kind, capsys, tmp_path):
    result, new, outcome = optimistic_study(kind)
    result.write_pages(tmp_path)
    later = result.predict(new, pipeline=result.verdict["pipeline"], **outcome)
    printing.study(result, tmp_path)
    printing.prediction(later, later.save(tmp_path / "scores.csv"))
    pages = [path.read_text(encoding="utf-8") for path in tmp_path.glob("*.html")]
    assert len(pages) == 2
    for text in (*pages, capsys.readouterr().out, repr(result), result._repr_html_()):
        assert "ptimistic" in text
        assert re.findall(r"(?i)held[ -]out.{0,60}|built without", text) == []

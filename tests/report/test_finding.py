"""The first screen claims what the study has shown, and no more."""

import re

import numpy as np
import pytest
from cohorts import cohort, study
from kind_cohorts import OUTCOMES, cohort_of, study_of

import panelist
from panelist.cli import printing
from panelist.kinds.binary.metric import AUC
from panelist.report.kinds import view_of
from panelist.report.pages.first_screen import first_screen
from panelist.validation.intervals import Interval
from panelist.validation.verdict.finding import conclude

KINDS = ["binary", *OUTCOMES]


def screen(result):
    return first_screen(view_of(result.finished))


def noise(kind, samples):
    if kind == "binary":
        return study(cohort(samples, shift=0))
    return study_of(kind, cohort_of(kind, samples, effect=0, seed=2))


@pytest.mark.parametrize("kind", KINDS)
def test_a_small_study_is_inconclusive_and_the_size_that_it_names_decides(kind, capsys, tmp_path):
    small = noise(kind, 20)
    verdict, needed = small.verdict, small.verdict["samples_to_decide"]
    assert (verdict["finding"], verdict["signal"], small.panel) == ("inconclusive", False, [])
    printing.study(small, tmp_path)
    for text in (capsys.readouterr().out, small._repr_html_()):
        assert "Inconclusive" in text and f"About {needed} samples" in text
        assert "No usable panel" not in text
    with pytest.raises(panelist.InputError, match="--pipeline"):
        small.predict(cohort())
    large = noise(kind, 2 * needed)
    assert (large.verdict["finding"], large.verdict["samples_to_decide"]) == ("none", None)
    assert screen(large)["headline"] == "No usable panel was found"


@pytest.mark.parametrize(
    ("high", "added", "finding"),
    [
        (0.69, None, "none"),
        (0.71, None, "inconclusive"),
        (0.9, Interval(0.0, -0.02, 0.02), "none"),
        (0.9, Interval(0.03, -0.02, 0.08), "inconclusive"),
    ],
)
def test_none_needs_an_interval_that_rules_out_a_useful_panel(high, added, finding):
    assert conclude(AUC, False, Interval(0.6, 0.45, high), added, 100).finding == finding


def test_a_figure_far_below_chance_rules_nothing_out():
    assert conclude(AUC, False, Interval(0.3, 0.1, 0.6), None, 20).finding == "inconclusive"


def test_a_class_at_chance_is_in_the_headline():
    rng = np.random.default_rng(0)
    frame = cohort_of("classes", 120, effect=0)
    frame["subtype"] = np.resize(["AD", "MCI", "HC"], 120)
    # MCI is a mix of the other two.
    side = np.where(frame["subtype"] == "MCI", rng.choice([-1, 1], 120), 0)
    frame["m0"] += 1.2 * (side + 1 * (frame["subtype"] == "AD") - (frame["subtype"] == "HC"))
    found = screen(study_of("classes", frame, size=1))
    assert found["headline"] == "One marker helps to recognise AD and HC, but not clearly MCI"
    assert any("not shown to recognise 'MCI'" in each for each in found["cautions"])


def test_a_compact_panel_is_not_alone_beside_covariates():
    frame = cohort(200, shift=0)
    is_case = frame["status"] == "case"
    frame[["m0", "m1", "m2", "m5"]] += np.outer(is_case, [2.2, 0.7, 0.6, 0.8])
    found = screen(study(frame, covariate="m5", size="auto"))
    assert re.fullmatch(r"The first .*markers? with the covariates", found["beside"][0].name)


def test_the_figure_is_said_to_be_for_the_same_source(capsys, tmp_path):
    result = study()
    printing.study(result, tmp_path)
    assert result.verdict["finding"] == "usable"
    for text in (capsys.readouterr().out, result._repr_html_(), panelist.__doc__):
        assert "new samples from the same source" in text

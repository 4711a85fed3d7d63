"""The answers to the questions after the panel, from the options to the files."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from cohorts import cohort, study
from kind_cohorts import OUTCOMES
from report_cases import MATHEMATICS, SCRIPT, manuscript
from scipy.stats import binomtest, false_discovery_control
from sklearn.metrics import roc_auc_score

import panelist
from panelist.cli import printing
from panelist.report.kinds import view_of

PRICES = {"m0": 9, "m1": 4, "=m2": 2}
ASKED = {"versus": ["fit", "strip"], "by": "site"}


def with_tests(samples, seed):
    """`fit` is lower in cases and has gaps, and `strip` has two levels."""
    frame, rng = cohort(samples, seed=seed).rename(columns={"m2": "=m2"}), np.random.default_rng(1)
    is_case = frame["status"] == "case"
    frame["fit"] = (rng.standard_normal(samples) - 0.7 * is_case).where(frame.index % 9 > 0)
    frame["strip"] = np.where(rng.random(samples) < 0.3 + 0.3 * is_case, "red", "white")
    frame["site"] = np.where(frame.index < 4, "<b>tiny", rng.choice(["north", "south"], samples))
    return frame


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("asked")
    options = {"size": "auto", "cost": PRICES, "budget": 17, "specificity": 0.9}
    study(with_tests(120, 0), out=folder, jobs=1, **ASKED, **options)
    return folder


@pytest.fixture(scope="module")
def result(folder):
    return panelist.load(folder)


@cache
def page_of(folder):
    return (folder / "report.html").read_text()


def test_the_associations_are_whole_safe_and_right(folder, result):
    table, frame = result.table("associations"), with_tests(120, 0)
    assert set(table["feature"]) == set(frame.filter(regex=r"m\d"))
    assert "\n'=m2," in (folder / "associations.csv").read_text()
    aucs = [roc_auc_score(frame["status"] == "case", frame[name]) for name in table["feature"]]
    np.testing.assert_allclose(table["auc"], aucs)
    np.testing.assert_allclose(table["q"], false_discovery_control(table["p"]))
    assert table["effect"].between(table["effect_low"], table["effect_high"]).all()
    assert result.document["associations"]["found"] == (table["q"] <= 0.05).sum() >= 3
    assert "neither a cause nor a member" in page_of(folder)


def test_a_folder_with_other_associations_is_refused_and_a_released_study_drops_them(
    result, tmp_path
):
    result.save(tmp_path)
    (tmp_path / "associations.csv").write_text("feature\n")
    with pytest.raises(panelist.InputError, match=r"associations\.csv"):
        panelist.load(tmp_path)
    panelist.load(Path(__file__).parents[1] / "formats/1/study").save(tmp_path, overwrite=True)
    assert not (tmp_path / "associations.csv").exists()
    assert "associations" not in panelist.load(tmp_path).tables
    assert "Single markers" not in (tmp_path / "report.html").read_text()


def test_the_gain_over_a_test_is_the_verdict_less_the_tests_own_auc(result):
    frame, strip = with_tests(120, 0), result.document["comparisons"][1]
    own = roc_auc_score(frame["status"] == "case", frame["strip"] == "red")
    gain = result.verdict["versus"]["strip"]
    assert gain["estimate"] == pytest.approx(result.verdict["auc"]["estimate"] - own, abs=0.01)
    assert 0 < gain["low"] < gain["estimate"] < gain["high"]
    assert strip["point"]
    assert strip["panel"] == result.verdict["auc"]
    assert result.table("versus")["samples"].tolist() == [frame["fit"].count(), 120]


def test_each_panel_has_its_price(result):
    prices = result.table("prices")
    summed = [sum(PRICES.get(name, 1) for name in each.split("; ")) for each in prices["panel"]]
    assert prices["price"].tolist() == summed
    assert result.verdict["price"] == sum(PRICES.get(name, 1) for name in result.panel) <= 17


def test_the_answers_reach_the_page_the_export_the_methods_and_the_terminal(
    folder, result, tmp_path, capsys
):
    for section in ("versus", "subgroups", "price", "associations", "sample-size"):
        assert f'<section id="{section}">' in page_of(folder)
    assert "<b>tiny" not in page_of(folder)
    names = {path.name for path in result.export(tmp_path)}
    figures = "volcano", "versus", "versus_roc", "subgroups", "learning_curve", "price"
    tables = "associations", "versus", "subgroups", "learning_curve", "validation_size", "prices"
    assert {f"{each}.svg" for each in figures} | {f"{each}.csv" for each in tables} <= names
    measures = pd.read_csv(tmp_path / "measures.csv").dropna()
    assert len(measures) == 7
    assert measures["estimate"].between(measures["low"], measures["high"]).all()
    methods = " ".join(manuscript(view_of(result.finished)))
    for words in ("specificity of 90%", "compared with fit", "level of site", "at most 17"):
        assert words in methods
    printing.study(result, folder)
    printed = capsys.readouterr().out
    for words in ("beats strip", "site: north", "validation cohort needs", "price is"):
        assert words in printed


def test_a_section_shows_only_where_it_has_something_to_say(folder_of, result_of):
    page, noise = page_of(folder_of("noise")), result_of("noise")
    for section in ("versus", "subgroups", "price"):
        assert f'id="{section}"' not in page
    assert "learning_curve" not in noise.figures
    assert f"an AUC of about {noise.document['learning']['detectable']:.2f}" in page


def test_external_validation_compares_with_the_studys_tests_and_by_level(folder, tmp_path):
    new = with_tests(200, 5)
    typed = new.assign(strip=new["strip"].str.upper())
    found = panelist.predict(folder / "model", typed, outcome="status", **ASKED)
    new = new.assign(score=found.table["score"], y=new["status"] == "case")
    new = new.assign(call=found.table["predicted"])[found.table["predicted"].notna()]
    known, north, cases = new.dropna(), new[new["site"] == "north"], new[new["y"]]
    gain = roc_auc_score(known["y"], known["score"]) - roc_auc_score(known["y"], -known["fit"])
    saved = json.loads(found.save(tmp_path / "scores.csv")[-1].read_text())
    assert saved["versus"]["fit"]["estimate"] == pytest.approx(gain)
    assert [each["samples"] for each in saved["comparisons"]] == [len(known), len(new)]
    tiny, level, _ = saved["subgroups"]
    assert tiny["obstacle"]
    auc = roc_auc_score(north["y"], north["score"])
    assert level["performance"]["estimate"] == pytest.approx(auc)
    wilson = binomtest(sum(cases["call"] == "case"), len(cases)).proportion_ci(method="wilson")
    limits = saved["sensitivity"]["low"], saved["sensitivity"]["high"]
    assert limits == pytest.approx(tuple(wilson), abs=0.002)
    assert {"versus_roc", "subgroups"} <= set(found.figures)


def test_a_test_that_is_written_otherwise_or_has_no_outcome_is_refused(result):
    new = with_tests(60, 5)
    for column, other in (("fit", "strip"), ("strip", "fit")):
        with pytest.raises(panelist.InputError, match=f"--versus '{column}' held"):
            result.predict(new.assign(**{column: new[other]}), outcome="status", versus=column)
    with pytest.raises(panelist.InputError, match="--by has no effect without --outcome"):
        result.predict(new, by="site")
    assert result.predict(new, outcome="status", versus="m5").validation["comparisons"][0][
        "fitted_here"
    ]


def test_a_study_of_four_sites_has_a_comparison_and_a_figure_for_each_site():
    frame = with_tests(160, 0).assign(site=np.repeat(list("ABCD"), 40))
    result = study(frame, group="site", by=["site", "strip"], versus="fit")
    assert result.verdict["versus"]["fit"]
    held_out, table = result.predictions, result.table("subgroups")
    first = held_out[held_out["sample"].isin(frame["sample"][:40])]
    auc = roc_auc_score(first["outcome"] == "case", first["score"])
    assert table["auc"][0] == pytest.approx(auc)
    assert table["auc"].count() == 6


@pytest.mark.parametrize("kind", OUTCOMES)
def test_every_kind_of_outcome_has_the_answers(kind, validated_of):
    _, result, later = validated_of(kind)
    assert set(result.table("associations")["feature"][:2]) == {SCRIPT, MATHEMATICS}
    assert {"volcano", "versus", "subgroups", "learning_curve"} <= set(result.figures)
    for found, measures, levels in (
        (result.verdict, result.pipelines[0]["held_out"], result.document["subgroups"]),
        (later.validation, later.validation, later.validation["subgroups"]),
    ):
        assert found["versus"]["m7"]["low"] > 0
        assert [each["level"] for each in levels] == ["current", "former", "never"]
        loss = measures["rmse" if kind == "continuous" else "brier"]
        assert loss["low"] < loss["estimate"] < loss["high"]

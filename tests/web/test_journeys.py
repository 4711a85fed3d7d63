"""What a new user sets out to do, from the first screen to a result that says what it means."""

import zipfile

import numpy as np
import pandas as pd
import pytest
from cohorts import results_in, study
from invented_files import site, with_competing_deaths, workbook
from served_page import (
    FLAG,
    as_file,
    downloaded,
    facts,
    figure,
    give_roles,
    press,
    repeat_by_command,
    role_of,
    run_quickly,
    start,
    upload,
)
from sklearn.metrics import roc_auc_score

import panelist

pytestmark = pytest.mark.usefixtures("in_a_folder")


@pytest.fixture
def in_a_folder(tmp_path, monkeypatch):
    """For what the commands write."""
    monkeypatch.chdir(tmp_path)


def scores_of(page):
    return pd.read_csv(downloaded(page, "Download the scores").path())


def test_a_workbook_with_a_sheet_of_markers_and_one_of_patients(page, server):
    upload(page, workbook(people := site(0, 80)))
    first_row = page.locator(".understood tbody tr").first.locator("th, td").all_inner_texts()
    assert first_row[:3] == ["s0-000", "control", str(people["m0"][0])]
    press(page, "status")
    press(page, "Join them")
    assert facts(page) == ["80", "12", "0"]
    assert role_of(page, "age").input_value() == ""
    run_quickly(page)
    folder = server.folder_of(page) / "study"
    result = panelist.load(folder)
    assert result.verdict["auc"] == pytest.approx(study(people).verdict["auc"])
    assert figure(page) == f"{result.verdict['auc']['estimate']:.2f}"
    assert results_in(repeat_by_command(page)) == results_in(folder)
    zipfile.ZipFile(downloaded(page, "Download the study").path()).extractall("unpacked")
    assert panelist.load("unpacked/study").document == result.document
    assert "serum.xlsx" in downloaded(page, "Download the report").path().read_text("utf-8")

    page.get_by_role("link", name="Open the full report").click()
    page.wait_for_selector("footer")
    assert page.locator(".panel .name").all_inner_texts() == result.panel
    assert not FLAG.search(" ".join(page.locator("main :is(p, li, td)").all_text_contents()))
    page.get_by_role("link", name="The calculator").click()
    page.wait_for_selector(f"label:has-text('{result.panel[0]}')")


def test_two_clinics_in_one_file(page, server):
    north, south = site(1).assign(clinic="north"), site(2, offset=1).assign(clinic="south")
    start(page, pd.concat([north, south]))
    assert role_of(page, "clinic").input_value() == "cohort"
    assert "compared within each of north" in page.inner_text(".target")
    run_quickly(page)
    elsewhere = panelist.load(server.folder_of(page) / "study").verdict["new_cohort"]
    assert f"In a new cohort, on average: {elsewhere['estimate']:.2f}" in page.inner_text(".result")


def test_three_files_of_three_cohorts(page, server):
    names = ["Oslo", "Lyon", "Porto"]
    upload(page, [as_file(f"{x}.csv", site(at, offset=at / 2)) for at, x in enumerate(names)])
    assert page.locator(".candidates .name").all_inner_texts() == ["status", "cohort"]
    press(page, "status")
    assert facts(page) == ["180", "12", "0", "3"]
    run_quickly(page)
    result = panelist.load(folder := server.folder_of(page) / "study")
    assert result.table("cohorts")["cohort"].tolist()[:3] == sorted(names)
    expected = "expect: {prediction_low:.2f} to {prediction_high:.2f}"
    assert expected.format(**result.verdict["new_cohort"]) in page.inner_text(".result")
    assert results_in(repeat_by_command(page)) == results_in(folder)


def test_a_published_score(page):
    people = site(3)
    page.get_by_role("link", name="Test a published score").click()
    page.set_input_files("#data", as_file("ours.csv", people))
    page.fill("#typed", "m0 1.5\nm1 is heavy")
    page.get_by_role("button", name="Score the patients").click()
    page.wait_for_selector("text='m1 is heavy' is not a name followed by its weight")
    page.fill("#typed", "m0 1.5\nm1\t0,5\n(intercept) −1.5")
    press(page, "Score the patients")
    assert page.locator("#option-rescale, #option-pipeline").count() == 0
    press(page, "status")
    score = 1.5 * people["m0"] + 0.5 * people["m1"] - 1.5
    assert figure(page) == f"{roc_auc_score(people['status'] == 'case', score):.2f}"
    assert "had no part in choosing the panel" in page.inner_text(".result")
    np.testing.assert_allclose(scores_of(page)["probability"], 1 / (1 + np.exp(-score)), rtol=1e-5)
    pd.testing.assert_frame_equal(pd.read_csv(repeat_by_command(page)), scores_of(page))
    assert figure(page) in downloaded(page, "Download the validation").path().read_text("utf-8")


def test_survival_with_a_competing_event(page, server):
    start(page, people := with_competing_deaths(), "status, over months")
    press(page, "'relapse' is the event, and cannot follow 'death'")
    counts, target = people["status"].value_counts(), page.inner_text(".target")
    assert f"{counts['relapse']} events: relapse" in target
    assert f"{counts['death']} competing events: death" in target
    assert f"{counts['censored']} without one" in target
    page.fill("#option-horizon", "12")
    page.get_by_placeholder("another").fill("24")
    give_roles(page, m0="panel", m1="panel")
    run_quickly(page, {"folds": 4, "repeats": 1})
    result = panelist.load(server.folder_of(page) / "study")
    assert (result.verdict["kind"], result.panel) == ("competing", ["m0", "m1"])
    assert result.table("horizons")["horizon"].tolist() == [12, 24]

    upload(page, as_file("later.csv", with_competing_deaths(200)[150:]), button="Score the samples")
    assert "Measured on 50 samples" in page.inner_text(".result")
    assert page.locator("#option-horizon").count() == 0


def test_scoring_and_recalibrating_a_new_site(page):
    start(page, site(0, 80))
    run_quickly(page)
    east, later = site(5, offset=2.5), site(6, 20, offset=2.5)
    upload(page, as_file("east.csv", east), button="Score the samples")
    assert "must be adapted" in page.inner_text(".result h1")
    assert role_of(page, "status").input_value() == "outcome"
    ranking = figure(page)
    press(page, "Adapt the risks to this site")
    assert "Recalibrated on" in page.inner_text(".result h1") and figure(page) == ranking
    page.fill("#option-prevalence", "0.1")
    press(page, "Adapt again")
    assert "prevalence of 0.1" in page.inner_text(".result")
    by_command = panelist.predict(repeat_by_command(page), later).table

    upload(page, as_file("later.csv", later.drop(columns="status")), button="Score the samples")
    scores = scores_of(page)
    assert (scores["predicted"] == later["status"]).mean() >= 0.8
    np.testing.assert_allclose(scores["probability"], by_command["probability"], rtol=1e-5)

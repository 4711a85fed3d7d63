import shlex
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
from cohorts import QUICK, cohort, results_in, study
from served_page import (
    ENDLESS,
    FLAG,
    Server,
    as_file,
    check_screen,
    fill,
    press,
    run_quickly,
    upload,
)
from typer.testing import CliRunner

import panelist
from panelist.cli.main import app

FILES = Path(__file__).parents[1] / "data" / "files"


def downloaded(page, link):
    with page.expect_download() as download:
        page.get_by_role("link", name=link).click()
    return download.value.path()


def repeat_by_command(page):
    """Gives the command's --out."""
    _, *arguments = shlex.split(page.text_content("#command"))
    done = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return Path(arguments[-1])


def start(page, **options):
    upload(page, as_file("cohort.csv", cohort()))
    press(page, "status")
    fill(page, **options)
    page.get_by_role("button", name="Run the study").click()


def test_from_a_matrix_and_its_sheet_to_a_report_and_new_scores(
    page, server, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    people = cohort().round(3).set_index("sample")
    matrix = people.drop(columns="status").T.rename_axis("gene").reset_index()
    upload(
        page, as_file("my genes.csv", matrix), as_file("who.csv", people["status"].reset_index())
    )
    first_row = page.locator(".understood tbody tr").first.locator("th, td").all_inner_texts()
    assert first_row[:3] == ["s0-000", "control", str(people["m0"].iloc[0])]
    press(page, "status")
    assert page.locator(".facts dd").all_inner_texts()[:2] == ["80", "12"]
    run_quickly(page)
    folder, result_screen = server.folder_of(page) / "study", page.url
    result = panelist.load(folder)
    assert page.inner_text(".estimate strong") == f"{result.verdict['auc']['estimate']:.2f}"
    assert results_in(repeat_by_command(page)) == results_in(folder)
    zipfile.ZipFile(downloaded(page, "Download the study")).extractall("unpacked")
    assert panelist.load("unpacked/study").document == result.document

    page.get_by_role("link", name="Open the full report").click()
    page.wait_for_selector("footer")
    assert page.locator(".panel .name").all_inner_texts() == result.panel
    assert "my genes.csv" in page.inner_text("header")
    assert not FLAG.search(" ".join(page.locator("main :is(p, li, td)").all_text_contents()))
    page.get_by_role("link", name="The calculator").click()
    page.wait_for_selector(f"label:has-text('{result.panel[0]}')")

    page.goto(result_screen)
    new = cohort(30, seed=1)
    upload(page, as_file("new.csv", new.drop(columns="m0")), button="Score the samples")
    assert "'m0'" in page.inner_text("main > .problem")
    page.get_by_text("replace the data").click()
    page.set_input_files("#other-data", as_file("whole.csv", new))
    press(page, "Use these files")
    assert all(name in page.inner_text(".result .lead") for name in ("whole.csv", "my genes.csv"))
    scores = pd.read_csv(downloaded(page, "Download the scores"))
    np.testing.assert_allclose(scores["probability"], result.predict(new).table["probability"])
    pd.testing.assert_frame_equal(pd.read_csv(repeat_by_command(page)), scores)

    scoring = server.folder_of(page)
    page.goto(result_screen)
    page.get_by_role("link", name="Delete", exact=True).click()
    page.wait_for_selector("text=the scores of whole.csv")
    assert folder.exists()
    press(page, "Delete it")
    assert not folder.parent.exists() and not scoring.exists()


def test_a_stop_is_a_question_that_the_keyboard_answers(page):
    people = cohort()
    north = (people["status"] == "case") ^ (people.index % 7 == 0)
    people = people.assign(site=np.where(north, "north", "south"), duration=people["m0"] ** 3)
    upload(page, as_file("sites.csv", people))
    press(page, "status")
    assert "2 questions" in page.inner_text(".question h2")
    with page.expect_navigation():
        page.get_by_role("button", name="part of the follow-up").click()
    assert "'site'" in page.inner_text(".question p")
    assert page.get_by_role("button", name="Run the study").count() == 0
    for _ in range(10):
        page.keyboard.press("Tab")
        if "add to what it tells" in page.inner_text(":focus"):
            break
    with page.expect_navigation():
        page.keyboard.press("Enter")
    check_screen(page)
    assert page.locator(".question").count() == 0
    assert page.input_value("#option-covariate") == "site"


def test_bad_input_gets_its_cause_and_keeps_what_was_entered(page):
    page.get_by_role("button", name="Read the data").click()
    page.wait_for_selector("text=Choose a data file first")
    upload(page, as_file("nothing.csv", ""))
    assert page.inner_text("main > .problem").startswith("nothing.csv is empty.")
    page.set_input_files("#other-data", as_file("cohort.csv", cohort()))
    press(page, "Use these files")
    press(page, "status")
    fill(page, exclude="m11", folds="ten")
    press(page, "Run the study")
    assert page.inner_text("main > .problem") == "“Folds” must be a whole number from 2, not 'ten'."
    assert [page.input_value(f"#option-{name}") for name in ("exclude", "folds")] == ["m11", "ten"]
    page.fill("#option-folds", "")
    with page.expect_response("**/settings") as saved:
        page.locator("#option-folds").blur()
    saved.value.finished()
    page.reload()
    assert page.input_value("#option-folds") == ""
    fill(page, resamples=5)
    press(page, "Run the study")
    assert "“Validation: bootstrap”" in page.inner_text("main > .problem")
    assert page.locator("#option-protocol").is_visible()


def test_plinks_three_files_and_a_sheet_can_be_dropped_together(page):
    upload(page, [FILES / name for name in ("p.fam", "pheno_header.txt", "p.bim", "p.bed")])
    assert page.inner_text("h1") == "p.bed"
    assert "pheno_header.txt" in page.inner_text(".lead")
    assert page.locator(".facts dd").all_inner_texts() == ["12", "5"]


def test_survival_and_a_measured_value_can_be_the_outcome(page):
    people = cohort().drop(columns="status")
    died = (people.index % 4 > 0).astype(int)
    days = np.random.default_rng(0).exponential(np.exp(5 - people["m0"]))
    upload(page, as_file("trial.csv", people.assign(died=died, days=days)))
    page.select_option("#event", "died")
    press(page, "Predict survival")
    assert "60 events" in page.inner_text(".target")
    press(page, "Choose another outcome")
    page.select_option("#measured", "m1")
    press(page, "Predict this value")
    assert f"median {people['m1'].median():.5g}" in page.inner_text(".target")
    assert page.input_value("#option-time") == ""


def test_a_matrix_alone_can_be_turned(page):
    matrix = cohort().drop(columns="status").set_index("sample").T.reset_index(names="x")
    upload(page, as_file("matrix.csv", matrix))
    before = page.locator(".facts dd").all_inner_texts()
    press(page, "Turn the table")
    assert page.locator(".facts dd").all_inner_texts() == before[::-1] != before


def test_an_example_is_ready_to_run(page):
    press(page, "Alzheimer")
    assert page.locator(".facts dd").all_inner_texts()[:2] == ["333", "130"]
    assert page.get_by_role("button", name="Run the study").is_visible()


@pytest.fixture
def own_server(tmp_path):
    """So that a failed test leaves no endless study in the others' way."""
    with Server(tmp_path) as running:
        yield running


def test_studies_queue_and_can_be_cancelled_and_a_crash_is_shown(own_server, page):
    server = own_server
    page.goto(server.address)
    start(page, **ENDLESS)
    page.wait_for_selector("#left:has-text('left')")
    second = page.context.new_page()
    second.goto(server.origin)
    start(second, **ENDLESS)
    second.wait_for_selector("h2:has-text('Waiting for its turn')")
    process = server.computing(page)
    press(page, "Cancel")
    assert not process.is_running()
    assert "Cancelled" in page.inner_text(".notice")
    assert page.input_value("#option-permutations") == str(ENDLESS["permutations"])

    second.wait_for_selector("#left:has-text('left')")
    server.computing(second).kill()
    check_screen(second)
    assert "ended unexpectedly" in second.inner_text("main > .problem")
    assert server.ask("GET", "/")[0] == 200


def test_studies_resume_in_their_order_after_the_server_was_killed(page, tmp_path):
    with Server(tmp_path) as first:
        page.goto(first.address)
        start(page, **ENDLESS)
        page.wait_for_selector("#left:has-text('left')")
        process, running = first.computing(page), first.folder_of(page)
        page.goto(first.origin)
        start(page, **QUICK)
        page.wait_for_selector("h2:has-text('Waiting for its turn')")
        waiting = first.folder_of(page)
    page.wait_for_selector("text=panelist is not answering")
    with suppress(psutil.NoSuchProcess):
        while process.status() != psutil.STATUS_ZOMBIE:
            page.wait_for_timeout(50)
    assert not (running / "study/result.json").exists()
    with Server(tmp_path) as second:
        page.goto(second.address)
        page.click(f".name[href$='{running.name}']")
        page.wait_for_selector("#notes:has-text('Resuming')")
        press(page, "Cancel")
        page.goto(second.origin)
        page.get_by_role("link", name="Report of cohort.csv").wait_for()
    assert panelist.load(waiting / "study").verdict == study(waiting / "data.csv").verdict


@pytest.mark.skipif(not hasattr(psutil.Process, "rlimit"), reason="limits another process")
def test_a_disk_that_takes_no_more_is_shown_and_the_server_goes_on(page, server):
    process = psutil.Process(server.process.pid)
    usual = process.rlimit(psutil.RLIMIT_FSIZE)
    page.set_input_files("#data", as_file("cohort.csv", cohort()))
    process.rlimit(psutil.RLIMIT_FSIZE, (1000, usual[1]))
    try:
        page.get_by_role("button", name="Read the data").click()
        page.wait_for_selector("text=could not be written")
    finally:
        process.rlimit(psutil.RLIMIT_FSIZE, usual)
    assert list(server.folder.glob(".panelist-incoming/*")) == []
    press(page, "Read the data")
    press(page, "status")
    fill(page, **ENDLESS)
    page.get_by_role("button", name="Run the study").click()
    page.wait_for_selector("#left:has-text('left')")
    server.computing(page).rlimit(psutil.RLIMIT_FSIZE, (1000, usual[1]))
    check_screen(page)
    assert "could not be written" in page.inner_text("main > .problem")

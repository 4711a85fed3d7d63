"""What the page shows before a study is what then runs."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from cohorts import cohort
from invented_files import matched_pairs, site, with_late_entry, with_visits
from kind_cohorts import cohort_of
from served_page import (
    as_file,
    check_screen,
    facts,
    give_roles,
    press,
    role_of,
    run_quickly,
    start,
    upload,
)

import panelist

FILES = Path(__file__).parents[1] / "data" / "files"


def options_of(page, server):
    return json.loads((server.folder_of(page) / "page.json").read_text())["options"]


def test_roles_rows_and_labels_are_those_of_the_study(page, server):
    people = site(1, 100).assign(age=np.arange(100) % 50 + 30)
    start(page, people)
    page.fill("#find", "m0, M1, m4, absent")
    page.wait_for_selector("text=Not among these columns: absent")
    page.select_option("#role-of-all", "only")
    press(page, "Give them this role")
    assert facts(page)[1] == "3" and "Not on my list (10)" in page.inner_text(".roles")
    give_roles(page, age="exclude", m5="force", m2="versus")
    give_roles(page, age="covariate")
    page.fill("#test-column", "age")
    page.get_by_label("Comparison").select_option(">=")
    page.fill("#test-value", "40")
    press(page, "Apply the changes")
    assert facts(page)[:2] == ["80", "4"]
    assert "'m2' is no candidate" in page.inner_text(".notes")
    page.get_by_text("Change the label to predict").click()
    page.get_by_label("control (40)").select_option(label="Label to predict")
    page.get_by_label("case (40)").select_option(label="Label to compare with")
    run_quickly(page)
    result = panelist.load(server.folder_of(page) / "study")
    ran = [result.data[name] for name in ("samples", "features", "covariates", "positive")]
    assert ran == [80, 4, ["age"], "control"] and "m5" in result.panel


def test_a_question_is_answered_by_keyboard_and_undone_and_its_warning_stays(page):
    people = cohort()
    first = (people["status"] == "case") ^ (people.index % 7 == 0)
    people = people.assign(plate=np.where(first, "one", "two"), duration=people["m0"] ** 3)
    start(page, people.rename(columns={"status": "diagnosis"}), "diagnosis")
    assert "2 questions" in page.inner_text(".question h2")
    press(page, "part of the follow-up")
    assert "Recommended" in page.locator(".question .choice").first.inner_text()
    assert page.get_by_role("button", name="Run the study").count() == 0
    for _ in range(12):
        page.keyboard.press("Tab")
        if "add to what it tells" in page.inner_text(":focus"):
            break
    with page.expect_navigation():
        page.keyboard.press("Enter")
    check_screen(page)
    assert role_of(page, "plate").input_value() == "covariate"
    with page.expect_navigation():
        page.get_by_role("button", name="Undo").last.click()
    press(page, "of no concern")
    page.reload()
    assert "'plate' clearly predicts the outcome" in page.inner_text("main > .notice")
    assert [role_of(page, x).input_value() for x in ("plate", "duration")] == ["exclude"] * 2


def test_a_count_matrix_alone_has_its_samples_in_columns_and_takes_its_sheet_later(page):
    rng, ids = np.random.default_rng(0), [f"lib{at}" for at in range(24)]
    counts = pd.DataFrame(rng.poisson(rng.lognormal(3, 1.5, (300, 1)), (300, 24)), columns=ids)
    counts.insert(0, "gene", [f"ENSG{at:011}" for at in range(300)])
    upload(page, as_file("counts.csv", counts))
    assert facts(page) == ["24", "300"]
    sheet = pd.DataFrame({"sample": ids, "status": ["case", "control"] * 12})
    page.set_input_files("#other-sheet", as_file("who.csv", sheet))
    press(page, "Use these files")
    press(page, "status")
    assert facts(page)[:2] == ["24", "300"]


def test_a_table_that_could_lie_either_way_can_be_turned(page):
    matrix = cohort().drop(columns="status").set_index("sample").T.reset_index(names="x")
    upload(page, as_file("matrix.csv", matrix))
    before = facts(page)
    press(page, "Turn the table")
    assert facts(page) == before[::-1] != before


def test_swapped_files_pools_and_gaps_are_noticed(page):
    people = site(1)
    people.loc[:11:2, "sample"] = [f"QC_pool_{at}" for at in range(6)]
    people.loc[20, "m3"] = people.loc[21, "status"] = np.nan
    markers, sheet = people.drop(columns="status"), people[["sample", "status"]]
    upload(page, as_file("who.csv", sheet), as_file("markers.csv", markers))
    press(page, "markers.csv: the two change places")
    assert page.inner_text(".lead") == "Markers from markers.csv, and the sample sheet who.csv"
    press(page, "status")
    press(page, "Pools or blanks")
    assert facts(page) == ["53", "12", "2"]
    assert "in the markers (1), in the outcome (1)" in page.inner_text(".notes")
    assert "QC_pool" not in page.inner_text(".understood table")
    assert page.get_by_label("control (24)").count() == 1


def test_two_assays_are_joined_and_a_file_can_be_removed(page):
    people = site(1, 100)
    rna, proteins = people.iloc[:, :8], people.iloc[:46, [0, *range(8, 14)]]
    upload(page, [as_file("rna.csv", rna), as_file("proteins.csv", proteins)])
    press(page, "status")
    press(page, "Study the 46 samples")
    assert facts(page)[:2] == ["46", "12"]
    press(page, "Remove proteins.csv")
    assert facts(page)[:2] == ["100", "6"] and page.inner_text("h1") == "rna.csv"


def test_each_event_has_its_own_time_and_a_measured_value_can_be_the_outcome(page, server):
    people = cohort_of("survival").rename(columns={"died": "OS_event", "months": "OS_months"})
    progressed = people["OS_event"] | (people.index % 3 == 0)
    people = people.assign(PFS_event=progressed * 1, PFS_months=people["OS_months"] * 0.7)
    start(page, people, "PFS_event, over")
    assert options_of(page, server) == {"outcome": "PFS_event", "time": "PFS_months"}
    press(page, "Choose another outcome")
    page.select_option("#measured", "m1")
    press(page, "Use this value")
    assert options_of(page, server) == {"outcome": "m1"}


def test_a_fifth_class_has_a_button_and_a_single_class_gets_advice(page):
    people = cohort(100).assign(status=[*"ABCDE"] * 20, alike="case")
    start(page, people)
    press(page, "E against rest")
    assert "E (20)" in page.inner_text(".target").replace("\xa0", " ")
    give_roles(page, alike="outcome")
    press(page, "Apply the changes")
    assert "Add the samples of the other class" in page.inner_text("main > .problem")


def test_matched_sets_late_entry_and_visits_are_asked_about(page, server):
    start(page, matched_pairs())
    press(page, "Yes: each case")
    assert "in 40 matched sets" in page.inner_text(".target")
    assert role_of(page, "pair").input_value() == "matched"

    page.goto(server.origin)
    start(page, with_late_entry(), "died, over")
    press(page, "The time of entry")
    assert role_of(page, "start").input_value() == "entry"

    page.goto(server.origin)
    start(page, visits := with_visits(), "died, over")
    press(page, "From the first row")
    assert facts(page)[0] == "80"
    page.fill("#option-landmark", "6")
    give_roles(page, visit_month="visit_time")
    press(page, "Apply the changes")
    assert facts(page)[0] == str(visits.query("months > 6")["patient"].nunique())


def test_bad_input_gets_its_cause_and_keeps_what_was_entered(page):
    page.get_by_role("button", name="Read the data").click()
    page.wait_for_selector("text=Choose a data file first")
    upload(page, as_file("nothing.csv", ""))
    assert page.inner_text("main > .problem").startswith("nothing.csv is empty.")
    page.set_input_files("#other-data", as_file("cohort.csv", cohort()))
    press(page, "Use these files")
    press(page, "status")
    give_roles(page, m11="exclude")
    run_quickly(page, {"folds": "ten"})
    assert page.inner_text("main > .problem") == "“Folds” must be a whole number from 2, not 'ten'."
    assert role_of(page, "m11").input_value() == "exclude"
    assert page.input_value("#option-folds") == "ten"
    page.fill("#option-folds", "")
    with page.expect_response("**/draft?*") as saved:
        page.locator("#option-folds").blur()
    saved.value.finished()
    page.reload()
    assert page.input_value("#option-folds") == ""
    run_quickly(page, {"resamples": 5})
    assert "“Validation: bootstrap”" in page.inner_text("main > .problem")
    assert page.locator("#option-protocol").is_visible()


def test_plinks_three_files_and_a_sheet_can_be_dropped_together(page):
    upload(page, [FILES / name for name in ("p.fam", "pheno_header.txt", "p.bim", "p.bed")])
    assert page.inner_text("h1") == "p.bed"
    assert "pheno_header.txt" in page.inner_text(".lead")
    assert facts(page) == ["12", "5"]


def test_an_example_is_ready_to_run_and_its_columns_come_in_pages(page):
    press(page, "Alzheimer")
    assert facts(page)[:2] == ["333", "130"]
    assert page.get_by_role("button", name="Run the study").is_visible()
    page.get_by_role("button", name="Next").click()
    page.wait_for_selector("text=Columns 21 to 40 of 132")

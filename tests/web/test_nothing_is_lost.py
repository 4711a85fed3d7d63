"""No step on the page destroys a result, or drops an edit in silence."""

import json
from codecs import BOM_UTF8

import pandas as pd
from cohorts import cohort, study
from invented_files import site
from served_page import (
    Server,
    as_file,
    check_screen,
    downloaded,
    facts,
    figure,
    give_roles,
    press,
    role_of,
    run_quickly,
    start,
    upload,
)


def replace_data(page, name, table):
    if not page.locator("#other-data").is_visible():
        page.get_by_text("replace the data").click()
    page.set_input_files("#other-data", as_file(name, table))
    press(page, "Use these files")


def test_scores_outlive_every_change_until_they_are_deleted(page, server):
    start(page, site(0, 80), name="trial.csv")
    run_quickly(page)
    result_screen, folders = page.url, [server.folder_of(page)]
    new = site(1, 30).replace("s1-000", "Łukasz")
    upload(page, as_file("new.csv", new.drop(columns="m0")), button="Score the samples")
    assert "'m0'" in page.inner_text("main > .problem")
    new.loc[1, "m0"] = 1e6
    replace_data(page, "whole.csv", new)
    scores_screen, ranking = page.url, figure(page)
    saved = downloaded(page, "Download the scores")
    assert saved.suggested_filename == "whole-scores.csv"
    assert saved.path().read_bytes().startswith(BOM_UTF8)
    scores = pd.read_csv(saved.path())
    assert scores["sample"][0] == "Łukasz" and scores.index[scores["score"].isna()].tolist() == [1]

    give_roles(page, status="unread", m7="outcome")
    press(page, "Score again")
    assert page.locator("main > .problem, .question").count() == 1
    page.get_by_role("link", name="The earlier result").click()
    assert (page.url, figure(page)) == (scores_screen, ranking)

    page.check("#option-rescale")
    press(page, "Score again")
    assert page.is_checked("#option-rescale")
    replace_data(page, "next.csv", site(2, 30))
    assert "next.csv" in page.inner_text(".result .lead") and not page.is_checked("#option-rescale")
    folders.append(server.folder_of(page))

    page.goto(result_screen)
    assert page.locator(".entries li").count() == 4
    page.get_by_role("link", name="Delete", exact=True).click()
    page.wait_for_selector("text=the scores of next.csv")
    second = page.context.new_page()
    second.goto(page.url)
    assert all(each.exists() for each in folders)
    for tab in (page, second):
        press(tab, "Delete it")
        assert tab.url == server.origin + "/"
    assert not any(each.exists() for each in folders)


def test_an_edit_in_a_stale_tab_goes_into_a_copy_with_a_name_of_its_own(page):
    start(page, cohort(), name="twice.csv")
    stale = page.context.new_page()
    stale.goto(page.url)
    run_quickly(page)
    give_roles(stale, m0="exclude")
    stale.wait_for_selector("text=changed or started in another tab")
    press(stale, "Apply the changes")
    assert "made in this copy" in stale.inner_text("main > .notice")
    assert stale.inner_text("h1") == "twice.csv (2)" and facts(stale)[1] == "11"

    page.get_by_text("Rename").click()
    page.get_by_label("Name", exact=True).fill("All markers (1)")
    press(page, "Save the name")
    names = [downloaded(page, f"Download the {x}").suggested_filename for x in ("report", "study")]
    assert names == ["All markers (1)-report.html", "All markers (1)-study.zip"]
    press(page, "Copy and edit")
    assert page.input_value("#option-size") == "3" and page.inner_text("h1") == "All markers"


def test_a_study_of_the_first_release_opens(page, tmp_path):
    (folder := tmp_path / "0123456789ab").mkdir()
    cohort().to_csv(folder / "data.csv", index=False)
    options = {"outcome": "status", "exclude": ["m1?"]}
    result = study(folder / "data.csv", out=folder / "study", **options)
    (folder / "card.html").write_text(result._repr_html_(), encoding="utf-8")
    record = {"id": folder.name, "data": [{"stored": "data.csv", "shown": "mine.csv"}]}
    record |= {"options": options | {"selector": ["auc"], "size": "3"}, "state": "finished"}
    record |= {"summary": result.data, "verdict": result.verdict, "read_with": options}
    (folder / "page.json").write_text(json.dumps(record))
    with Server(tmp_path) as server:
        page.goto(server.address)
        page.get_by_role("link", name="mine.csv", exact=True).click()
        check_screen(page)
        press(page, "Copy and edit")
        assert facts(page)[:2] == ["80", "10"]
        assert role_of(page, "m1?").input_value() == "exclude"

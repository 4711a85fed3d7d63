import re
import shutil

import pytest
from cohorts import cohort, study
from report_cases import FOREIGN, MATHEMATICS, POSITIVE, SCRIPT, STUDIES, hostile_cohort

LONG = "_plasma_concentration_at_the_baseline_visit_"
OFFLINE = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]
TEXT_OUTSIDE_ITS_FIGURE = """() => [...document.querySelectorAll("svg text")].filter((text) => {
    const own = text.getBoundingClientRect(), frame = text.closest("svg").getBoundingClientRect();
    return own.left < frame.left - 12 || own.right > frame.right + 12;
}).map((text) => text.textContent)"""


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def opened(browser):
    """Opens a file. The test fails on any message, error, dialog or further request."""
    page, events = browser.new_page(viewport={"width": 1280, "height": 800}), []
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", lambda error: events.append(str(error)))
    page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))
    page.on(
        "request", lambda request: request.is_navigation_request() or events.append(request.url)
    )

    def go_to(path):
        page.goto(path.as_uri())
        return page

    yield go_to
    page.close()
    assert events == []


@pytest.mark.parametrize("kind", STUDIES)
def test_a_report_opens_offline_and_nothing_overflows(opened, folder_of, kind):
    report = folder_of(kind) / "report.html"
    page = opened(report)
    assert report.stat().st_size < 5e6
    assert page.locator("figure svg").count() >= 6
    assert page.evaluate("document.documentElement.scrollWidth") <= 1280
    assert page.evaluate(TEXT_OUTSIDE_ITS_FIGURE) == []
    targets = page.locator("nav a").evaluate_all("links => links.map((each) => each.hash.slice(1))")
    assert targets == page.locator("header, section").evaluate_all("all => all.map((e) => e.id)")


def test_the_first_screen_holds_the_auc_the_panel_and_the_cautions(opened, folder_of, result_of):
    result, page = result_of("default"), opened(folder_of("default") / "report.html")
    assert page.inner_text(".estimate strong") == f"{result.verdict['auc']['estimate']:.2f}"
    assert page.locator(".panel .name").all_inner_texts() == result.panel
    for part in (".auc", ".panel table", ".cautions"):
        box = page.locator(part).bounding_box()
        assert box["y"] + box["height"] <= 800


def test_long_names_break_no_number_and_stay_distinct(opened, tmp_path):
    frame = cohort()
    frame["status"] += "_of_the_disease_within_five_years_of_enrolment_in_the_study"
    frame = frame.rename(columns=lambda name: re.sub(r"^m(\d+)", f"{LONG}\\1{LONG}", name))
    study(frame, out=tmp_path)
    page = opened(tmp_path / "report.html")
    assert len(set(page.locator(".panel .name").all_inner_texts())) == 3
    drawn = page.locator("#markers svg").first.locator("text").all_text_contents()
    assert len({text for text in drawn if text.startswith("_plasma")}) == 3
    assert page.evaluate(TEXT_OUTSIDE_ITS_FIGURE) == []
    summary = page.locator("[data-name=characteristics] td").nth(2)
    assert summary.evaluate("cell => getComputedStyle(cell).overflowWrap") != "anywhere"


def test_noise_shows_no_panel(opened, folder_of):
    page = opened(folder_of("noise") / "report.html")
    assert page.inner_text("h1") == "No usable panel was found"
    assert page.locator("header table").count() == 0
    assert "none of it is a finding" in page.inner_text("#markers .notice")


def test_tables_sort_as_numbers_and_filter(opened, folder_of, result_of):
    pipelines = result_of("rls-comparison").pipelines
    table = opened(folder_of("rls-comparison") / "report.html").locator("[data-name=pipelines]")
    names = table.locator("tbody tr:visible td:first-child")
    auc_of = {each["name"]: round(each["held_out"]["auc"]["estimate"], 5) for each in pipelines}
    assert len(auc_of) == 90
    for descending in (True, False):
        table.get_by_role("button", name="Held-out AUC").click()
        in_order = [auc_of[name] for name in names.all_inner_texts()]
        assert in_order == sorted(auc_of.values(), reverse=descending)
    table.get_by_role("button", name="Pipeline").click()
    assert names.first.inner_text() == "cfs+cpl"
    table.get_by_role("searchbox").fill("MRMR+k")
    assert set(names.all_inner_texts()) == {name for name in auc_of if "mrmr+knn" in name}
    assert table.locator("output").inner_text() == "3 of 90 rows"


def test_hostile_names_stay_text(opened, folder_of):
    page = opened(folder_of("hostile") / "report.html")
    assert page.locator("script").count() == 1
    assert page.locator("img").count() == 0
    assert {SCRIPT, MATHEMATICS, FOREIGN} <= set(page.locator("#markers td").all_inner_texts())
    drawn = page.locator("#markers svg text").all_text_contents()
    assert {SCRIPT, MATHEMATICS} <= set(drawn)
    assert any(text.startswith("“_ill <img") for text in drawn)
    assert any(text.startswith("_白血球") for text in drawn)


def test_the_page_of_new_samples_has_scores_map_and_validation(opened, result_of, tmp_path):
    new = hostile_cohort(seed=1)
    prediction = result_of("hostile").predict(new, pipeline="rls+cpl", outcome="status")
    page = opened(prediction.save(tmp_path / "scores.csv")[1])
    assert page.locator("#scores tbody td:first-child").all_inner_texts()[:80] == list(
        new["sample"]
    )
    assert page.inner_text(".estimate strong") == f"{prediction.validation['auc']['estimate']:.2f}"
    assert "New sample" in page.locator("svg text").all_text_contents()
    assert POSITIVE[:25] in page.inner_text("h1")
    assert page.locator("script").count() == 1


@pytest.mark.parametrize("kind", ["double-bootstrap", "rls-comparison"])
def test_on_paper_no_table_is_cut(opened, folder_of, kind):
    page = opened(folder_of(kind) / "report.html")
    page.set_viewport_size({"width": 688, "height": 1000})  # A4 within its margins
    page.emulate_media(media="print")
    cut = page.locator(".scroll").evaluate_all(
        """all => all
            .filter((e) => e.scrollWidth > e.clientWidth || e.scrollHeight > e.clientHeight)
            .map((e) => e.parentNode.querySelector("h3").textContent)"""
    )
    assert cut == []
    assert not page.locator("nav").is_visible()

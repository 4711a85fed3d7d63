import re
from copy import deepcopy

import pytest
from cohorts import cohort, study
from kind_cohorts import OUTCOMES
from report_cases import FOREIGN, MATHEMATICS, POSITIVE, SCRIPT, STUDIES, hostile_cohort

import panelist

LONG = "_plasma_concentration_at_the_baseline_visit_"
TEXT_OUTSIDE_ITS_FIGURE = """() => [...document.querySelectorAll("svg text")].filter((text) => {
    const own = text.getBoundingClientRect(), frame = text.closest("svg").getBoundingClientRect();
    return own.left < frame.left - 12 || own.right > frame.right + 12;
}).map((text) => text.textContent)"""

SMALLEST_LABEL = """() => Math.min(...[...document.querySelectorAll("svg text")]
    .filter((text) => text.getBoundingClientRect().width)
    .map((text) => parseFloat(getComputedStyle(text).fontSize)
        * text.ownerSVGElement.getScreenCTM().a))"""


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
    assert page.locator("figure svg:visible").count() >= 6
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


@pytest.mark.parametrize("kind", STUDIES)
def test_on_a_phone_nothing_overflows_and_labels_can_be_read(opened, folder_of, kind):
    page = opened(folder_of(kind) / "report.html")
    for width in (360, 390, 800):
        page.set_viewport_size({"width": width, "height": 640})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate(TEXT_OUTSIDE_ITS_FIGURE) == []
        assert page.evaluate(SMALLEST_LABEL) >= 9


@pytest.mark.parametrize("kind", OUTCOMES)
def test_the_pages_of_other_outcomes_fit_and_keep_names_as_text(opened, validated_of, kind):
    folder, _, _ = validated_of(kind)
    for path in (folder / "study" / "report.html", folder / "scores.report.html"):
        page = opened(path)
        for width in (360, 1280):
            page.set_viewport_size({"width": width, "height": 640})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            assert page.evaluate(TEXT_OUTSIDE_ITS_FIGURE) == []


@pytest.mark.parametrize("kind", ["default", "noise"])
def test_every_caution_is_on_the_first_screen(opened, result_of, tmp_path, kind):
    result = panelist.Result(deepcopy(result_of(kind).finished))
    added = [f"'Clinic {number}' predicted the outcome, and was excluded." for number in range(3)]
    result.finished.summary.cautions[:0] = added
    result.write_report(tmp_path / "report.html")
    page = opened(tmp_path / "report.html")
    assert set(result.document["cautions"]) <= set(page.locator(".cautions li").all_inner_texts())
    parts = [page.locator(".cautions"), page.locator(".figures")]
    parts += [page.get_by_text(name).locator("visible=true").first for name in result.panel[:1]]
    for width, height in ((360, 640), (1280, 720)):
        page.set_viewport_size({"width": width, "height": height})
        for part in parts:
            box = part.bounding_box()
            assert box["y"] + box["height"] <= height


@pytest.fixture(scope="module")
def long_panel(tmp_path_factory):
    """Twenty markers whose medians differ in sign and in magnitude."""
    frame, folder = cohort(features=24), tmp_path_factory.mktemp("long")
    for number in range(24):
        frame[f"m{number}"] = (frame[f"m{number}"] + 3 * (-1) ** number) * 10.0 ** (number % 9 - 6)
    study(frame.rename(columns={"m0": "NT_proBNP"}), selector="stagewise", size=20, out=folder)
    return folder / "report.html"


def test_medians_sort_as_numbers(opened, long_panel):
    table = opened(long_panel).locator("[data-name=characteristics]")
    for descending in (False, True):
        table.get_by_role("button", name="case").click()
        cells = table.locator("td:nth-child(3)").all_inner_texts()
        medians = [float(cell.split()[0].replace("−", "-")) for cell in cells]
        assert medians == sorted(medians, reverse=descending)


def test_the_filter_ignores_punctuation_and_drops_no_row_from_paper(opened, long_panel):
    page = opened(long_panel)
    table = page.locator("[data-name=panel]")
    for typed in ("nt-probnp", "NT proBNP", "ntprobnp"):
        table.get_by_role("searchbox").fill(typed)
        assert table.locator("tbody tr:visible td:first-child").all_inner_texts() == ["NT_proBNP"]
    page.emulate_media(media="print")
    assert table.locator("tbody tr:visible").count() == 20


@pytest.mark.parametrize("width", [360, 1280])
def test_the_equation_shows_every_term(opened, long_panel, width):
    page = opened(long_panel)
    page.set_viewport_size({"width": width, "height": 800})
    assert page.locator("[data-name=equation] tbody tr").count() == 21
    hides = "(e) => e.scrollHeight > e.clientHeight || e.scrollWidth > e.clientWidth"
    assert not page.locator("#models .scroll").evaluate_all(f"(all) => all.some({hides})")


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
    assert page.inner_text("h1") == "Inconclusive: too few samples to tell"
    assert page.locator("header table").count() == 0
    for section in ("performance", "comparison", "markers", "models"):
        assert "none of it is a finding" in page.inner_text(f"#{section} .notice")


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
    assert POSITIVE[:25] in page.inner_text(".lead")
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

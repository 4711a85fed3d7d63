"""The calculator, in a real browser, against `predict`."""

import numpy as np
import pandas as pd
import pytest
from cohorts import cohort, study
from kind_cohorts import OUTCOMES, cohort_of, study_of
from report.test_in_a_browser import opened  # noqa: F401

from benchmarks.competing.cohorts import ASKED, Design, invented
from panelist.report.pages.calculator import calculator_page, why_no_calculator

ASK = """(row) => {
    for (const label of document.querySelectorAll("#fields label")) {
        const control = label.control, text = row[label.textContent];
        control.value = control.options
            ? [...control.options].find((each) => each.text.replace("/", "") === text)?.value
                ?? "" : text;
    }
    document.querySelector("form").requestSubmit();
    return {
        numbers: [...document.querySelectorAll("#answer data")].map((each) => Number(each.value)),
        call: document.getElementById("call")?.textContent,
        text: document.getElementById("answer").textContent,
    };
}"""
STAGEWISE = {"selector": "stagewise", "classifier": "stagewise", "jobs": 1}
LINEAR = {"selector": "auc", "classifier": "logistic", "jobs": 1}


def concentrations():
    frame = cohort(samples=120, mixed=True)
    markers = frame.filter(regex=r"^m\d").columns
    frame[markers] = (200 * np.exp(0.6 * frame[markers])).round(2)
    return frame


def counts():
    rng, frame = np.random.default_rng(0), cohort(features=60)
    markers = frame.columns[2:]
    depths = rng.uniform(300, 900, (len(frame), 1))
    frame[markers] = rng.poisson(depths * np.exp(0.5 * frame[markers]))
    return frame


CASES = {
    "softened": (concentrations, STAGEWISE | {"size": 5, "covariate": ["smoker", "m7"]}),
    "linear": (lambda: cohort(samples=120, mixed=True), LINEAR | {"size": 6}),
    "ratios": (counts, LINEAR | {"size": 4, "assay": "counts", "ratios": True}),
}


@pytest.fixture
def calculator(opened, tmp_path):  # noqa: F811
    def of(result):
        (tmp_path / "calculator.html").write_text(calculator_page(result.finished), "utf-8")
        return opened(tmp_path / "calculator.html")

    return of


def typed(row):
    return {name: "" if pd.isna(value) else str(value) for name, value in row.items()}


def awkward_rows(frame, names):
    """Rows as they are, and with gaps, limits, other units and stray values."""
    rng, numeric = np.random.default_rng(1), frame[names].select_dtypes("number").columns
    for at in range(25):
        row = frame.loc[at, names].astype(object)
        some = rng.permutation(numeric)[: rng.integers(1, len(numeric) + 1)]
        if at % 5 == 1:
            row[some] = np.nan
        elif at % 5 == 2:
            row[some[0]] = ["<LOD", ">ULOQ", "<0.5", ">2.5"][at % 4]
        elif at % 5 == 3:
            row[some] *= rng.choice([0.001, 0.1, 4, 12, 1000])
        elif at % 10 == 4:
            row[numeric] = np.log2(row[numeric].astype(float).abs() + 1)
        yield typed(row)
    yield typed(row) | typed(frame.loc[0, numeric] * 1000)
    yield dict.fromkeys(names, "")


def agrees(page, result, row, **options):
    """Whether there was an answer. It, or its absence, must be that of `predict`."""
    shown = page.evaluate(ASK, row)
    own = result.predict(pd.DataFrame([{"sample": "new"} | row]), **options).table.iloc[0]
    kind = result.verdict["kind"]
    keys = {"continuous": ["predicted", "low", "high"], "survival": ["risk"]}.get(kind)
    expected = own[keys or [key for key in own.index if key.startswith("probability")]]
    if expected.isna().all():
        reason = "Too few values" if "too few" in own["flag"] else "Check the units"
        assert reason in shown["text"] and not shown["numbers"], row
        return False
    assert shown["numbers"] == pytest.approx(expected.tolist(), abs=1e-6, rel=0), row
    if kind != "continuous":
        assert shown["call"].strip("“”") == own.get("risk_group", own.get("predicted"))
    assert ("In doubt" in shown["text"]) == bool(own["flag"]), row
    return True


@pytest.mark.parametrize("case", [*CASES, *OUTCOMES])
def test_answers_and_refusals_are_those_of_predict(calculator, case):
    if case in CASES:
        frame = CASES[case][0]()
        result = study(frame, **CASES[case][1])
    else:
        frame = cohort_of(case)
        result = study_of(case, frame, covariate="smoker")
    page, names = calculator(result), list(result.model.feature_names_in_)
    answered = [agrees(page, result, row) for row in awkward_rows(frame, names)]
    assert 10 < sum(answered) < len(answered)
    assert case != "linear" or "rs0" in names
    assert not any(sample in page.content() for sample in frame["sample"])


def test_limits_and_a_logged_outcome_are_those_of_predict(calculator):
    frame = cohort_of("continuous").assign(level=lambda rows: np.exp(rows["level"] / 30))
    frame.loc[3, "m0"] = 1e9
    result = study_of("continuous", frame, outcome_scale="log")
    page, row = calculator(result), frame.loc[0, result.panel]
    assert all(agrees(page, result, typed(row) | {"m0": value}) for value in ("-1", "2", "2.9"))
    assert not agrees(page, result, typed(row) | {"m0": "1e6"})


def test_the_compact_panel_is_offered_where_it_is_smaller(calculator):
    frame = cohort(samples=300)
    frame.loc[frame["status"] == "case", "m3":] += 0.6
    result = study(frame, **STAGEWISE, size="auto", preparation="blind")
    assert result.verdict["compact"]["size"] < len(result.panel)
    page = calculator(result)
    page.get_by_label("The compact panel").check()
    assert agrees(page, result, typed(frame.iloc[0, 2:]), pipeline="compact")


def test_by_keyboard_on_a_phone_with_hostile_names(calculator):
    hostile = '</script><img src=x onerror=alert(1)>"' + "_long" * 20
    result = study(cohort().rename(columns={"m0": hostile}), **LINEAR, size=3)
    page = calculator(result)
    page.set_viewport_size({"width": 340, "height": 700})
    for text in ("0,5", "1.25", ""):
        page.keyboard.press("Tab")
        page.keyboard.type(text)
    page.keyboard.press("Enter")
    row = pd.DataFrame([dict(zip(result.panel, (0.5, 1.25, np.nan), strict=True))] * 2)
    row.iloc[1] = 0.0
    shown = float(page.locator("#answer data").get_attribute("value"))
    assert shown == pytest.approx(result.model.predict_proba(row)[0, 0], abs=1e-6)
    assert f"{result.panel[2]} has no value, and was filled with" in page.inner_text("#answer")
    assert hostile in page.inner_text("#fields") and "For research only" in page.inner_text("main")
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    page.keyboard.type("1")
    assert page.inner_text("#answer") == ""
    refused = {"9,876": "could be 9876 or 9.876", "5 mg": "not a number", "10³": "not a number"}
    for text, reason in refused.items():
        shown = page.evaluate(ASK, dict.fromkeys(result.panel, "1") | {hostile: text})
        assert reason in shown["text"] and not shown["numbers"]


def test_a_comma_before_three_digits_is_read_as_the_studys_range_allows(calculator):
    frame = cohort()
    frame["m1"] = 2000 + 300 * frame["m1"]
    result = study(frame, **LINEAR, size=3, prevalence=0.05)
    page = calculator(result)
    shown = page.evaluate(ASK, {"m0": "1,234", "m1": "2,345", "m2": "0,125"})
    own = result.predict({"m0": 1.234, "m1": 2345, "m2": 0.125}).table["probability"]
    assert shown["numbers"] == pytest.approx(own.tolist())
    assert "m0 was read as 1.234" in shown["text"] and "5% of those tested" in shown["text"]


def test_codes_and_impossible_values_meet_the_limits_of_predict(calculator):
    frame = concentrations().assign(sign=lambda rows: 1 * (rows["m3"] > 250))
    result = study(frame, **LINEAR, size=3, covariate="sign")
    page, row = calculator(result), typed(frame.dropna().iloc[0][result.model.feature_names_in_])
    marker = next(name for name in result.panel if name.startswith("m"))
    for change in ({"sign": 2}, {"sign": 3}, {marker: -1}, {marker: 3 * frame[marker].max()}):
        agrees(page, result, row | typed(change))
        assert any(each in page.inner_text("#answer") for each in ("In doubt", "No answer"))


def test_a_model_that_fills_from_samples_holds_none_and_refuses_gaps(calculator):
    frame = cohort()
    result = study(frame, **LINEAR, size=3, impute="nearest")
    page, row = calculator(result), typed(frame.loc[0, result.panel])
    assert agrees(page, result, row)
    assert "does not hold" in page.evaluate(ASK, row | {result.panel[2]: ""})["text"]
    values, content = frame[result.panel].to_numpy().ravel(), page.content()
    assert sum(str(value) in content for value in values) <= 3 * 3  # extremes and a median


@pytest.mark.parametrize(
    ("frame", "options", "reason"),
    [
        (counts(), LINEAR | {"assay": "counts"}, "--ratios"),
        (cohort(), LINEAR | {"classifier": "cart"}, "no short equation"),
        (cohort(shift=0), LINEAR, "no usable panel"),
    ],
)
def test_a_study_without_a_calculator_says_why(frame, options, reason):
    finished = study(frame, **options, size=3).finished
    assert calculator_page(finished) is None and reason in why_no_calculator(finished)


def test_competing_events_and_further_horizons_are_those_of_predict(calculator):
    frame = invented(Design(samples=200, markers=8, own=0.9), 0).frame
    result = study_of("survival", frame, **ASKED, covariate="m2", horizon=[1, 0.5])
    page, names = calculator(result), list(result.model.feature_names_in_)
    for at, own in result.predict(frame[:8]).table.iterrows():
        shown = page.evaluate(ASK, typed(frame.loc[at, names]))
        assert shown["numbers"] == pytest.approx([*own[["risk", "risk_by_0.5", "competing_risk"]]])
        assert shown["call"] == own["risk_group"]

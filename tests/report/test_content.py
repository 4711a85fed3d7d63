import html
import re
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from cohorts import cohort, study
from msgspec import structs
from report_cases import STUDIES, manuscript
from scipy import stats
from sklearn.linear_model import LogisticRegression

import panelist
from panelist.report.catalogue import named
from panelist.report.kinds import view_of
from panelist.report.pages.first_screen import first_screen
from panelist.report.pages.html import render
from panelist.report.pages.study import study_card, study_page
from panelist.report.text import wording
from panelist.validation.intervals import Interval


def text_of(page):
    return html.unescape(re.sub(r"<(style|script)>.*?</\1>|<[^>]+>", " ", page, flags=re.S))


def methods_of(result):
    return " ".join(manuscript(view_of(result.finished)))


def test_the_gain_of_combining_blocks_is_the_difference_of_the_aucs_beside_it():
    table = study(cohort(mixed=True), size="auto", block={"genes": ["rs*"]}).table("blocks")
    np.testing.assert_allclose(table["auc_all"] - table["auc_alone"], table["gain"], atol=1e-9)


@pytest.mark.parametrize("kind", STUDIES)
def test_every_citation_has_its_reference(result_of, kind):
    view = view_of(result_of(kind).finished)
    years = set(re.findall(r"[a-z.] (\d{4})[);]", " ".join(manuscript(view))))
    assert len(years) >= 5
    assert years == set(re.findall(r"\((\d{4})\)\. ", " ".join(manuscript(view, references=True))))


def test_a_panel_of_every_candidate_says_that_nothing_was_chosen(result_of):
    assert "holds every candidate" in study(cohort(features=3))._repr_html_()
    assert "holds every candidate" not in result_of("default")._repr_html_()


def test_the_first_papers_tables_agree_with_the_selections_and_each_other(result_of):
    result = result_of("double-bootstrap")
    top = result.table("top_features").set_index(["pipeline", "feature"])["times"]
    counts = result.selections.groupby(["pipeline", "feature"]).size()
    assert top.to_dict() == counts[top.index].to_dict()
    assert set(top.index.get_level_values(0)) == {each["name"] for each in result.pipelines}
    aucs = result.table("optimistic_auc")
    difference = aucs["optimistic_bootstrap_auc"] - aucs["optimistic_validated_auc"]
    np.testing.assert_allclose(aucs["optimistic_optimism"], difference)
    assert {"held_out_auc", "optimistic_auc_632", "audit_validated_auc"} <= set(aucs)


def test_the_second_papers_grid_shows_both_errors_for_every_block(result_of, folder_of):
    result = result_of("rls-comparison")
    assert result.table("grid").groupby("block").size().tolist() == [30, 30, 30]
    page = text_of((folder_of("rls-comparison") / "report.html").read_text(encoding="utf-8"))
    for entry in result.pipelines:
        for error in (entry["optimistic"]["loo_error"], entry["held_out"]["error"]["estimate"]):
            assert f"{error:.3f} ± {np.sqrt(error * (1 - error)):.3f}" in page
    assert page.count("within each resample among") == 3
    assert page.count("Unadjusted for selection") == 3


def test_factors_carry_pearsons_correlation_and_matrices_count_every_sample():
    frame = cohort()
    result = study(frame, selector="rls")
    for row in result.table("factors").itertuples():
        expected = stats.pearsonr(frame[row.term], (frame["status"] == "case").astype(float))
        assert (row.unadjusted_r, row.unadjusted_p) == pytest.approx(tuple(expected))
    matrices = result.table("confusion")
    assert set(matrices.filter(regex="true_positives|false_negatives").sum(axis=1)) == {40}
    wrong = matrices.filter(like="false_").sum(axis=1)
    np.testing.assert_allclose(wrong / 80, matrices["optimistic_loo_error"])


@pytest.mark.parametrize("kind", STUDIES)
def test_every_optimistic_column_says_so(result_of, kind):
    columns = {column for table in result_of(kind).tables.values() for column in table}
    papers = [each for each in columns if re.search("apparent|loo_|validated|632|optimism", each)]
    assert papers
    assert all(each.startswith(("optimistic_", "audit_")) for each in papers)


def test_the_methods_paragraph_follows_the_settings(result_of):
    frame = cohort().assign(ward=np.arange(80) // 4)
    options = {"selector": "auc,rls", "seed": 7, "group": "ward", "favourite": "auc+logistic"}
    result = study(frame, **options)
    text = methods_of(result)
    for expected in (
        "stratified 4-fold cross-validation, keeping together the samples linked by ward",
        "auc+logistic was chosen unless a rival",
        "the value of the nearest training sample (for rls)",
        "at most 3",
        "80 samples in 20 groups linked by ward",
        "seed 7",
        result.data["checksum"],
    ):
        assert expected in text
    assert "bootstrap" not in text
    assert "out-of-bag samples of 3 bootstrap resamples" in methods_of(
        result_of("double-bootstrap")
    )


def test_costs_are_said_to_apply_only_to_the_methods_that_weigh_them():
    text = methods_of(study(selector="auc,rls", cost={"m0": 5}))
    assert "applied only to the selector rls and the classifier cpl." in text


def edited(result, **entry):
    """A view of a copy of the result, with these fields in the verdict's pipeline."""
    view = deepcopy(view_of(result.finished))
    return replace(view, entry=structs.replace(view.entry, **entry))


def test_readers_see_replication_and_never_the_share_of_folds(result_of):
    result = result_of("default")
    shares = {name: 0.11 + place / 100 for place, name in enumerate(result.panel)}
    view = edited(result, replication=shares, frequency=dict.fromkeys(result.panel, 0.93))
    table = named("table", "panel", view)[1][view.name]
    assert table.frame()["replication"].tolist() == list(shares.values())
    assert set(table.frame()["frequency"]) == {0.93}
    for shown in (
        text_of(render("pages/verdict.html", first=first_screen(view))),
        str(table.shown()),
    ):
        assert "Other half agreed" in shown
        assert "11%" in shown
        assert "93%" not in shown


def test_a_folder_without_replication_lists_its_markers_with_no_share():
    result = panelist.load(Path(__file__).parents[1] / "formats" / "1" / "study")
    view = view_of(result.finished)
    page = study_page(view)
    for start, end in (('class="panel"', "</header>"), ('data-name="panel"', "</table>")):
        part = text_of(page.partition(start)[2].partition(end)[0])
        assert result.panel[0] in part
        assert "%" not in part
    assert "halves" not in page
    assert "1 / (1 + exp(−log odds))" in page


def test_the_first_screen_gives_sensitivity_and_specificity_and_no_pipelines_name(result_of):
    view = view_of(result_of("default").finished)
    text = " ".join(text_of(render("pages/verdict.html", first=first_screen(view))).split())
    for name in ("sensitivity", "specificity"):
        assert f"{name.title()} {getattr(view.held_out, name).estimate:.0%}" in text
    assert view.name not in text


@pytest.mark.parametrize(("high", "named"), [(0.47, "0.70"), (0.84, "0.84")])
def test_what_is_left_open_is_at_least_a_useful_panel(result_of, high, named):
    view = edited(result_of("noise"))
    view.verdict.performance = Interval(0.4, 0.3, high)
    assert f"nor rule out an AUC of {named}" in study_card(view)


def test_a_low_prevalence_is_printed_as_given():
    table = study(prevalence=0.006).table("measures").set_index("measure")
    assert "where 0.6% of samples" in table.loc["Positive predictive value", "meaning"]


@pytest.mark.parametrize("threshold", [91 / 333, 0.5, 0.27, 0.006, 1 / 3000, 0.995])
def test_a_printed_probability_is_on_its_calls_side_of_the_printed_threshold(threshold):
    show, printed = wording.probability_beside(threshold), float(wording.threshold(threshold)[:-1])
    steps = min(threshold, 1 - threshold) * np.logspace(-11, -0.01, 300)
    below, above = ({show(float(threshold + side * step)) for step in steps} for side in (-1, 1))
    assert all(float(text.strip("<>%")) < printed for text in below)
    assert all(float(text.strip("<>%")) > printed for text in above)


def test_doubts_from_reading_the_data_reach_the_first_screen():
    frame = cohort()
    frame["m0"] += 20 * (frame["status"] == "case")
    frame["sample"] = [f"p{row // 4}{row % 2}_V{row // 2 % 2 + 1}" for row in range(80)]
    first_screen = text_of(study(frame)._repr_html_())
    assert "separate the classes perfectly" in first_screen
    assert "40 groups linked by id stems" in first_screen


def test_a_weak_signal_is_called_weak(result_of):
    assert "is weak" in study(cohort(samples=600, shift=0.3))._repr_html_()
    assert "is weak" not in result_of("default")._repr_html_()


def test_bare_labels_are_named_by_their_outcome():
    frame = cohort().assign(status=np.arange(80) % 2)
    assert "tell status=1 from status=0" in text_of(study(frame)._repr_html_())


def test_a_marker_with_two_values_is_described_by_counts():
    frame = cohort()
    frame["m0"] = (frame["m0"] > 0.75).astype(int)
    result = study(frame)
    assert result.table("panel").set_index("marker").loc["m0", "direction"] == "more often 1"
    carriers = frame.loc[frame["status"] == "case", "m0"].sum()
    row = result.table("characteristics").set_index("column").loc["m0 = 1"]
    assert row["positive"] == f"{carriers} ({carriers / 40:.0%})"


class Broken(LogisticRegression):
    def fit(self, X, y, sample_weight=None):
        raise RuntimeError("<b>no luck</b>")


def test_a_pipeline_that_always_fails_is_listed_with_its_cause(tmp_path):
    result = study(classifier=["logistic", Broken()], out=tmp_path)
    (failure,) = result.table("failures").itertuples()
    assert (failure.pipeline, failure.times) == ("auc+Broken", 5)
    assert "<b>no luck</b>" in text_of((tmp_path / "report.html").read_text(encoding="utf-8"))


def test_an_empty_panel_still_has_a_report(tmp_path):
    frame = cohort(shift=0)
    result = study(frame, selector="cart", bags=0, selectors={"cart": {"cp": 0.99}}, out=tmp_path)
    assert result.pipelines[0]["panel"] == []
    assert "kept no marker" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("show", "value", "text"),
    [
        (wording.decimal, -0.001, "0.00"),
        (wording.signed, -0.25, "−0.25"),
        (wording.measurement, 123456.7, "123457"),
        (wording.measurement, 0.00001234, "1.23e-05"),
        (wording.p_value, 1e-9, "< 0.001"),
        (wording.percent, 0.998, "> 99%"),
        (wording.percent, 0.002, "< 1%"),
        (wording.percent, 0.006, "< 1%"),
        (wording.threshold, 91 / 333, "27.3273%"),
        (wording.threshold, 0.5, "50%"),
        (wording.probability_beside(0.2733), 0.81, "81%"),
        (wording.probability_beside(0.2733), 0.2712, "27.1%"),
        (wording.rate, 0.99962, "0.9996"),
        (wording.rate, 0.946, "0.95"),
        (wording.rate, 0.0234, "0.023"),
        (wording.cut, 1000.35, "1000.35"),
        (wording.limits, Interval(0.6, 0.503, 0.7), "0.503 to 0.70"),
        (wording.gain, Interval(0.05, 0.002, 0.1), "+0.05 (+0.002 to +0.10)"),
        (wording.listed, ["a", "b", "c"], "a, b and c"),
    ],
)
def test_wording(show, value, text):
    assert show(value) == text


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        (["control", "case"], ["control", "case"]),
        (["later", "within 30 days"], ["“later”", "“within 30 days”"]),
        (["a" * 40, "b"], ["a" * 28 + "…", "b"]),
        (["a" * 40 + "0", "a" * 40 + "1"], ["a" * 40 + "0", "a" * 40 + "1"]),
    ],
)
def test_classes_in_a_sentence(labels, names):
    assert wording.class_names(labels, "status=") == names


def test_the_first_screen_sets_the_compact_panel_and_the_overall_level_beside_the_figure(result_of):
    view = edited(result_of("default"))
    verdict, figure = view.verdict, Interval(0.81, 0.7, 0.9)
    verdict.compact.size, verdict.overall_level = len(verdict.panel), None
    assert 'class="beside"' not in study_card(view)
    verdict.compact.size, verdict.compact.panel = 1, verdict.panel[:1]
    verdict.compact.performance, verdict.overall_level = figure, Interval(0.66, 0.55, 0.77)
    view.details.labels = {verdict.panel[0]: "PVR"}
    text = " ".join(text_of(study_card(view)).split())
    assert "The first marker alone: 0.81 (0.70 to 0.90)" in text
    assert "with none chosen: 0.66 (0.55 to 0.77)" in text
    assert f"PVR {verdict.panel[0]}" in text
    assert "kept 1 marker and reached 0.81" in manuscript(view)[-1]


def test_a_dropped_rival_is_shown_as_such(result_of):
    view = edited(result_of("default"))
    assert "first repeat" not in study_page(view)
    view.settings["repeats"], rival = 3, view.ranked[-1]
    rival.entry.resamples = 2
    table = named("table", "pipelines", view)[1][view.name]
    assert table.frame().set_index("pipeline")["dropped_after"].dropna().to_dict() == {
        rival.name: 2
    }
    assert "come from the first repeat" in table.guide
    assert f"this dropped {rival.name}" in manuscript(view)[2]


def test_the_printed_normalisation_of_counts_leads_to_the_score():
    rng, frame = np.random.default_rng(0), cohort()[["sample", "status"]]
    means = rng.uniform(20, 400, 300) * np.ones((80, 1))
    means[1::2, :2] *= 3
    depths = np.repeat(rng.uniform(1, 2, 40), 2)[:, None]
    counts = pd.DataFrame(rng.poisson(depths * means)).add_prefix("g")
    result = study(pd.concat([frame, counts], axis=1), assay="counts", classifier="logistic")
    page = text_of(study_page(view_of(result.finished)))
    assert "Counts became log2" in page and "needs 300 columns" in page
    depth = float(re.search(r"log2\(1 \+ ([\d.]+) × count", page)[1])
    values = np.log2(1 + depth * counts.div(counts.sum(axis=1), axis=0))
    weights = result.table("equation").set_index("term")["coefficient"]
    expected = weights.iloc[0] + values[weights.index[1:]] @ weights.iloc[1:]
    assert result.predict(counts).table["score"].to_numpy() == pytest.approx(expected.to_numpy())

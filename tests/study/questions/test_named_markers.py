"""--panel and --force."""

import numpy as np
import pytest
from cohorts import cohort, study
from kind_cohorts import OUTCOMES, study_of

import panelist
from panelist.errors import InputError

NO_SEARCH = {"selector": None, "size": None}


def test_a_given_panel_scores_as_a_study_of_its_columns_alone(tmp_path):
    frame = cohort(mixed=True)
    given = study(frame, panel="m7,m0, rs0", out=tmp_path, **NO_SEARCH)
    columns = ["sample", "status", "m7", "m0", "rs0"]
    alone = study(frame[columns].dropna(), selector="none", classifier="stagewise")
    same = study(frame.dropna(subset=columns), panel=["m7", "m0", "rs0"], **NO_SEARCH)
    np.testing.assert_allclose(same.predictions["score"], alone.predictions["score"], atol=1e-9)
    assert given.panel == ["m7", "m0", "rs0"]
    screen = (tmp_path / "report.html").read_text().split("</header>")[0]
    assert "only if these samples had no part in choosing the panel" in screen
    assert "A fresh search for 3 markers" in screen
    again = panelist.run(frame, config=tmp_path / "study.toml", progress=False)
    assert again.verdict == given.verdict


def test_the_fresh_search_is_a_study_of_that_size():
    given = study(panel="m0,m8", **NO_SEARCH).verdict["yardstick"]
    fresh = study(selector="stagewise", size=2).verdict
    assert given["panel"] == fresh["panel"]
    assert given["performance"] == pytest.approx(fresh["performance"])
    assert given["gain"]["estimate"] < 0


def test_a_forced_marker_is_in_every_panel_and_counts_in_size_and_price(tmp_path):
    result = study(force="m9", selector="stagewise", cost={"m9": 4}, budget=6, size=5, out=tmp_path)
    firsts = result.selections.query("rank == 1")
    assert set(firsts["feature"]) == {"m9"} and len(firsts) == 4
    assert (len(result.panel), result.verdict["price"]) == (3, 6)
    alone = result.verdict["yardstick"]
    assert alone["performance"] == pytest.approx(study(panel="m9", **NO_SEARCH).verdict["auc"])
    assert alone["gain"]["low"] > 0.1
    assert "the others add" in (tmp_path / "report.html").read_text().split("</header>")[0]


def test_the_rest_is_chosen_for_what_it_adds_to_the_forced_marker():
    frame = cohort(120)
    frame["twin"] = frame["m0"] + 0.1 * frame["m11"]
    assert "twin" not in study(frame, force="m0").panel


def test_the_default_study_takes_forced_markers_from_a_list(tmp_path):
    (names := tmp_path / "must.txt").write_text("m10\nm11\n")
    result = study(force=f"@{names}", max_size=4, **NO_SEARCH)
    assert {tuple(each["panel"][:2]) for each in result.pipelines} == {("m10", "m11")}
    assert max(each["size"] for each in result.pipelines) <= 4
    assert result.document["settings"]["force"] == ["m10", "m11"]


@pytest.mark.parametrize("named", [{"panel": "m0,m5,m6"}, {"force": "m5", "size": 4}])
def test_named_markers_work_in_ratios(named):
    frame = cohort()
    frame.iloc[:, 2:] = np.exp(6 + frame.iloc[:, 2:])
    result = study(frame, ratios=True, **NO_SEARCH | named)
    assert "m5" in result.panel
    deeper = frame.assign(**{name: 7 * frame[name] for name in frame.columns[2:]})
    np.testing.assert_allclose(*(result.predict(x).table["score"] for x in (frame, deeper)))


@pytest.mark.parametrize("kind", OUTCOMES)
def test_every_kind_takes_named_markers(kind):
    assert study_of(kind, panel="m1,m0", bags=None, **NO_SEARCH).panel == ["m1", "m0"]
    assert set(study_of(kind, force="smoker").panel) == {"smoker", "m0", "m1"}


def test_a_name_may_hold_a_comma():
    frame = cohort().rename(columns={"m1": "1,25-OH vitamin D"})
    assert study(frame, panel="m0,1,25-OH vitamin D", **NO_SEARCH).panel[1] == "1,25-OH vitamin D"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"panel": "m0,M11,zz"} | NO_SEARCH, r"lack 2 names.*'M11' \(did you mean 'm11'.*'zz'"),
        ({"panel": "m0,m1"}, "--selector belongs to a search"),
        ({"panel": "m0,m1", "covariate": "m1"} | NO_SEARCH, "does not take as a marker"),
        ({"force": "m?"}, "names 10 markers, but a panel may have only 3"),
        ({"force": "m0", "cost": {"m0": 9}, "budget": 5}, "cost 9, which is above --budget"),
        ({"force": "m0", "selector": "none"}, "--force has no effect"),
    ],
)
def test_what_cannot_be_done_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        study(**options)

"""--only, lists of names, and options that claim the same column."""

import numpy as np
import pandas as pd
import pytest

import panelist
from panelist.data.read import read
from panelist.data.reading.patterns import select
from panelist.errors import InputError, Stop
from tests.data.reading_support import noted, table, turned, written

NAMES = ["CRP", "IL6", "IL8", "1,25 D", "HLA*", "HLA-B", "Hb [g/l]", "@home"]
LISTED = ["IL6", "1,25 D", "HLA*", "Hb [g/l]"]


@pytest.mark.parametrize(
    "content",
    [
        "IL6\n1,25 D\nHLA*\nHb [g/l]",
        "\ufeffIL6 \r\n\r\n1,25 D\r\nHLA*\r\nHb [g/l]\r\nIL6\r\n",
        "Gene symbol\nIL6\n1,25 D\nHLA*\nHb [g/l]\n".encode("utf-16"),
        "# from the paper\nIL6\n1,25 D\nHLA*\nHb [g/l]\n",
        '"","x"\n"1","IL6"\n"2","1,25 D"\n"3","HLA*"\n"4","Hb [g/l]"\n',
        "feature;weight\nIL6;0,5\n1,25 D;1\nHLA*;2\nHb [g/l];3\n",
        'IL6, "1,25 D", HLA*, Hb [g/l]\n',
        "IL6\t1,25 D\nHLA*\tHb [g/l]\n",
    ],
)
def test_a_list_is_read_as_people_save_it_and_matches_literally(tmp_path, content):
    assert select("--only", [f"@{written(tmp_path, content, 'list.txt')}"], NAMES) == LISTED


def test_a_list_may_be_a_workbook(tmp_path):
    pd.DataFrame({"marker": LISTED}).to_excel(path := tmp_path / "list.xlsx", index=False)
    assert select("--only", [f"@{path}"], NAMES) == LISTED


def test_a_name_comes_before_a_pattern_and_a_list():
    assert select("--only", ["HLA*", "@home", "IL?"], NAMES) == ["HLA*", "@home", "IL6", "IL8"]


@pytest.mark.parametrize(
    ("content", "message"),
    [("CRP\nIL-6\nIL*\n", r"lack 2 names.*'IL-6' \(did you mean 'IL6'"), ("\n", "is empty")],
)
def test_a_wrong_list_says_what_is_wrong(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        select("--force", [f"@{written(tmp_path, content, 'list.txt')}"], NAMES)
    with pytest.raises(InputError, match="There is no file"):
        select("--force", [f"@{tmp_path / 'absent.txt'}"], NAMES)


def test_only_leaves_the_named_candidates_and_says_what_the_data_lack(tmp_path):
    frame, names = table(), written(tmp_path, "g3\ng5\ng99\n", "list.txt")
    dataset = read(
        frame, outcome="outcome", only=[f"@{names}", "g1*"], covariate="g0", exclude="g11"
    )
    assert dataset.features.names == ["g1", "g3", "g5", "g10"]
    assert dataset.features.values[1].tolist() == frame["g3"].tolist()
    assert dataset.covariates.names == ["g0"]
    assert noted(dataset, "lack 1 name", "'g99'")
    with pytest.raises(InputError, match="names no feature"):
        read(frame, outcome="outcome", only="outcome")


def test_only_takes_a_column_of_the_sheet_by_its_name_alone(save):
    about = table()[["sample", "outcome"]].assign(glucose=np.arange(40) % 7 + 0.5)
    data, sheet = save(data=turned(table()), sheet=about)
    options = {"samples": sheet, "outcome": "outcome"}
    assert read(data, only=["g1", "glucose"], **options).features.names == ["g1", "glucose"]
    assert "glucose" not in read(data, only="g*", **options).features.names


def test_a_column_outside_only_is_asked_about_only_if_markers_could_stand_in_for_it():
    frame = table(rows=80)
    is_case = frame["outcome"] == "case"
    assert (
        read(frame.assign(treated=is_case), outcome="outcome", only="g*").features.names[-1]
        == "g11"
    )
    with pytest.raises(Stop, match="'plate'"):
        read(frame.assign(plate=np.where(is_case, "p", "q")), outcome="outcome", only="g*")


def test_a_few_counts_are_freed_of_depth_by_the_whole_profile():
    rng, frame = np.random.default_rng(0), table(rows=80)[["sample", "outcome"]]
    depths = np.where(frame["outcome"] == "case", 4, 1) * rng.uniform(0.8, 1.2, 80)
    means = np.exp(rng.normal(4, 2, 150)) * depths[:, None]
    counts = pd.DataFrame(rng.poisson(means * rng.gamma(5, 0.2, means.shape))).add_prefix("OTU")
    chosen = counts.mean().nlargest(30).index[-4:].tolist()
    dataset = read(frame.join(counts), outcome="outcome", only=chosen)
    assert dataset.summary()["features"] == 4
    result = panelist.run(dataset, selector="lasso", classifier="logistic", repeats=1, jobs=1)
    assert not result.verdict["signal"]
    assert {*result.verdict["panel"]} <= {*chosen}


@pytest.mark.parametrize(("covariate", "exclude"), [("g1", "g1"), ("g1*", "g*")])
def test_a_covariate_cannot_be_left_out_too(covariate, exclude):
    with pytest.raises(InputError, match=r"'g1'.* both a covariate"):
        read(table(), outcome="outcome", covariate=covariate, exclude=exclude)


def test_a_name_is_an_exception_to_a_pattern():
    dataset = read(table(), outcome="outcome", covariate="g10", exclude="g1*")
    assert (dataset.covariates.names, dataset.reading["excluded"]) == (["g10"], ["g1", "g11"])
    dataset = read(table(), outcome="outcome", covariate="g1*", exclude="g10")
    assert dataset.covariates.names == ["g1", "g11"]
    assert noted(dataset, "no covariates", "'g10'")


def test_columns_to_compare_with_are_said_to_be_no_candidates():
    dataset = read(table().assign(sex=["f", "m"] * 20), outcome="outcome", versus="g2", by="sex")
    assert not {"g2", "sex"} & {*dataset.features.names}
    assert noted(dataset, "'g2' is no candidate")
    assert noted(dataset, "'sex' is no candidate")


def test_gaps_are_counted_wherever_they_are():
    frame = table()
    frame.loc[:2, "g0"] = frame.loc[:3, "g1"] = frame.loc[:4, "g2"] = np.nan
    frame.loc[39, "outcome"] = np.nan
    missing = read(frame, outcome="outcome", covariate="g1", exclude="g2").reading["missing"]
    assert missing == {"features": 3, "covariates": 4, "other columns": 5, "outcome": 1}

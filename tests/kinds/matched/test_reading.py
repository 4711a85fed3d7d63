"""Matched sets as a table gives them, and the question about them."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.verdict.matched import Scenario
from panelist import InputError, Stop, read


def table(sets=20, controls=(1, 2), seed=0):
    frame = Scenario(sets, controls, 6, between=0.3).table(np.random.default_rng(seed))
    return frame.rename(columns={"set": "k"}).round(3)


def noted(dataset, words):
    return any(words in note for note in dataset.notes)


def asked(frame, **options):
    with pytest.raises(Stop) as stop:
        read(frame, outcome="status", **options)
    assert stop.value.cause == "matching"
    return stop.value


FORMS = {
    "numbers": lambda f: f,
    "first column": lambda f: f[["k", *f.columns.drop("k")]],
    "texts, shuffled": lambda f: f.assign(k="S" + f["k"].astype(str)).sample(
        frac=1, random_state=0
    ),
    "named as pairs": lambda f: f.rename(columns={"k": "pair_id"}),
    "the case's own number": lambda f: f.assign(k=7919 * f["k"] % 10007 + 50000),
    "some samples lost": lambda f: f.drop(index=[0, 7, 20, 31]),
    "some without a set": lambda f: f.assign(k=f["k"].where(f["k"] > 1)),
    "among counts": lambda f: pd.concat(
        [
            pd.DataFrame(np.random.default_rng(0).poisson(50, (len(f), 60))).add_prefix("gene"),
            f[["k", "status"]],
        ],
        axis=1,
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_sets_with_one_case_each_are_asked_about_and_every_answer_runs(form):
    frame = FORMS[form](table())
    stop = asked(frame)
    assert [next(iter(each.options)) for each in stop.choices] == ["matched", "group", "exclude"]
    matched, grouped, plain = (read(frame, outcome="status", **x.options) for x in stop.choices)
    assert [each.target.kind for each in (matched, grouped, plain)] == ["matched", *["binary"] * 2]
    assert stop.columns[0] not in {*matched.features.names, *grouped.features.names}
    assert len(set(zip(matched.target.sets, matched.groups, strict=True))) == len(
        set(matched.target.sets)
    )


def test_sets_that_each_site_numbers_anew_are_told_apart():
    frame = pd.concat([table(seed=at).assign(site=site) for at, site in enumerate("AB")])
    frame = frame.reset_index(drop=True)
    assert read(frame, outcome="status", **asked(frame).choices[0].options).summary()["sets"] == 40
    unnamed, options = frame.rename(columns={"site": "x"}), {"outcome": "status", "matched": "k"}
    assert noted(read(unnamed, **options), "sets with several cases (20)")
    assert read(unnamed, cohort="x", **options).summary()["sets"] == 40
    # Sets of two cases that span the sites stay whole.
    frame["site"] = np.random.default_rng(0).permutation(frame["site"])
    assert read(frame, **options).summary()["sets"] == 20


@pytest.mark.parametrize("seed", range(12))
def test_sets_that_ignore_the_outcome_are_no_question(seed):
    frame = table(sets=12 + seed, controls=[(1,), (2,), (1, 2, 3)][seed % 3], seed=seed)
    frame["status"] = np.random.default_rng(seed).permutation(frame["status"])
    assert read(frame, outcome="status").target.kind == "binary"


@pytest.mark.parametrize(("name", "options"), [("patient", {}), ("k", {"group": "k"})])
def test_people_and_the_users_own_groups_get_a_note_and_no_question(name, options):
    dataset = read(table().rename(columns={"k": name}), outcome="status", **options)
    assert (dataset.target.kind, dataset.group) == ("binary", name)
    assert noted(dataset, "--matched would compare")


def test_rows_that_have_nobody_to_be_compared_with_are_named():
    frame = table(controls=(1,)).drop(index=[0, 3])
    frame.loc[[4, 5], "k"] = np.nan
    frame["age"] = 40 + frame["k"] % 7
    dataset = read(frame, outcome="status", matched="k", positive="case")
    assert (dataset.summary()["sets"], len(dataset.samples)) == (17, 34)
    for words in ("without a case", "without a control", "Samples without 'k'", "(1): 'age'"):
        assert noted(dataset, words)


def test_a_control_of_two_cases_ties_their_sets():
    frame = table(controls=(1,)).assign(subject=lambda f: "P" + f.index.astype(str))
    frame.loc[3, "subject"] = "P1"
    groups = read(frame, outcome="status", matched="k").groups
    assert len(set(groups[:4])) == 1 and len(set(groups)) == 19


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, {"matched": "status"}, "is the outcome"),
        ({}, {"matched": "kk"}, "'kk'"),
        ({}, {"matched": "m0"}, "needs at least 8"),
        ({"k": lambda f: f["k"] % 2}, {}, "25 cases in '0'"),
        ({"t": 1.0}, {"time": "t"}, "different kinds of outcome"),
        ({f"m{at}": lambda f: f["k"] / 7 for at in range(6)}, {}, "No feature differs within"),
        ({"status": lambda f: f["m0"]}, {}, "compares cases with controls"),
    ],
)
def test_what_is_no_matched_study_is_refused_with_its_cause(change, options, message):
    with pytest.raises(InputError, match=message):
        read(table(50).assign(**change), outcome="status", **{"matched": "k"} | options)


def test_of_three_classes_only_pairs_are_offered():
    frame = table(controls=(2,))
    frame.loc[2::3, "status"] = "other"
    with pytest.raises(Stop) as stop:
        read(frame, outcome="status", matched="k")
    for choice in stop.value.choices:
        assert read(frame, outcome="status", matched="k", **choice.options).summary()["sets"] == 20

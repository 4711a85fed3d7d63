"""A guess that changes the answer is a question, and every answer that is offered runs."""

import os
import shlex
import subprocess
import tomllib
from itertools import product

import numpy as np
import pandas as pd
import pytest
from cohorts import COMMAND
from hypothesis import given, settings
from hypothesis import strategies as st

import panelist
from benchmarks.guards import invented_tables as invented
from benchmarks.guards import trap_tables
from panelist.data.preparation.normalisation import reads_behind, scale_of
from panelist.errors import Choice, Stop

QUICK = {"selector": "stagewise", "size": 3, "folds": 3, "repeats": 1, "progress": False}
CAUSES = {
    "clusters": ["cells_of_mice", "unrecorded_batches", "ancestry"],
    "preparation": [
        *("smote", "prefiltered", "class_mean_filling", "corrected_with_outcome"),
        *("rounding_by_class", "detection_limit_by_plate"),
    ],
    "batch": ["collection_year", "rna_integrity"],
    "restatement": ["visit_count"],
    "entry": ["treatment_duration"],
}


def case_of(name, seed=0):
    return (invented.TRAPS | invented.ORDINARY)[name](np.random.default_rng(seed))


def stop_of(frame, **options):
    with pytest.raises(Stop) as stopped:
        panelist.read(frame, **options)
    return stopped.value


@pytest.mark.parametrize(("cause", "name"), [(x, name) for x in CAUSES for name in CAUSES[x]])
def test_a_trap_is_asked_about_with_its_cause(cause, name):
    case = case_of(name)
    stop = stop_of(case.table, **case.options)
    assert [each.cause for each in stop.questions] == [cause]
    assert "--" not in stop.question
    assert "safer if unsure" in stop.choices[0].label


@pytest.mark.parametrize(
    "name", ["counts_beside_labs", "fractional_counts", "sparse_cpm", "log_cpm", "clr"]
)
def test_depth_is_taken_out_without_a_question(name):
    case = case_of(name)
    dataset = panelist.read(case.table, **case.options)
    (assay,) = dataset.assays
    reads = [x for x in dataset.features.names if x.startswith(("gene", "tx", "otu"))]
    assert sorted(dataset.features.names[at] for at in assay.columns) == sorted(reads)
    forest = {"selector": "rf", "bags": 0, "selectors": {"rf": {"trees": 100}}}
    assert not panelist.run(dataset, **QUICK | forest).verdict["signal"]


@pytest.mark.parametrize(
    "scaled",
    [
        invented.per_million,
        lambda counts: np.log2(invented.per_million(counts + 0.5)),
        lambda counts: np.log10(1 + invented.per_million(counts)),
        lambda counts: np.log(counts + 1) - np.log(counts + 1).mean(axis=1, keepdims=True),
    ],
)
def test_scaled_values_give_back_their_reads(scaled):
    rng = np.random.default_rng(0)
    counts = invented.reads(rng, invented.classes(rng, 30), 200, 1e3, 3, 2)
    values = scaled(counts).T
    np.testing.assert_allclose(reads_behind(values, scale_of(values)[0])[0], counts.T, atol=1e-6)


def test_a_model_of_scaled_values_scores_new_samples_alone_or_in_a_batch(tmp_path):
    frame = case_of("clr").table
    frame["marker"] = np.random.default_rng(0).normal(3.0 * (frame["outcome"] == "case")).round(1)
    panelist.run(frame, outcome="outcome", out=tmp_path, **QUICK)
    scored = panelist.predict(tmp_path, frame).table
    assert (scored["predicted"] == frame["outcome"]).mean() > 0.8
    assert panelist.predict(tmp_path, frame[:1]).table["score"][0] == scored["score"][0]


def test_copied_rows_of_few_values_stay_together():
    frame = case_of("copied_minority").table
    groups = pd.Series(panelist.read(frame, outcome="outcome").groups)
    assert groups[frame["outcome"] == "case"].nunique() <= 17


@pytest.mark.parametrize("name", invented.ORDINARY)
def test_an_ordinary_table_keeps_its_markers_and_its_rows_apart(name):
    case = case_of(name)
    try:
        dataset = panelist.read(case.table, **case.options)
    except Stop as stop:
        assert case.may_ask
        assert {*case.answer} in [{*choice.options} for choice in stop.choices]
        dataset = panelist.read(case.table, **case.options | case.answer)
    assert set(case.markers) <= set(dataset.features.names)
    assert (dataset.group, {each.holds for each in dataset.assays}) == (None, {"plain"})
    assert not dataset.warnings


def test_a_guess_that_changes_nothing_is_taken_and_told():
    frame = case_of("flow_counts").table
    rng = np.random.default_rng(1)
    frame = frame.assign(outcome=rng.permutation(frame["outcome"]), duration=rng.random(100))
    entries = panelist.read(frame, outcome="outcome").summary()["meaning"]
    assert [(x["reading"], x["standing"], x["count"]) for x in entries] == [
        ("part of the follow-up", "guessed", 1),
        ("counts", "guessed", 24),
    ]


def test_two_assays_in_one_table_are_found_and_answered_apart():
    design = trap_tables.Design(np.random.default_rng(0))
    signals = trap_tables.intensities(design, loading=1)[0].iloc[:, 2:].add_prefix("p")
    frame = trap_tables.counts(design, depth=1)[0].join(signals)

    def assays(**options):
        found = panelist.read(frame, outcome="outcome", **options).assays
        return {each.holds: len(each.columns) for each in found}

    assert assays() == {"counts": 200, "intensity": 200}
    assert assays(assay="pm7=plain") == {"counts": 200}


def test_a_gene_named_like_a_batch_is_normalised_with_the_others():
    rng = np.random.default_rng(0)
    y, names = (
        invented.classes(rng, 80),
        ["".join(each) for each in product("KLMNO", "AEIOU", "TXYZ")],
    )
    frame = invented.table(y, invented.reads(rng, y, 100, 6e3, 2, 1.5), names)
    dataset = panelist.read(frame.assign(KIT=frame[names].sum(axis=1) // 50), outcome="outcome")
    assert dataset.features.names.index("KIT") in dataset.assays[0].columns


def test_a_real_marker_of_survival_is_no_consequence_of_the_follow_up():
    for seed in range(10):
        rng = np.random.default_rng(seed)
        marker = rng.normal(size=150)
        failure, end = rng.exponential(30 * np.exp(1.5 * marker)), rng.uniform(6, 72, 150)
        months = np.minimum(failure, end)
        frame = invented.table(
            1 * (failure < end), rng.normal(size=(150, 9)), months=months, x=marker
        )
        assert "x" in panelist.read(frame, **invented.SURVIVAL).features.names


def three_questions():
    frame = case_of("prefiltered").table
    rng, y = np.random.default_rng(0), (frame["outcome"] == "case").to_numpy()
    site = np.where(invented.mostly(rng, y, 0.85), "St Mary's", "City")
    return frame.assign(**{"O'Neil site": site, "duration": rng.normal(2.0 * y).round(1)})


def test_all_questions_come_at_once_with_counts_and_flags_for_a_shell():
    frame = three_questions()
    stop = stop_of(frame, outcome="outcome")
    assert [each.cause for each in stop.questions] == ["batch", "restatement", "preparation"]
    city = frame["outcome"][frame["O'Neil site"] == "City"]
    assert f"{(city == 'control').sum()} of {len(city)} in 'City' are 'control'" in stop.question
    assert shlex.split(stop.choices[0].flags()) == ["--covariate", "O'Neil site"]
    assert Choice("", {"independent": True}).flags() == "--independent"


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_a_terminal_is_asked_and_a_filtered_table_gets_no_verdict(tmp_path):
    import pty

    three_questions().to_csv(tmp_path / "data.csv", index=False)
    ours, theirs = pty.openpty()
    os.write(ours, b"1\n2\n1\n")
    line = "run data.csv --outcome outcome --selector auc --size 3 --repeats 1 --out study"
    done = subprocess.Popen(
        [*COMMAND, *line.split()], cwd=tmp_path, stdin=theirs, stderr=theirs, stdout=subprocess.PIPE
    )
    os.close(theirs)
    shown = b""
    with pytest.raises(OSError):  # once the command has closed the terminal
        while chunk := os.read(ours, 65536):
            shown += chunk
        raise OSError
    printed = done.communicate()[0].decode()
    assert b"--keep duration --preparation saw-outcome" in shown
    assert "No verdict" in printed and "Optimistic AUC" in printed and "Held-out" not in printed
    kept = tomllib.loads((tmp_path / "study/study.toml").read_text())
    assert (kept["preparation"], kept["keep"]) == ("saw-outcome", ["duration"])
    verdict = panelist.load(tmp_path / "study").verdict
    assert (verdict["signal"], verdict["finding"], verdict["panel"]) == (False, "inconclusive", [])
    page = (tmp_path / "study/report.html").read_text()
    assert "No verdict" in page and "Held-out" not in page


def asking_table(name, seed):
    if name in trap_tables.TRAPS:
        return trap_tables.TRAPS[name](trap_tables.Design(np.random.default_rng(seed), markers=40))
    case = case_of(name, seed)
    return case.table, case.options


ASKING = [
    *(name for names in CAUSES.values() for name in names),
    *("flow_counts", "serology", "tumor_site", "kit_mutation", "symptom_duration"),
    *trap_tables.BATCHES,
    *trap_tables.RESTATEMENTS,
]


@pytest.mark.parametrize("name", ASKING)
@settings(max_examples=int(os.environ.get("PANELIST_EXAMPLES", 1)))
@given(seed=st.integers(0, 999))
def test_after_any_answer_the_study_runs_or_asks_something_else(name, seed):
    frame, options = asking_table(name, seed)

    def go_on(options, answered):
        try:
            result = panelist.run(frame, **QUICK | options)
        except Stop as stop:
            asked = stop.cause, tuple(stop.columns)
            assert asked not in answered and stop.choices
            for choice in stop.choices:
                go_on(choice.applied(options), {*answered, asked})
        else:
            assert np.isfinite(result.verdict["performance"]["estimate"])

    go_on(options, set())

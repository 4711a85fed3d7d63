"""Several files of new samples, very many rows, and rows that cannot be judged."""

import numpy as np
import pandas as pd
import pytest
from cohorts import cohort, study

import panelist
from benchmarks.questions.recalibration import OUTCOMES, site


@pytest.fixture(scope="module")
def result():
    return study()


def test_several_files_are_stacked_or_joined(result, tmp_path):
    new = cohort(60, seed=1)
    whole = result.predict(new, outcome="status")
    parts = {
        "north": new[:30],
        "south": new[30:],
        "first": new[["sample", "status", "m0", "m5"]],
        "second": new.drop(columns=["status", "m0", "m5"])[::-1],
    }
    for name, part in parts.items():
        part.to_csv(tmp_path / f"{name}.csv", index=False)
    for names in (("north", "south"), ("first", "second")):
        files = [tmp_path / f"{name}.csv" for name in names]
        found = result.predict(files, outcome="status")
        assert np.allclose(found.table["probability"], whole.table["probability"])
        assert found.validation["samples"] == 60 and len(found.scores.files) == 2
        scores = panelist.predict({"m0": 1, "m1": 2}, files).table["score"]
        assert np.allclose(scores, new["m0"] + 2 * new["m1"])
    assert result.predict([cohort()[:20], new], outcome="status").validation["in_training"] == 20


def test_a_row_that_was_not_judged_has_no_score(result):
    new = cohort(40, seed=1)
    new.loc[0, result.panel] = np.nan
    new.loc[1, result.panel] *= 1000
    table = result.predict(new).table
    assert table[["score", "probability", "predicted"]].isna().sum().tolist() == [2, 2, 2]
    assert table["score"][:2].isna().all()


@pytest.mark.parametrize("kind", ["continuous", "survival"])
def test_the_page_does_not_grow_with_the_samples(kind, tmp_path):
    """As vectors, the dots and the steps of so many would take over 2 MB."""
    rows = {"continuous": 8_000, "survival": 18_000}[kind]
    many = site(kind, rows, np.random.default_rng(0))
    found = panelist.predict({"m0": 1, "m1": -1, "(intercept)": 0}, many, **OUTCOMES[kind])
    scores, page, _ = found.save(tmp_path / "scores.csv")
    assert page.stat().st_size < 1.3e6 and len(pd.read_csv(scores)) == rows

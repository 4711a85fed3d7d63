"""--gap, and gaps that a model remembers."""

import numpy as np
import pandas as pd
from data.reading_support import cells, read_text, table_with

import panelist
from panelist.data.reading.new.samples import read_new


def test_gap_names_words_and_numbers_in_any_spelling(tmp_path):
    columns = {"x": [1.5, "-1.0", 2, "−1", 3, 4], "ward": ["A", "Refused", "B", "B", "A", "A"]}
    found = cells(read_text(tmp_path, table_with(columns), gap=["-1", "refused"]).features)
    assert found["x"] == [1.5, None, 2, None, 3, 4]
    assert found["ward"] == ["A", None, "B", "B", "A", "A"]


def test_gap_applies_to_the_outcome_but_takes_none_of_its_two_classes(tmp_path):
    text = table_with({"x": [0, 2.5, 1, 7, 3, 0]}, ["0", "1", "1", "0", "0", "1"])
    assert read_text(tmp_path, text, gap="0").y.tolist() == [0, 1, 1, 0, 0, 1]
    text = table_with({}, ["0", "1", "9", "0", "9", "1"])
    assert read_text(tmp_path, text, gap="9").samples == ["S1", "S2", "S4", "S6"]


def test_a_lone_sample_is_read_as_the_study_was(tmp_path):
    columns = {
        "age": [34, 71, 45, 58, 62, 29, 999, 999],
        "platelets": [150, 410, 220, 305, 95, 520, 999, 999],
        "Ct": [24.1, 31.7, 28.2, 35.9, 22.5, 30.1, 27.7, "Undetermined"],
        "size": [140, 88, 230, 61, 75, 190, 99, "Undetermined"],
    }
    wanted = read_text(tmp_path, table_with(columns)).features.take([1, 2, 3, 4])
    lone = read_new({name: values[-1] for name, values in columns.items()}, wanted)
    assert list(cells(lone.columns).values()) == [[None], [999], [np.inf], [None]]


def test_a_saved_model_keeps_the_codes(tmp_path):
    random, y = np.random.default_rng(0), np.arange(40) % 2
    data = pd.DataFrame({name: 20 + 2 * y + random.normal(size=40) for name in "ab"}).assign(y=y)
    data.loc[:1, "a"] = 999
    study = {"selector": "none", "classifier": "logistic", "repeats": 1, "folds": 3, "jobs": 1}
    result = panelist.run(data, outcome="y", gap="-1", out=tmp_path / "s", progress=False, **study)
    new = pd.DataFrame({"a": [np.nan, 999, -1, 25], "b": 21.0})
    scored = panelist.predict(tmp_path / "s", new, pipeline=result.verdict["pipeline"])
    scores = scored.table["score"].tolist()
    assert scores[0] == scores[1] == scores[2] < scores[3]

import csv

import numpy as np
import pandas as pd
from data.reading_support import CLEAN, cells, content, read_text, table_with
from hypothesis import given
from hypothesis import strategies as st

from panelist.data.export import export_table, write_csv
from panelist.data.read import read


def test_text_cannot_run_as_a_formula_and_numbers_stay_numbers(tmp_path):
    frame = pd.DataFrame(
        {
            "=name": ["=1+1", "@SUM(A1)", "-2+3", " +A1", None],
            "score": [-1.5, 2.0, np.nan, -np.inf, 0.1],
            "kind": pd.Categorical(["+x", "a", "a", None, "a"]),
        }
    )
    before = frame.copy()
    write_csv(frame, tmp_path / "out.csv")
    assert list(csv.reader((tmp_path / "out.csv").read_text().splitlines())) == [
        ["'=name", "score", "kind"],
        ["'=1+1", "-1.5", "'+x"],
        ["'@SUM(A1)", "2.0", "a"],
        ["'-2+3", "", "a"],
        ["' +A1", "-inf", ""],
        ["", "0.1", "a"],
    ]
    pd.testing.assert_frame_equal(frame, before)


def test_an_export_reads_back_as_the_same_data(tmp_path):
    awkward = {
        "=x": ["<LOD", 1, "<4", "", 1e-300, 0.1 + 0.2],
        "b2b": ["-9, +9", "+9, +9", "NN"] * 2,
    }
    for text in (CLEAN, table_with(awkward)):
        dataset = read_text(tmp_path, text)
        write_csv(export_table(dataset), tmp_path / "export.csv")
        again = read(tmp_path / "export.csv", outcome="outcome")
        assert content(again) == content(dataset)
        assert again.features.genotypes == dataset.features.genotypes


def test_a_feature_named_outcome_is_exported_under_another_name(tmp_path):
    dataset = read_text(tmp_path, CLEAN, outcome="age", split="median")
    assert list(export_table(dataset))[:3] == ["sample", "outcome", "outcome (feature)"]


NUMBERS = st.floats(allow_nan=False) | st.integers(-(10**6), 10**6).map(float) | st.none()


@given(
    values=st.lists(st.lists(NUMBERS, min_size=3, max_size=3), min_size=1, max_size=4),
    name=st.text("aß é;,|\"'=", max_size=5).map("m{}x".format),
    dialect=st.sampled_from([",.", ";.", ";,", "\t.", "\t,", "|."]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    turned=st.booleans(),
)
def test_any_numbers_survive_any_dialect_exactly(
    tmp_path_factory, values, name, dialect, encoding, turned
):
    columns = {f"{name}{at}": column for at, column in enumerate([[0.5, 12.25, 0.75], *values])}
    rows = [["sample", "A", "B", "C"], ["outcome", "case", "control", "case"]]
    for label, column in columns.items():
        rows.append(
            [label, *("" if v is None else repr(v).replace(".", dialect[1]) for v in column)]
        )
    path = tmp_path_factory.getbasetemp() / "dialect.txt"
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=dialect[0]).writerows(
            rows if turned else zip(*rows, strict=True)
        )
    assert cells(read(path, outcome="outcome", keep="m*").features) == columns

import io

import pandas as pd
import pytest
from data.reading_support import cells, content, noted, read_text, written

from panelist.data.read import read
from panelist.errors import InputError

MATRIX = "gene,007,7,1.10,1.1,X\nTP53,1.5,2.5,3.5,0.5,9\nMYC,8,7,6,9,9\n"
SHEET = "id,outcome,age\n1.1,control,40\n7,control,50\n1.10,case,60\n007,case,45\n8,case,30\n"
JOINED = (
    ["007", "7", "1.10", "1.1"],
    [1, 0, 1, 0],
    {"TP53": [1.5, 2.5, 3.5, 0.5], "MYC": [8, 7, 6, 9]},
)


def joined(folder, data=MATRIX, sheet=SHEET, **options):
    return read_text(folder, data, samples=written(folder, sheet, "sheet.csv"), **options)


@pytest.mark.parametrize(
    "data",
    [
        MATRIX,
        MATRIX.removeprefix("gene,"),
        "gene,about,007,7,1.10,1.1,X\nTP53,a guard,1.5,2.5,3.5,0.5,9\nMYC,a driver,8,7,6,9,9\n",
        "tube,TP53,MYC\n007,1.5,8\n7,2.5,7\n1.10,3.5,6\n1.1,0.5,9\nX,9,9\n",
    ],
)
def test_ids_are_joined_as_text_whichever_way_the_data_lies(tmp_path, data):
    dataset = joined(tmp_path, data)
    assert content(dataset) == JOINED
    assert noted(dataset, "not in sheet.csv", "'X'")
    assert noted(dataset, "not in data.csv", "'8'")


def test_frames_join_like_files():
    matrix = pd.read_csv(io.StringIO(MATRIX), index_col=0)
    sheet = pd.read_csv(io.StringIO(SHEET), dtype={"id": str})
    for data in (matrix, matrix.T):
        assert content(read(data, samples=sheet, outcome="outcome")) == JOINED


def test_other_columns_of_the_sheet_serve_only_when_asked(tmp_path):
    assert cells(joined(tmp_path, covariate="age").covariates) == {"age": [45, 50, 60, 40]}
    assert joined(tmp_path, keep="age").features.names == ["TP53", "MYC", "age"]


def test_an_outcome_that_both_files_hold_is_no_feature(tmp_path):
    data = "id,Outcome,x\n007,1,1.5\n7,0,2.5\n1.10,1,3.5\n1.1,1,0.5\n"
    assert joined(tmp_path, data).features.names == ["x"]


@pytest.mark.parametrize(
    ("data", "sheet", "message"),
    [
        (MATRIX, "id,outcome\na,case\nb,control\n", "No id in sheet.csv"),
        (MATRIX, SHEET + "7,case,50\n", "two different rows for '7'"),
        ("x,1,2\n1,0.5,1.5\n2,2.5,3.5\n", "id,outcome\n1,case\n2,control\n", "--orientation"),
        ("007,7,1.1\n1.5,2.5,3.5\n4.5,5.5,6.5\n", SHEET, "features have no names"),
    ],
)
def test_a_doubtful_join_is_refused(tmp_path, data, sheet, message):
    with pytest.raises(InputError, match=message):
        joined(tmp_path, data, sheet)


def test_ids_that_nearly_match_stay_apart_and_are_pointed_out(tmp_path):
    sheet = written(tmp_path, "id,outcome\nA,case\nB,control\nC,case\n007,control\n", "sheet.csv")
    dataset = read_text(tmp_path, "gene,A,B,C,7\ng1,1.5,2,3,4\ng2,3,1,2,8\n", samples=sheet)
    assert dataset.samples == ["A", "B", "C"]
    assert noted(dataset, "leading zeros", "'7'")

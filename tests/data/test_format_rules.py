"""What each format allows beyond a plain table. The values in `files` are invented."""

import io
import re
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from data.reading_support import cells, content, noted, read_text, written

from panelist.data.read import read
from panelist.errors import InputError

pytestmark = pytest.mark.usefixtures("in_files")

IDS = [f"s{n}" for n in range(12)]
ALTERNATING = [1, 0] * 6
SEVENTHS = [n * 7 % 20 / 10 for n in range(12)]


def edited(folder, name, old, new):
    text = Path(name).read_text()
    assert old in text
    return written(folder, text.replace(old, new), name)


def test_an_opendocument_sheet():
    dataset = read("plain.ods", outcome="y")
    assert content(dataset) == (IDS, ALTERNATING, {"a": pytest.approx(SEVENTHS)})


def test_errors_and_merged_cells_of_an_opendocument_sheet(tmp_path):
    label = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    case = label.format("case")
    changes = {
        'office:value="0.7"/>': 'office:value="0"><text:p>#DIV/0!</text:p></table:table-cell>',
        case: case.replace("-cell ", '-cell table:number-rows-spanned="2" '),
        label.format("control"): "<table:covered-table-cell/>",
    }
    packed = io.BytesIO()
    with zipfile.ZipFile("plain.ods") as source, zipfile.ZipFile(packed, "w") as target:
        for name in source.namelist():
            text = source.read(name).decode()
            for old, new in changes.items():
                text = text.replace(old, new, 1)
            target.writestr(name, text)
    dataset = read_text(tmp_path, packed.getvalue(), "data.ods", outcome="y")
    assert dataset.y.tolist() == [1, 1, *ALTERNATING[2:]]
    assert cells(dataset.features)["a"][:3] == [0, None, 1.4]
    assert noted(dataset, "#DIV/0!")


@pytest.mark.parametrize(("sheet", "prefix"), [(None, "NEW"), ("1", "NEW"), ("old", "OLD")])
def test_a_hidden_sheet_is_read_only_by_name(sheet, prefix):
    dataset = read("hidden.xlsx", sheet=sheet, samples="sheet.csv", outcome="status")
    assert dataset.features.names == [f"{prefix}{n}" for n in range(3)]


def test_error_cells_are_reported_gaps():
    dataset = read("errors.xlsx", outcome="y")
    assert cells(dataset.features)["a"][:3] == [None, None, 0.08]
    assert noted(dataset, "'#DIV/0!' in 'a' (line 2", "'#N/A' in 'a' (line 3")


def test_formulas_filled_past_the_last_sample_are_no_samples(tmp_path):
    book = openpyxl.load_workbook("errors.xlsx")
    book.active.append([None, "#DIV/0!", "#REF!", "#N/A"])
    book.save(tmp_path / "filled.xlsx")
    assert read(tmp_path / "filled.xlsx", outcome="y").reading["rows"] == 12


def test_a_vcf_record_without_calls_is_skipped(tmp_path):
    options = {"samples": "sheet.csv", "outcome": "status"}
    dataset = read("no_gt_line.vcf", **options)
    assert dataset.features.names == ["rs1"]
    assert noted(dataset, "without GT", "(1)")
    with pytest.raises(InputError, match="has no GT calls"):
        read(edited(tmp_path, "no_gt_line.vcf", "\tGT\t", "\tDS\t"), **options)


@pytest.mark.parametrize(
    ("normal", "tumor"),
    [("normal", "tumor"), ("NORMAL", "tumour"), ("N", "T"), ("Normal", "x"), ("1", "0")],
)
def test_cls_labels_go_to_the_class_that_they_name(tmp_path, normal, tumor):
    text = f"12 2 1\n# Tumor Normal\n{f'{normal} ' * 8}{f'{tumor} ' * 4}\n"
    for samples in ("case.cls", written(tmp_path, text, "labels.cls")):
        dataset = read("a.gct", samples=samples)
        assert (dataset.positive, dataset.y.tolist()) == ("Tumor", [0] * 8 + [1] * 4)


def test_minus_666_is_a_gap_in_annotations_only(tmp_path):
    path = edited(tmp_path, "neg666.gct", "-1.38", "-666")
    dataset = read(path, outcome="status", covariate="age")
    assert cells(dataset.covariates) == {"age": [None, None, *range(50, 60)]}
    assert cells(dataset.features)["g0"][0] == -666


def test_an_arff_integer_is_any_number():
    assert cells(read("integer.arff", outcome="class").features)["a"][:3] == [0, 0.7, 1.4]


@pytest.mark.parametrize("name", ["date", "comment", "tabs", "weight"])
def test_arff_dates_remarks_tabs_and_weights(name):
    dataset = read(f"{name}.arff", outcome="class")
    expected = {"a": SEVENTHS, "b": [n * 3 % 10 / 10 for n in range(12)]}
    assert dataset.y.tolist() == ALTERNATING
    assert cells(dataset.features) == {key: pytest.approx(expected[key]) for key in "ab"}


def test_unequal_arff_weights_are_reported(tmp_path):
    assert not noted(read("weight.arff", outcome="class"), "weights")
    path = edited(tmp_path, "weight.arff", "case,{2}", "case,{3}")
    assert noted(read(path, outcome="class"), "weights", "not used")


def test_an_arff_date_that_looks_like_a_number_is_no_feature(tmp_path, in_files):
    text = re.sub(r"(?<=[\dyM])-", "", (in_files / "date.arff").read_text())
    assert read_text(tmp_path, text, "date.arff", outcome="class").features.names == ["a", "b"]


def test_quoted_arff_text_keeps_its_commas_and_signs(tmp_path):
    text = (
        "@relation r\n@attribute 'a, %' {'x, y', \"5% {z}\", 'it\\'s'}\n@attribute outcome {0,1}\n"
        "@data\n'x, y',1\n\"5% {z}\",0 % remark\n'it\\'s', 1\n{1 0}\n"
    )
    assert cells(read_text(tmp_path, text, "data.arff").features) == {
        "a, %": ["x, y", "5% {z}", "it's", "x, y"]
    }


@pytest.mark.parametrize("load", [str, pd.read_parquet])
@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("set_index", [str(n) for n in range(101, 113)]),
        ("multi", IDS),
        ("list", [f"row {n}" for n in range(1, 13)]),
    ],
)
def test_an_index_names_the_samples_and_a_list_is_no_feature(load, name, ids):
    dataset = read(load(f"{name}.parquet"), outcome="y")
    assert (dataset.samples, dataset.y.tolist()) == (ids, ALTERNATING)
    assert dataset.features.names == ["a", "b", "dec", "cat", "flag"]


def test_columns_after_a_nested_one_keep_their_values(tmp_path):
    frame = pd.read_parquet("list.parquet")
    frame.insert(0, "record", [{"x": 1, "z": [n]} for n in range(12)])
    frame.to_parquet(tmp_path / "nested.parquet")
    dataset = read(tmp_path / "nested.parquet", outcome="y")
    assert cells(dataset.features)["b"] == frame["b"].tolist()
    assert noted(dataset, "'record', 'emb'")


@pytest.mark.parametrize("name", ["geo_cr_series.txt", "geo_packed.txt"])
def test_geo_with_a_line_break_in_its_prose_or_packed_characteristics(name):
    dataset = read(name, outcome="status")
    assert (dataset.y.tolist(), dataset.features.names) == (ALTERNATING, ["p0", "p1", "p2"])


@pytest.mark.parametrize("between", ["; ", ";", ", "])
def test_packed_characteristics_are_columns_of_their_own(tmp_path, between):
    dataset = read(
        edited(tmp_path, "geo_packed.txt", "; ", between), outcome="status", covariate="age"
    )
    assert cells(dataset.covariates) == {"age": list(range(40, 52))}


def test_a_comma_within_a_characteristic_does_not_divide_it(tmp_path):
    path = edited(tmp_path, "geo_packed.txt", "case", "case, treated (dose: 5, at: 10:30)")
    assert read(path, outcome="status").positive == "case, treated (dose: 5, at: 10:30)"

import bz2
import gzip
import io
import lzma

import numpy as np
import openpyxl
import pandas as pd
import pytest
import tomli_w
from data.reading_support import CLEAN, EXPECTED, cells, content, noted, read_text, written

from panelist.data.read import read
from panelist.data.reading.formats import size_limits
from panelist.data.reading.new.samples import read_new
from panelist.data.survey import survey
from panelist.errors import InputError

HEADER, BODY = CLEAN.split("\n", 1)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def frame():
    return pd.read_csv(io.StringIO(CLEAN))


SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("1234,5", "1.234,5"),
    "thousands spaces": EUROPEAN.replace("1234,5", "1\xa0234,5"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "one decimal comma": CLEAN.replace("7.5", '"7,5"'),
    "typographic minus": CLEAN.replace("-3", "−3"),
    "declared separator": "sep=;\n" + EUROPEAN,
    "byte-order mark": CLEAN.replace("sample", '"sample"').encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "UTF-16, big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "title": "Serum study, second export\n\n" + CLEAN,
    "padded title": "Serum study,,,,,\n,,,,,\n" + CLEAN,
    "headings over the names": ",,clinic,lab,lab,clinic\n" + CLEAN,
    "units": f"{HEADER}\n,,years,pg/ml,,\n{BODY}",
    "totals under features in rows": frame().set_index("sample").T.to_csv() + "Total,1,2,3,4,5,9\n",
    "totals": CLEAN + "Total,6,259,1251.875,,\n",
    "means": CLEAN + "Mean,,43.2,250.4,,\nSD,,12,550,,\n",
    "quoted decimal commas": frame().to_csv(index=False, decimal=","),
    "footnote": CLEAN + "\nMeasured twice\n",
    "empty rows": CLEAN.replace("S3", "\n,,,,,\n  \nS3"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "separator after rows only": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "spaces": CLEAN.replace(",", " , "),
    "R's header": CLEAN.removeprefix("sample,"),
    "R's write.csv": '""' + CLEAN.removeprefix("sample"),
    "pandas index": frame().to_csv(),
    "filtered pandas index": frame().set_axis([3, 40, 7, 19, 2, 88]).to_csv(),
    "pandas index, saved twice": "Unnamed: 0" + frame().to_csv(),
    "labels in other case": CLEAN.replace("S3,case", "S3,CASE ").replace("S1,case", "S1, case"),
    "features in rows": frame().set_index("sample").T.to_csv(),
}


@pytest.mark.parametrize("form", SAVED)
def test_every_way_of_saving_gives_the_same_data(tmp_path, form):
    assert content(read_text(tmp_path, SAVED[form])) == EXPECTED


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("XZ", lzma)])
def test_compressed_text_is_read(tmp_path, suffix, module):
    packed = module.compress(CLEAN.encode())
    assert content(read_text(tmp_path, packed, f"data.csv.{suffix}")) == EXPECTED
    with pytest.raises(InputError, match=r"data\.csv.*cut short"):
        read_text(tmp_path, packed[:-20], f"data.csv.{suffix}")


@pytest.mark.parametrize("name", ["TNF-α", "±", "Пило", "IL-1β (pg/µL)", "€"])
def test_utf_8_is_never_taken_for_another_encoding(tmp_path, name):
    text = f"outcome;{name}\ncase;1,5\ncontrol;2,5\ncase;3,5\n"
    assert read_text(tmp_path, text).features.names == [name]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_first_accent_far_into_the_file_is_decoded(tmp_path, encoding):
    text = (" " * 1000 + "\n") * 1100 + CLEAN
    assert content(read_text(tmp_path, text.encode(encoding))) == EXPECTED


def test_a_named_encoding_is_used(tmp_path):
    russian = CLEAN.replace("Süd", "Юг").encode("cp1251")
    assert "Юг" in cells(read_text(tmp_path, russian, encoding="cp1251").features)["ward"]


def test_frames_and_parquet_give_the_same_data_with_ids_in_a_column_or_the_index(tmp_path):
    indexed = frame().set_index("sample")
    for each in (frame(), indexed, indexed.rename_axis(None), frame().convert_dtypes()):
        assert content(read(each, outcome="outcome")) == EXPECTED
        each.to_parquet(tmp_path / "data.parquet")
        assert content(read(tmp_path / "data.parquet", outcome="outcome")) == EXPECTED


def test_parquet_may_have_features_in_rows(tmp_path):
    frame().set_index("sample").T.rename_axis("gene").map(str).to_parquet(tmp_path / "t.parquet")
    assert content(read(tmp_path / "t.parquet", outcome="outcome")) == EXPECTED


def test_the_outcome_may_be_an_array_or_a_series_in_another_order():
    table = frame().set_index("sample")
    outcome = table.pop("outcome")
    for given in (outcome.to_numpy(), list(outcome), outcome[::-1], outcome == "case"):
        assert content(read(table, outcome=given)) == EXPECTED
    with pytest.raises(InputError, match="one value for each"):
        read(table, outcome=[0, 1])
    with pytest.raises(InputError, match="index"):
        read(table, outcome=outcome.reset_index(drop=True))


def test_an_outcome_taken_from_the_frame_is_no_feature():
    assert content(read(frame(), outcome=frame()["outcome"])) == EXPECTED


def test_the_missing_value_of_r_is_a_gap():
    table = frame()
    table.loc[3, "IL-6 µg"] = np.int64(0x7FF80000000007A2).view(np.float64)
    assert content(read(table, outcome="outcome")) == EXPECTED


def test_a_workbook_is_read_from_the_sheet_that_has_the_outcome(tmp_path):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"about": ["a study"]}).to_excel(book, sheet_name="Read me")
        frame().to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)
    dataset = read(path, outcome="outcome")
    assert content(dataset) == EXPECTED
    assert dataset.reading["sheet"] == "Data"
    with pd.ExcelWriter(path, mode="a") as book:
        frame()[:4].to_excel(book, sheet_name="Pilot", index=False)
    with pytest.raises(InputError, match=r"'Data', 'Pilot'.*--sheet"):
        read(path, outcome="outcome")
    assert len(read(path, outcome="outcome", sheet="Pilot").samples) == 4
    with pytest.raises(InputError, match="no sheet 'Final'"):
        read(path, outcome="outcome", sheet="Final")


def test_one_workbook_may_hold_notes_a_matrix_and_its_sample_sheet(tmp_path):
    path = tmp_path / "book.xlsx"
    table = frame().set_index("sample")
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"about": ["a study"]}).to_excel(book, sheet_name="Read me", index=False)
        table.pop("outcome").to_excel(book, sheet_name="Samples")
        table.T.to_excel(book, sheet_name="Matrix")
    for named in ({}, {"sheet": "3", "samples_sheet": "samples"}):
        dataset = read(path, samples=path, outcome="outcome", **named)
        assert content(dataset) == EXPECTED
    with pytest.raises(InputError, match="'Samples' was read; --sheet"):
        read_new(path, dataset.features)


def test_new_samples_are_found_behind_a_sheet_of_notes(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"about": ["a study"]}).to_excel(book, sheet_name="Read me", index=False)
        frame().to_excel(book, sheet_name="Data", index=False)
    wanted = read(frame(), outcome="outcome").features
    assert cells(read_new(tmp_path / "book.xlsx", wanted).columns) == EXPECTED[2]


@pytest.mark.parametrize("units", [",,years,pg/ml,,", ",-,-,pg/ml,-,-", ",,-,-,,"])
@pytest.mark.parametrize("samples", [1, 6])
def test_a_row_of_units_is_not_scored(tmp_path, units, samples):
    text = "\n".join([HEADER, units, *BODY.splitlines()[:samples]])
    wanted = read(frame(), outcome="outcome").features
    assert read_new(written(tmp_path, text), wanted).samples == EXPECTED[0][:samples]


@pytest.mark.parametrize("name", ["book.xlsx", "data.tsv"])
def test_points_beside_decimal_commas_may_part_thousands(tmp_path, name):
    table = pd.DataFrame({"outcome": ["a", "b"], "x": ["1,5", "2"], "n": ["51.695", "3.100"]})
    path = tmp_path / name
    if name.endswith("xlsx"):
        table.to_excel(path, index=False)
    else:
        table.to_csv(path, index=False, sep="\t")
    with pytest.raises(InputError, match=r"line 2: '51\.695'.*--decimal"):
        read(path, outcome="outcome")
    dataset = read(path, outcome="outcome", decimal="comma", keep="*")
    assert cells(dataset.features) == {"x": [1.5, 2], "n": [51695, 3100]}


def test_a_total_under_features_in_rows_is_reported_and_can_be_kept(tmp_path):
    text = SAVED["totals under features in rows"]
    assert noted(read_text(tmp_path, text), "'Total'", "--keep")
    assert "Total" in read_text(tmp_path, text, keep="Total").features.names


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("a,outcome,b,c,d,e\n" + CLEAN, {"header": 2}),
        (CLEAN.replace(",", "|"), {"separator": "bar"}),
        (SAVED["features in rows"], {"orientation": "features-in-rows"}),
        (CLEAN.replace("sample", "tube"), {"id": "tube"}),
    ],
)
def test_options_state_the_layout(tmp_path, text, options):
    assert content(read_text(tmp_path, text, **options)) == EXPECTED


def test_a_label_in_merged_cells_belongs_to_each_row(tmp_path):
    book = openpyxl.Workbook()
    for row in [("outcome", "x"), ("case", 1.5), (None, 4.5), ("control", 2.5), (None, 3.5)]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.active.merge_cells("A4:A5")
    book.save(tmp_path / "book.xlsx")
    assert read(tmp_path / "book.xlsx", outcome="outcome").y.tolist() == [1, 1, 0, 0]


def test_a_workbook_with_a_far_off_cell_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1000000"] = "x"
    book.save(tmp_path / "book.xlsx")
    with pytest.raises(InputError, match="limit"):
        read(tmp_path / "book.xlsx", outcome="x")


@pytest.mark.parametrize(
    ("text", "point", "comma"),
    [
        ("outcome;x\ncase;1.234\ncontrol;12\n", 1.234, 1234),
        ("outcome\tx\ncase\t1,234\ncontrol\t12\n", 1234, 1.234),
    ],
)
def test_an_ambiguous_number_needs_the_decimal_option(tmp_path, text, point, comma):
    with pytest.raises(InputError, match=r"line 2.*--decimal"):
        read_text(tmp_path, text)
    for decimal, value in (("point", point), ("comma", comma)):
        dataset = read_text(tmp_path, text, decimal=decimal, keep="x")
        assert cells(dataset.features) == {"x": [value, 12]}


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "data.csv is empty"),
        ("\n \n", {}, "data.csv is empty"),
        (HEADER, {}, "no rows of data"),
        (CLEAN.replace("7.5", "7,5"), {}, "line 6 has 7 fields"),
        (CLEAN[:-12], {}, "line 7 has 4 fields"),
        (CLEAN.replace("GG,Nord", 'GG,"Nord'), {}, "line 4.*quotation"),
        (CLEAN, {"outcome": "outcom"}, "Did you mean 'outcome'"),
        (CLEAN, {"outcome": None}, "--outcome.*'outcome'"),
        (CLEAN, {"exclude": "*"}, "no usable feature"),
        (CLEAN, {"exclude": "IL8*"}, "matches nothing"),
        (CLEAN, {"covariate": "outcome"}, "is the outcome"),
        (CLEAN.replace("ward", "outcome"), {}, "several columns"),
        (CLEAN.replace("control", "case"), {}, "one class only"),
        (CLEAN, {"block": "genes"}, "NAME=GLOB"),
        (CLEAN, {"split": "mean"}, "--split"),
        (CLEAN, {"group_pattern": "("}, "--group-pattern"),
        (CLEAN, {"encoding": "klingon"}, "--encoding"),
        (CLEAN, {"header": 40}, "--header"),
        (CLEAN, {"covariates": "age"}, "Did you mean 'covariate'"),
    ],
)
def test_bad_input_is_explained(tmp_path, text, options, message):
    with pytest.raises(InputError, match=message):
        read_text(tmp_path, text, **options)


def test_what_is_no_data_file_is_explained(tmp_path):
    for source, message in [
        (tmp_path, "is a folder"),
        (tmp_path / "absent.csv", "no file"),
        (written(tmp_path, CLEAN, "text.xlsx"), "as a workbook"),
        (written(tmp_path, CLEAN, "text.parquet"), "as Parquet"),
        (written(tmp_path, CLEAN, "data.mat"), "not read"),
        (np.zeros((3, 3)), "path or a DataFrame"),
    ]:
        with pytest.raises(InputError, match=message):
            read(source, outcome="outcome")


@pytest.mark.parametrize("limit", ["FILE_BYTES", "LINE_CHARACTERS", "ROWS", "COLUMNS", "CELLS"])
def test_input_past_a_limit_is_refused(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(size_limits, limit, 5)
    with pytest.raises(InputError, match="more than 5 "):
        read_text(tmp_path, CLEAN)


def test_a_file_that_expands_without_measure_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(size_limits, "FREE_EXPANSION_BYTES", 1000)
    with pytest.raises(InputError, match="when decompressed"):
        read_text(tmp_path, gzip.compress((" " * 10**5 + "\n").encode() * 20), "data.csv.gz")


def test_the_options_given_are_kept_ready_for_toml(tmp_path):
    dataset = read_text(tmp_path, CLEAN, exclude="ward", block={"genetic": ["rs*"]}, id=None)
    assert dataset.options == {"outcome": "outcome", "exclude": ["ward"], "block": ["genetic=rs*"]}
    assert "genetic=rs*" in tomli_w.dumps(dataset.options)


def test_a_survey_lists_the_possible_outcomes(tmp_path):
    found = survey(written(tmp_path, CLEAN))
    assert (found["samples"], found["columns"], found["reading"]["id"]) == (6, 5, "sample")
    assert list(found["candidates"]) == ["outcome", "ward"]
    assert found["candidates"]["outcome"] == {"case": 3, "control": 3}


def test_repairs_of_the_layout_are_reported(tmp_path):
    assert noted(read_text(tmp_path, SAVED["title"]), "header", "line 3")
    assert noted(read_text(tmp_path, SAVED["Windows-1252"]), "windows-1252")
    assert noted(read_text(tmp_path, SAVED["totals"]), "Line 8")


@pytest.mark.parametrize("in_sheet", [False, True])
def test_a_key_in_the_first_sheet_is_passed_over(tmp_path, in_sheet):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 5))).add_prefix("m")
    table = table.assign(id=[f"S{row}" for row in range(12)], outcome=["case", "control"] * 6)
    key = pd.DataFrame({"variable": table.columns[::-1], "meaning": [*"abcdefg"]})
    sheet = table[["id", "outcome"]] if in_sheet else None
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        key.to_excel(book, sheet_name="Key", index=False)
        table.drop(columns=["outcome"] * in_sheet).to_excel(book, sheet_name="Data", index=False)
    assert len(read(tmp_path / "book.xlsx", outcome="outcome", samples=sheet).features) == 5


def test_the_sheet_with_the_ids_is_read_behind_other_numbers(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"dose": [1.5, 2.5, 5], "od": [0.1, 0.2, 0.4]}).to_excel(book, sheet_name="A")
        frame().drop(columns="outcome").to_excel(book, sheet_name="B", index=False)
    sheet = frame()[["sample", "outcome"]]
    assert content(read(tmp_path / "book.xlsx", samples=sheet, outcome="outcome")) == EXPECTED

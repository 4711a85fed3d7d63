"""Markers and patients in one workbook, in each other's place, or one without the other."""

import numpy as np
import pandas as pd
import pytest

from panelist.data.read import read
from panelist.data.reading.new.samples import read_new
from panelist.data.survey import survey
from panelist.errors import InputError
from tests.data.reading_support import answers, assert_holds, noted, table, turned

WHOLE = table()
PATIENTS = WHOLE[["sample", "outcome"]].assign(age=np.arange(40) % 17 + 40.5)[::-1]
MARKERS = {"in columns": WHOLE.drop(columns="outcome"), "in rows": turned(WHOLE)}
KEY = pd.DataFrame({"gene": WHOLE.columns[2:], "unit": ["pg/ml", "ng/ml"] * 6, "limit": 0.5})


def workbook(folder, **sheets):
    with pd.ExcelWriter(path := folder / "study.xlsx") as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False)
    return path


@pytest.mark.parametrize("way", MARKERS)
@pytest.mark.parametrize("order", [1, -1])
def test_the_sheets_of_a_workbook_are_offered_to_be_joined(tmp_path, way, order):
    sheets = [("Key", KEY), ("Markers", MARKERS[way]), ("Patients", PATIENTS)][::order]
    path = workbook(tmp_path, **dict(sheets))
    found = survey(path)
    assert (found["samples"], found["columns"], [*found["candidates"]]) == (40, 12, ["outcome"])
    joined, alone = answers(path, "worksheets", outcome="outcome")
    assert_holds(joined, WHOLE)
    assert alone.features.names == ["age"]
    new = read_new(path, joined.features, outcome="outcome")
    np.testing.assert_array_equal(new.columns.values, joined.features.values)
    assert new.y.tolist() == joined.y.tolist()


def test_a_workbook_whose_table_is_whole_needs_no_question(tmp_path):
    path = workbook(tmp_path, Data=WHOLE, Key=KEY, Copy=MARKERS["in columns"])
    assert_holds(read(path, outcome="outcome"), WHOLE)
    assert survey(path)["samples"] == 40


def test_a_matrix_in_the_place_of_the_sheet_is_put_right(save):
    data, sheet = save(data=MARKERS["in rows"], sheet=PATIENTS)
    dataset = read(sheet, samples=data, outcome="outcome")
    assert_holds(dataset, WHOLE)
    assert noted(dataset, "each other's place")


def test_a_table_of_markers_in_the_place_of_the_sheet_is_a_question(save):
    data, sheet = save(data=MARKERS["in columns"], sheet=PATIENTS)
    swapped, as_given = answers(sheet, "swapped files", samples=data, outcome="outcome")
    assert_holds(swapped, WHOLE)
    assert as_given.features.names == ["age"]
    assert read(sheet, samples=data, outcome="outcome", covariate="g1").features.names == ["age"]


@pytest.mark.parametrize("order", [1, -1])
def test_a_matrix_and_its_sheet_may_both_be_given_as_data(save, order):
    files = save(data=MARKERS["in rows"].rename(columns={"gene": "x"}), sheet=PATIENTS)[::order]
    assert survey(files)["samples"] == 40
    assert_holds(read(files, outcome="outcome"), WHOLE.merge(PATIENTS))


@pytest.mark.parametrize("corner", ["gene_id", "", "ID", "#OTU ID"])
def test_counts_alone_are_not_read_sideways(save, corner):
    rng = np.random.default_rng(0)
    counts = pd.DataFrame(rng.poisson(np.exp(rng.normal(3, 2, (300, 1))), (300, 12))).add_prefix(
        "S"
    )
    counts.insert(0, corner, [f"G{row}" for row in range(300)])
    found = survey(*save(counts=counts))
    assert (found["samples"], found["columns"], found["candidates"]) == (12, 300, {})
    assert "sample sheet" in found["notes"][-1]
    with pytest.raises(InputError, match="sample sheet"):
        read(*save(counts=counts), outcome="group")


@pytest.mark.parametrize("corner", ["sample", "", "ID", "name"])
def test_a_tall_table_of_samples_is_not_turned(save, corner):
    frame = table(rows=300).drop(columns="outcome").rename(columns={"sample": corner})
    assert survey(*save(data=frame))["samples"] == 300


@pytest.mark.parametrize(
    ("times", "expected"),
    [
        (["OS_months", "PFS_months"], {"OS_event": "OS_months", "PFS_event": "PFS_months"}),
        (["OS_months", "age_years"], {"OS_event": "OS_months", "PFS_event": None}),
        (["months", "age_years"], {"status": "months"}),
        (["futime", "day"], {"status": "futime"}),
        (["start", "stop", "year"], {"event": "stop"}),
    ],
)
def test_an_event_is_paired_only_with_its_own_time(times, expected):
    frame = table().assign(**dict.fromkeys(times, np.arange(40) % 29 + 1.5))
    assert survey(frame.assign(**dict.fromkeys(expected, [0, 1] * 20)))["events"] == expected


def test_a_status_of_cases_and_controls_is_no_event():
    frame = table().assign(status=["case", "control"] * 20, months=np.arange(40) + 1.5)
    assert survey(frame)["events"] == {}

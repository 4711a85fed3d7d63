import numpy as np
import pytest
from data.reading_support import cells, noted, read_text, table_with

from panelist.errors import InputError

ROWS = range(24)
SHUFFLED = np.random.default_rng(0).permutation(24).tolist()


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("n", [row + 1 for row in ROWS]),
        ("run order", SHUFFLED),
        ("lab_id", [1000 + 37 * row for row in SHUFFLED]),
        ("tube", [f"T-{row}" for row in SHUFFLED]),
        ("drawn", [f"2021-03-0{row % 3 + 1}" for row in ROWS]),
        ("drawn", [f"{row % 3 + 1} Jan 2024" for row in ROWS]),
        ("visit_date", [44000 + row % 5 for row in ROWS]),
        ("history", [f"seen on ward {row} twice" for row in ROWS]),
        ("Comments", ["clotted", "late"] + [""] * 22),
        ("Study site", ["a", "b", "c"] * 8),
        ("batch_no", [1, 2, 3] * 8),
    ],
)
def test_bookkeeping_is_no_feature_unless_kept(tmp_path, name, values):
    dataset = read_text(tmp_path, table_with({name: values}))
    assert dataset.features.names == ["marker"]
    assert noted(dataset, repr(name))
    assert read_text(tmp_path, table_with({name: values}), keep=name).features.names == [
        "marker",
        name,
    ]


@pytest.mark.parametrize(
    "ids", [[f"{7 * row:04}" for row in SHUFFLED], [str(900 + 31 * row) for row in ROWS]]
)
def test_serial_numbers_in_the_first_column_are_ids(tmp_path, ids):
    dataset = read_text(tmp_path, table_with({"sample": ids}).replace("sample", "tube"))
    assert (dataset.samples, dataset.features.names) == (ids, ["marker"])


def test_measurements_with_such_names_are_features(tmp_path):
    columns = {
        "ace_id": ["II", "ID", "DD"] * 8,
        "platelets": [150 + 9 * row for row in SHUFFLED],
        "binding_site": [row / 7 for row in SHUFFLED],
        "patient_age": [40, 50, 60] * 8,
    }
    assert read_text(tmp_path, table_with(columns)).features.names == ["marker", *columns]


def test_columns_after_one_that_is_left_out_keep_their_values_and_levels(tmp_path):
    columns = {"n": list(ROWS), "rs1": ["AA", "AG", "GG"] * 8, "x": [0.5, 1.5, 2.5] * 8}
    features = read_text(tmp_path, table_with(columns)).features
    assert cells(features)["rs1"][:3] == ["A/A", "A/G", "G/G"]
    assert (cells(features)["x"], features.genotypes) == (columns["x"], {1})


@pytest.mark.parametrize(
    "copy", [["ill", "well"] * 12, [1, 0] * 12, ["ill", "well"] * 11 + ["", ""]]
)
def test_a_copy_of_the_outcome_stops_the_run_until_it_is_named(tmp_path, copy):
    text = table_with({"status": copy})
    with pytest.raises(InputError, match=r"(?s)one to one.*--exclude status.*--keep status"):
        read_text(tmp_path, text)
    assert read_text(tmp_path, text, exclude="status").features.names == ["marker"]
    assert read_text(tmp_path, text, keep="status").features.names == ["marker", "status"]


def test_a_copy_of_three_classes_stops_a_run_against_the_rest(tmp_path):
    text = table_with({"code": ["b", "a", "c"] * 8}, ["x", "y", "z"] * 8)
    with pytest.raises(InputError, match="one to one"):
        read_text(tmp_path, text, positive="x", negative="rest")


def test_a_marker_that_separates_perfectly_gets_a_note(tmp_path):
    dataset = read_text(tmp_path, table_with({"x": [row / 100 + row % 2 for row in ROWS]}))
    assert noted(dataset, "perfectly", "'x'")


def test_a_confounder_that_predicts_the_outcome_stops_the_run_until_it_is_named(tmp_path):
    text = table_with({"Centre": ["a", "b", "c", "b"] * 9 + ["b", "a", "b", "c"]})
    with pytest.raises(InputError, match=r"(?s)--covariate.*--exclude.*--keep"):
        read_text(tmp_path, text)
    assert read_text(tmp_path, text, group="Centre").group_names == ["a", "b", "c"]
    assert read_text(tmp_path, text, covariate="Centre").covariates.names == ["Centre"]
    for option in ("group", "covariate", "exclude"):
        assert read_text(tmp_path, text, **{option: "Centre"}).features.names == ["marker"]
    assert "Centre" in read_text(tmp_path, text, keep="Centre").features.names


@pytest.mark.parametrize("name", ["sample", "subject", "Patient ID"])
def test_repeated_ids_or_subjects_become_the_group(tmp_path, name):
    dataset = read_text(tmp_path, table_with({name: ["007", "7", "8", "007", "7", "9"]}))
    assert dataset.groups.tolist() == [0, 1, 2, 0, 1, 3]
    assert dataset.group_names == ["007", "7", "8", "9"]
    assert dataset.features.names == ["marker"]


def test_a_subject_seen_at_two_sites_ties_them(tmp_path):
    columns = {"subject": list("pqrstp"), "site": list("aabbcc")}
    assert read_text(tmp_path, table_with(columns), group="site").groups.tolist() == [
        0,
        0,
        1,
        1,
        0,
        0,
    ]


def test_visit_suffixes_group_as_a_pattern_does(tmp_path):
    text = table_with({"sample": ["A_V1", "A_V2", "B_V1", "B_V2", "C_V1", "D"]})
    for options in ({}, {"group_pattern": r"(.+)_V\d+$", "independent": True}):
        grouped = read_text(tmp_path, text, **options)
        assert (grouped.groups.tolist(), grouped.group_names) == ([0, 0, 1, 1, 2, 3], list("ABCD"))
    assert read_text(tmp_path, text, independent=True).group is None


def test_identical_rows_share_a_group(tmp_path):
    values = np.random.default_rng(0).normal(size=(3, 12)).round(2)
    values[:, 7] = values[:, 2]
    dataset = read_text(tmp_path, table_with(dict(zip(["marker", "b", "c"], values, strict=True))))
    assert dataset.groups[7] == dataset.groups[2]
    assert len(dataset.group_names) == 11


def test_equal_rows_of_a_few_discrete_columns_are_different_subjects(tmp_path):
    values = np.random.default_rng(0).integers(3, size=(4, 60))
    dataset = read_text(tmp_path, table_with(dict(zip(["marker", *"bcd"], values, strict=True))))
    assert (dataset.group, len(dataset.group_names)) == (None, 60)


def test_a_later_block_takes_what_is_left(tmp_path):
    text = table_with({"rs1": ["AA", "AG", "GG"] * 2, "rs2": ["CC", "CT", "CT"] * 2})
    blocks = read_text(tmp_path, text, block=["genetic=rs*", "clinical=*"]).blocks
    assert {name: each.tolist() for name, each in blocks.items()} == {
        "genetic": [1, 2],
        "clinical": [0],
    }


@pytest.mark.parametrize("name", ["site", "CollectionSite", "runBatch", "PlateID", "study_center"])
def test_a_confounder_that_does_not_predict_is_still_no_feature(tmp_path, name):
    dataset = read_text(tmp_path, table_with({name: [1, 1, 2, 2] * 6, "parasite": [3, 5, 8] * 8}))
    assert dataset.features.names == ["marker", "parasite"]
    assert noted(dataset, repr(name), "no feature") or dataset.cohort == name

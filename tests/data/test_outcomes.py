import pytest
from data.reading_support import noted, read_text, table_with

from panelist.errors import InputError

THREE = table_with({}, ["GC", "HE", "QC", "BN", "GC", "HE", "", "NA", "BN"])


@pytest.mark.parametrize(
    ("positive", "negative"),
    [
        ("1", "0"),
        ("1", "-1"),
        ("yes", "no"),
        ("TRUE", "FALSE"),
        ("case", "control"),
        ("AD", "healthy"),
        ("relapse", "non-relapse"),
        ("responder", "nonresponder"),
        ("Liver Tumor", "Liver Non-Tumor"),
        ("ER+", "ER-"),
        ("1:DECEASED", "0:LIVING"),
        ("1:Recurred/Progressed", "0:DiseaseFree"),
        ("1:PROGRESSION", "0:CENSORED"),
        ("1:DEAD WITH TUMOR", "0:ALIVE OR DEAD TUMOR FREE"),
        ("1 = Sepsis", "0 = SIRS"),
        ("Sepsis (1)", "SIRS (0)"),
        ("DECEASED", "LIVING"),
        ("Recurred/Progressed", "Disease Free"),
        ("WITH TUMOR", "TUMOR FREE"),
    ],
)
def test_the_label_shows_the_positive_class_even_if_it_is_the_commoner(
    tmp_path, positive, negative
):
    dataset = read_text(tmp_path, table_with({}, [positive, negative, positive]))
    assert (dataset.positive, dataset.y.tolist()) == (positive, [1, 0, 1])
    assert noted(dataset, "positive class", positive)


def test_otherwise_the_rarer_class_is_positive_unless_one_is_named(tmp_path):
    text = table_with({}, ["AML", "ALL", "AML"])
    assert read_text(tmp_path, text).positive == "ALL"
    assert read_text(tmp_path, text, positive="aml").positive == "AML"
    assert read_text(tmp_path, text, negative="ALL").positive == "AML"


@pytest.mark.parametrize("options", [{}, {"positive": "GC"}, {"negative": "HE"}])
def test_more_than_two_classes_are_listed_until_both_are_named(tmp_path, options):
    with pytest.raises(InputError, match=r"3 classes.*'BN' \(2\).*--positive and --negative"):
        read_text(tmp_path, THREE, **options)


@pytest.mark.parametrize(
    ("negative", "kept"),
    [("HE", [1, 2, 5, 6]), ("HE,BN", [1, 2, 4, 5, 6, 9]), ("rest", [1, 2, 4, 5, 6, 9])],
)
def test_rows_outside_the_named_classes_are_left_out_and_counted(tmp_path, negative, kept):
    dataset = read_text(tmp_path, THREE, positive="GC", negative=negative)
    assert dataset.samples == [f"S{row}" for row in kept]
    assert dataset.y.tolist() == [row in (1, 5) for row in kept]
    assert dataset.reading["rows_left_out"] == 9 - len(kept)
    assert noted(dataset, "without an outcome", "'S7', 'S8'")


@pytest.mark.parametrize(
    ("positive", "negative", "message"),
    [("GX", "HE", "no label 'GX'"), ("GC", "gc", "different"), ("rest", "rest", "different")],
)
def test_classes_that_cannot_be_are_refused(tmp_path, positive, negative, message):
    with pytest.raises(InputError, match=message):
        read_text(tmp_path, THREE, positive=positive, negative=negative)


@pytest.mark.parametrize(
    ("split", "threshold", "y"), [("median", 3, [0, 1, 0, 1, 0]), ("7.5", 7.5, [0, 1, 0, 0, 0])]
)
def test_a_number_is_split_and_is_no_feature(tmp_path, split, threshold, y):
    dataset = read_text(tmp_path, table_with({}, ["<2", 9, 3, "NA", 7.5, 2]), split=split)
    assert (dataset.y.tolist(), dataset.reading["split"]) == (y, threshold)
    assert dataset.measured_outcome.tolist() == [1, 9, 3, 7.5, 2]
    assert (dataset.positive, dataset.features.names) == ("high", ["marker"])


def test_a_split_is_offered_for_numbers_and_refused_for_words(tmp_path):
    with pytest.raises(InputError, match="--split median"):
        read_text(tmp_path, table_with({}, [1.5, 2.5, 3.5]))
    with pytest.raises(InputError, match="does not hold numbers"):
        read_text(tmp_path, THREE, split="median")

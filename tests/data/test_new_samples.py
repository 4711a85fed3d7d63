from dataclasses import replace

import pytest
from data.reading_support import CLEAN, EXPECTED, cells, noted, read_text, written

from panelist.data.reading.new.samples import Design, read_new
from panelist.errors import InputError

CLASSES = ("control", "case")


@pytest.fixture
def new(tmp_path):
    features = read_text(tmp_path, CLEAN).features.take([3, 0, 2])
    wanted = replace(features, values=features.values[:, :0])
    return lambda text, **options: read_new(written(tmp_path, text, "new.csv"), wanted, **options)


def test_the_training_table_gives_the_same_values_in_the_order_asked(new):
    samples = new(CLEAN)
    assert list(cells(samples.columns).items()) == [
        (name, EXPECTED[2][name]) for name in ("ward", "age", "rs1")
    ]
    assert (samples.samples, samples.has_outcome.any()) == (EXPECTED[0], False)


@pytest.mark.parametrize(
    ("text", "sample"),
    [
        ("rs1,age,ward\nGA,1,west\n", "row 1"),
        ("age;tube;ward;rs1\n1,0;007;West;A/G\n", "007"),
        ("sample,RS1,Age,Ward\n007,AG,1,West\n", "007"),
        ("marker,007\nage,1\nrs1,AG\nward,West\n", "007"),
    ],
)
def test_a_single_sample_is_read_in_any_order_and_orientation(new, text, sample):
    samples = new(text, id="tube" if "tube" in text else None)
    assert cells(samples.columns) == {"ward": ["West"], "age": [1], "rs1": ["A/G"]}
    assert samples.samples == [sample]


def test_a_row_of_gaps_is_still_a_row(new):
    assert new("sample,rs1,age,ward\na,AG,1,West\nb,,,\na,AG,1,West\n").samples == ["a", "b", "a"]


def test_absent_columns_are_named_unless_they_are_optional(new):
    with pytest.raises(InputError, match=r"new\.csv lacks.*'ward', 'rs1'"):
        new("age\n50\n")
    assert cells(new("age\n50\n", optional=["ward", "rs1"]).columns) == {
        "ward": [None],
        "age": [50],
        "rs1": [None],
    }


def test_unseen_levels_become_gaps_with_a_note(new):
    samples = new("rs1,age,ward\nID,1,Ost\n")
    assert cells(samples.columns) == {"ward": [None], "age": [1], "rs1": [None]}
    assert noted(samples, "'Ost'")
    assert noted(samples, "'D/I'")


@pytest.mark.parametrize(
    ("row", "message"), [("AG,old,West", "'old' in 'age'"), ("2,50,West", "which allele")]
)
def test_a_column_of_another_kind_is_refused(new, row, message):
    with pytest.raises(InputError, match=message):
        new(f"rs1,age,ward\n{row}\n")


@pytest.mark.parametrize(
    ("labels", "options", "y"),
    [
        (["Case", "case", "NA"], {}, [1, 1, None]),
        (["control", "QC", "case"], {}, [0, None, 1]),
        (["control", "QC", "case"], {"design": Design("binary", ("rest", "case"))}, [0, None, 1]),
        (["control", "polyp", "case"], {"design": Design("binary", ("rest", "case"))}, [0, 0, 1]),
        (["BN", "HE", "GC"], {"design": Design("binary", ("HE, BN", "GC"))}, [0, 0, 1]),
        (["ill", "well", "ill"], {"positive": "ill"}, [1, 0, 1]),
        (["ill", "well", "QC"], {"positive": "ill", "negative": "well"}, [1, 0, None]),
        ([20, 31, ""], {"design": Design("binary", ("low", "high")), "split": 25}, [0, 1, None]),
        ([20, 31, ""], {"design": Design("binary", ("high", "low")), "split": 25}, [1, 0, None]),
    ],
)
def test_outcomes_map_onto_the_classes_of_the_model(new, labels, options, y):
    text = "rs1,age,ward,result\n" + "".join(f"AG,1,West,{label}\n" for label in labels)
    samples = new(text, outcome="result", **{"design": Design("binary", CLASSES)} | options)
    assert samples.has_outcome.tolist() == [each is not None for each in y]
    assert samples.y.tolist() == [each or 0 for each in y]


def test_labels_that_the_model_does_not_know_are_refused(new):
    with pytest.raises(InputError, match="--positive and --negative"):
        new(CLEAN.replace("control", "well"), outcome="outcome", design=Design("binary", CLASSES))

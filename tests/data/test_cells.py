import math

import pytest
from data.reading_support import cells, noted, read_text, table_with

from panelist.errors import InputError

NUMBERS = [2.5, 7.25, 1.5, 0.75, 3.5]


def column(tmp_path, values, name="x", **options):
    dataset = read_text(tmp_path, table_with({name: values}), **options)
    return dataset, cells(dataset.features).get(name)


@pytest.mark.parametrize("gap", ["", "NA", "n/a", ".", "NaN", "#DIV/0!", "#N/A", "-", "NULL", "?"])
def test_the_usual_marks_are_gaps(tmp_path, gap):
    assert column(tmp_path, [*NUMBERS, gap])[1] == [*NUMBERS, None]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("<0.1", 0.05),
        ("< 4", 2),
        ("<4 mg/L", 2),
        ("≤0,2", 0.1),
        (">1000", 1100),
        ("<-2", -3),
        ("<LOD", -math.inf),
        ("BLQ", -math.inf),
        (">ULOQ", math.inf),
        ("<0", -math.inf),
        ("Inf", math.inf),
        ("-inf", -math.inf),
    ],
)
def test_values_beyond_a_limit_are_low_or_high_and_reported(tmp_path, text, value):
    dataset, values = column(tmp_path, [*NUMBERS, text])
    assert values == [*NUMBERS, value]
    assert noted(dataset, repr(text), "line 7")


def test_a_stray_word_is_a_gap_reported_with_its_cell(tmp_path):
    dataset, values = column(tmp_path, [*NUMBERS, "haemolysed"])
    assert values == [*NUMBERS, None]
    assert noted(dataset, "'haemolysed' in 'x'", "line 7", "'S6'")


def test_a_word_in_most_rows_does_not_make_measurements_categories(tmp_path):
    numbers = [row / 4 + 0.1 for row in range(8)]
    assert column(tmp_path, numbers + ["not run"] * 12)[1] == numbers + [None] * 12


@pytest.mark.parametrize(
    "levels",
    [
        ["<50", "50-60", ">60"],
        ["below median", "above median", "below median"],
        ["-", "+", "++"],
        ["none", "mild", "severe"],
        ["AD", "CD", "AI"],
        ["1", "2a", "2b"],
        ["*1", "*2", "*17"],
        ["120/80", "130/85", "90/60"],
    ],
)
def test_levels_that_resemble_something_else_stay_levels(tmp_path, levels):
    dataset, values = column(tmp_path, levels * 4)
    assert values == levels * 4
    assert not dataset.features.genotypes


def test_levels_that_differ_in_case_or_spaces_are_one(tmp_path):
    dataset, values = column(tmp_path, ["ex smoker", "Ex  Smoker", "never", "ex smoker", "never"])
    assert values == ["ex smoker", "ex smoker", "never", "ex smoker", "never"]
    assert noted(dataset, "merged", "line 3")


@pytest.mark.parametrize(
    "spellings",
    [
        {"AG": "A/G", "GA": "A/G", "A/G": "A/G", "g|a": "A/G", "A G": "A/G", "AA": "A/A"},
        {"ID": "D/I", "DD": "D/D", "II": "I/I", "NN": None, "XX": None, "Und": None},
        {"4G5G": "4G/5G", "5G5G": "5G/5G", "5G/4G": "4G/5G"},
        {"-9, +9": "+9/-9", "+9, +9": "+9/+9", "xx": None},
        {"E3E4": "E3/E4", "e4/e3": "E3/E4", "ε3/ε3": "E3/E3"},
        {"AA": "A/A", "Aa": "A/a", "aa": "a/a"},
    ],
)
def test_genotypes_get_one_spelling(tmp_path, spellings):
    dataset, values = column(tmp_path, list(spellings) * 3, keep="x")
    assert values == list(spellings.values()) * 3
    assert dataset.features.genotypes == {1}


def test_a_column_with_both_decimal_marks_stops_at_an_ambiguous_cell(tmp_path):
    with pytest.raises(InputError, match=r"'1,234' in 'x' \(line 8"):
        column(tmp_path, [*NUMBERS, "2,5", "1,234"])


def test_duplicate_names_are_kept_apart_and_dates_are_not_guessed_back(tmp_path):
    text = "outcome,A,A,A (2),2-Sep,1-Mar\ncase,1,2,3,4,5\ncontrol,6,7,8,9,1\ncase,7,8,9,10,0\n"
    dataset = read_text(tmp_path, text)
    assert dataset.features.names == ["A", "A (3)", "A (2)", "2-Sep", "1-Mar"]
    assert dataset.features.values[:, 0].tolist() == [1, 2, 3, 4, 5]
    assert noted(dataset, "Duplicate", "'A (3)'")
    assert noted(dataset, "Excel", "'2-Sep', '1-Mar'")
    assert read_text(tmp_path, text, exclude="A").features.names == ["A (2)", "2-Sep", "1-Mar"]


def test_names_that_merely_start_like_a_month_are_no_dates(tmp_path):
    dataset = read_text(tmp_path, table_with({"1-Octanol": NUMBERS, "marker 12": NUMBERS}))
    assert not noted(dataset, "Excel")


def test_empty_and_constant_columns_stay(tmp_path):
    dataset = read_text(tmp_path, table_with({"empty": [""] * 4, "flat": [3] * 4}))
    assert dataset.features.names == ["marker", "empty", "flat"]
    assert dataset.features.values.flags.c_contiguous


def test_an_exact_name_matches_itself_and_not_what_it_would_as_a_glob(tmp_path):
    text = table_with({"Na[+]": NUMBERS, "Na+": NUMBERS})
    assert read_text(tmp_path, text, exclude="Na[+]").features.names == ["marker", "Na+"]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("*12.3", 12.3),
        ("12.3*", 12.3),
        ("*12", 12),
        ("*12,3", 12.3),
        ("(1.5)", -1.5),
        ("(1,234.5)", -1234.5),
        ("***", None),
        ("(see note)", None),
    ],
)
def test_starred_and_bracketed_numbers(tmp_path, text, value):
    assert column(tmp_path, NUMBERS + [text] * 7)[1] == NUMBERS + [value] * 7


@pytest.mark.parametrize(
    "gap", ["[Not Available]", "[Not Applicable]", "[Unknown]", "not reported"]
)
def test_a_registrys_words_for_a_gap_are_no_level(tmp_path, gap):
    assert column(tmp_path, ["low", "high", gap] * 2)[1] == ["low", "high", None] * 2


@pytest.mark.parametrize("numbers", [[0, 1, 0], [1, 2, 3], [2.5, 2.5, 2.5], [0.5, 1.5, 4]])
def test_a_frequent_word_leaves_few_numbers_numbers(tmp_path, numbers):
    assert column(tmp_path, numbers + ["not done"] * 9)[1] == numbers + [None] * 9


@pytest.mark.parametrize(
    "levels",
    [["1", "2", "3a"], ["0", "mild", "severe"], ["0", "1", "2 or more"], ["0", "0", "raised"]],
)
def test_levels_of_which_some_are_numbers_stay_levels(tmp_path, levels):
    assert column(tmp_path, levels * 6)[1] == levels * 6


CYCLES = [24.1, 31.7, 28.2, 35.9]


@pytest.mark.parametrize(
    ("name", "numbers", "word", "value"),
    [
        ("x", CYCLES, "Undetermined", math.inf),
        ("x", CYCLES, "No Ct", math.inf),
        ("delta Ct", [-2.5, 1.5, 3, 0.5], "UNDETERMINED", math.inf),
        ("IL6_Cq", CYCLES, "not detected", math.inf),
        ("x", CYCLES, "not detected", -math.inf),
        ("x", [140.5, 88, 230, 61], "Undetermined", None),
    ],
)
def test_no_amplification_is_high_among_cycles_only(tmp_path, name, numbers, word, value):
    assert column(tmp_path, numbers + [word] * 8, name)[1] == numbers + [value] * 8


AGES = [34, 71, 45, 58, 62, 29, 80, 51]


@pytest.mark.parametrize(
    ("values", "code"),
    [
        (AGES, 999),
        (AGES, -99),
        (AGES, -9),
        (AGES, "999,9"),
        ([0, 0, 1, 1] * 2, 99),
        (NUMBERS, -999),
    ],
)
def test_a_code_that_recurs_far_outside_its_column_is_a_gap(tmp_path, values, code):
    dataset, found = column(tmp_path, [*values, code, code])
    assert found == [*values, None, None]
    assert noted(dataset, "Codes", repr(str(code)))


@pytest.mark.parametrize(
    "values",
    [
        [*AGES, 999],
        [*AGES, 99, 99],
        [*AGES, 1000, 1000],
        [150, 410, 220, 305, 95, 520, 999, 999],  # platelets
        [2, 5, 9, 4, 14, 40, 3, 210, 999, 999],  # skewed
        [120, 480, 730, 905, 310, 999, 999, 999],  # saturated
        [-40, 12, -75, 30, 5, -99, -99],
        [0, 0, 0, 0, 0, 0, 99, 99],
    ],
)
def test_real_extremes_are_no_codes(tmp_path, values):
    assert column(tmp_path, values)[1] == values


def test_a_lone_code_is_a_gap_where_another_column_has_it_too(tmp_path):
    platelets = [150, 410, 220, 305, 95, 520, 260, 180, 330, 999]
    text = table_with({"a": [*AGES, 999, 999], "b": [999, *AGES, 40], "c": platelets})
    found = cells(read_text(tmp_path, text).features)
    assert (found["b"][0], found["c"]) == (None, platelets)


def test_minus_nine_is_a_value_in_a_table_of_such_numbers(tmp_path):
    others = {f"g{at}": [-8, -10, at, 3, -10, -8, 7, 1, -at, 5] for at in range(6)}
    dataset = read_text(tmp_path, table_with(others | {"x": [*AGES, -9, -9]}))
    assert cells(dataset.features)["x"][-2:] == [-9, -9]

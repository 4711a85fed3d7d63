import pytest

from panelist.options.study import OPTIONS
from panelist.web.forms import STUDY_FIELDS, answered
from panelist.web.uploads import safe_name
from panelist.web.wording import without_flags


def test_the_form_has_every_option_of_run_but_those_that_name_a_place():
    of_run = {name for name, each in OPTIONS.items() if "run" in each.commands}
    assert of_run - STUDY_FIELDS.keys() == {"samples", "config", "scheduler", "overwrite"}


def test_an_answer_adds_to_lists_and_takes_options_away():
    given = {"exclude": ["a"], "split": "median", "outcome": "days"}
    answer = {"exclude": ["a", "b"], "split": None, "outcome": "died", "header": 2}
    expected = {"exclude": ["a", "b"], "outcome": "died", "header": "2"}
    assert answered(given, answer, STUDY_FIELDS) == expected


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("Leave --group-pattern out.", "Leave “Group in the id” out."),
        (
            "Give --split median or --split NUMBER.",
            "Use “Cut the outcome at: median” or “Cut the outcome at”.",
        ),
        ("--exclude '--keep' matches nothing", "The role “Leave out” '--keep' matches nothing"),
        ("If not, give --rescale.", "If not, tick “Another platform or batch”."),
        ("'a--id' is constant; use --make-bed.", "'a--id' is constant; use --make-bed."),
    ],
)
def test_our_flags_become_labels_and_other_text_stays(message, shown):
    assert without_flags(message) == shown


@pytest.mark.parametrize(
    ("name", "kept"),
    [("Łódź 2.csv", "Łódź 2.csv"), ("../a<b>", "_._a_b_"), ("NUL.csv", "_NUL.csv"), ("", "_")],
)
def test_a_files_name_is_kept_as_far_as_every_system_allows(name, kept):
    assert safe_name(name) == kept

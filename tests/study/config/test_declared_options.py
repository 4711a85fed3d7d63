"""What follows from an option's declaration."""

import json
from dataclasses import dataclass, replace

import numpy as np
import pytest

from panelist.data.reading.options import DataOptions
from panelist.errors import InputError
from panelist.options.declaration import FromOne, declared, option
from panelist.options.study import OPTIONS, PIPELINE_OPTIONS, STUDY_OPTIONS
from panelist.study.config.resolve import resolve
from panelist.study.config.settings import Pipeline, Settings, not_extended


@dataclass(frozen=True)
class Later:
    depth: FromOne = option("Depth", "N", "Declared after the study ran.", 3)  # noqa: RUF009


@pytest.mark.parametrize("five", [5, "5", " 5", "5.0", 5.0, np.int32(5), np.float32(5)])
def test_the_spellings_of_a_whole_number(five):
    for value in (OPTIONS["size"].check(five), DataOptions(header=five).header):
        assert (value, type(value)) == (5, int)


def test_a_count_beyond_all_reason_is_refused():
    with pytest.raises(InputError, match="--size must be"):
        OPTIONS["size"].check(1e30)


def test_other_spellings():
    assert OPTIONS["threshold"].check(".25") == 0.25
    assert repr(OPTIONS["max_gaps"].check(1)) == "1.0"
    assert OPTIONS["seed"].check(2**70 + 1) == 2**70 + 1
    given = DataOptions.of(id=7, split="2", keep="a", positive=[1, 2], separator="tab", gap=None)
    assert given.given() == {
        "positive": "1,2",
        "split": 2.0,
        "id": "7",
        "keep": ["a"],
        "separator": "\t",
    }


@pytest.mark.parametrize("name", ["size", "folds", "max_gaps", "split", "protocol", "threshold"])
@pytest.mark.parametrize("value", [True, "", "nan", float("inf"), [5], np.array([2, 3])])
def test_what_is_no_number_is_refused_by_name(name, value):
    with pytest.raises(InputError, match=f"{OPTIONS[name].flag} must be"):
        OPTIONS[name].check(value)


def test_labels_suit_a_form():
    labels = [each.label for each in OPTIONS.values()]
    assert len(set(labels)) == len(labels)
    assert [label for label in labels if "--" in label or not 0 < len(label) < 30] == []


def test_the_key_holds_what_decides_a_fit_and_nothing_else():
    def key(**options):
        return json.dumps(Settings(**options).fitting_key(), sort_keys=True)

    costs = [{"cost": {"a*": 1.0, "*": 2.0}}, {"cost": {"*": 2.0, "a*": 1.0}}]
    assert len({key(**each) for each in [{}, {"seed": 1}, {"max_gaps": 0.0}, *costs]}) == 5
    assert key(repeats=9, permutations=9, prevalence=0.1, favourite="x", each_block=True) == key()


def test_a_new_study_option_counts_only_away_from_its_default(monkeypatch):
    before = resolve({"selector": ["auc"]})
    document, key = before.document(), before.fitting_key()

    @dataclass(frozen=True)
    class Extended(Later, Settings):
        pass

    monkeypatch.setitem(STUDY_OPTIONS, "depth", declared(Later)["depth"])
    same = Extended(**vars(before))
    assert (same.fitting_key(), [*not_extended(same.document(), document)]) == (key, [])
    other = replace(same, depth=4)
    assert other.fitting_key() != key
    assert [*not_extended(other.document(), document)] == ["depth"]


def test_a_new_pipeline_option_counts_only_away_from_its_default(monkeypatch):
    (before,) = resolve({"selector": ["auc"]}).pipelines
    table = before.table()

    @dataclass(frozen=True)
    class Extended(Later, Pipeline):
        pass

    monkeypatch.setitem(PIPELINE_OPTIONS, "depth", declared(Later)["depth"])
    same = Extended(**vars(before))
    other = replace(same, depth=4)
    assert (same.table(), other.table()) == (table, table | {"depth": 4})
    assert other.selection != same.selection


@pytest.mark.parametrize(
    ("change", "at_fault"),
    [({"repeats": 6, "prevalence": 0.1}, []), ({"repeats": 4, "folds": 11}, ["folds", "repeats"])],
)
def test_what_may_differ_in_a_folder(change, at_fault):
    assert [*not_extended(Settings(**change).document(), Settings().document())] == at_fault

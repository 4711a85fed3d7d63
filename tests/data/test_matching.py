"""Ids and feature names that two files spell differently."""

from pathlib import Path

import pytest
from data.reading_support import cells, noted, read_text, written

from panelist.data.read import read
from panelist.data.reading.layout.matching import match_names
from panelist.data.reading.new.samples import read_new
from panelist.errors import InputError

NUMBERS = range(1, 13)
CASES = [int(number % 3 == 0) for number in NUMBERS]


def spelled(form):
    return [form.format(number, 13 - number) for number in NUMBERS]


def join(folder, ids, sheet_ids, header="sample", **options):
    data = "sample,x\n" + "".join(f"{name},{at * 37 % 11}.5\n" for at, name in enumerate(ids))
    rows = [f"{name},{case}\n" for name, case in zip(sheet_ids, CASES, strict=True)]
    sheet = written(folder, f"{header},outcome\n" + "".join(reversed(rows)), "sheet.csv")
    return read_text(folder, data, samples=sheet, **options)


@pytest.mark.parametrize("swapped", [False, True])
@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("X{}.a", "{}-a"),
        ("pt_{}", "PT-{}"),
        ("{:03}", "{}"),
        ("S{:02}", "S{}"),
        ("/data/run1/S{}.sorted.bam", "S{}"),
        (r"D:\2021\{}_Slot1.d", "{}"),
        ("/runs/S{}.raw", "S{}.mzML"),
        ("LFQ intensity S{}", "S{}"),
        ("S{}.mzML Peak area", "S{}.mzML"),
        ("TCGA.AB.{0:04}.01A.{1}R", "TCGA-AB-{:04}"),
    ],
)
def test_ids_are_joined_under_one_rewrite_that_is_shown(tmp_path, one, other, swapped):
    ids, sheet_ids = map(spelled, (other, one) if swapped else (one, other))
    dataset = join(tmp_path, ids, sheet_ids)
    assert (dataset.samples, dataset.y.tolist()) == (ids, CASES)
    assert noted(dataset, "were joined", f"{ids[0]!r} is {sheet_ids[0]!r}")


@pytest.mark.parametrize(
    ("one", "other", "header"),
    [
        ("S{}_S{}_L001", "S{}", "sample"),  # the sequencer's own numbers are as good a match
        ("case{}", "ctrl{}", "sample"),
        ("S{}00", "S{}", "sample"),
        ("S{}", "{}", "order"),
    ],
)
def test_doubtful_pairs_are_shown_and_not_joined(tmp_path, one, other, header):
    with pytest.raises(InputError, match="The nearest pairs are"):
        join(tmp_path, spelled(one), spelled(other), header)


def test_several_samples_of_one_row_are_joined_only_as_a_group(tmp_path):
    ids, patients = spelled("P{}-01A") + spelled("P{}-11A"), spelled("P{}")
    with pytest.raises(InputError, match=r"(?s)'P1' in sheet\.csv fits several.*--group '?patient"):
        join(tmp_path, ids, patients, "patient")
    dataset = join(tmp_path, ids, patients, "patient", group="patient")
    assert dataset.y.tolist() == CASES * 2
    assert dataset.groups[:12].tolist() == dataset.groups[12:].tolist()


@pytest.mark.parametrize("agree", [True, False])
def test_replicates_are_joined_by_a_shared_key_if_their_outcomes_agree(tmp_path, agree):
    runs = [(tube, run) for tube in range(62, 68) for run in (1, 2)]
    data = "".join(f"{tube}_slot_{tube * 9 + run}.d,{tube * run % 7}.5\n" for tube, run in runs)
    rows = "".join(f"{t}_{run},{(t if agree else run) % 2},{t}\n" for t, run in runs)
    sheet = written(tmp_path, "name,outcome,tube\n" + rows, "sheet.csv")
    if agree:
        assert (
            read_text(tmp_path, "sample,x\n" + data, samples=sheet).y.tolist() == [0, 0, 1, 1] * 3
        )
    else:
        with pytest.raises(InputError, match="two different rows"):
            read_text(tmp_path, "sample,x\n" + data, samples=sheet)


@pytest.mark.parametrize(
    ("wanted", "present", "found"),
    [
        (["IL-6", "PC(34:1)"], ["il6", "pc_34_1"], ["il6", "pc_34_1"]),
        (["X3.OH"], ["3-OH"], ["3-OH"]),
        (["ENSG01.4"], ["ENSG01.7"], ["ENSG01.7"]),
        (["IL6", "CRP"], ["NPX_IL6", "NPX_CRP"], ["NPX_IL6", "NPX_CRP"]),
        (["IL6 (pg/ml)", "TNF (pg/ml)"], ["IL6", "TNF"], ["IL6", "TNF"]),
        (["IL6", "IL2"], ["IL6R", "IL2R"], []),
        (["CD4+"], ["CD4-", "CD4"], []),
        (["CD4-"], ["CD4.", "CD4..1"], []),
        (["PC 1:11"], ["PC 11:1"], []),
        (["IL6"], ["IL6_ratio", "age"], []),
        (["IL6", "CRP"], ["IL6_pre", "CRP_pre", "IL6_post", "CRP_post"], []),
        (["IL6", "CRP"], ["IL6", "IL6_flag", "CRP_flag"], []),
    ],
)
def test_a_feature_is_found_under_another_name_only_beyond_doubt(wanted, present, found):
    matches = match_names(wanted, present)
    assert [name for match in matches for name in match.pairs.values()] == found


def test_new_samples_that_went_through_r_are_read(tmp_path):
    folder = Path(__file__).with_name("files") / "predict-renamed"
    wanted = read(folder / "train.csv", outcome="group").features
    new = read_new(folder / "new.csv", wanted)
    assert [values[0] for values in cells(new.columns).values()] == [329, 491.8, 306.3, 632.2]
    assert noted(new, "'Cer(d18:1/16:0)' is 'Cer.d18.1.16.0.'")
    other = (folder / "new.csv").read_text().replace("PC.34.1.", "PC(34:2)")
    with pytest.raises(InputError, match=r"nearest pairs are 'PC\(34:1\)' and 'PC\(34:2\)'"):
        read_new(written(tmp_path, other), wanted)

"""Several files against the one table from which they were cut."""

import numpy as np
import pandas as pd
import pytest

from panelist.data.read import read
from panelist.data.survey import survey
from panelist.errors import InputError, Stop
from tests.data.reading_support import answers, assert_holds, table, turned, values


def test_stacking_keeps_the_shared_features_and_says_what_each_file_lost(save):
    north, south = table(1, columns=14), table(2, 30, "B").drop(columns="g3").assign(extra=1.5)
    files = save(north=north, south=south[south.columns[::-1]])
    dataset = read(files, outcome="outcome", by="cohort")
    assert_holds(dataset, pd.concat([north, south], join="inner"))
    assert dataset.reading["features_lost"] == {"north": 3, "south": 1}
    assert any(note.startswith("north.csv lost 3 of its 14") for note in dataset.notes)
    assert dataset.by[0].levels[0] == ("north", "south")
    assert dataset.by[0].values[0].tolist() == [0] * 40 + [1] * 30


def test_stacked_files_may_differ_in_orientation_decimal_mark_and_spelling(save, tmp_path):
    north, south, east = table(1), table(2, start="B"), table(3, start="C")
    *files, sheet = save(north=north, south=turned(south), sheet=south[["sample", "outcome"]])
    files.append(tmp_path / "east.csv")
    east.rename(columns=str.upper).to_csv(files[-1], sep=";", decimal=",", index=False)
    assert_holds(read(files, samples=sheet, outcome="outcome"), pd.concat([north, south, east]))


def test_files_of_one_name_go_by_their_folders(tmp_path):
    for seed, site in enumerate(("oslo", "lima")):
        (tmp_path / site).mkdir()
        table(seed, start=site).to_csv(tmp_path / site / "data.csv", index=False)
    dataset = read(sorted(tmp_path.glob("*/data.csv")), outcome="outcome")
    assert dataset.reading["features_lost"] == {"lima": 0, "oslo": 0}


@pytest.mark.parametrize("start", ["", "S", "patient_00"])
def test_ids_that_each_file_counts_from_one_are_different_people(save, start):
    north, south = (table(n, start=start).assign(patient=np.arange(40) // 2) for n in (1, 2))
    dataset = read(save(north=north, south=south), outcome="outcome")
    assert len(set(dataset.samples)) == 80
    assert dataset.groups.tolist() == (np.arange(80) // 2).tolist()


def test_files_without_ids_share_no_sample():
    dataset = read([table(n).drop(columns="sample") for n in (1, 2)], outcome="outcome")
    assert len(dataset.group_names) == 80


def test_a_registered_id_in_two_files_is_one_person(save):
    north, south = table(1, start="GSM7731"), table(2, start="GSM8842")
    south.loc[:2, ["sample", "outcome"]] = north.loc[:2, ["sample", "outcome"]]
    assert len(read(save(north=north, south=south), outcome="outcome").group_names) == 77


def test_the_same_ids_outcomes_and_features_are_a_question(save):
    first = table(1)
    files = save(serum=first, urine=table(2).assign(outcome=first["outcome"]))
    join, same, other = answers(files, "combine", outcome="outcome")
    assert {name: len(own) for name, own in join.blocks.items()} == {"serum": 12, "urine": 12}
    assert values(join)["g0 (serum)"].tolist() == first["g0"].tolist()
    assert (len(same.samples), len(same.group_names)) == (80, 40)
    assert (len(other.samples), len(other.group_names)) == (80, 80)


@pytest.mark.parametrize("names", [("north_sheet", "south_sheet"), ("p", "q")])
def test_each_file_gets_its_own_sheet_although_the_ids_repeat(save, names):
    north, south = table(1), table(2, 44)
    sheets = save(
        **{x: own[["sample", "outcome"]] for x, own in zip(names, (north, south), strict=False)}
    )
    files = save(north=turned(north), south=turned(south))
    whole = pd.concat([north, south])
    whole["sample"] = np.repeat(["north:", "south:"], [40, 44]) + whole["sample"]
    for order in (sheets, sheets[::-1]):
        assert_holds(read(files, samples=order, outcome="outcome"), whole)


def test_one_sheet_cannot_describe_two_people_by_one_id(save):
    *files, sheet = save(a=turned(table(1)), b=turned(table(2)), s=table(1)[["sample", "outcome"]])
    with pytest.raises(InputError, match="own sheet"):
        read(files, samples=sheet, outcome="outcome", combine="stack")
    assert len(answers(files, "combine", samples=sheet, outcome="outcome")) == 2


@pytest.mark.parametrize(
    ("usual", "other"),
    [
        (("control", "case"), ("0", "1")),
        (("normal", "tumor"), ("Healthy", "Cancer")),
        (("0", "1"), ("1", "2")),
    ],
)
def test_outcomes_in_other_words_are_a_question_whose_first_answer_is_the_likely(
    save, usual, other
):
    files = save(north=table(1, labels=usual), south=table(2, start="B", labels=other))
    with pytest.raises(Stop) as raised:
        read(files, outcome="outcome")
    assert raised.value.cause == "labels"
    dataset = read(files, **raised.value.choices[0].applied({"outcome": "outcome"}))
    assert_holds(dataset, pd.concat([table(1, labels=usual), table(2, start="B", labels=usual)]))


@pytest.mark.parametrize(
    ("usual", "other"),
    [
        (("no", "yes"), ("0", "1")),
        (("normal", "tumor"), ("Normal", "Tumour")),
        (("normal", "tumor"), ("N", "T")),
    ],
)
def test_evident_spellings_need_no_question(save, usual, other):
    files = save(north=table(1, labels=usual), south=table(2, start="B", labels=other))
    dataset = read(files, outcome="outcome")
    truth = pd.concat([table(n, labels=(0, 1)) for n in (1, 2)])["outcome"]
    assert dataset.y.tolist() == truth.tolist()


def test_categories_are_spelled_alike_or_asked_about(save):
    north = table(1).assign(sex=["female", "male"] * 20, site=["p", "p", "q", "q"] * 10)
    south = table(2, start="B").assign(sex=["F", "M"] * 20, site=["r", "r", "s", "s"] * 10)
    dataset = read(save(north=north, south=south), outcome="outcome")
    assert values(dataset)["sex"].tolist() == [0, 1] * 40
    files = save(north=north, south=south.assign(sex=[2, 1] * 20))
    first, second, _ = answers(files, "labels", outcome="outcome", covariate="sex")
    assert first.covariates.values[0].tolist() == [0, 1] * 20 + [1, 0] * 20
    assert second.covariates.values[0].tolist() == [0, 1] * 40


def test_times_in_other_units_are_a_question(save):
    months = np.arange(40) + 1
    north, south = (table(n, start=f"P{n}_", labels=(0, 1)) for n in (1, 2))
    files = save(north=north.assign(time=months), south=south.assign(time=30 * months))
    assert len(answers(files, "units", outcome="outcome", time="time")[0].samples) == 80


def test_a_file_that_lacks_the_outcome_is_named(save):
    files = save(north=table(1), south=table(2, start="B").rename(columns={"outcome": "dx"}))
    with pytest.raises(InputError, match=r"south\.csv has no column 'outcome'"):
        read(files, outcome="outcome")


def test_files_that_share_nothing_are_refused(save):
    with pytest.raises(InputError, match="neither joined"):
        read(save(a=table(1), b=table(2, start="Q7", stem="protein")), outcome="outcome")


@pytest.mark.parametrize("has_sheet", [False, True])
def test_joining_gives_each_file_its_block_assay_and_orientation(save, has_sheet):
    rng, genes = np.random.default_rng(0), table(1)
    means = np.exp(rng.normal(4, 2, 150)) * rng.uniform(0.5, 2, (40, 1))
    counts = pd.DataFrame(rng.poisson(means * rng.gamma(3, 1 / 3, means.shape))).add_prefix("OTU")
    counts = counts.astype(float).assign(sample=genes["sample"])
    *files, sheet = save(
        reads=turned(counts.sample(frac=1, random_state=1)),
        genes=genes.drop(columns=["outcome"] * has_sheet),
        sheet=genes[["sample", "outcome"]],
    )
    dataset = read(files, outcome="outcome", samples=sheet if has_sheet else None)
    assert_holds(dataset, genes.merge(counts))
    assays = {each.block: (each.holds, len(each.columns)) for each in dataset.assays}
    assert assays == {"reads": ("counts", 150), "genes": ("plain", 12)}


def test_joined_files_may_repeat_clinical_columns_and_rewrite_ids(save):
    one = table(1, columns=2).assign(age=np.arange(40) % 17 + 40.0)
    other = table(2, stem="p", columns=2).assign(outcome=one["outcome"], age=one["age"])
    files = save(one=one, other=other.assign(sample=other["sample"] + ".raw")[::-1])
    assert_holds(read(files, outcome="outcome"), one.merge(other))


def test_a_sheet_may_hold_each_assays_own_ids(save):
    one, other = table(1), table(2, start="run_", stem="p").sample(frac=1, random_state=0)
    sheet = one[["sample", "outcome"]].assign(run_id=other["sample"].to_numpy())
    *files, sheet = save(one=turned(one), other=turned(other), sheet=sheet)
    whole = one.merge(other.drop(columns="outcome").assign(sample=one["sample"].to_numpy()))
    assert_holds(read(files, samples=sheet, outcome="outcome"), whole)


def test_joined_files_that_disagree_on_an_outcome_are_refused(save):
    one = table(1)
    other = table(2, stem="p").assign(outcome=one["outcome"])
    other.loc[3, "outcome"] = "case" if one["outcome"][3] == "control" else "control"
    with pytest.raises(InputError, match=r"'A4' is .* in one\.csv, but"):
        read(save(one=one, other=other), outcome="outcome")


def test_two_assays_of_two_cohorts_are_joined_and_stacked(save):
    parts = {}
    for seed, site in enumerate(("north", "south")):
        parts[f"{site}_rna"] = table(seed, start=site)
        parts[f"{site}_ms"] = table(seed + 2, start=site, stem="p").drop(columns="outcome")
    files = save(**parts)
    dataset = read([*files[:2], *files[:1:-1]], outcome="outcome")
    wholes = [parts[f"{site}_rna"].merge(parts[f"{site}_ms"]) for site in ("north", "south")]
    assert_holds(dataset, pd.concat(wholes))
    assert [*dataset.blocks, *dataset.reading["features_lost"]] == ["rna", "ms", "north", "south"]


def test_every_sheet_counts(save):
    whole = table(1).assign(patient=[f"P{n // 2}" for n in range(40)])
    about = whole[["sample", "outcome", "patient"]]
    people = pd.DataFrame({"patient": about["patient"].unique(), "age": np.arange(20) % 7 + 50})
    data, *sheets = save(
        data=turned(whole.drop(columns="patient")), a=about[:25], b=about[25:], people=people[::-1]
    )
    dataset = read(data, samples=sheets, outcome="outcome", covariate="age")
    assert_holds(dataset, whole.drop(columns="patient"))
    assert dataset.covariates.values[0].tolist() == people["age"].repeat(2).tolist()
    assert dataset.options["samples"] == [*map(str, sheets)]
    assert "outcome" in survey(data, samples=sheets)["candidates"]
    with pytest.raises(InputError, match=r"No id in stranger\.csv"):
        read(data, samples=[*sheets, *save(stranger=table(start="Z_9"))], outcome="outcome")


@pytest.mark.parametrize("form", ["files", "named", "unnamed"])
def test_a_block_that_only_some_samples_have_is_a_question(save, form):
    genes, proteins = table(1, 100), table(2, 100, stem="prot_").drop(columns="outcome")[:46]
    whole = genes.merge(proteins, how="left")
    files = save(genes=genes, prot=proteins) if form == "files" else save(whole=whole)
    options = {"block": "prot=prot_*"} if form == "named" else {}
    shared, without = answers(files, "partial block", outcome="outcome", **options)
    assert_holds(shared, whole[:46])
    assert len(shared.blocks["prot"]) == 12
    assert_holds(without, genes)


def test_scattered_gaps_are_no_block():
    frame = table(1, 100, columns=60)
    is_gap = np.random.default_rng(0).random((100, 30)) < 0.6
    frame.iloc[:, 2:32] = frame.iloc[:, 2:32].mask(is_gap)
    assert len(read(frame, outcome="outcome").samples) == 100


def test_rows_that_a_join_loses_are_compared_with_those_that_stay(save):
    genes, proteins = table(1, 100), table(2, 100, stem="p").drop(columns="outcome")
    cases = genes.index[genes["outcome"] == "case"]
    few = read(save(genes=genes, proteins=proteins.drop(cases[:2])), outcome="outcome")
    assert len(few.samples) == 98
    files = save(genes=genes, proteins=proteins.drop(cases[:30]))
    with pytest.raises(Stop, match="30 of the 50 with 'case', but 0 of the 50 others"):
        read(files, outcome="outcome", only_with="proteins")
    assert [len(x.samples) for x in answers(files, "partial block", outcome="outcome")] == [70, 100]
    files = save(genes=genes, proteins=proteins.drop(cases))
    assert [len(x.samples) for x in answers(files, "partial block", outcome="outcome")] == [100]

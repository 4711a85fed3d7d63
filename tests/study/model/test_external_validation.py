import numpy as np
import pandas as pd
import pytest
from cohorts import cohort, study
from sklearn.metrics import brier_score_loss, recall_score, roc_auc_score

import panelist
from panelist.report.pages.scores import scores_page
from panelist.report.text.wording import interval
from panelist.validation.intervals import Interval


@pytest.fixture(scope="module")
def result():
    return study()


def test_the_measures_agree_with_scikit_learn(result):
    new = cohort(seed=1, shift=1)
    prediction = result.predict(new, outcome="status", prevalence=0.1)
    table, validation, y = prediction.table, prediction.validation, new["status"] == "case"
    sensitivity = recall_score(y, table["predicted"] == "case")
    false_alarms = 1 - recall_score(~y, table["predicted"] == "control")
    assert validation["auc"]["estimate"] == pytest.approx(roc_auc_score(y, table["score"]))
    assert validation["brier"]["estimate"] == pytest.approx(
        brier_score_loss(y, table["probability"])
    )
    assert validation["ppv"]["estimate"] == pytest.approx(
        sensitivity / (sensitivity + 9 * false_alarms)
    )


def test_training_samples_are_recognised_by_their_values_under_other_ids(result):
    returning = cohort()[:10].assign(sample=[f"new {row}" for row in range(10)]).round(3)
    mixed = pd.concat([cohort(seed=1), returning], ignore_index=True)
    for columns in (mixed.columns, ["sample", "status", *result.panel]):
        prediction = result.predict(mixed[columns], outcome="status")
        assert prediction.table["in_training"].tolist() == [False] * 80 + [True] * 10
        assert prediction.validation["samples"] == 80


@pytest.mark.parametrize("change", [lambda old: old.round(1), lambda old: old.eval("m7 = m7 * 10")])
def test_training_samples_are_recognised_after_rounding_or_a_corrected_column(result, change):
    mixed = pd.concat([cohort(seed=1), cohort()[:10].assign(sample=list("abcdefghij"))])
    found = result.predict(change(mixed.reset_index(drop=True)), outcome="status")
    assert found.table["in_training"].tolist() == [False] * 80 + [True] * 10


def test_near_clones_of_training_samples_are_new_samples():
    rng = np.random.default_rng(0)
    lineage = np.arange(160) // 20
    genes = (rng.random((8, 600)) < 0.5)[lineage] ^ (rng.random((160, 600)) < 0.01)
    isolates = pd.DataFrame(genes.astype(int)).add_prefix("g").assign(status=lineage % 2)
    isolates.insert(0, "sample", [f"isolate{row}" for row in range(160)])
    result = study(isolates[::2], size=20, keep="g*")
    # Lineages are held out whole, so the study finds nothing and the model must be named.
    best = {"outcome": "status", "pipeline": result.verdict["pipeline"]}
    for columns in (isolates.columns, ["sample", "status", *result.pipelines[0]["panel"]]):
        assert result.predict(isolates[1::2][columns], **best).validation["samples"] == 80
    assert result.predict(isolates, **best).validation["in_training"] == 80


def test_text_in_a_column_that_the_model_does_not_use_is_no_obstacle(result):
    new = cohort(seed=1).assign(m7="not measured here")
    assert result.predict(new, outcome="status").validation["samples"] == 80


def test_the_studys_groups_carry_over():
    old, new = (cohort(seed=seed).assign(litter=np.arange(80) // 4 + 15 * seed) for seed in (0, 1))
    result = study(old, group="litter")
    prediction = result.predict(new, outcome="status")
    assert prediction.validation == result.predict(new, outcome="status", group="litter").validation
    assert any(note.startswith("20 sample(s) belong to a group") for note in prediction.notes)
    ungrouped = result.predict(new.drop(columns="litter"), outcome="status")
    assert ungrouped.validation["auc"] != prediction.validation["auc"]
    assert any("give --group" in note for note in ungrouped.notes)


def test_a_continuous_outcome_is_cut_where_the_study_cut_it():
    old, new = (cohort(seed=seed).eval(f"status = m0 + m1 + {seed}") for seed in (0, 1))
    result = study(old, split="median")
    labels = np.where(new["status"] > old["status"].median(), "high", "low")
    expected = result.predict(new.assign(status=labels), outcome="status").validation
    assert expected["classes"]["high"] == (labels == "high").sum() != 40
    for split in (None, "median"):
        assert result.predict(new, outcome="status", split=split).validation == expected


def test_the_classes_cannot_be_swapped(result):
    with pytest.raises(panelist.InputError, match="says the reverse"):
        result.predict(cohort(seed=1), outcome="status", positive="control")


def test_a_cohort_with_the_studys_ids_is_counted_but_not_called_external(result):
    prediction = result.predict(cohort(seed=1).assign(sample=cohort()["sample"]), outcome="status")
    assert prediction.validation["samples"] == 80
    assert any("training sample's id" in note for note in prediction.notes)
    assert "external" not in (scores_page(prediction.scores) + repr(prediction)).lower()


def test_row_numbers_are_no_shared_ids():
    old, new = (cohort(seed=seed).drop(columns="sample") for seed in (0, 1))
    assert study(old).predict(new, outcome="status").validation["external"]


def test_the_page_sets_the_study_beside_the_new_cohort(tmp_path):
    cohort().to_csv(tmp_path / "first.csv", index=False)
    cohort(50, seed=1).to_csv(tmp_path / "second.csv", index=False)
    auc = study(tmp_path / "first.csv", out=tmp_path / "study").verdict["auc"]
    for folder in ("study", "study/model"):
        found = panelist.predict(tmp_path / folder, tmp_path / "second.csv", outcome="status")
        page = scores_page(found.scores)
        own = f"AUC was {interval(Interval(**auc))}, on 40 case and 40 control"
        for words in ("first.csv", "second.csv", "25 case and 25", own):
            assert words in page
        # model/ holds no samples, so it cannot tell that these are new.
        assert ("External validation" in page) == (folder == "study")


def test_no_sample_id_is_in_the_model(tmp_path):
    study(cohort(mixed=True), classifier="cpl", impute="nearest", out=tmp_path)
    (arrays,) = (tmp_path / "model").glob("*.npz")
    assert {each.dtype.kind for each in np.load(arrays).values()} <= set("fiub")
    assert "s0-0" not in (tmp_path / "model/model.json").read_text()


def test_the_outcome_may_be_given_in_any_form(result, tmp_path):
    new = cohort(seed=1)
    expected, markers = result.predict(new, outcome="status").validation, new.drop(columns="status")
    forms = [{"outcome": form} for form in (new["status"][::-1], new["status"].to_numpy())]
    forms.append({"outcome": new["status"].tolist()})
    forms.append({"outcome": "status", "samples": new[["sample", "status"]][::-1]})
    for name in ("n.cls", "N.CLS"):
        (tmp_path / name).write_text("80 2 1\n# control case\n" + "0 1 " * 40)
        forms.append({"samples": tmp_path / name})
    for form in forms:
        assert result.predict(markers, **form).validation == expected


def test_the_training_file_itself_validates_nothing(result):
    with pytest.raises(panelist.InputError, match="80 of 80 samples were in training"):
        result.predict(cohort(), outcome="status")


def test_people_who_share_a_genotype_are_not_the_same_person():
    old, new = (cohort(mixed=True, seed=seed).drop(columns=["m0", "m1", "m2"]) for seed in (0, 1))
    result = study(old, size=1)
    prediction = result.predict(new[["status", "rs0"]], outcome="status", pipeline="auc+logistic")
    assert prediction.validation["samples"] == new["rs0"].count()


def test_only_a_marker_that_has_moved_is_listed_as_shifted(result):
    new = cohort(seed=1)
    assert result.predict(new).shifts == []
    assert [each["term"] for each in result.predict(new.assign(m1=new["m1"] + 1.5)).shifts] == [
        "m1"
    ]


def test_a_class_under_another_label_is_named(result):
    new = cohort(seed=1).replace({"status": {"control": "benign"}})
    notes = result.predict(new, outcome="status", positive="case", negative=["benign"]).notes
    assert "The class 'control' consists of 'benign' (40)." in notes


def test_a_single_sample_scores_as_it_does_among_others(result):
    new = cohort(seed=1, mixed=True)
    together = result.predict(new).table["score"]
    assert [result.predict(new[row : row + 1]).table["score"][0] for row in range(12)] == together[
        :12
    ].tolist()


@pytest.mark.parametrize("samples", [1, 2, 30])
def test_a_matrix_whose_counts_repeat_is_no_long_table(samples):
    rng = np.random.default_rng(0)
    counts = pd.DataFrame(rng.poisson(20, (90, 200))).add_prefix("gene")
    counts = counts.rename(index="S{}".format).rename_axis("sample")
    fitted = study(counts[30:].reset_index().assign(status=["case", "control"] * 30))
    new = counts[:samples]
    by_gene, by_sample = (
        fitted.predict(table.reset_index(), pipeline="auc+logistic").table
        for table in (new.T.rename_axis("gene"), new)
    )
    pd.testing.assert_frame_equal(by_gene, by_sample)

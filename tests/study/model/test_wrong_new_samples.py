"""New samples that look right one by one, and would get wrong predictions without a word."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from cohorts import cohort, study
from kind_cohorts import OUTCOMES, cohort_of, study_of
from scipy.special import expit, logit

import panelist
from panelist.report.pages.scores import scores_page

KINDS = ["binary", *OUTCOMES]
FORMATS = Path(__file__).parents[2] / "formats"
ANSWERS = {"binary": "probability", "survival": "risk"}


def people(kind, samples=200, seed=0):
    """The outcome follows `m0`, a skewed `amount`, and the 0/1 `sign`."""
    if kind == "binary":
        frame = cohort(samples, features=8, seed=seed).drop(columns="m2")
    else:
        frame = cohort_of(kind, samples, seed=seed).drop(columns="smoker")
    noise = np.random.default_rng(seed + 99).standard_normal(samples)
    frame["sign"] = 1 * (frame["m0"] + noise > 1)
    frame["amount"] = np.exp(0.8 * frame.pop("m1").clip(-3, 3.5)).round(3)
    return frame.drop(columns=frame.filter(regex="^m[2-9]").columns)


@pytest.fixture(scope="module", params=KINDS)
def kind(request):
    return request.param


@pytest.fixture(scope="module")
def result(kind):
    options = {"selector": "none", "size": None, "covariate": "sign"}
    if kind == "binary":
        return study(people(kind), selector="none", classifier="logistic", covariate="sign")
    return study_of(kind, people(kind), **options)


def is_answered(kind, prediction):
    return prediction.table[ANSWERS.get(kind, "predicted")].notna()


def test_a_displaced_cohort_is_ranked_but_gets_no_predictions(kind, result, tmp_path):
    new = people(kind, seed=1)
    # Within the study's range, but lower than in any class.
    new["m0"] = (new["m0"] / 3 - 2.0).clip(people(kind)["m0"].min())
    prediction = result.predict(new, **OUTCOMES.get(kind, {"outcome": "status"}))
    table = prediction.table
    assert not is_answered(kind, prediction).any()
    assert table["flag"].str.contains("cohort as a whole is unlike the study in .*'m0'").all()
    assert table.filter(regex="^score").notna().to_numpy().mean() > 0.99
    assert prediction.validation["samples"] >= 198
    assert "no mix of the study" in scores_page(prediction.scores)
    assert pd.isna(getattr(result.model, "predict_risk", result.model.predict)(new)).all()
    assert is_answered(kind, result.predict(new, rescale=True)).mean() > 0.98
    for _ in range(2):  # its own file may be replaced
        prediction.save(tmp_path / "scores.csv")


def test_a_cohort_of_one_outcome_gets_predictions(kind, result):
    new = people(kind, 2000, seed=1)
    if kind in ("binary", "classes"):
        cohorts = [rows for _, rows in new.groupby("status" if kind == "binary" else "subtype")]
    else:
        ordered = new.sort_values("level" if kind == "continuous" else "months")
        cohorts = [ordered[:200], ordered[-200:]]
    assert all(is_answered(kind, result.predict(rows)).mean() > 0.98 for rows in cohorts)


def test_a_model_does_not_call_cohorts_that_lack_its_first_marker(real_data):
    frame = pd.read_csv(real_data / "cohorts/crc/all.csv.gz").drop(columns=["age", "sex", "BMI"])
    cohorts = {name[:4]: rows.drop(columns="study") for name, rows in frame.groupby("study")}
    options = {"outcome": "outcome", "selector": "stagewise", "size": 7, "assay": "shares"}
    result = study(cohorts["Feng"], **options)
    for name in ("Hann", "Vogt", "Zell"):
        table = result.predict(cohorts[name]).table
        assert table["predicted"].isna().all() and table["score"].notna().mean() > 0.9
    assert (
        result.predict(cohorts["Feng"].query("outcome == 'CRC'")).table["predicted"].count() == 46
    )


def test_impossible_values_and_new_codes_are_flagged(kind, result):
    rows = people(kind, seed=1).query("0.5 < amount < 2 and abs(m0) < 1")[:5].reset_index(drop=True)
    rows.loc[1, "sign"], rows.loc[2, "sign"] = 2, 3
    rows.loc[3, "amount"], rows.loc[4, "amount"] = -1, 3 * people(kind)["amount"].max()
    found = [result.predict(rows[at : at + 1]) for at in range(5)]
    flags = [each.table["flag"][0] for each in found]
    assert flags[0] == "" and flags[1] == "outside the study's range in 'sign'"
    assert "check the units of 'sign'" in flags[2] and "check the units of 'amount'" in flags[3]
    assert "'amount'" in flags[4]
    assert not is_answered(kind, found[3]).any()


def test_codes_that_are_moved_by_one_are_noticed_in_every_row(kind, result):
    new = people(kind, seed=1)
    try:
        flags = result.predict(new.assign(sign=new["sign"] + 1)).table["flag"]
    except panelist.InputError as error:
        flags = pd.Series([str(error)])
        assert "coded in another way" in str(error)
    assert flags.str.contains("'sign'").all()


def profiles(assay, seed, samples=80):
    rng, frame = np.random.default_rng(seed), cohort(samples, features=60, seed=seed, shift=2)
    markers, levels = frame.columns[2:], np.random.default_rng(9).normal(6, 1, 60)
    amounts = np.exp(levels + 0.5 * frame[markers]) * rng.uniform(0.5, 2, (samples, 1))
    frame[markers] = rng.poisson(amounts) if assay == "counts" else 1000 * amounts
    return frame


@pytest.mark.parametrize(
    ("assay", "options"),
    [("intensity", {}), ("intensity", {"ratios": True, "size": 4}), ("plain", {"impute": "low"})],
)
def test_a_marker_that_is_empty_throughout_is_not_taken_for_low(assay, options):
    old, new = (
        (profiles(assay, 0), profiles(assay, 1, 400))
        if assay != "plain"
        else (cohort(), cohort(400, seed=1))
    )
    result = study(old, assay=assay, **options)
    prediction = result.predict(new.assign(m0=np.nan))
    assert prediction.table["flag"].str.contains("no value of 'm0'").all()
    called = prediction.table["predicted"] == "case"
    assert called.mean() == pytest.approx(0.5, abs=0.07)
    assert (called == (new["status"] == "case")).mean() > 0.8
    assert "no value of 'm0'" in result.predict(new[:1].assign(m0=np.nan)).table["flag"][0]


def test_a_protein_that_one_class_lacks_is_still_low_in_a_cohort_of_that_class():
    old, new = profiles("intensity", 0), profiles("intensity", 1)
    old.loc[old["status"] == "control", "m0"] = np.nan
    table = study(old, assay="intensity").predict(new[::2].assign(m0=np.nan)).table
    assert (table["flag"] == "").mean() > 0.9 and (table["predicted"] == "control").mean() > 0.9


@pytest.mark.parametrize("ratios", [False, True])
@pytest.mark.parametrize("assay", ["counts", "intensity"])
def test_logarithms_do_not_pass_a_model_that_normalises(assay, ratios):
    result = study(profiles(assay, 0), assay=assay, ratios=ratios)
    new = profiles(assay, 1).iloc[:, 2:].astype(float)
    assert result.predict(new * 3).table["predicted"].notna().all()
    assert repr(result.panel[0]) in result.model.flags(new[:1].assign(**{result.panel[0]: -1}))[0]
    for logged in (np.log2(1 + new), np.log10(1 + new), np.log(new / new.mean())):
        with pytest.raises(panelist.InputError, match="seem to hold logarithms"):
            result.predict(logged)
    if not ratios:
        new[:1] = np.log2(1 + new[:1])
        table = result.predict(new).table
        assert table["predicted"].isna().tolist() == [True] + [False] * 79
        assert table["flag"][0].startswith("seems to hold logarithms")


def validated(result, frame, **options):
    return result.predict(frame, **OUTCOMES["survival"], **options)


def test_the_event_keeps_the_studys_label(tmp_path):
    old, new = cohort_of("survival"), cohort_of("survival", seed=1)
    study_of("survival", old.assign(died=old["died"] + 1), out=tmp_path / "study")
    result, coded = panelist.load(tmp_path / "study"), new.assign(died=new["died"] + 1)
    assert validated(result, coded).validation["events"] == new["died"].sum()
    with pytest.raises(panelist.InputError, match=r"'died'.*The event: none"):
        validated(result, coded[coded["died"] == 1])
    with pytest.raises(panelist.Stop, match="The study's event was '2'"):
        validated(result, new)
    assert validated(result, new, positive="1").validation["events"] == new["died"].sum()


def test_an_event_that_was_named_needs_no_naming_again():
    old, new = cohort_of("survival"), cohort_of("survival", seed=1)
    result = study_of("survival", old.assign(died=1 - old["died"]), positive="0")
    found = validated(result, new.assign(died=1 - new["died"]))
    assert found.table["event"].tolist() == new["died"].tolist()
    with pytest.raises(panelist.InputError, match="'months' seems to have another unit"):
        validated(result, new.assign(died=1 - new["died"], months=30.4 * new["months"]))


def test_probabilities_move_to_the_prevalence_and_the_calls_stay():
    old, new = cohort(600, shift=1), cohort(20_000, shift=1, seed=1)
    new = new[(new["status"] == "control") | (np.arange(len(new)) % 18 == 1)]  # a tenth are cases
    result = study(old, classifier="logistic")
    plain, moved = (result.predict(new, prevalence=each).table for each in (None, 0.1))
    truth = expit(new[["m0", "m1", "m2"]].sum(axis=1) - 1.5 + np.log(1 / 9)).to_numpy()
    assert np.nanmean(np.abs(moved["probability"] - truth)) < 0.02
    assert moved["probability"].mean() == pytest.approx(0.1, abs=0.015)
    assert moved["predicted"].equals(plain["predicted"])
    stated = study(old, classifier="logistic", prevalence=0.1)
    assert stated.pipelines[0]["calibration"]["threshold"] == pytest.approx(0.1)
    pd.testing.assert_frame_equal(stated.predict(new[:50]).table, moved[:50])
    pd.testing.assert_frame_equal(stated.predict(new[:50], prevalence=0.5).table, plain[:50])


def test_a_released_study_knows_its_event_and_its_prevalence():
    new = pd.read_csv(FORMATS / "2/survival/new.csv")
    with pytest.raises(panelist.Stop, match="The study's event was '1'"):
        validated(panelist.load(FORMATS / "2/survival/study"), new.assign(died=new["died"] + 1))
    for folder in (FORMATS / "1", FORMATS / "2/binary"):
        data = panelist.load(folder / "study").document["data"]
        cases = data["classes"][data["positive"]]
        plain, moved = (
            panelist.predict(folder / "study", folder / "new.csv", prevalence=each).table
            for each in (None, 0.2)
        )
        shift = logit(0.2) - np.log(cases / (data["samples"] - cases))
        np.testing.assert_allclose(logit(moved["probability"]), logit(plain["probability"]) + shift)


def test_an_export_is_read_by_the_studys_quantity(tmp_path):
    def exported(frame, name):
        areas = frame.set_index("sample").drop(columns="status").T + 10
        both = [areas.add_prefix("Area "), (20 - areas).add_prefix("Height ")]
        pd.concat(both, axis=1).rename_axis("Compound").to_csv(tmp_path / name)
        return tmp_path / name, areas.T

    old, (new, plain) = cohort(), exported(cohort(seed=1), "new.csv")
    sheet = old[["sample", "status"]]
    result = study(exported(old, "old.csv")[0], samples=sheet, quantity="Area *", assay="plain")
    np.testing.assert_allclose(
        result.predict(new).table["score"], result.predict(plain).table["score"]
    )

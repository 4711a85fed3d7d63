"""The calculator and the look at the samples, as a study's folder has them."""

import pytest
from cohorts import cohort, command, study
from kind_cohorts import OUTCOMES

import panelist


def test_the_calculator_is_written_rebuilt_exported_and_never_left_behind(tmp_path):
    folder = tmp_path / "study"
    study(out=folder, selector="auc", classifier="logistic", jobs=1)
    page = (folder / "calculator.html").read_bytes()
    assert b'href="calculator.html"' in (folder / "report.html").read_bytes()
    (folder / "calculator.html").unlink()
    assert command("report", folder, "--export", tmp_path / "out").returncode == 0
    assert (folder / "calculator.html").read_bytes() == page
    assert (tmp_path / "out/calculator.html").read_bytes() == page
    study(cohort(seed=1), out=folder, selector="auc", classifier="cart", overwrite=True, jobs=1)
    assert not (folder / "calculator.html").exists()
    assert b"There is no calculator" in (folder / "report.html").read_bytes()


@pytest.mark.parametrize("kind", OUTCOMES)
def test_the_samples_are_drawn_where_there_is_something_to_say(kind, validated_of):
    folder = validated_of(kind)[0] / "study"
    shown = {"totals", "gaps", "components", "batches"} & set(panelist.load(folder).figures)
    assert shown == {"components", "batches"}
    assert b"Principal components, by plate" in (folder / "report.html").read_bytes()

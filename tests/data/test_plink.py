"""PLINK's files and sample sheets, read by PLINK's rules. The values in `files` are invented."""

import pytest
from data.reading_support import cells, content, noted, written

from panelist.data.read import read
from panelist.data.reading.layout.tables import lay_out
from panelist.data.reading.options import DataOptions
from panelist.errors import InputError

pytestmark = pytest.mark.usefixtures("in_files")

IDS = [f"s{n}" for n in range(12)]
CODES = [2] * 8 + [1] * 4  # cases are the commoner class, so that rarity would choose wrongly
CASES = [1] * 8 + [0] * 4


def sheet(folder, header, row, values=CODES):
    lines = [header, *map(row.format, IDS, values)]
    return written(folder, "\n".join(filter(None, lines)) + "\n", "pheno.txt")


@pytest.mark.parametrize("data", ["p.bed", "p.raw"])
@pytest.mark.parametrize(
    ("samples", "outcome", "y"),
    [
        ("pheno_header.txt", "asthma", CASES),
        ("pheno_PHENO1.txt", "PHENO1", CASES),
        ("pheno_zero.txt", "asthma", [1] * 6 + [0] * 4),
        ("pheno_noheader.txt", "PHENO1", [1, 0] * 6),
        ("pheno_noheader.txt", "asthma", [1, 0] * 6),
    ],
)
def test_2_is_the_case_and_0_a_gap(data, samples, outcome, y):
    dataset = read(data, samples=samples, outcome=outcome)
    assert (dataset.positive, dataset.samples, dataset.y.tolist()) == ("2", IDS[: len(y)], y)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("FID IID PHENO1", "{0}\t{0}  {1}"),
        ("#IID PHENO1", "{0} {1}"),
        ("FID\xa0IID\xa0PHENO1", "{0} {0} {1}"),
        ("fid,iid,PHENO1", "{0},{0},{1}.0"),
        ("FID\tIID\tPHENO1", "0\t{0}\t{1}"),
        ("sample,PHENO1", "{0},{1}"),
        ("", "{0}\t{1}"),
        ("", "  0 {0} {1} 33.5\r"),
    ],
)
def test_a_sheet_reads_the_same_however_it_is_laid_out(tmp_path, header, row):
    dataset = read("p.bed", samples=sheet(tmp_path, header, row), outcome="PHENO1")
    assert (dataset.samples, dataset.y.tolist()) == (IDS, CASES)


def test_minus_9_is_no_measurement():
    dataset = read("p.bed", samples="pheno_iid_only.txt", outcome="bmi", split="median")
    assert dataset.samples == IDS[2:]
    assert dataset.measured_outcome.tolist() == [21.5, *range(22, 31)]
    assert noted(dataset, "missing value in 'bmi'", "(2)")


def test_0_stays_a_value_where_it_is_one(tmp_path):
    path = sheet(tmp_path, "FID IID grade", "{0} {0} {1}", [0, 1, 2] * 4)
    dataset = read("p.bed", samples=path, outcome="PHENOTYPE", covariate="grade")
    assert cells(dataset.covariates) == {"grade": [0, 1, 2] * 4}
    assert read("p.bed", samples=path, outcome="grade", split=0.5).y.tolist() == [0, 1, 1] * 4
    named = read("p.bed", samples=path, outcome="grade", negative="0", positive="1,2")
    assert named.y.tolist() == [0, 1, 1] * 4
    path = sheet(tmp_path, "FID IID ill", "{0} {0} {1}", CASES)
    assert read("p.bed", samples=path, outcome="ill").y.tolist() == CASES


def test_three_grades_in_an_ordinary_sheet_are_asked_about(tmp_path):
    path = sheet(tmp_path, "sample,grade", "{0},{1}", [0, 1, 2] * 4)
    with pytest.raises(InputError, match="3 classes"):
        read("p.bed", samples=path, outcome="grade")


def test_a_sheet_is_joined_on_family_and_individual(tmp_path, in_files):
    header, *rows = (in_files / "fam_pheno.txt").read_text().splitlines()
    expected = [f"F{family}_{one}" for family in range(4) for one in (1, 2, 3)], [0, 1] * 6
    backwards = written(tmp_path, "\n".join([header, *rows[::-1]]), "backwards.txt")
    headless = written(tmp_path, "\n".join(rows[::-1]), "headless.txt")
    for samples in ("fam_pheno.txt", backwards, headless):
        assert content(read("fam.bed", samples=samples, outcome="asthma"))[:2] == expected
    without_families = written(tmp_path, "IID asthma\n1 1\n2 2\n3 1\n", "iid.txt")
    with pytest.raises(InputError, match="FID and IID"):
        read("fam.bed", samples=without_families, outcome="asthma")


@pytest.mark.parametrize(
    ("data", "families"), [("sibs.bed", [f"F{n // 3}" for n in range(12)]), ("p.raw", IDS)]
)
def test_the_family_is_an_annotation(data, families):
    about = lay_out(data, DataOptions.of()).tables[0].annotations
    assert about.texts(about.names.index("FID")) == families


def test_a_variant_without_an_id_is_the_same_in_raw_and_bed():
    raw, bed = (read(name, outcome="PHENOTYPE") for name in ("p.raw", "p.bed"))
    assert content(raw) == content(bed)
    assert cells(raw.features)["1:5"][:4] == ["A/AT", "AT/AT", "AT/AT", "A/A"]


def test_each_family_is_a_group(in_files):
    dataset = read("sibs.bed", outcome="PHENOTYPE")
    assert (dataset.group, dataset.groups.tolist()) == ("FID", [row // 3 for row in range(12)])

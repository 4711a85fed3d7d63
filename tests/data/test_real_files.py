import numpy as np
import pandas as pd
import pytest

from panelist.data.read import read
from panelist.errors import InputError

FLOWERING = {"samples": "pheno.txt", "outcome": "FT10", "split": "median"}
TUSCANS = {
    "samples": "populations_derived.tsv",
    "outcome": "pop",
    "positive": "TSI",
    "negative": "rest",
}
LIVER = {
    "outcome": "Tissue",
    "positive": "Liver Tumor Tissue",
    "negative": "Liver Non-Tumor Tissue",
}
RESISTANCE = {
    "samples": "resistance_data.tsv",
    "outcome": "Resistance",
    "positive": "R",
    "negative": "S",
}

# The options; then rows, features, positives and negatives.
NATIVE = {
    "geo_GSE14520/GSE14520-GPL571_series_matrix.txt.gz": (LIVER, 43, 22268, 22, 19),
    "geo_GSE285754/GSE285754_series_matrix.txt.gz": ({"outcome": "ev treatment"}, 18, 757, 10, 8),
    "gct_leukemia/Leukemia_hgu95av2.gct": ({"samples": "Leukemia.cls"}, 48, 12564, 24, 24),
    "arff_cns/CNS.arff": ({"outcome": "CLASS"}, 60, 7129, 21, 39),
    "plink_arabidopsis/chr1.bed": (FLOWERING, 199, 300, 97, 97),
    "vcf_plink_lct/LCT.vcf.gz": (TUSCANS, 503, 607, 107, 396),
    "rtab_pneumo/gene_presence_absence.Rtab": (RESISTANCE, 200, 4769, 84, 100),
    "xlsx_gastric/ST001047.xlsx": (
        {"outcome": "Class", "positive": "GC", "negative": "HE", "exclude": "SampleType"},
        140,
        149,
        43,
        40,
    ),
    "csv_cachexia/human_cachexia.csv": ({"outcome": "Muscle loss"}, 77, 63, 47, 30),
}


@pytest.mark.parametrize("name", NATIVE)
def test_native_files_load_with_their_published_counts(real_data, monkeypatch, name):
    path = real_data / "native" / name
    monkeypatch.chdir(path.parent)
    options, *counts = NATIVE[name]
    dataset = read(path, **options)
    assert [dataset.reading["rows"], len(dataset.features), *np.bincount(dataset.y)[::-1]] == counts


@pytest.mark.parametrize(
    ("folder", "files", "options"),
    [
        ("vcf_plink_lct", ["LCT.bed", "LCT.vcf.gz"], TUSCANS),
        ("plink_arabidopsis", ["chr1.bed", "chr1.raw"], FLOWERING),
    ],
)
def test_two_formats_of_the_same_data_give_the_same_genotypes(
    real_data, monkeypatch, folder, files, options
):
    monkeypatch.chdir(real_data / "native" / folder)
    first, second = (read(file, **options) for file in files)
    assert (first.samples, first.features.names) == (second.samples, second.features.names)
    assert first.features.levels == second.features.levels
    np.testing.assert_array_equal(first.features.values, second.features.values)


def test_numbers_agree_with_pandas_and_genotypes_are_found(real_data):
    path = real_data / "tidy" / "famuss_crp.csv.gz"
    features = read(path, outcome="outcome").features
    assert features.genotypes == set(range(225))
    numeric = features.take([at for at in range(len(features)) if at not in features.levels])
    frame = pd.read_csv(path, na_values="#DIV/0!")
    np.testing.assert_allclose(numeric.values.T, frame[numeric.names], rtol=1e-14)


@pytest.mark.parametrize(
    ("name", "column"), [("pneumo_penicillin", "lineage"), ("asthma_snps", "country")]
)
def test_known_confounders_stop_the_run(real_data, name, column):
    with pytest.raises(InputError, match=f"--group '{column}'"):
        read(real_data / "tidy" / f"{name}.csv.gz", outcome="outcome")

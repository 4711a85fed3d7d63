import json
import shlex

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from panelist.cli.main import app
from panelist.data.read import read
from panelist.data.survey import survey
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
    with pytest.raises(InputError, match=f"--group {column}"):
        read(real_data / "tidy" / f"{name}.csv.gz", outcome="outcome")


# The arguments of `panelist inspect`; then samples, features and positives.
EXPORTS_WITH_OUTCOMES = {
    "maxquant_liver": (
        "proteinGroups.txt.gz --samples metadata.xlsx --outcome disease "
        "--positive 'liver cirrhosis' --negative rest",
        (48, 2047, 10),
    ),
    "diann_plaque": (
        "report.pg_matrix.tsv --samples sample_info.xlsx --outcome Group --positive Plaque",
        (40, 3502, 20),
    ),
    "olink_long": (
        "serum_npx_level.csv --samples serum_sample_level.csv --outcome Case_Control",
        (63, 436, 52),
    ),
    "olink_wide": (
        "npx_data1.xlsx --samples npx_data1_meta.csv --outcome Treatment --exclude 'Plate ID*' "
        "--exclude Site",
        (156, 184, 69),
    ),
    "counts_geuvadis": (
        "geuvadis.tsv.gz --samples geuvadis_sheet.csv --outcome sex --positive Male",
        (85, 10101, 44),
    ),
    "counts_cervical": ("cervical.txt --outcome 'id prefix' --positive T", (58, 714, 29)),
    "mothur_baxter": (
        "glne007.final.an.unique_list.0.03.subsample.0.03.filter.shared --samples metadata.tsv "
        "--outcome dx --positive cancer --negative normal --group Site --exclude Location",
        (292, 335, 120),
    ),
    "metaphlan": (
        "merged_abundance_table.txt --samples mpa_sheet.csv --outcome where --positive G",
        (80, 396, 40),
    ),
    "qiime": (
        "feature-table.tsv --samples sample-metadata.tsv --outcome body-site --positive gut "
        "--negative rest",
        (34, 770, 8),
    ),
    "lefse": ("LEfSe_crc_zeller_msb_mocat_specI.tsv --outcome label", (141, 1753, 53)),
    "mwtab": (
        "ST000002_AN000002.txt --outcome Transplantation --positive 'After transplantation'",
        (12, 142, 6),
    ),
    "roary": (
        "Gene_presence_absence.csv.gz --samples Tetracycline_resistance.csv "
        "--outcome Tetracycline_resistance",
        (100, 9001, 32),
    ),
}

# Samples, features and the assay.
OTHER_EXPORTS = {
    "spectronaut_fragpipe/combined_proteins.tsv": (20, 10, "intensity"),
    "spectronaut_fragpipe/results_non_european_comma.tsv": (1, 33, "intensity"),
    "maxquant_full/proteinGroups.txt.gz": (10, 773, "intensity"),
    "olink_wide/npx_data_ext.parquet": (1, 1, "plain"),
    "somascan/example_data10.adat": (9, 4979, "intensity"),
    "luminex/CovidOISExPONTENT_CO_reduced.csv": (49, 2, "plain"),
    "qpcr/appbio_quantstudio_example02.txt": (2, 1, "plain"),
    "biocrates/extraction_data_MxP_Quant_500.xlsx": (74, 862, "plain"),
    "mzmine/FeatureMatrix.csv": (13, 3726, "intensity"),
    "cbioportal/data_clinical_patient.txt": (122, 23, None),
}


@pytest.mark.parametrize("folder", EXPORTS_WITH_OUTCOMES)
def test_an_export_with_an_outcome_is_read_by_one_command(real_data, monkeypatch, folder):
    monkeypatch.chdir(real_data / "exports" / folder)
    command, counts = EXPORTS_WITH_OUTCOMES[folder]
    arguments = ["inspect", *shlex.split(command), "--json"]
    found = json.loads(CliRunner().invoke(app, arguments, catch_exceptions=False).stdout)
    assert (found["samples"], found["features"], found["classes"][found["positive"]]) == counts


@pytest.mark.parametrize("name", OTHER_EXPORTS)
def test_an_export_without_an_outcome_is_read(real_data, name):
    found = survey(real_data / "exports" / name)
    assert (
        found["samples"],
        found["columns"],
        found["reading"].get("usual_assay"),
    ) == OTHER_EXPORTS[name]


def test_a_long_export_agrees_with_a_pivot_by_pandas(real_data, monkeypatch):
    monkeypatch.chdir(real_data / "exports" / "olink_long")
    dataset = read("serum_npx_level.csv", samples="serum_sample_level.csv", outcome="Case_Control")
    wide = pd.read_csv("serum_npx_level.csv").pivot(index="Assay", columns="SampleID", values="NPX")
    expected = wide.loc[dataset.features.names, dataset.samples]
    np.testing.assert_allclose(dataset.features.values, expected, rtol=1e-14)

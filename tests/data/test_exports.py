"""One small matrix, written as each program writes it, must come back number for number."""

import numpy as np
import pandas as pd
import pytest
from data.reading_support import noted, written

from panelist.data.read import read
from panelist.data.reading.layout.tables import lay_out
from panelist.data.reading.new.samples import read_new
from panelist.data.reading.options import DataOptions
from panelist.errors import InputError, Stop

IDS = [f"P{number:02}" for number in range(1, 17)]
GROUPS = ["control"] * 8 + ["case"] * 8
NAMES = ["AAA", "BBB", "CCC", "DDD"]
VALUES = np.random.default_rng(0).integers(100, 9000, (4, 16))
PAIRS = [
    {"s": sample, "g": GROUPS[column], "f": name, "v": VALUES[row, column], "i": row, "j": column}
    for column, sample in enumerate(IDS)
    for row, name in enumerate(NAMES)
]


def across(cell, row=0):
    return "|".join(cell.format(**pair) for pair in PAIRS if pair["i"] == row)


def features(start, *cells):
    return "".join(
        "|".join([start.format(f=name, i=row), *(across(cell, row) for cell in cells or ["{v}"])])
        + "\n"
        for row, name in enumerate(NAMES)
    )


def samples(start, cell="{v}", end=""):
    return "".join(
        "|".join([start.format(s=sample, j=at), *(cell.format(v=v) for v in VALUES[:, at])])
        + f"{end}\n"
        for at, sample in enumerate(IDS)
    )


def long(line):
    return "".join(line.format(**pair) + "\n" for pair in PAIRS)


ANALYTES = "|".join(NAMES)

# The assay, and the file with a bar for its separator.
EXPORTS = {
    "MaxQuant": (
        "intensity",
        f"Protein IDs|Gene names|Intensity|{across('Intensity {s}')}|"
        f"{across('LFQ intensity {s}')}|Reverse\n"
        + features("{f}|G{i}|9", "7{v}", "{v}").replace("\n", "|\n")
        + f"X|X|9|{across('1')}|{across('1')}|+\nCON__Y|Y|9|{across('1')}|{across('1')}|\n",
    ),
    "MaxQuant without LFQ": (
        "intensity",
        f"Protein.IDs|{across('Intensity.{s}')}|{across('iBAQ.{s}')}\n"
        + features("{f}", "{v}", "1"),
    ),
    "DIA-NN": (
        "intensity",
        f"Protein.Group|Genes|N.Sequences|{across('/raw/{s}.mzML')}\n" + features("{f}|G{i}|3"),
    ),
    "DIA-NN report": (
        "intensity",
        "Run|Protein.Group|Genes|PG.MaxLFQ|Precursor.Id|Precursor.Quantity|Q.Value\n"
        + long("{s}|{f}|G{i}|{v}|PEP{i}K2|5{j}|0.001\n{s}|{f}|G{i}|{v}|PEP{i}R2|6{j}|0.001")
        + "P01|EEE|G9|5|PEPK3|5|0.04\n",
    ),
    "FragPipe": (
        "intensity",
        f"Protein|Protein ID|Entry Name|Gene|{across('{s} Spectral Count')}|"
        f"{across('{s} Intensity')}|{across('{s} MaxLFQ Intensity')}\n"
        + features("sp_{f}|{f}|{f}_HUMAN|G{i}", "3", "7{v}", "{v}")
        + f"contam_sp_X|X|X|X|{across('1')}|{across('1')}|{across('1')}\n",
    ),
    "Spectronaut": (
        "intensity",
        f"PG.ProteinGroups|PG.Genes|{across('[{j}] {s}.raw.PG.NrOfPrecursors')}|"
        f"{across('[{j}] {s}.raw.PG.Quantity')}\n" + features("{f}|G{i}", "2", "{v}"),
    ),
    "Spectronaut report": (
        "intensity",
        "R.FileName|PG.ProteinGroups|PG.Genes|PG.Quantity|EG.IsDecoy\n"
        + long("{s}|{f}|G{i}|{v}|False")
        + "P01|AAA|G0|1|True\n",
    ),
    "Olink long": (
        "plain",
        "SampleID|SampleType|OlinkID|Assay|AssayType|Count|NPX\n"
        + long("{s}|SAMPLE|OID{i}|{f}|assay|9{j}|{v}")
        + "P01|SAMPLE|OID9|Extension control 1|ext_ctrl|1|1\nPC|PLATE_CONTROL|OID0|AAA|assay|1|1\n",
    ),
    "Olink wide": (
        "plain",
        f"NPX data\nPanel|I|I|I|I|I|I\nAssay|{ANALYTES}|Inc Ctrl 1|QC Deviation from median\n"
        "Uniprot ID|Q1|Q2|Q3|Q4||Inc Ctrl\nOlinkID|OID1|OID2|OID3|OID4||\n\n"
        + samples("{s}", end="|1|0.1")
        + "\nLOD|1|1|1|1||\nNormalization|IPC|IPC|IPC|IPC||\n",
    ),
    "SomaScan ADAT": (
        "intensity",
        f"^HEADER\n!Version|1.2\n^TABLE_BEGIN\n|||SeqId|{ANALYTES}|EEE\n|||Target|G0|G1|G2|G3|X\n"
        "|||Type|Protein|Protein|Protein|Protein|Spuriomer\nSampleId|SampleType|NormScale||||||\n"
        + samples("{s}|Sample|1.{j}|", end="|5")
        + "C1|Calibrator|1||1|1|1|1|1\n",
    ),
    "Luminex xPONENT": (
        "plain",
        f"Program|xPONENT\n\nDataType:|Count\nLocation|Sample|{ANALYTES}|Total Events\n"
        + samples("{j}|{s}", "50", "|200")
        + f"\nDataType:|Median\nLocation|Sample|{ANALYTES}|Total Events\n"
        + samples("{j}(1 A{j})|{s}", end="|200")
        + "17|Standard1|1|1|1|1|200\n\nDataType:|Units\nAnalyte:|a|b\n",
    ),
    "qPCR": (
        "plain",
        "* Block Type = 384\n\n[Sample Setup]\nWell|Sample Name\n1|P01\n\n[Results]\n"
        "Well|Omit|Sample Name|Target Name|Task|CT\n"
        + "".join(
            f"1|{omit}|{pair['s']}|{pair['f']}|UNKNOWN|{pair['v'] + step}\n"
            for pair in PAIRS
            for omit, step in (("false", -1), ("false", 1), ("true", 50))
        )
        + "9|false|water|AAA|NTC|Undetermined\n\nAnalysis Type|Singleplex\n",
    ),
    "NanoString": (
        "counts",
        f"Probe Name|Accession #|Class Name|Avg Count|{across('{s}')}\n"
        + features("{f}|NM_{i}|Endogenous|7.5")
        + f"POS_A|ERCC_1|Positive|1|{across('1')}\n",
    ),
    "NanoString collected": (
        "counts",
        f"File name|||{across('{s}.RCC')}\nLane ID|||{across('{j}')}\nCode Class|Name|Accession\n"
        + features("Endogenous|{f}|NM_{i}"),
    ),
    "Salmon": ("counts", f"gene_id|gene_name|{across('{s}')}\n" + features("{f}|G{i}")),
    "HTSeq": ("counts", f"|{across('{s}')}\n" + features("{f}") + f"__no_feature|{across('9')}\n"),
    "cBioPortal": (
        None,
        f"Hugo_Symbol|Entrez_Gene_Id|{across('{s}')}\n" + features("{f}|10{i}"),
    ),
    "QIIME": (
        "counts",
        f"# Constructed from biom file\n#OTU ID|{across('{s}')}|taxonomy\n"
        + "".join(f"{name}|{across('{v}.0', at)}|G{at}\n" for at, name in enumerate(NAMES)),
    ),
    "mothur": (
        "counts",
        f"label|Group|numOtus|{ANALYTES}\n" + samples("0.03|{s}|4") + samples("0.05|{s}|4", "1"),
    ),
    "MZmine": (
        "intensity",
        f"id|mz|rt|area|{across('datafile:{s}.mzML:height')}|{across('datafile:{s}.mzML:area')}\n"
        + features("{f}|100.{i}|2.5|9", "1", "{v}"),
    ),
    "Biocrates": (
        "plain",
        f"Plate Bar Code|Sample Bar Code|Sample Identification|Sample Type|Material|{ANALYTES}\n"
        "||||Class|a|a|b|b\n||||LOD|1|1|1|1\n"
        + samples("1-1|90{j}|{s}|Sample|plasma")
        + "1-1|11|PBS|Zero Sample|PBS|0|0|0|0\n",
    ),
    "any long table": (None, "patient|analyte|unit|LOD|conc\n" + long("{s}|{f}|pg|0.{i}|{v}")),
    "a long table in other words": (None, "Wer|Was|Wieviel\n" + long("{s}|{f}|{v}")),
    "a long table of genes": (
        None,
        "gene_id|gene_name|sample|count\n" + long("{f}|G{i}|{s}|{v}"),
    ),
    "any matrix": (
        None,
        f"Gene|Protein ID|Length|{across('{s}')}|p value\n"
        + "".join(f"G{at % 2}|{f}|30{at}|{across('{v}', at)}|0.5\n" for at, f in enumerate(NAMES))
        + f"REV__X|REV__X|1|{across('1')}|1\n",
    ),
}
SHEET = pd.DataFrame({"sample": IDS, "group": GROUPS})


def saved(folder, text, separator="\t"):
    return written(folder, text.replace("|", separator), "export.txt")


def assert_is_the_matrix(dataset):
    assert dataset.features.names == NAMES
    np.testing.assert_array_equal(dataset.features.values, VALUES)
    assert dataset.y.tolist() == [0] * 8 + [1] * 8


@pytest.mark.parametrize("separator", "\t,")
@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_gives_its_markers_and_nothing_else(tmp_path, name, separator):
    assay, text = EXPORTS[name]
    path = saved(tmp_path, text, separator)
    dataset = read(path, samples=SHEET, outcome="group")
    assert_is_the_matrix(dataset)
    assert lay_out(path, DataOptions(samples=SHEET)).reading.get("usual_assay") == assay
    np.testing.assert_array_equal(read_new(path, dataset.features).columns.values, VALUES)


@pytest.mark.parametrize("name", ["MaxQuant", "DIA-NN report", "SomaScan ADAT", "QIIME", "Salmon"])
def test_genes_label_the_features(tmp_path, name):
    labels = lay_out(saved(tmp_path, EXPORTS[name][1]), DataOptions()).tables[0].labels
    assert [labels[each] for each in NAMES] == ["G0", "G1", "G2", "G3"]


@pytest.mark.parametrize("name", ["Olink long", "DIA-NN", "any long table"])
def test_a_dataframe_is_recognised_as_its_file_is(tmp_path, name):
    frame = pd.read_csv(saved(tmp_path, EXPORTS[name][1]), sep="\t")
    assert_is_the_matrix(read(frame, samples=SHEET, outcome="group"))


def test_bio_plex_names_its_analytes_above_the_header_and_repeats_its_table(tmp_path):
    table = "|||AAA (1)|BBB (2)|CCC (3)|DDD (4)\nType|Well|Description|FI|FI|FI|FI\n"
    table += "S1|A1||9|9|9|9\n" + samples("X{j}|B{j}|{s}")
    dataset = read(
        saved(tmp_path, f"Plate ID: 1\n\n{table}\n{table}"), samples=SHEET, outcome="group"
    )
    np.testing.assert_array_equal(dataset.features.values, VALUES)


def test_logged_intensities_are_plain(tmp_path):
    text = f"Protein IDs|{across('LFQ intensity {s}')}\n" + features("{f}", "2{i}.{v}")
    assert lay_out(saved(tmp_path, text), DataOptions()).reading["usual_assay"] == "plain"


def test_an_assay_in_two_panels_is_two_features(tmp_path):
    text = "SampleID|OlinkID|Assay|NPX\n" + long("{s}|OID{i}|{f}|{v}") + "P01|OID7|AAA|5\n"
    names = lay_out(saved(tmp_path, text), DataOptions()).tables[0].names
    assert names == ["AAA (OID0)", *NAMES[1:], "AAA (OID7)"]


def test_a_decoy_can_be_kept(tmp_path):
    path = saved(tmp_path, EXPORTS["MaxQuant"][1])
    assert read(path, samples=SHEET, outcome="group", keep="X").features.names == [*NAMES, "X"]


def test_a_file_of_one_sample_says_so(tmp_path):
    text = "Name|Length|EffectiveLength|TPM|NumReads\nT1|9|8|1|2\n"
    with pytest.raises(InputError, match="holds one sample"):
        read(saved(tmp_path, text), samples=SHEET, outcome="group")


def test_the_letters_of_the_ids_can_be_the_outcome(tmp_path):
    ids = [f"{'NT'[at // 8]}{at % 8}" for at in range(16)]
    text = "|".join(["", *ids]) + "\n" + features("{f}")
    assert_is_the_matrix(read(saved(tmp_path, text), outcome="id prefix", positive="T"))


def test_a_long_table_may_hold_its_outcome(tmp_path):
    text = "id|group|age|marker|value\n" + long("{s}|{g}|4{j}|{f}|{v}")
    assert_is_the_matrix(read(saved(tmp_path, text), outcome="group"))


def test_a_long_table_with_two_kinds_of_value_asks_and_takes_the_answer(tmp_path):
    path = saved(tmp_path, "id|group|analyte|MFI|conc\n" + long("{s}|{g}|{f}|7{v}|{v}"))
    with pytest.raises(Stop) as stopped:
        read(path, outcome="group")
    answer = stopped.value.choices[1].options
    assert answer == {"long_sample": "id", "long_feature": "analyte", "long_value": "conc"}
    assert_is_the_matrix(read(path, outcome="group", **answer))
    assert_is_the_matrix(read(path, outcome="group", long_value="conc"))


def test_rows_that_repeat_without_a_reason_are_not_averaged_unasked(tmp_path):
    text = "id|group|analyte|value\n" + long("{s}|{g}|{f}|{v}") + long("{s}|{g}|{f}|7{v}")
    with pytest.raises(Stop, match="averaged"):
        read(saved(tmp_path, text), outcome="group")


def test_visits_of_a_long_table_stay_apart_and_are_grouped(tmp_path):
    text = "subject|visit|group|analyte|value\n"
    text += long("{s}|1|{g}|{f}|{v}") + long("{s}|2|{g}|{f}|7{v}")
    dataset = read(saved(tmp_path, text), outcome="group")
    np.testing.assert_array_equal(dataset.features.values[:, :16], VALUES)
    assert dataset.groups[:16].tolist() == dataset.groups[16:].tolist()


@pytest.mark.parametrize("column", ["visit", "tissue", "arm", "test"])
def test_repeated_measures_are_no_long_table(tmp_path, column):
    text = f"subject|{column}|group|a|b\n" + long("{s}|{f}|{g}|{v}.5|{i}{v}.25")
    assert len(read(saved(tmp_path, text), outcome="group").y) == 64


@pytest.mark.parametrize("second", [ANALYTES, "E|F|G|H"])
def test_stacked_blocks_are_refused(tmp_path, second):
    text = f"sample|{ANALYTES}\n{samples('{s}')}\nsample|{second}\n{samples('{s}', '7{v}')}"
    with pytest.raises(InputError, match="line 19 is a second header"):
        read(saved(tmp_path, text), samples=SHEET, outcome="group")


def test_trimmed_rows_are_read_but_a_cut_file_is_not(tmp_path):
    lines = f"sample|{ANALYTES}\n{samples('{s}')}".splitlines()
    for row in (2, 5):
        lines[row] = lines[row].rpartition("|")[0]
    text = "\n".join(lines)
    dataset = read(saved(tmp_path, text), samples=SHEET, outcome="group")
    assert np.argwhere(np.isnan(dataset.features.values)).tolist() == [[3, 1], [3, 4]]
    assert noted(dataset, "2 rows", "before the last column")
    with pytest.raises(InputError, match=r"line 17 has 4 fields.*cut-off"):
        read(saved(tmp_path, text[:-7]), samples=SHEET, outcome="group")


def test_redcap_events_keep_their_own_values_and_share_the_records(tmp_path):
    text = "study_no|redcap_event_name|group|crp\n" + "".join(
        f"{s}|enrolment|{g}|\n{s}|month_1||{VALUES[0, at]}\n{s}|month_2||{VALUES[1, at]}\n"
        for at, (s, g) in enumerate(zip(IDS, GROUPS, strict=True))
    )
    dataset = read(saved(tmp_path, text), outcome="group")
    assert dataset.features.values.tolist() == [VALUES[:2].T.ravel().tolist()]
    assert dataset.y.tolist() == [0] * 16 + [1] * 16
    assert dataset.groups[::2].tolist() == dataset.groups[1::2].tolist()


def test_mwtab_groups_a_subjects_samples_and_must_be_whole(tmp_path):
    text = "#METABOLOMICS WORKBENCH\n"
    text += "".join(f"SUBJECT_SAMPLE_FACTORS  |M{at // 2}|{s}|x\n" for at, s in enumerate(IDS))
    text += f"MS_METABOLITE_DATA_START\nSamples|{across('{s}')}\nFactors|{across('Group:{g}')}\n"
    text += features("{f}")
    dataset = read(saved(tmp_path, text + "MS_METABOLITE_DATA_END\n"), outcome="Group")
    assert_is_the_matrix(dataset)
    assert dataset.groups[::2].tolist() == dataset.groups[1::2].tolist()
    with pytest.raises(InputError, match="stops before the end"):
        read(saved(tmp_path, text), outcome="Group")


def test_counts_with_thousands_points_ask_for_the_decimal_mark(tmp_path):
    text = f"|{across('{s}')}\nAAA|{across('{v:,}')}\n".replace(",", ".")
    path = saved(tmp_path, text + f"BBB|{across('{j}')}\n__no_feature|{across('9')}\n")
    with pytest.raises(Stop, match="decimal"):
        read(path, samples=SHEET, outcome="group")
    dataset = read(path, samples=SHEET, outcome="group", decimal="comma")
    np.testing.assert_array_equal(dataset.features.values[0], VALUES[0])


def test_markers_with_few_values_are_not_taken_for_the_keys_of_a_long_table():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        rng.integers(0, 60, (300, 20)), columns=[f"{at} protein" for at in range(20)]
    )
    for values in (frame, frame / 8):
        assert len(lay_out(values, DataOptions()).rows) == 300


def test_numbers_may_name_the_features_of_a_long_table(tmp_path):
    text = "sample|group|gene|value\n" + long("{s}|{g}|71{i}|{v}")
    features = read(saved(tmp_path, text), outcome="group").features
    assert features.names == ["710", "711", "712", "713"]
    np.testing.assert_array_equal(features.values, VALUES)

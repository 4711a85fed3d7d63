"""Tables with several quantities for each sample, or with annotation around the numbers."""

import numpy as np
import pytest
from data.reading_support import written
from data.test_exports import GROUPS, IDS, NAMES, VALUES, across, features, long

from panelist.data.read import read
from panelist.data.reading.new.samples import read_new
from panelist.errors import InputError, Stop

SHEET = "sample,group\n" + "".join(f"{s},{g}\n" for s, g in zip(IDS, GROUPS, strict=True))


def opened(folder, text, sheet=SHEET, **options):
    path = written(folder, text.replace("|", "\t").replace("¦", "|"), "export.tsv")
    return read(path, samples=written(folder, sheet, "sheet.csv"), outcome="group", **options)


def assert_whole(dataset, values=VALUES):
    assert dataset.features.names == NAMES
    assert dataset.y.tolist() == [group == "case" for group in GROUPS]
    np.testing.assert_array_equal(dataset.features.values, values)


def table(*headings):
    head = "|".join(["Rank|Code|Score", *map(across, headings)])
    return head + "\n" + features("{i}|{f}|{i}.5", "{v}", *["7{v}"] * (len(headings) - 1))


@pytest.mark.parametrize(
    "headings",
    [
        ("Area {s}", "Height {s}"),
        ("Area {s}", "Area scaled {s}"),
        ("{s}_unstranded", "{s}_forward", "{s}_reverse"),
        ("{s}.TPM", "{s}.FPKM"),
        ("Conc [{s}]", "RT [{s}]"),
        ("Volume: {s}, {g}", "Spot: {s}, {g}"),
        ("[{j}] {s}.Signal", "[{j}] {s}.Noise"),
    ],
)
def test_an_unknown_program_gets_one_question_whose_answers_run(tmp_path, headings):
    with pytest.raises(Stop, match="which of these quantities") as stopped:
        opened(tmp_path, table(*headings))
    first, *others = [each for each in stopped.value.choices if "quantity" in each.options]
    assert len(others) == len(headings) - 1
    assert_whole(opened(tmp_path, table(*headings), **first.options))
    for choice in others:
        values = np.vectorize(lambda value: int(f"7{value}"))(VALUES)
        assert_whole(opened(tmp_path, table(*headings), **choice.options), values)


def test_a_quantity_may_be_named_by_its_word_and_a_wrong_one_lists_the_others(tmp_path):
    text = table("Area {s}", "Area scaled {s}", "{s} Height")
    assert_whole(opened(tmp_path, text, quantity="area"))
    with pytest.raises(InputError, match=r"'\* Height', 'Area \*'"):
        opened(tmp_path, text, quantity="Width *")


def test_bare_ids_are_the_measurements(tmp_path):
    assert_whole(opened(tmp_path, table("{s}", "{s} Detection Pval")))


def test_replicates_are_no_quantities(tmp_path):
    text = "Code|" + across("{s}_rep1") + "|" + across("{s}_rep2") + "\n"
    dataset = opened(tmp_path, text + features("{f}", "{v}", "{v}.5"), group="sample")
    assert len(dataset.samples) == 32


def test_tissues_may_be_quantities_or_samples(tmp_path):
    text = "Code|" + across("{s} plasma") + "|" + across("{s} urine") + "\n"
    text += features("{f}", "{v}", "{v}.5")
    with pytest.raises(Stop) as stopped:
        opened(tmp_path, text)
    answers = [opened(tmp_path, text, **each.options) for each in stopped.value.choices]
    assert [len(each.samples) for each in answers] == [16, 16, 32]


def test_new_samples_need_no_sheet_to_be_asked_about(tmp_path):
    wanted = opened(tmp_path, table("Area {s}", "Height {s}"), quantity="Area *").features
    with pytest.raises(Stop) as stopped:
        read_new(tmp_path / "export.tsv", wanted)
    new = read_new(tmp_path / "export.tsv", wanted, **stopped.value.choices[0].options)
    assert new.samples == IDS
    np.testing.assert_array_equal(new.columns.values, VALUES)


def test_quantities_may_be_headings_over_the_samples(tmp_path):
    text = "||Normalised abundance" + "|" * 16 + "Raw abundance" + "|" * 15 + "\n"
    text += f"Compound|m/z|{across('{s}')}|{across('{s}')}\n"
    text += features("{f}|1{i}.5", "{v}", "7{v}")
    with pytest.raises(Stop) as stopped:
        opened(tmp_path, text)
    assert_whole(opened(tmp_path, text, **stopped.value.choices[0].options))


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 0, 2), (2, 1, 0)])
@pytest.mark.parametrize("last", ["{g}", "", "Area"])
def test_rows_above_the_numbers_describe_the_samples(tmp_path, order, last):
    rows = [f"|||Client|{across('{s}')}", f"|||Vial|{across('90{j}')}"]
    rows += [f"|||Matrix|{across('plasma')}"]
    text = "".join(rows[at] + "\n" for at in order) + f"No|Compound|Mass|KEGG|{across(last)}\n"
    assert_whole(opened(tmp_path, text + features("{i}|{f}|1{i}.5|C00{i}")))


KNOWN = {
    "Proteome Discoverer, for R": "Accession|Contaminant|{}|{}\n".format(
        across("Abundance F{j} Sample {s}"), across("Abundances Normalized F{j} Sample {s}")
    )
    + features("{f}|False", "7{v}", "{v}")
    + f"KRT|True|{across('1')}|{across('1')}\n",
    "Proteome Discoverer, TMT": "Accession|Abundances (Grouped): case|{}\n".format(
        across("Abundance: F{j}: 127N, Sample, {s}")
    )
    + features("{f}|5"),
    "Compound Discoverer": "Name|RT [min]|Area (Max.)|{}|{}\n".format(
        across("Area: {s}.raw (F{j})"), across("Norm. Area: {s}.raw (F{j})")
    )
    + features("{f}|1.{i}|9", "7{v}", "{v}"),
    "Bracken": "name|taxonomy_id|taxonomy_lvl|{}|{}\n".format(
        across("{s}.bracken_num"), across("{s}.bracken_frac")
    )
    + features("{f}|{i}|G", "{v}", "0.{v}"),
    "HUMAnN 4": f"# Gene Family HUMAnN v4.0 Adjusted CPMs|{across('{s}')}\n"
    + f"READS_UNMAPPED|{across('5')}\n"
    + features("{f}")
    + features("{f}¦s__Alpha_beta.t__SGB1"),
    "SILAC": "Protein IDs|{}|{}|{}\n".format(
        across("Ratio H/L {s}"), across("Ratio H/L count {s}"), across("Intensity H {s}")
    )
    + features("{f}", "{v}", "2", "7{v}"),
}


@pytest.mark.parametrize("name", KNOWN)
def test_a_known_program_is_read_without_a_question(tmp_path, name):
    assert_whole(opened(tmp_path, KNOWN[name]))


def test_another_quantity_of_a_known_program_can_be_chosen(tmp_path):
    dataset = opened(tmp_path, KNOWN["Bracken"], quantity="shares")
    assert dataset.features.values[0, 0] == float(f"0.{VALUES[0, 0]}")


@pytest.mark.parametrize(
    "text",
    [
        "N_unmapped|9|9|9\nN_noFeature|1|2|3\nG1|5|0|5\nG2|8|1|7\n",
        "target_id|length|eff_length|est_counts|tpm\nT1|9|8|5|1.5\nT2|9|8|7|2.5\n",
        "# gene-model: GENCODE\ngene_id|gene_name|gene_type|unstranded|stranded_first\n"
        "N_unmapped|||5|5\nN_noFeature|||5|6\nG1|A|coding|5|1\nG2|B|coding|8|2\n",
    ],
)
def test_one_samples_file_is_refused_as_such(tmp_path, text):
    with pytest.raises(InputError, match="one sample"):
        opened(tmp_path, text)


@pytest.mark.parametrize("nothing", ["NaN", "N/A", "", "0", "0.00", "999", "-"])
def test_a_well_that_never_amplified_is_late_and_is_not_averaged(tmp_path, nothing):
    wells = long("A1|{s}|{f}|2{i}.{j}").replace("A1|P01|AAA|20.0", f"A1|P01|AAA|{nothing}")
    text = f"Well|Sample|Target|Cq\n{wells}A2|P02|AAA|{nothing}\n"
    assert opened(tmp_path, text).features.values[0, :3].tolist() == [np.inf, 20.1, 20.2]


def test_zero_is_late_only_in_a_column_of_cycles(tmp_path):
    cycles = [0, *(20.5 + at for at in range(15))]
    names = "IL6 Ct", "delta Ct", "bmi"
    text = f"id|{'|'.join(names)}\n"
    text += "".join(f"{s}|{c}|{c}|{c}\n" for s, c in zip(IDS, cycles, strict=True))
    assert opened(tmp_path, text).features.values[:, 0].tolist() == [np.inf, 0, 0]

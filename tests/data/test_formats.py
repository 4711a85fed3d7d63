import contextlib
import gzip
import io
import random

import pandas as pd
import pytest
from data.reading_support import CLEAN, cells, content, noted, read_text, written

from panelist.data.read import read
from panelist.data.reading.new.samples import read_new
from panelist.data.survey import survey
from panelist.errors import InputError

MEASURED = (["A", "B", "C", "D"], [1, 0, 1, 0], {"g1": [1.5, 2, 3, 0], "g2": [4, None, 1, 2]})
CALLED = (*MEASURED[:2], {"rs1": ["A/A", "A/G", "G/G", None], "rs_2": ["C/T", "T/T", "T/T", "C/C"]})

FILES = {
    "sheet.tsv": "id\toutcome\nD\tcontrol\nC\tcase\nB\tcontrol\nA\tcase\n",
    "data.arff": "% a remark\n@RELATION r\n@attribute id string\n@attribute g1 REAL\n"
    "@attribute\t'g2'\tnumeric\n@attribute outcome {case, control}\n@data\n"
    "A,1.5,4,case\nB,2,?,control\nC,3,1,case\n{0 D, 2 2, 3 control}\n",
    "series.txt": '!Series_title\t"A 5" tube"\n!Sample_title\t"a"\t"b"\t"c"\t"d"\n'
    '!Sample_characteristics_ch1\t"outcome: case"\t"age: 50"\t"outcome: case"\t"age: 30"\n'
    '!Sample_characteristics_ch1\t"age: 40"\t"outcome: control"\t""\t"outcome: control"\n'
    '!series_matrix_table_begin\n"ID_REF"\t"A"\t"B"\t"C"\t"D"\n"g1"\t1.5\t2\t3\t0\n'
    '"g2"\t4\tnull\t1\t2\n!series_matrix_table_end\n',
    "old.gct": "#1.2\n2\t4\nNAME\tDescription\tA\tB\tC\tD\ng1\t7\t1.5\t2\t3\t0\ng2\t8\t4\t\t1\t2\n",
    "new.gct": "#1.3\n2\t4\t0\t1\nid\tA\tB\tC\tD\noutcome\tcase\tcontrol\tcase\tcontrol\n"
    "g1\t1.5\t2\t3\t0\ng2\t4\tNA\t1\t2\n",
    "names.cls": "4 2 1\n# control case\ncase control case control\n",
    "numbers.cls": "4 2 1\n# case control\n0 1 0 1\n",
    "aliases.cls": "4 2 1\n# case control\nx y x y\n",
    "second.cls": "4 2 1\n# control case\n1 0 1 0\n",
    "profile.cls": "#numeric\n#outcome\n1 0\n1 0\n",
    "genes.Rtab": "Gene\tA\tB\tC\tD\nbatch\t1\t0\t1\t0\npbp\t1\t1\t0\t1\n",
    "calls.vcf": "##fileformat=VCFv4.2\n"
    "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tA\tB\tC\tD\n"
    "1\t5\trs1\tA\tG\t.\tPASS\t.\tGT\t0/0\t1|0\t1/1\t./.\n"
    "1\t9\trs_2\tT\tG,C\t.\t.\t.\tGT:DP\t0/2:9\t0|0:7\t0:3\t2/2:8\n",
    "calls.bed": bytes([0x6C, 0x1B, 0x01, 0b01_00_10_11, 0b00_11_11_10]),
    "calls.bim": "1\trs1\t0\t5\tG\tA\n1\trs_2\t0\t9\tC\tT\n",
    "calls.fam": "A A 0 0 1 2\nB B 0 0 2 1\nC C 0 0 2 2\nD D 0 0 0 1\n",
    "calls.raw": "FID IID PAT MAT SEX PHENOTYPE rs1_A rs_2_C\n"
    "A A 0 0 1 2 2 1\nB B 0 0 2 1 1 0\nC C 0 0 2 2 0 0\nD D 0 0 0 1 NA 2\n",
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for name, text in FILES.items():
        written(tmp_path, text, name)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    ("name", "samples", "expected"),
    [
        ("data.arff", None, MEASURED),
        ("series.txt", None, MEASURED),
        ("new.gct", None, MEASURED),
        ("old.gct", "sheet.tsv", MEASURED),
        ("old.gct", "names.cls", MEASURED),
        ("old.gct", "numbers.cls", MEASURED),
        ("old.gct", "aliases.cls", MEASURED),
        ("old.gct", "second.cls", MEASURED),
        ("old.gct", "profile.cls", MEASURED),
        ("calls.vcf", "sheet.tsv", CALLED),
        ("calls.bed", "sheet.tsv", CALLED),
        ("calls.raw", "sheet.tsv", CALLED),
    ],
)
def test_each_format_gives_its_values(folder, name, samples, expected):
    assert content(read(name, samples=samples, outcome="outcome")) == expected


def test_geo_characteristics_go_by_their_keys_and_serve_only_when_asked(folder):
    dataset = read("series.txt", outcome="outcome", covariate="age")
    assert cells(dataset.covariates) == {"age": [40, 50, None, 30]}
    assert dataset.features.names == ["g1", "g2"]


def test_a_geo_description_may_name_the_samples(folder):
    assert read("series.txt", outcome="outcome", id="title").samples == ["a", "b", "c", "d"]


def test_plink_ids_that_repeat_between_families_get_the_family(folder):
    written(folder, "F 1 0 0 1 2\nF 2 0 0 2 1\nG 1 0 0 2 2\nG 2 0 0 1 1\n", "calls.fam")
    assert read("calls.bed", outcome="PHENOTYPE").samples == ["F_1", "F_2", "G_1", "G_2"]


def test_a_gene_is_a_feature_whatever_its_name_and_however_well_it_separates(folder):
    dataset = read("genes.Rtab", samples="sheet.tsv", outcome="outcome")
    assert cells(dataset.features) == {"batch": [1, 0, 1, 0], "pbp": [1, 1, 0, 1]}
    assert noted(dataset, "perfectly", "'batch'")


def test_plink_codes_cases_as_2_and_gaps_as_minus_9(folder):
    assert content(read("calls.bed", outcome="PHENOTYPE")) == CALLED
    written(folder, "FID IID bmi\nA A 30.5\nB B -9\nC C 20.5\nD D 22.5\n", "pheno.txt")
    dataset = read("calls.bed", samples="pheno.txt", outcome="bmi", split=25)
    assert (dataset.samples, dataset.y.tolist()) == (["A", "C", "D"], [1, 0, 0])


def test_genotypes_match_by_allele_whichever_one_a_file_counts(folder):
    written(folder, FILES["calls.raw"], "alone.raw")
    flipped = "FID IID PAT MAT SEX PHENOTYPE rs_2_T rs1_G\n"
    flipped += "A A 0 0 1 2 1 0\nB B 0 0 2 1 2 1\nC C 0 0 2 2 2 2\nD D 0 0 0 1 0 NA\n"
    written(folder, flipped, "flipped.raw")
    written(folder, "id,rs1,rs_2\nA,AA,TC\nB,GA,TT\nC,GG,TT\nD,NN,CC\n", "text.csv")
    for trained_on in ("calls.bed", "alone.raw"):
        features = read(trained_on, outcome="PHENOTYPE").features
        for name in ("calls.vcf", "calls.bed", "alone.raw", "flipped.raw", "text.csv"):
            assert cells(read_new(name, features).columns) == cells(features), (trained_on, name)


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("data.arff", "C,3,1,case", "C,3,case", "line 10.*number of values"),
        ("series.txt", "!series_matrix_table_end\n", "", "stops before"),
        ("old.gct", "2\t4\n", "3\t4\n", "announces 3 rows"),
        ("names.cls", "4 2", "5 2", "4 labels"),
        ("calls.vcf", "1/1", "1/2", "line 3.*'1/2' of 'C'"),
        ("calls.vcf", "\t2/2:8", "", "line 4"),
        ("calls.raw", "NA 2", "0.4 2", "line 5.*'0.4'"),
        ("calls.bim", "1\trs1\t0\t5\tG\tA\n", "", "1 variants"),
    ],
)
def test_a_damaged_file_is_refused_with_the_place(folder, name, old, new, message):
    written(folder, FILES[name].replace(old, new), name)
    with pytest.raises(InputError, match=message):
        read(name, samples="sheet.tsv", outcome="outcome")


def test_a_cls_file_must_have_a_label_for_each_sample(folder):
    written(folder, "3 2 1\n# a b\na b a\n", "short.cls")
    with pytest.raises(InputError, match=r"3 labels.*4 samples"):
        read("old.gct", samples="short.cls")


PIECES = [
    b"",
    b"\n",
    b"\t",
    b",",
    b";",
    b" ",
    b'"',
    b"\0",
    b"\xff",
    b"-9",
    b"1e999",
    b"<",
    b"#",
    b"/",
    b".",
    b"NA",
    b"{",
]


def mutated(original, rng):
    data = bytearray(original)
    for _ in range(rng.choice([1, 1, 2, 5])):
        start, other = rng.randrange(len(data) + 1), rng.randrange(len(data) + 1)
        piece = rng.choice([*PIECES, *[data[other : other + rng.randrange(30)]] * 4])
        data[start : start + rng.choice([0, 1, 1, 3, 20, len(data)])] = piece
    return bytes(data)


def fuzz(folder, name, rounds, seed=0):
    """Read damaged copies of a file in every way. Returns how many were still a data set."""
    table = pd.read_csv(io.StringIO(CLEAN))
    original = FILES.get(name, CLEAN)
    if name == "turned.csv":
        original = table.T.to_csv(header=False, sep=";")
    original = original.encode() if isinstance(original, str) else original
    if name.endswith(".gz"):
        original = gzip.compress(original, mtime=0)
    source, samples = name, "sheet.tsv" if name in FILES else None
    if name.endswith((".cls", ".tsv")):
        source, samples = "old.gct", name
    written(folder, original, name)
    wanted = read(source, samples=samples, outcome="outcome").features
    rng, loaded = random.Random(seed), 0
    for _ in range(rounds):
        written(folder, mutated(original, rng), name)
        with contextlib.suppress(InputError):
            survey(source, samples=samples)
        with contextlib.suppress(InputError):
            assert read_new(source, wanted, samples=samples).columns.names == wanted.names
        with contextlib.suppress(InputError):
            dataset = read(source, samples=samples, outcome="outcome")
            assert dataset.features.values.shape == (len(dataset.features), len(dataset.y))
            loaded += 1
    return loaded


FUZZED = [*FILES, "plain.csv", "turned.csv", "packed.csv.gz"]


@pytest.mark.parametrize("name", FUZZED)
def test_damage_gives_a_data_set_or_a_message_and_never_a_traceback(folder, name):
    assert fuzz(folder, name, rounds=25) < 25


def test_a_compressed_vcf_is_known_by_its_first_line(folder):
    packed = gzip.compress(FILES["calls.vcf"].encode())
    assert content(read_text(folder, packed, "calls.gz", samples="sheet.tsv")) == CALLED

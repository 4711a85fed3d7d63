import pandas as pd
import pytest
from data.reading_support import cells, noted, read_text, written

from panelist.data.read import read
from panelist.data.reading.layout.tables import lay_out
from panelist.data.reading.options import DataOptions

HEADER = "plate code,sample,outcome,time,Ala,Gly,Ser"
SAMPLES = [
    f"X-1,P{n},{('case', 'control')[n % 2]},2021-03-04 10:1{n}:00,{n}.5,{n * n}.25,{9 - n}.5"
    for n in range(6)
]
CLASS, LIMIT = ",,,Class,Amines,Amines,Lipids", ",,,LOD (calc.),0.1,0.2,0.1"
RUNS = [
    [CLASS, LIMIT],
    [LIMIT, CLASS],
    [LIMIT],
    [",,,Nachweisgrenze,0.1,0.2,0.1"],
    [",,Blank level,,0.1,0.2,0.1"],
    [",LOD,,,0.1,0.2,0.1", ",ULOQ,,,90,90,"],
    [",,,,µM,µM,µM", CLASS, ",,,Bio ID,HMDB01,HMDB02,", *[LIMIT] * 8],
]


@pytest.mark.parametrize("run", RUNS)
def test_rows_that_describe_the_columns_are_no_samples(tmp_path, run):
    path = written(tmp_path, "\n".join([HEADER, *run, *SAMPLES]))
    for source in (path, pd.read_csv(path)):
        dataset = read(source, outcome="outcome")
        assert cells(dataset.features)["Ala"] == [0.5, 1.5, 2.5, 3.5, 4.5, 5.5]
        assert noted(dataset, "left out") and not noted(dataset, "without an outcome")
    alone = lay_out(written(tmp_path, "\n".join([HEADER, *run, SAMPLES[0]])), DataOptions())
    assert alone.rows.tolist() == [len(run)]


@pytest.mark.parametrize(
    "first",
    [
        ",,case,,1,2,3",
        ",P9,,,1,2,3",
        "X-1,,case,2021-03-04 10:00:00,1,2,3",
        "X-1,Unit 3,case,2021-03-04 10:00:00,1,2,3",
        "X-1,P9,,,failed,2,3",
        "X-1,P9,case,,<LOD,<LOD,<LOD",
        ",,,,1,2,3",
        "X-1,P9,case,,failed,failed,failed",
    ],
)
def test_a_first_sample_with_gaps_stays(tmp_path, first):
    layout = lay_out(written(tmp_path, "\n".join([HEADER, first, *SAMPLES])), DataOptions())
    assert len(layout.rows) == 7


def test_a_first_sample_of_letters_stays_where_the_others_have_letters_too(tmp_path):
    text = "sample,outcome,a,b\nS1,case,AG,CC\nS2,control,AA,CT\nS3,case,GG,TT\nS4,control,AG,CT\n"
    assert read_text(tmp_path, text).samples == ["S1", "S2", "S3", "S4"]

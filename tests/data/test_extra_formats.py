"""The formats whose libraries are extras."""

import gzip
import sys
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pyreadstat
import pytest
from data.reading_support import written

from panelist.data.read import read
from panelist.data.reading.formats import load, size_limits
from panelist.data.reading.formats.stored import h5ad, statistical
from panelist.data.reading.options import DataOptions
from panelist.errors import InputError, Stop

X = np.arange(18).reshape(6, 3) % 5 * 1.5


def texts(table):
    return {name: table.texts(at) for at, name in enumerate(table.names)}


@pytest.fixture
def anndata_file(tmp_path):
    """Written by anndata 0.12, with X sparse."""
    packed = Path(__file__).with_name("files") / "anndata.h5ad.gz"
    return written(tmp_path, gzip.decompress(packed.read_bytes()), "data.h5ad")


@pytest.fixture
def spss_file(tmp_path):
    pyreadstat.write_sav(
        pd.DataFrame({"dx": [1.0, 2, 9, 2], "age": [40, 77, 51.5, 33], "pain": [0.0, 3, 5, 7]}),
        str(path := tmp_path / "data.sav"),
        variable_value_labels={"dx": {1: "control", 2: "case", 9: "refused"}, "pain": {0: "none"}},
        missing_ranges={"dx": [9], "age": [{"lo": 70, "hi": 80}]},
    )
    return path


@pytest.mark.parametrize("dense", [False, True])
def test_h5ad_gives_features_and_annotations(anndata_file, dense):
    if dense:
        with h5py.File(anndata_file, "a") as file:
            del file["X"]
            file["X"] = X
    table = h5ad.read(anndata_file, DataOptions())
    assert (table.names, table.labels["E2"]) == (["E1", "E2", "E3"], "IL6")
    assert (table.ids, table.cells.T.tolist()) == ([f"S{n}" for n in range(1, 7)], X.tolist())
    assert texts(table.annotations) == {
        "status": ["case", "control", "case", "control", "case", ""],
        "age": ["30", "41", "", "52", "63", "44"],
        "smoker": ["True", "False", "False", "True", "True", "False"],
    }


def test_h5ad_is_refused_if_it_declares_too_much_or_links_elsewhere(anndata_file):
    with h5py.File(anndata_file, "a") as file:
        del file["X"]
        file.create_dataset("X", (10**6, 10**6), "f4", chunks=(10, 10))
    with pytest.raises(InputError, match="which is the limit"):
        h5ad.read(anndata_file, DataOptions())
    with h5py.File(anndata_file, "a") as file:
        del file["X"]
        file["X"] = h5py.ExternalLink("other.h5ad", "X")
    with pytest.raises(InputError, match="X is a link"):
        h5ad.read(anndata_file, DataOptions())


def test_the_files_are_known_by_their_endings(anndata_file, spss_file):
    assert read(anndata_file, outcome="status", covariate="age").y.tolist() == [1, 0, 1, 0, 1]
    assert read(spss_file, outcome="dx", keep="age").y.tolist() == [0, 1, 1]


def test_spss_labels_and_declared_missing_values(spss_file):
    assert texts(statistical.read(spss_file, DataOptions())) == {
        "dx": ["control", "case", "", "case"],
        "age": ["40", "", "51.5", "33"],
        "pain": ["0", "3", "5", "7"],
    }


def test_stata_labels_and_lettered_missing_values(tmp_path):
    path = tmp_path / "data.dta"
    pd.DataFrame({"dx": pd.Categorical(["well", "ill", None])}).to_stata(path, write_index=False)
    assert texts(statistical.read(path, DataOptions())) == {"dx": ["well", "ill", ""]}
    lettered = pd.DataFrame({"x": [1.5, "a", 2.5]})
    pyreadstat.write_dta(lettered, str(path), missing_user_values={"x": ["a"]})
    assert texts(statistical.read(path, DataOptions())) == {"x": ["1.5", "", "2.5"]}


@pytest.mark.parametrize(
    ("reader", "file", "library", "extra"),
    [
        (h5ad, "anndata_file", "h5py", "h5ad"),
        (statistical, "spss_file", "pyreadstat", "spss-stata"),
    ],
)
def test_limits_damage_and_an_absent_library(request, monkeypatch, reader, file, library, extra):
    path = request.getfixturevalue(file)
    with monkeypatch.context() as patch, pytest.raises(InputError, match="more than 5 cells"):
        patch.setattr(size_limits, "CELLS", 5)
        reader.read(path, DataOptions())
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match="cannot be read"):
        reader.read(path, DataOptions())
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(InputError, match=rf"panelist\[{extra}\]"):
        reader.read(path, DataOptions())


def test_r_saves_a_data_frame_alone_or_among_other_objects(tmp_path):
    rdata = pytest.importorskip("rdata")
    columns = {"dx": pd.Categorical(["ill", "well", "ill"]), "x": [1.5, np.nan, 2.5]}
    frame = pd.DataFrame(columns, index=pd.RangeIndex(1, 4))
    expected = {"dx": ["ill", "well", "ill"], "x": ["1.5", "", "2.5"]}
    rdata.write_rds(tmp_path / "one.rds", frame)
    assert texts(load(tmp_path / "one.rds", DataOptions())) == expected
    path = tmp_path / "all.RData"
    rdata.write_rda(path, {"n": np.arange(3.0), "clinic": frame, "counts": np.eye(2)})
    assert texts(load(path, DataOptions(outcome="dx"))) == expected
    with pytest.raises(Stop) as stopped:
        load(path, DataOptions())
    assert [load(path, DataOptions(**c.options)).rows for c in stopped.value.choices] == [3, 2]
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match="cut short"):
        load(path, DataOptions())

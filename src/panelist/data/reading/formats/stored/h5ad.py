"""AnnData's h5ad: `X` holds the features, and `obs` annotates the samples.

It is read as plain HDF5, so that sizes are checked before anything is loaded.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from panelist.arrays import Array, Floats
from panelist.data.reading.cells.raw import RawTable, Words, chunks
from panelist.data.reading.cells.spelling import clean
from panelist.data.reading.formats import size_limits
from panelist.data.reading.formats.frame import column_cells, plain_gaps
from panelist.data.reading.options import DataOptions
from panelist.errors import InputError

_SPARSE = {"csr_matrix": sparse.csr_array, "csc_matrix": sparse.csc_array}
_SYMBOLS = ("gene_symbols", "gene_symbol", "gene_name", "feature_name", "symbol")


def read(path: Path, options: DataOptions) -> RawTable:
    try:
        import h5py
    except ImportError:
        raise InputError(
            f"{path.name} needs an extra: pip install 'panelist[h5ad]'. Or save it as CSV."
        ) from None
    try:
        with h5py.File(path, "r") as file:
            _check_contents(file, path)
            return _table(file, path.name)
    except InputError:
        raise
    except (OSError, KeyError, ValueError, TypeError, IndexError, AttributeError) as error:
        raise InputError(
            f"{path.name} cannot be read as h5ad with X, obs and var ({error}). Write it again "
            "with anndata 0.8 or later."
        ) from None


def _check_contents(file: Any, path: Path) -> None:
    """HDF5 can point into other files, and declare arrays far larger than itself."""
    import h5py

    names: list[str] = []
    file.visit_links(names.append)
    size = 0
    for name in names:
        if name.partition("/")[0] not in ("X", "obs", "var"):
            continue
        if not isinstance(file.get(name, getlink=True), h5py.HardLink):
            raise ValueError(f"{name} is a link")
        if isinstance(item := file[name], h5py.Dataset):
            if item.external or item.is_virtual:
                raise ValueError(f"{name} is stored in another file")
            size += item.nbytes
    allowed = size_limits.decompressed_bytes(path.stat().st_size)
    size_limits.check(path.name, "bytes once decompressed", size, allowed)


def _table(file: Any, name: str) -> RawTable:
    obs, var, matrix = file["obs"], file["var"], file["X"]
    shape = tuple(map(int, getattr(matrix, "shape", None) or matrix.attrs["shape"]))
    size_limits.check_shape(name, shape[0], shape[1])
    (ids, obs), (features, var) = _frame(obs), _frame(var)
    if shape != (len(ids), len(features)):
        raise ValueError("their sizes differ")
    words = Words()
    table = RawTable(name, "h5ad", features, _cells(matrix, shape), words, ids=ids, is_matrix=True)
    table.reading["id"] = "obs_names"
    if columns := list(obs):
        cells = np.array([column_cells(_column(obs[column]), words) for column in columns])
        cells = cells.reshape(len(columns), len(ids))
        about = replace(table, names=[*map(clean, columns)], cells=cells, is_matrix=False)
        table.annotations = replace(about, notes=[], copies={}, labels={})
    if symbols := next((column for column in _SYMBOLS if column in var), None):
        table.labels = dict(zip(features, _texts(var[symbols]), strict=True))
    return table


def _frame(group: Any) -> tuple[list[str], dict[str, Any]]:
    """The index of `obs` or `var`, and its columns by name."""
    if "_index" in group.attrs:
        columns = {name: group[name] for name in group.attrs["column-order"]}
        return _texts(group[group.attrs["_index"]]), columns
    # Since version 0.3.0 of the encoding, columns are numbered and an array holds their names.
    names, index = _texts(group["columns"]), np.ravel(group.attrs["df:index"])[0]
    columns = {name: group[f"column_{at}"] for at, name in enumerate(names) if at != index}
    return _texts(group[f"column_{index}"]), columns


def _cells(matrix: Any, shape: tuple[int, ...]) -> Floats:
    if layout := _SPARSE.get(matrix.attrs.get("encoding-type")):
        stored = layout(tuple(matrix[part][:] for part in ("data", "indices", "indptr")), shape)
        stored.check_format()
        values = stored.astype(np.float64).toarray()
    else:
        values = matrix.astype(np.float64)[:]
    for part in chunks(*values.shape):
        values[part] = plain_gaps(values[part])
    return np.asarray(values.T)


def _column(item: Any) -> Array:
    """A column of `obs` or `var` as objects, with None for a gap."""
    encoding = item.attrs.get("encoding-type", "")
    if encoding == "categorical":
        return np.append(_column(item["categories"]), np.array([None]))[item["codes"][:]]
    if encoding.startswith("nullable"):
        values = _column(item["values"])
        values[item["mask"][:]] = None
        return values
    if "categories" in item.attrs:
        raise ValueError("its categories are in an older form")
    return np.array(item[:], object)


def _texts(item: Any) -> list[str]:
    words = Words()
    return words.spell(column_cells(_column(item), words))

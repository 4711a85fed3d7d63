"""A small clean table, and ways to read text and compare data sets."""

import numpy as np
import pandas as pd
import pytest

from panelist.data.read import read
from panelist.errors import Stop

CLEAN = """sample,outcome,age,IL-6 µg,rs1,ward
S1,case,34,1234.5,AG,Süd
S2,control,45,0.25,AA,Nord
S3,case,51,-3.125,GG,Nord
S4,control,29,,GA,Süd
S5,case,62,7.5,AA,West
S6,control,38,12.75,GG,West
"""


def written(folder, content, name="data.csv"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read_text(folder, content, name="data.csv", **options):
    return read(written(folder, content, name), **{"outcome": "outcome"} | options)


def table_with(columns, outcome=None):
    """CSV text with ids, alternating classes, a numeric marker and these columns."""
    rows = len(outcome or next(iter(columns.values())))
    columns = {
        "sample": [f"S{row + 1}" for row in range(rows)],
        "outcome": outcome or [("case", "control")[row % 2] for row in range(rows)],
        "marker": [(row * 37 % 101) / 8 for row in range(rows)],
    } | columns
    lines = [columns, *zip(*columns.values(), strict=True)]
    return "".join(",".join(f'"{cell}"' for cell in line) + "\n" for line in lines)


def cells(columns):
    """Each column's numbers or levels by name, with None for a gap."""
    return {
        name: [
            None
            if np.isnan(value)
            else columns.levels[at][int(value)]
            if at in columns.levels
            else value
            for value in columns.values[at].tolist()
        ]
        for at, name in enumerate(columns.names)
    }


def content(dataset):
    return dataset.samples, dataset.y.tolist(), cells(dataset.features)


def noted(result, *parts):
    return any(all(part in note for part in parts) for note in result.notes)


EXPECTED = (
    ["S1", "S2", "S3", "S4", "S5", "S6"],
    [1, 0, 1, 0, 1, 0],
    {
        "age": [34, 45, 51, 29, 62, 38],
        "IL-6 µg": [1234.5, 0.25, -3.125, None, 7.5, 12.75],
        "rs1": ["A/G", "A/A", "G/G", "A/G", "A/A", "G/G"],
        "ward": ["Süd", "Nord", "Nord", "Süd", "West", "West"],
    },
)


def table(seed=0, rows=40, start="A", stem="g", columns=12, labels=("control", "case")):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        rng.normal(size=(rows, columns)).round(3), columns=[f"{stem}{n}" for n in range(columns)]
    )
    frame.insert(0, "outcome", rng.permutation(np.resize(labels, rows)))
    frame.insert(0, "sample", [f"{start}{n + 1}" for n in range(rows)])
    return frame


def turned(frame):
    frame = frame.drop(columns="outcome", errors="ignore").set_index("sample")
    return frame.T.rename_axis("gene").reset_index()


def values(dataset):
    features = dataset.features
    return pd.DataFrame(features.values.T, dataset.samples, features.names)


def assert_holds(dataset, whole):
    whole = whole.set_index("sample")
    assert sorted(dataset.samples) == sorted(whole.index)
    whole = whole.loc[dataset.samples]
    assert list(np.array(dataset.target.classes)[dataset.y]) == list(whole.pop("outcome"))
    pd.testing.assert_frame_equal(values(dataset), whole, check_like=True, check_names=False)


def answers(data, cause, **options):
    """The data set that each answer gives."""
    with pytest.raises(Stop) as raised:
        read(data, **options)
    assert raised.value.cause == cause
    return [read(data, **choice.applied(options)) for choice in raised.value.choices]

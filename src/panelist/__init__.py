"""Small marker panels from few subjects, with a figure that holds in the next cohort."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from panelist.errors import InputError, Stop

if TYPE_CHECKING:
    from panelist.api import Dataset, Model, Prediction, Result, example, load, predict, read, run

__version__ = "0.1.0"
__all__ = [
    "Dataset",
    "InputError",
    "Model",
    "Prediction",
    "Result",
    "Stop",
    "example",
    "load",
    "predict",
    "read",
    "run",
]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `panelist --help` loads no numeric library.
    if name in ("selectors", "classifiers"):
        return import_module(f"panelist.{name}")
    if name not in __all__:
        raise AttributeError(f"module 'panelist' has no attribute {name!r}")
    return getattr(import_module("panelist.api"), name)


def __dir__() -> list[str]:
    return __all__

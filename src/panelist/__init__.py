"""Small marker panels from few subjects, with a figure for new samples from the same source."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from panelist.errors import InputError, Stop

if TYPE_CHECKING:
    from panelist.api.folders import load, predict, recalibrate
    from panelist.api.search import PanelSearch
    from panelist.api.studies import example, run
    from panelist.data.dataset import Dataset
    from panelist.data.read import read
    from panelist.report.recalibration import Recalibration
    from panelist.report.result import Prediction, Result
    from panelist.study.model.estimators import Model

__version__ = "0.3.0"
__all__ = [
    "Dataset",
    "InputError",
    "Model",
    "PanelSearch",
    "Prediction",
    "Recalibration",
    "Result",
    "Stop",
    "example",
    "load",
    "predict",
    "read",
    "recalibrate",
    "run",
]
# Each is imported on first use: `--help` loads no numeric library, and `predict` no method.
_MODULES = {
    "Dataset": "data.dataset",
    "Model": "study.model.estimators",
    "PanelSearch": "api.search",
    "Prediction": "report.result",
    "Recalibration": "report.recalibration",
    "Result": "report.result",
    "example": "api.studies",
    "load": "api.folders",
    "predict": "api.folders",
    "read": "data.read",
    "recalibrate": "api.folders",
    "run": "api.studies",
}


def __getattr__(name: str) -> Any:
    if name in ("selectors", "classifiers"):
        return import_module(f"panelist.{name}")
    if name not in _MODULES:
        raise AttributeError(f"module 'panelist' has no attribute {name!r}")
    return getattr(import_module(f"panelist.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

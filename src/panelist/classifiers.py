"""Classifiers and the models of other outcomes, as scikit-learn estimators."""

from typing import Any

from panelist.methods import class_names, every_location, exported

_EXPORTS = class_names(every_location("classifier"))
__all__ = list(_EXPORTS)


def __getattr__(name: str) -> Any:
    return exported(name, _EXPORTS)


def __dir__() -> list[str]:
    return __all__

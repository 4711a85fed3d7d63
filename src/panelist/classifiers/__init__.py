"""Classifiers, as scikit-learn estimators."""

from typing import Any

from panelist.methods import CLASSIFIERS, class_names, exported

_EXPORTS = class_names(CLASSIFIERS.values())
__all__ = list(_EXPORTS)


def __getattr__(name: str) -> Any:
    return exported(name, _EXPORTS)


def __dir__() -> list[str]:
    return __all__

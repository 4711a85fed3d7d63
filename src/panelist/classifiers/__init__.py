"""Classifiers, as scikit-learn estimators."""

from typing import Any

from panelist.methods import CLASSIFIERS, exported

__all__ = [method.class_name for method in CLASSIFIERS.values()]


def __getattr__(name: str) -> Any:
    return exported(name, CLASSIFIERS.values())


def __dir__() -> list[str]:
    return __all__

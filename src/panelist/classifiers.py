"""Classifiers and the models of other outcomes, as scikit-learn estimators."""

from typing import Any

from panelist.methods import class_names, public_class

__all__ = class_names("classifier")


def __getattr__(name: str) -> Any:
    return public_class("classifier", name)


def __dir__() -> list[str]:
    return __all__

"""The kinds of outcome, a folder for each. The rest of the package reaches them through `part`.

A folder has a module for each layer that needs something of a kind, and so that layer loads no more
than its own. The module's `KIND` fills in the layer's base class:

    reading.py        data.reading.targets.kind.Kind   from a table's columns to the outcome
    methods.py        models.kind.Kind                 the loss and the rest that methods need
    questions.py      validation.questions.kind.Kind   associations, subgroups and existing tests
    study.py          study.kind.Kind                  requirements, measures and predictions
    estimator.py      study.model.estimators.Model     a study's model in scikit-learn
    recalibration.py  study.model.kind.Kind            a model at another site; a published score

They rest on `outcome.py`, which has the `Outcome` and its `Calibrator`.
"""

from functools import cache
from importlib import import_module
from typing import Any, Literal

KINDS = ("binary", "continuous", "survival", "classes", "competing", "matched")
SAME_METHODS = {"competing": "survival"}  # a kind, and the one whose methods it takes
DEFAULT = KINDS[0]  # where no outcome is at hand, and in files that name no kind


@cache
def part(
    kind: str,
    module: Literal["reading", "methods", "questions", "study", "estimator", "recalibration"],
) -> Any:
    if kind not in KINDS:
        raise ValueError(f"there is no kind of outcome named {kind!r}")
    return import_module(f"{__name__}.{kind}.{module}").KIND

"""The tables of a study, by name."""

from collections.abc import Callable

import pandas as pd

from panelist.report.catalogue import (
    Catalogue,
    Subjects,
    best,
    best_with,
    blocks,
    rls_runs,
    selectors,
)
from panelist.report.source import Source, of_pipeline, of_verdict
from panelist.report.tables import (
    binary,
    classes,
    continuous,
    data,
    equation,
    markers,
    measures,
    models,
    optimistic,
    performance,
    questions,
    survival,
    tripod,
)
from panelist.report.tables.table import Table
from panelist.report.view import View

_with_equation = best_with(lambda own: own.equation)
_with_class_equations = best_with(lambda own: own.class_equations)
# For a study and for a new cohort alike.
MEASURED_TABLES: dict[str, dict[str, Callable[[Source], Table]]] = {
    "binary": {},
    "classes": {
        "classes": classes.by_class,
        "pairs": classes.pairs,
        "confusion": classes.confusion,
    },
    "continuous": {},
    "survival": {"risk_groups": survival.risk_groups},
}


def _measured(kind: str) -> dict[str, tuple[Callable[[View], Table | None], Subjects]]:
    return {name: (of_pipeline(make), best) for name, make in MEASURED_TABLES[kind].items()}


TABLES: Catalogue[Table] = Catalogue(
    "table",
    {
        "pipelines": (performance.pipelines, best),
        "measures": (measures.held_out, best),
        "grid": (performance.grid, blocks),
        "added_value": (performance.added_value, best),
        "blocks": (performance.blocks, best),
        "optimistic": (optimistic.apparent, best),
        "panel": (markers.panel, best),
        "top_features": (markers.top_features, selectors),
        "frequencies": (markers.frequencies, best),
        "overlap": (markers.overlap, best),
        "associations": (questions.associations, best),
        **{name: (of_verdict(make), best) for name, make in questions.COMPARED.items()},
        "learning_curve": (questions.learning_curve, best),
        "validation_size": (questions.validation_size, best),
        "prices": (questions.prices, best),
        "equation": (equation.terms, _with_equation),
        "example": (equation.example, _with_equation),
        "flow": (data.flow, best),
        "characteristics": (data.characteristics, best),
        "failures": (performance.failures, best),
        "parameters": (data.parameters, best),
        "tripod": (tripod.tripod, best),
    },
    {
        "binary": {
            "optimistic_auc": (optimistic.aucs, best),
            "optimistic_error": (optimistic.errors, best),
            "risk": (binary.risk, _with_equation),
            "factors": (models.factors, rls_runs),
            "confusion": (models.confusion, rls_runs),
            "sequence": (models.sequence, rls_runs),
            "misclassified": (data.misclassified, best),
        },
        "classes": {
            **_measured("classes"),
            "equation": (classes.terms, _with_class_equations),
            "risk": (classes.risk, _with_class_equations),
            "example": (classes.example, _with_class_equations),
        },
        "continuous": {"risk": (continuous.interval, _with_equation)},
        "survival": {
            **_measured("survival"),
            "hazard_ratios": (survival.hazard_ratios, best),
            "risk": (survival.risk, _with_equation),
        },
    },
)


def frame_of(name: str, study: View, by_pipeline: dict[str, Table]) -> pd.DataFrame:
    """One DataFrame; where the report picks the pipelines, a first column names them."""
    frames = []
    for pipeline, table in by_pipeline.items():
        frames.append(frame := table.frame())
        if TABLES.makers(study)[name][1] is not best and "pipeline" not in frame:
            frame.insert(0, "pipeline", pipeline)
    return pd.concat(frames, ignore_index=True)

"""The tables of a study, by name."""

import pandas as pd

from panelist.report.catalogue import Catalogue, best, best_with, blocks, rls_runs, selectors
from panelist.report.tables import (
    data,
    equation,
    markers,
    measures,
    models,
    optimistic,
    performance,
    tripod,
)
from panelist.report.tables.table import Table

_with_equation = best_with(lambda own: own.equation)
TABLES: Catalogue[Table] = Catalogue(
    "table",
    {
        "pipelines": (performance.pipelines, best),
        "measures": (measures.held_out, best),
        "grid": (performance.grid, blocks),
        "added_value": (performance.added_value, best),
        "blocks": (performance.blocks, best),
        "optimistic_auc": (optimistic.aucs, best),
        "optimistic_error": (optimistic.errors, best),
        "panel": (markers.panel, best),
        "top_features": (markers.top_features, selectors),
        "frequencies": (markers.frequencies, best),
        "overlap": (markers.overlap, best),
        "equation": (equation.terms, _with_equation),
        "risk": (equation.risk, _with_equation),
        "example": (equation.example, _with_equation),
        "factors": (models.factors, rls_runs),
        "confusion": (models.confusion, rls_runs),
        "sequence": (models.sequence, rls_runs),
        "flow": (data.flow, best),
        "characteristics": (data.characteristics, best),
        "misclassified": (data.misclassified, best),
        "failures": (performance.failures, best),
        "parameters": (data.parameters, best),
        "tripod": (tripod.tripod, best),
    },
)


def frame_of(name: str, by_pipeline: dict[str, Table]) -> pd.DataFrame:
    """One DataFrame; where the report picks the pipelines, a first column names them."""
    frames = []
    for pipeline, table in by_pipeline.items():
        frames.append(frame := table.frame())
        if TABLES.makers[name][1] is not best and "pipeline" not in frame:
            frame.insert(0, "pipeline", pipeline)
    return pd.concat(frames, ignore_index=True)

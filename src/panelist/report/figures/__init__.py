"""The figures of a study, by name. Each draws on one Matplotlib axis."""

from collections.abc import Callable

from panelist.report.catalogue import Catalogue, Subjects, best, best_with, maps, rls_runs
from panelist.report.figures import (
    classes,
    continuous,
    curves,
    markers,
    performance,
    questions,
    rls,
    samples,
    survival,
    tree,
    volcano,
)
from panelist.report.figures.chart import Chart
from panelist.report.source import Source, of_pipeline, of_verdict
from panelist.report.view import View
from panelist.study.results.schema.overview import Overview

# For a study and for a new cohort alike.
MEASURED_FIGURES: dict[str, dict[str, Callable[[Source], Chart]]] = {
    "binary": curves.CHARTS,
    "classes": {"confusion": classes.confusion, "classes": classes.aucs},
    "continuous": {"predicted": continuous.predicted, "errors": continuous.errors},
    "survival": {"kaplan_meier": survival.kaplan_meier, "calibration": survival.calibration},
}


def _measured(kind: str) -> dict[str, tuple[Callable[[View], Chart | None], Subjects]]:
    return {name: (of_pipeline(make), best) for name, make in MEASURED_FIGURES[kind].items()}


def _of_overview(make: Callable[[View, Overview], Chart | None]) -> Callable[[View], Chart | None]:
    return lambda view: make(view, view.details.overview) if view.details.overview else None


FIGURES: Catalogue[Chart] = Catalogue(
    "figure",
    {
        "pipelines": (performance.pipelines, best),
        "size": (performance.size, best),
        "optimism": (performance.optimism, best),
        "frequency": (markers.frequency, best),
        "markers": (markers.by_class, best),
        "volcano": (volcano.volcano, best),
        **{name: (of_verdict(make), best) for name, make in questions.COMPARED.items()},
        "learning_curve": (questions.learning_curve, best),
        "price": (questions.price, best),
        **{name: (_of_overview(make), best) for name, make in samples.CHARTS.items()},
    },
    {
        "binary": {
            **_measured("binary"),
            "tree": (tree.tree, best_with(lambda own: own.tree)),
            "rls_errors": (rls.errors, rls_runs),
            "map": (rls.diagnostic_map, maps),
        },
        "classes": _measured("classes"),
        "continuous": _measured("continuous"),
        "survival": {**_measured("survival"), "hazard_ratios": (survival.hazard_ratios, best)},
    },
)

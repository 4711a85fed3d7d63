"""The figures of a study, by name. Each draws on one Matplotlib axis."""

from panelist.report.catalogue import Catalogue, best, best_with, maps, rls_runs
from panelist.report.figures import curves, markers, performance, rls, tree
from panelist.report.figures.chart import Chart

FIGURES: Catalogue[Chart] = Catalogue(
    "figure",
    {
        "pipelines": (performance.pipelines, best),
        "size": (performance.size, best),
        **{name: (curves.of_pipeline(chart), best) for name, chart in curves.CHARTS.items()},
        "optimism": (performance.optimism, best),
        "frequency": (markers.frequency, best),
        "markers": (markers.by_class, best),
        "tree": (tree.tree, best_with(lambda own: own.tree)),
        "rls_errors": (rls.errors, rls_runs),
        "map": (rls.diagnostic_map, maps),
    },
)

"""Two classes."""

from panelist.report.exhibits.equation import worked_equation
from panelist.report.exhibits.exhibit import Exhibit, best_with, figure, of_source, table
from panelist.report.kinds.base import Presentation
from panelist.report.kinds.binary import calls, curves, papers, rls
from panelist.report.kinds.binary.tree import tree_chart
from panelist.report.kinds.binary.words import BinaryWords
from panelist.report.view import View


def _exhibits(study: View) -> dict[str, list[Exhibit]]:
    errors, aucs = table("optimistic_error", papers.errors), table("optimistic_auc", papers.aucs)
    diagnostic_map = [figure("map", rls.diagnostic_map, rls.maps)]
    has_runs = bool(rls.runs(study))
    return {
        "optimistic": [errors, aucs] if study.settings["protocol"] == "loo" else [aucs, errors],
        "models": [
            *worked_equation(calls.risk),
            figure("tree", tree_chart, best_with(lambda own: own.tree)),
            *diagnostic_map * (not has_runs),
        ],
        "rls": [
            figure("rls_errors", rls.errors, rls.runs),
            *diagnostic_map * has_runs,
            table("factors", rls.factors, rls.runs),
            table("confusion", rls.confusion, rls.runs),
            table("sequence", rls.sequence, rls.runs, on_page=False),
        ],
        "data": [table("misclassified", calls.misclassified)],
    }


PRESENTATION = Presentation(
    BinaryWords,
    measured=[
        figure("roc", of_source(curves.roc)),
        figure("calibration", of_source(curves.calibration)),
        figure("decision", of_source(curves.decision)),
        figure("precision_recall", of_source(curves.precision_recall)),
    ],
    exhibits=_exhibits,
    histogram=figure("probabilities", calls.probabilities),
    calculator="binary/calculator.js",
    of_new_samples=[figure("map", rls.map_of_new_samples)],
)

"""ROC, precision–recall, calibration and decision curves, of a study or of a new cohort."""

from panelist.kinds.binary.documents import Curves, Measures
from panelist.report.exhibits import style
from panelist.report.exhibits.chart import Chart
from panelist.report.exhibits.plots import SHARES, in_the_unit_square
from panelist.report.exhibits.style import Axes
from panelist.report.view import Source


def roc(source: Source[Measures, Curves]) -> Chart:
    curve = source.curves.roc
    return in_the_unit_square(
        f"ROC curve {source.where}",
        "Each point is one threshold, and the shading its 95% interval. The nearer the top left, "
        "the better; the diagonal is guessing.",
        ("1 − specificity", "Sensitivity"),
        ([0, *curve.false_positive_rate], [0, *curve.sensitivity]),
        band=([0, *curve.low], [0, *curve.high]),
    )


def precision_recall(source: Source[Measures, Curves]) -> Chart:
    curve = source.curves.precision_recall
    return in_the_unit_square(
        f"Precision and recall {source.where}",
        f"How many calls of {source.classes[1]} are right, as more of those samples are found. "
        "The shading is the 95% interval; the dashed line is guessing.",
        ("Recall (sensitivity)", "Precision"),
        (curve.recall, curve.precision),
        level=source.counts[1] / sum(source.counts),
        band=(curve.low, curve.high),
    )


def calibration(source: Source[Measures, Curves]) -> Chart:
    curve = source.curves.calibration
    return in_the_unit_square(
        f"Calibration {source.where}",
        "Each dot is a group of similar predictions; on the diagonal, probabilities mean what "
        "they say.",
        ("Predicted probability", "Observed share"),
        (curve.predicted, curve.observed),
        marker="o",
    )


def decision(source: Source[Measures, Curves]) -> Chart:
    curve = source.curves.decision_curve
    thresholds, top = curve.threshold, max(0.01, *curve.net_benefit, *curve.treat_all)

    def draw(ax: Axes) -> None:
        style.frame(ax, "Probability at which you would act", "Net benefit")
        (model,) = ax.plot(thresholds, curve.net_benefit, color=style.HELD_OUT, linewidth=2)
        everyone = style.reference(ax, thresholds, curve.treat_all)
        (nobody,) = ax.plot([0, 1], [0, 0], color=style.MUTED, linewidth=1)
        ax.set(xlim=(0, 1), ylim=(-0.2 * top, 1.08 * top), xticks=SHARES)
        ax.locator_params(axis="y", nbins=5)
        style.legend(ax, [(model, "Model"), (everyone, "Act on all"), (nobody, "On none")])

    guide = "The model is worth using at the thresholds where its curve lies above both others."
    return Chart(f"Decision curve {source.where}", guide, draw, 2.55, wide=False)

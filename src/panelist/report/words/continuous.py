"""A continuous outcome."""

import pandas as pd

from panelist.kinds.continuous.documents import ValueMeasures
from panelist.kinds.continuous.metric import RSquared
from panelist.report.names import shortened
from panelist.report.wording import decimal, measurement, percent
from panelist.report.words.base import Answer, Measure, Words
from panelist.study.results.schema.result import Data
from panelist.validation.intervals import Interval


def _value(value: float) -> str:
    return measurement(value, 4)


class ContinuousWords(Words[ValueMeasures]):
    metric, a_metric = "R²", "an R²"
    chance, at_chance, useful = RSquared.chance, "guessing the mean", RSquared.useful
    if_weak = "single predictions are little better than the mean"
    answer, by_band = "value", "half of the outcome"
    calibrated = "RMSE and MAE"
    other_intervals = "Intervals for the RMSE, the bias and the calibration slope come from"
    estimation = (
        "R² is one less the held-out squared error over that of the training samples' mean, both "
        "summed over the resamples. Its 95% interval is a score interval from two pooled variances"
    )

    @property
    def name(self) -> str:
        return "the outcome" if self.outcome == "outcome" else shortened(self.outcome, 40)

    def aim(self) -> tuple[str, str, str]:
        return "predict", "predicting", self.name

    def make_up(self, data: Data) -> str:
        least, median, most = map(_value, data.range or ())
        return f"{self.name} runs from {least} to {most}, with a median of {median}"

    def definition(self, data: Data) -> str:
        return f"column: {data.outcome}"

    def meaning(self, performance: Interval) -> str:
        return (
            f"The model's squared errors are about {percent(performance.estimate)} smaller than "
            "those of giving everyone the mean."
        )

    def in_practice(self, measures: ValueMeasures) -> str:
        error = f"{measurement(measures.mae.estimate)} on average (MAE)"
        if measures.of_logarithm:
            error = f"a factor of {measurement(10**measures.mae.estimate)} on average"
        return (
            f"R² is that of the logarithm of {self.name}. "
            * measures.of_logarithm
            + f"A prediction was off by {error}, and "
            f"{percent(measures.coverage.estimate)} of the true values lay within their 95% "
            "intervals."
        )

    def measures(self, measures: ValueMeasures) -> list[Measure]:
        rows = {
            "rmse": ("RMSE", measurement, "Root of the mean squared error"),
            "mae": ("MAE", measurement, "Mean absolute error"),
            "spearman": ("Spearman's ρ", decimal, "Rank correlation of predicted and observed"),
            "slope": ("Calibration slope", decimal, "1 is ideal; less is too bold, more too timid"),
            "bias": ("Bias", measurement, "Mean of predicted less observed; 0 is ideal"),
            "coverage": ("Coverage", percent, "Share of values within their 95% intervals"),
            "width": ("Width", measurement, "Mean width of those intervals"),
        }
        units = " (log10)" * measures.of_logarithm
        return [
            Measure(
                key,
                name + units * (show is measurement),
                getattr(measures, key).estimate,
                show,
                meaning,
            )
            for key, (name, show, meaning) in rows.items()
        ]

    def rule(self, threshold: float | None) -> str:
        return "Each prediction has an interval that should hold the true value 95 times in 100."

    def calibration(self, thresholds: str) -> str:
        return (
            "The 95% prediction intervals came from the quantiles of the errors on inner folds of "
            "the training samples, with a spread that could change linearly with the prediction."
        )

    @property
    def direction_heading(self) -> str:
        return f"Where {self.name} is high"

    def answers(self, threshold: float | None) -> list[Answer]:
        headings = {"predicted": "Predicted", "low": "At least", "high": "At most"}
        return [Answer(key, heading, _value) for key, heading in headings.items()]

    @property
    def truth(self) -> list[Answer]:
        return [Answer("outcome", "Observed", _value)]

    def tally(self, judged: pd.DataFrame) -> str:
        values = judged["predicted"]
        limits = dict.fromkeys(map(_value, (values.min(), values.max())))
        return f"{self.name} is predicted as {' to '.join(limits)}"

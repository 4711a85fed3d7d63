"""What is said of two classes."""

from typing import Any

from panelist.kinds.binary.documents import Measures
from panelist.report.kinds.binary.papers import HEADLINES
from panelist.report.text import wording
from panelist.report.text.settings import by_setting
from panelist.report.text.wording import decimal, listed, percent, precise, rate
from panelist.report.text.words import Answer, Flattering, Measure, Words
from panelist.study.results.schema.base import Open
from panelist.study.results.schema.measures import Census
from panelist.study.results.schema.result import Data, PipelineEntry
from panelist.validation.intervals import Interval

THRESHOLDS = {
    "prevalence": "a probability equal to the share of positives among the training samples",
    "own": "the classifier's own boundary",
}
AIMS = "specificity", "sensitivity"


class BinaryWords(Words[Measures]):
    metric, a_metric, key = "AUC", "an AUC", "auc"
    plural, repeats_rates = "AUCs", True
    not_by_cohort = "error", "average_precision"
    if_weak = "the classes overlap so much that many calls will be wrong"
    more_samples = "More samples, above all of the rarer class"
    model, models_by = "classifier", "classifies"
    calibrated = "sensitivity, specificity and error"
    estimation = (
        "The AUC was averaged within resamples. Its 95% interval is a score interval from two "
        "pooled variances (DeLong et al. 1988; Hanley and McNeil 1982)"
    )

    @property
    def class_keys(self) -> list[str]:
        return ["negative", "positive"]

    @property
    def count_keys(self) -> list[str]:
        return ["negatives", "positives"]

    def aim(self) -> tuple[str, str, str]:
        return "tell", "telling", f"{self.classes[1]} from {self.classes[0]}"

    def make_up(self, data: Data) -> str:
        return listed(self.class_sizes(data)[::-1])

    def analysed(self, data: Data) -> str:
        negatives, positives = self.class_sizes(data)
        return f"{positives}, taken as positive, and {negatives}"

    def definition(self, data: Data) -> str:
        negative, positive = self.classes
        return f"column and its classes: {data.outcome}, {positive} against {negative}"

    def samples(self, cohort: Census) -> str:
        return f"{listed(self.class_sizes(cohort, whole=False)[::-1])} samples"

    def meaning(self, performance: Interval) -> str:
        negative, positive = self.classes
        return (
            f"Given one new {positive} sample and one new {negative} sample, the model ranks "
            f"them correctly about {performance.estimate * 100:.0f} times in 100. Guessing gets 50."
        )

    def in_practice(self, measures: Measures) -> str:
        (negative, positive), (sensitivity, specificity) = self.classes, self.rates(measures)
        return (
            f"At its threshold it recognised {sensitivity.shown} of the {positive} samples "
            f"(sensitivity) and {specificity.shown} of the {negative} samples (specificity)."
        )

    def measures(self, measures: Measures) -> list[Measure]:
        negative, positive = self.classes
        prevalence = wording.fine_percent(measures.prevalence.estimate)
        right = f"calls that are right, where {prevalence} of samples are {positive}"
        rows = {
            "sensitivity": ("Sensitivity", f"Share of {positive} samples that are called so"),
            "specificity": ("Specificity", f"Share of {negative} samples that are called so"),
            "ppv": ("Positive predictive value", f"Share of {positive} {right}"),
            "npv": ("Negative predictive value", f"Share of {negative} {right}"),
            "error": ("Error", "Share of all calls that are wrong"),
            "average_precision": ("Average precision", "Area under the precision–recall curve"),
            "brier": ("Brier score", "Mean squared error of the probabilities; 0 is perfect"),
            "calibration_slope": (
                "Calibration slope",
                "1 is ideal; less is too bold, more too timid",
            ),
            "calibration_intercept": ("Calibration intercept", "0 is ideal, with a slope of 1"),
        }
        return [
            Measure(key, name, getattr(measures, key).estimate, rate, meaning)
            for key, (name, meaning) in rows.items()
        ]

    def rates(self, measures: Measures) -> list[Measure]:
        return [each._replace(show=percent) for each in super().rates(measures)]

    def compared(self, measures: Measures) -> list[Measure]:
        return [*self.rates(measures), Measure("error", "Error", measures.error.estimate, percent)]

    def foremost(self, measures: Measures) -> Measure:
        return Measure("error", f"{self.standing} error", measures.error.estimate, decimal)

    def in_brief(self, measures: Measures) -> str:
        return (
            f"Sensitivity {wording.bounded(measures.sensitivity)}, specificity "
            f"{wording.bounded(measures.specificity)}, Brier score "
            f"{wording.bounded(measures.brier)}"
        )

    def rule(self, threshold: float | None) -> str:
        return f"The model fitted to all samples calls a sample {self._call(threshold)}."

    def _call(self, threshold: float | None) -> str:
        if threshold is None:
            return f"{self.classes[1]} by the classifier's own boundary"
        return f"{self.classes[1]} when its probability is above {wording.threshold(threshold)}"

    def calibration(self, settings: Open) -> str:
        def threshold(pipeline: Open) -> str:
            for name in AIMS:
                if aim := settings.get(name):
                    return f"the threshold that gave a {name} of {wording.fine_percent(aim)} there"
            rule = pipeline["threshold"]
            return THRESHOLDS.get(rule, f"a probability of {rule}")

        return (
            "Scores became probabilities by logistic scaling (Platt 1999) on inner folds of the "
            f"training samples, and classes at {by_setting(settings, threshold)}."
        )

    def target(self, settings: Open, measures: Measures) -> str:
        for name in AIMS:
            if aim := settings.get(name):
                return (
                    f"With the threshold set for a {name} of {wording.fine_percent(aim)}, the "
                    f"{self.standing.lower()} sensitivity was "
                    f"{wording.bounded(measures.sensitivity)} and the specificity "
                    f"{wording.bounded(measures.specificity)}."
                )
        return ""

    def flattering(self, protocol: str) -> Flattering:
        return HEADLINES[protocol]

    def in_grid(self, entries: list[PipelineEntry]) -> dict[str, list]:
        return {
            "error": [each.held_out.error.estimate for each in entries],
            "error_sd": [each.held_out.error.sd for each in entries],
            "optimistic_loo_error": [each.optimistic.loo_error for each in entries],
            "optimistic_loo_sd": [each.optimistic.loo_sd for each in entries],
        }

    @property
    def direction_heading(self) -> str:
        return f"In {self.classes[1]} samples"

    def answers(self, threshold: float | None) -> list[Answer]:
        show, bar = (
            wording.probability_beside(threshold),
            threshold and wording.threshold(threshold),
        )
        return [
            Answer("score", "Score", precise),
            Answer("probability", f"Probability of {self.classes[1]}", show, is_share=True),
            Answer("predicted", "Call" + (f" ({self.classes[1]} above {bar})" if bar else "")),
        ]

    def about_answers(self, threshold: float | None) -> str:
        rule = f"A sample is called {self._call(threshold)}."
        if threshold is None or round(threshold, 1) == 0.5:
            return rule
        rarer = self.classes[threshold < 0.5]
        return (
            f"{rule} The threshold is not 50%, which would miss more {rarer} samples. So a sample "
            f"can be called {rarer} although that is the less likely of the two."
        )

    def in_order(self, by_code: list[Any]) -> list[Any]:
        return by_code[::-1]

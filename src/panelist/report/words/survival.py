"""Survival."""

import pandas as pd

from panelist.data.wording import counted
from panelist.kinds.survival.documents import RiskMeasures
from panelist.kinds.survival.outcome import RISK_GROUPS
from panelist.outcomes.harrell import HarrellC
from panelist.report.wording import decimal, listed, measurement, percent, precise
from panelist.report.words.base import Answer, Measure, Words
from panelist.study.results.schema.measures import Census
from panelist.study.results.schema.result import Data
from panelist.validation.intervals import Interval


class SurvivalWords(Words[RiskMeasures]):
    metric, a_metric = "Harrell's C", "a C"
    useful = HarrellC.useful
    if_weak = "the panel may separate groups, but says little of one person"
    more_samples = "More events, through more samples or longer follow-up"
    answer, by_band = "risk", "state at the horizon"
    calibrated = "measures beside Harrell's C"
    other_intervals = "Intervals for the Brier score and the calibration slope come from"
    estimation = (
        "Harrell's C (Harrell et al. 1982) compared pairs within resamples. Uno's C (Uno et al. "
        "2011), and the AUC and the Brier score at the horizon (Graf et al. 1999), were weighted "
        "by the inverse chance of remaining in follow-up. The 95% interval of Harrell's C is a "
        "score interval from two pooled variances"
    )

    @property
    def by_horizon(self) -> str:
        return f"by time {self.horizon:g}"

    def aim(self) -> tuple[str, str, str]:
        return "predict", "predicting", "who has the event sooner"

    def make_up(self, data: Data) -> str:
        longest = measurement((data.range or [0])[-1])
        return f"{counted(data.events or 0, 'event')}, with {data.time} up to {longest}"

    def definition(self, data: Data) -> str:
        return f"columns: {data.outcome} for the event and {data.time} for its time"

    def samples(self, cohort: Census) -> str:
        return f"{cohort.samples:,} samples with {counted(cohort.events or 0, 'event')}"

    def meaning(self, performance: Interval) -> str:
        return (
            "Given two new samples, the model picks the one whose event comes first about "
            f"{performance.estimate * 100:.0f} times in 100. Guessing gets 50."
        )

    def in_practice(self, measures: RiskMeasures) -> str:
        observed = measures.observed_risk.estimate
        return (
            f"It expected an event {self.by_horizon} in "
            f"{percent(measures.predicted_risk.estimate)} of the samples; "
            + ("follow-up ends earlier." if observed is None else f"{percent(observed)} had one.")
        )

    def measures(self, measures: RiskMeasures) -> list[Measure]:
        by, at = self.by_horizon, f"at {self.horizon:g}"
        rows = {
            "uno_c": ("Uno's C", decimal, "Like Harrell's, but free of the pattern of censoring"),
            "horizon_auc": (f"AUC {at}", decimal, f"Those with an event {by} against the others"),
            "brier": (f"Brier score {at}", precise, "Mean squared error of the risks"),
            "null_brier": ("The same without a model", precise, "Of giving everyone one risk"),
            "predicted_risk": ("Predicted risk", percent, f"Mean risk of an event {by}"),
            "observed_risk": ("Observed risk", percent, "The same, by Kaplan–Meier"),
            "calibration_slope": ("Calibration slope", decimal, "1 is ideal; less is too bold"),
        }
        return [
            Measure(key, name, getattr(measures, key).estimate, show, meaning)
            for key, (name, show, meaning) in rows.items()
        ]

    def rule(self, threshold: float | None) -> str:
        return (
            f"A higher score is worse. A risk is that of an event {self.by_horizon}, and the risk "
            "groups are cut at the thirds of the training samples."
        )

    def calibration(self, thresholds: str) -> str:
        return (
            f"Scores became risks of an event {self.by_horizon} by a Cox model of the score alone, "
            "and risk groups at their thirds, both on inner folds of the training samples. Hazard "
            "ratios come from Cox models of all samples, and are unadjusted for selection."
        )

    @property
    def direction_heading(self) -> str:
        return "Where the event comes sooner"

    def answers(self, threshold: float | None) -> list[Answer]:
        return [
            Answer("score", "Score", precise),
            Answer("risk", f"Risk {self.by_horizon}", percent, is_share=True),
            Answer("risk_group", "Risk group"),
        ]

    @property
    def truth(self) -> list[Answer]:
        return [Answer("time", "Time", measurement), Answer("event", "Event", "{:.0f}".format)]

    def tally(self, judged: pd.DataFrame) -> str:
        counts = [f"{(judged['risk_group'] == name).sum():,} at {name}" for name in RISK_GROUPS]
        return f"{listed(counts[::-1])} risk"

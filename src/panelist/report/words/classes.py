"""Several classes."""

from panelist.kinds.classes.documents import CallMeasures
from panelist.report.wording import listed, percent, rate
from panelist.report.words.base import NO_DIRECTION, Answer, Measure, Words
from panelist.study.results.schema.markers import ColumnByClass
from panelist.study.results.schema.measures import Census
from panelist.study.results.schema.result import Data
from panelist.validation.intervals import Interval

ROOM_IN_A_HEADLINE = 40  # letters
MOST_PAIRS_NAMED = 3


class ClassesWords(Words[CallMeasures]):
    metric, a_metric = "macro AUC", "a macro AUC"
    if_weak = "the classes overlap so much that many calls will be wrong"
    more_samples = "More samples, above all of the rarest class"
    model, models_by = "classifier", "classifies"
    calibrated = "accuracies"
    estimation = (
        "The macro AUC is the mean over the classes of each one's AUC against the rest, averaged "
        "within resamples. Its 95% interval is a score interval from two pooled variances (DeLong "
        "et al. 1988; Hanley and McNeil 1982)"
    )

    def aim(self) -> tuple[str, str, str]:
        names = listed(self.classes)
        if len(names) > ROOM_IN_A_HEADLINE:
            names = f"{len(self.labels)} classes"
        return "tell", "telling", f"{names} apart"

    def achieved(self, measures: CallMeasures) -> tuple[str, str, str]:
        if not (missed := {each.label for each in measures.unrecognised}):
            return self.aim()
        names = [
            name for label, name in zip(self.labels, self.classes, strict=True) if label in missed
        ]
        met = [name for name in self.classes if name not in names]
        if not met:
            return "tell", "telling", "the classes apart on average, but no single one clearly"
        what = f"{listed(met)}, but not clearly {listed(names)}"
        if len(what) > 2 * ROOM_IN_A_HEADLINE:
            what = f"only {len(met)} of {len(self.labels)} classes"
        return "recognise", "recognising", what

    def make_up(self, data: Data) -> str:
        return listed(self.class_sizes(data))

    def definition(self, data: Data) -> str:
        return f"column and its classes: {data.outcome}, {listed(self.classes)}"

    def samples(self, cohort: Census) -> str:
        return f"{listed(self.class_sizes(cohort, whole=False))} samples"

    def meaning(self, performance: Interval) -> str:
        return (
            "Given one new sample of a class and one of any other, the model ranks them correctly "
            f"about {performance.estimate * 100:.0f} times in 100, on average over the classes. "
            "Guessing gets 50."
        )

    def in_practice(self, measures: CallMeasures) -> str:
        name = dict(zip(self.labels, self.classes, strict=True))
        judged = [each for each in measures.pairs if each.auc]
        alike = [f"{name[p.first]} from {name[p.second]}" for p in judged if not p.is_told_apart]
        pairs = "" if measures.unrecognised else " It tells each pair of classes apart."
        if alike:
            pairs = f" It is not shown to tell {listed(alike, MOST_PAIRS_NAMED)}."
        return (
            f"It recognised {percent(measures.balanced_accuracy.estimate)} of the average class's "
            f"samples (balanced accuracy), where guessing gets {percent(1 / len(name))}.{pairs}"
        )

    def measures(self, measures: CallMeasures) -> list[Measure]:
        balanced, chance = measures.balanced_accuracy.estimate, percent(1 / len(self.labels))
        return [
            Measure(
                *("balanced_accuracy", "Balanced accuracy", balanced, percent),
                f"Share of a class that is called so, averaged over them; guessing gets {chance}",
            ),
            Measure(
                *("accuracy", "Accuracy", measures.accuracy.estimate, percent),
                "Share of all calls that are right",
            ),
            Measure(
                *("brier", "Brier score", measures.brier.estimate, rate),
                "Mean squared error of the probabilities, summed over the classes; 0 is perfect",
            ),
        ]

    def rule(self, threshold: float | None) -> str:
        return (
            "A sample is called as the class whose probability is the largest multiple of its "
            "share in the study, so that rare classes are called too."
        )

    def about_answers(self, threshold: float | None) -> str:
        return f"{self.rule(threshold)} Probabilities assume the study's shares."

    def calibration(self, thresholds: str) -> str:
        return (
            "One panel served all classes. Scores became probabilities by a softmax with one slope "
            "and an intercept for each class, fitted on inner folds of the training samples. The "
            "call was the class with the highest ratio of probability to share of training samples."
        )

    @property
    def direction_heading(self) -> str:
        return "Among the classes"

    def direction(self, marker: ColumnByClass) -> str:
        if marker.levels and marker.highest is not None:
            return f"more often {marker.level_of_positives} in {self.classes[marker.highest]}"
        ends = {"high": marker.highest, "low": marker.lowest}
        named = [f"{end} in {self.classes[at]}" for end, at in ends.items() if at is not None]
        return ", ".join(named) or NO_DIRECTION

    def answers(self, threshold: float | None) -> list[Answer]:
        return [
            Answer("predicted", "Call"),
            *(
                Answer(f"probability_{label}", f"Probability of {name}", percent)
                for label, name in zip(self.labels, self.classes, strict=True)
            ),
        ]

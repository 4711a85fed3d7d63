"""The built-in methods. A new one needs its own file and one row of `METHODS`."""

from dataclasses import dataclass, field, replace
from functools import cache
from importlib import import_module
from typing import Any

from panelist.kinds import DEFAULT, KINDS, SAME_METHODS

_PACKAGES = {"selector": "selectors", "classifier": "classifiers"}


class Row:
    """A method's name, where its class is written, and the kinds of outcome that it takes.

    Each kind has a public class, whose title may follow its name after a colon. A row that names
    no kind takes two classes, under the name of the class as it is written.
    """

    def __init__(self, role: str, name: str, written: str, **takes: str) -> None:
        self.role, self.name, self.written = role, name, written
        takes |= {kind: takes[like] for kind, like in SAME_METHODS.items() if like in takes}
        parts = {kind: each.partition(": ") for kind, each in takes.items()}
        self.classes = {kind: each[0] for kind, each in parts.items()}
        self.classes = self.classes or {DEFAULT: written.partition(":")[2]}
        self.titles = {kind: each[2] for kind, each in parts.items() if each[2]}


# Classes are imported on first use, which keeps `--help` quick.
METHODS = (
    Row("selector", "cart", "selectors.trees.cart:CARTSelector"),
    Row("selector", "rf", "selectors.trees.forest:ForestSelector"),
    Row(
        "selector",
        "rf",
        "selectors.trees.mean_forest:MeanForestSelector",
        continuous="RegressionForestSelector",
        survival="SurvivalForestSelector",
        classes="MulticlassForestSelector",
    ),
    Row("selector", "svm", "selectors.svm.weights:SVMSelector"),
    Row(
        "selector",
        "lasso",
        "selectors.linear.lasso:LassoSelector",
        binary="LassoSelector",
        continuous="GaussianLassoSelector",
        survival="CoxLassoSelector: the Cox lasso",
        classes="MultinomialLassoSelector: the grouped multinomial lasso",
        matched="ConditionalLassoSelector: the conditional logistic lasso",
    ),
    Row(
        "selector",
        "stagewise",
        "selectors.linear.stagewise:StagewiseSelector",
        binary="StagewiseSelector",
        continuous="RegressionStagewiseSelector",
        survival="SurvivalStagewiseSelector",
        classes="MulticlassStagewiseSelector",
        matched="MatchedStagewiseSelector",
    ),
    Row(
        "selector",
        "auc",
        "selectors.filters.auc:AUCSelector",
        binary="AUCSelector",
        continuous="SpearmanSelector: each feature's own rank correlation",
        survival="ConcordanceSelector: each feature's own concordance",
        classes="MacroAUCSelector: each feature's own mean one-against-rest AUC",
        matched="MatchedConcordanceSelector: each feature's own concordance within sets",
    ),
    Row("selector", "varselrf", "selectors.trees.varselrf:VarSelRF"),
    Row("selector", "svm-rfe", "selectors.svm.rfe:SVMRFE"),
    Row("selector", "msvm-rfe", "selectors.svm.multiple_rfe:MultipleSVMRFE"),
    Row("selector", "relieff", "selectors.filters.relieff:ReliefF"),
    Row("selector", "cfs", "selectors.filters.cfs:CFS"),
    Row("selector", "mrmr", "selectors.filters.mrmr:MRMR"),
    Row("selector", "rls", "selectors.cpl.rls:RLS"),
    Row(
        "selector",
        "none",
        "selectors.everything:AllFeatures",
        **dict.fromkeys(KINDS, "AllFeatures"),
    ),
    Row("classifier", "cart", "models.trees.cart:CART"),
    Row("classifier", "rf", "models.trees.forest:RandomForest"),
    Row(
        "classifier",
        "rf",
        "models.trees.mean_forest:MeanForest",
        continuous="RegressionForest",
        survival="SurvivalForest: a random forest on log-rank scores",
        classes="MulticlassForest",
    ),
    Row("classifier", "svm", "models.svm.radial:SVM"),
    Row("classifier", "linear-svm", "models.svm.linear:LinearSVM"),
    Row(
        "classifier",
        "lasso",
        "models.linear.lasso:Lasso",
        binary="LogisticLasso: lasso logistic regression",
        continuous="GaussianLasso",
        survival="CoxLasso: lasso Cox regression",
        classes="MultinomialLasso: grouped lasso multinomial regression",
        matched="ConditionalLasso: lasso conditional logistic regression",
    ),
    Row("classifier", "logistic", "models.linear.logistic:RidgeLogistic"),
    Row(
        "classifier",
        "ridge",
        "models.linear.ridge:Ridge",
        continuous="GaussianRidge",
        survival="CoxRidge: ridge Cox regression",
        classes="MultinomialRidge: ridge multinomial regression",
        matched="ConditionalRidge: ridge conditional logistic regression",
    ),
    Row(
        "classifier",
        "stagewise",
        "models.linear.stagewise:StagewiseModel",
        binary="Stagewise",
        continuous="RegressionStagewise",
        survival="SurvivalStagewise",
        classes="MulticlassStagewise",
        matched="MatchedStagewise",
    ),
    Row("classifier", "knn", "models.neighbours:NearestNeighbours"),
    Row("classifier", "nb", "models.bayes:NaiveBayes"),
    Row("classifier", "cpl", "models.cpl.classifier:CPL"),
)


def available(role: str, kind: str) -> dict[str, str]:
    """Where each "selector" or "classifier" that takes this kind of outcome is, by its name."""
    return {
        row.name: f"{_PACKAGES[role]}:{row.classes[kind]}"
        for row in METHODS
        if row.role == role and kind in row.classes
    }


SELECTORS, CLASSIFIERS = available("selector", DEFAULT), available("classifier", DEFAULT)


def every_location(role: str) -> list[str]:
    """Of all methods in this role, whatever kind of outcome they take."""
    return list(dict.fromkeys(each for kind in KINDS for each in available(role, kind).values()))


def class_names(role: str) -> list[str]:
    return [location.partition(":")[2] for location in every_location(role)]


@cache
def load(location: str) -> Any:
    module, _, class_name = location.partition(":")
    return getattr(import_module(f"panelist.{module}"), class_name)


@cache
def public_class(role: str, class_name: str) -> Any:
    """A method as the scikit-learn estimator of one kind of outcome."""
    for row in METHODS:
        for kind, name in row.classes.items():
            if (row.role, name) != (role, class_name):
                continue
            written = load(row.written)
            if written.__name__ == name:
                return written
            attributes = {
                "__module__": f"panelist.{_PACKAGES[role]}",
                "__doc__": written.__doc__,
                "takes": kind,
                "traits": replace(written.traits, title=row.titles.get(kind, written.traits.title)),
            }
            return type(written)(name, written.bases_for(kind), attributes)
    raise AttributeError(f"there is no {role} class named {class_name!r}")


@dataclass(frozen=True)
class Source:
    """The work that a methods text cites for a method."""

    cited_as: str  # authors and year
    work: str
    is_variant: bool = False


@dataclass(frozen=True)
class Traits:
    """All that a study needs to know of a method, apart from how it fits."""

    title: str  # as a methods paragraph would name it
    source: Source | None = None
    heeds_costs: bool = False
    compares_all_samples: bool = False  # so its memory grows with their square
    light: dict[str, int] = field(default_factory=dict)  # parameters' limits for a racing rival
    lighter: dict[str, int] = field(
        default_factory=dict
    )  # and for the selections that calibrate it
    # Of selectors:
    selects: bool = True
    has_stop_rule: bool = False
    has_sequence: bool = False  # of relaxed criteria, where other selectors tell of a search
    classifier: str = "logistic"  # its default; see `default_classifier`
    bags: int = 0  # its default number of resamples in the vote
    imputes: str = "mean"  # its default way to fill gaps
    # Of classifiers:
    light_suits_large_cohorts: bool = False  # so it loses nothing there by racing in that form
    has_own_boundary: bool = False  # which by default decides the class
    has_arbitrary_scale: bool = False  # so scores of two fits count in their SDs
    has_map: bool = False  # the diagnostic map of Bobrowski et al.

    def default_classifier(self, kind: str) -> str:
        """A selector's own model where that takes the kind of outcome, or else ridge regression."""
        return self.classifier if self.classifier in available("classifier", kind) else "ridge"

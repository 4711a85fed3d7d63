"""The built-in methods by name. A new one needs its own file and one line here."""

from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

# Each is a module and a class, imported on first use, which keeps `--help` quick.
SELECTORS = {
    "cart": "selectors.trees.cart:CARTSelector",
    "rf": "selectors.trees.forest:ForestSelector",
    "svm": "selectors.svm.weights:SVMSelector",
    "lasso": "selectors.linear.lasso:LassoSelector",
    "stagewise": "selectors.linear.stagewise:StagewiseSelector",
    "auc": "selectors.filters.auc:AUCSelector",
    "varselrf": "selectors.trees.varselrf:VarSelRF",
    "svm-rfe": "selectors.svm.rfe:SVMRFE",
    "msvm-rfe": "selectors.svm.multiple_rfe:MultipleSVMRFE",
    "relieff": "selectors.filters.relieff:ReliefF",
    "cfs": "selectors.filters.cfs:CFS",
    "mrmr": "selectors.filters.mrmr:MRMR",
    "rls": "selectors.cpl.rls:RLS",
    "none": "selectors.everything:AllFeatures",
}

CLASSIFIERS = {
    "cart": "models.trees.cart:CART",
    "rf": "models.trees.forest:RandomForest",
    "svm": "models.svm.radial:SVM",
    "linear-svm": "models.svm.linear:LinearSVM",
    "lasso": "models.linear.lasso:LogisticLasso",
    "logistic": "models.linear.logistic:RidgeLogistic",
    "stagewise": "models.linear.stagewise:Stagewise",
    "knn": "models.neighbours:NearestNeighbours",
    "nb": "models.bayes:NaiveBayes",
    "cpl": "models.cpl.classifier:CPL",
}

# For the other kinds of outcome: a module, and its class for each of OTHER_KINDS.
OTHER_KINDS = ("continuous", "survival", "classes")

OTHER_SELECTORS = {
    "stagewise": "selectors.linear.stagewise:RegressionStagewiseSelector,SurvivalStagewiseSelector,"
    "MulticlassStagewiseSelector",
    "rf": "selectors.trees.mean_forest:RegressionForestSelector,SurvivalForestSelector,"
    "MulticlassForestSelector",
    "lasso": "selectors.linear.group_lasso:GaussianLassoSelector,CoxLassoSelector,"
    "MultinomialLassoSelector",
    "auc": "selectors.filters.ranks:SpearmanSelector,ConcordanceSelector,MacroAUCSelector",
    "none": "selectors.everything:AllFeatures,AllFeatures,AllFeatures",
}

OTHER_CLASSIFIERS = {
    "stagewise": "models.linear.stagewise:RegressionStagewise,SurvivalStagewise,"
    "MulticlassStagewise",
    "rf": "models.trees.mean_forest:RegressionForest,SurvivalForest,MulticlassForest",
    "lasso": "models.linear.group_lasso:GaussianLasso,CoxLasso,MultinomialLasso",
    "ridge": "models.linear.ridge:GaussianRidge,CoxRidge,MultinomialRidge",
}

_TABLES = {
    "selector": (SELECTORS, OTHER_SELECTORS),
    "classifier": (CLASSIFIERS, OTHER_CLASSIFIERS),
}


def available(role: str, kind: str) -> dict[str, str]:
    """Where each "selector" or "classifier" that takes this kind of outcome is, by its name."""
    for_two_classes, for_others = _TABLES[role]
    if kind == "binary":
        return dict(for_two_classes)
    found = {}
    for name, line in for_others.items():
        module, _, classes = line.partition(":")
        found[name] = f"{module}:{classes.split(',')[OTHER_KINDS.index(kind)]}"
    return found


def every_location(role: str) -> list[str]:
    """Of all methods in this role, whatever kind of outcome they take."""
    tables = (available(role, kind) for kind in ("binary", *OTHER_KINDS))
    return list(dict.fromkeys(location for table in tables for location in table.values()))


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
    # Of selectors:
    selects: bool = True
    has_stop_rule: bool = False
    has_sequence: bool = False  # of relaxed criteria, where other selectors tell of a search
    classifier: str = "logistic"  # its default; see `default_classifier`
    bags: int = 0  # its default number of resamples in the vote
    imputes: str = "mean"  # its default way to fill gaps
    # Of classifiers:
    has_own_boundary: bool = False  # which by default decides the class
    has_arbitrary_scale: bool = False  # so scores of two fits count in their SDs
    has_map: bool = False  # the diagnostic map of Bobrowski et al.

    def default_classifier(self, kind: str) -> str:
        """A selector's own model where that takes the kind of outcome, or else ridge regression."""
        return self.classifier if self.classifier in available("classifier", kind) else "ridge"


def load(location: str) -> Any:
    module, _, class_name = location.partition(":")
    return getattr(import_module(f"panelist.{module}"), class_name)


def class_names(locations: Iterable[str]) -> dict[str, str]:
    return {location.partition(":")[2]: location for location in locations}


def exported(class_name: str, locations: dict[str, str]) -> Any:
    """The class of that name, for a package's `__getattr__`."""
    if class_name not in locations:
        raise AttributeError(f"there is no method class named {class_name!r}")
    return load(locations[class_name])

"""The built-in methods by name. A new one needs its own file and one line here."""

from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module
from typing import Any


@dataclass(frozen=True)
class BuiltIn:
    location: str  # module and class; imported on first use, which keeps `--help` quick
    title: str  # as a methods paragraph would name it
    classifier: str = "logistic"  # what a selector gets by default
    bags: int = 0  # a selector's default number of resamples in the vote

    @property
    def class_name(self) -> str:
        return self.location.partition(":")[2]

    def load(self) -> Any:
        module = import_module("panelist." + self.location.partition(":")[0])
        return getattr(module, self.class_name)


SELECTORS = {
    "cart": BuiltIn("selectors.cart:CARTSelector", "CART importance", "cart", 50),
    "rf": BuiltIn("selectors.forest:ForestSelector", "random forest importance", "rf", 50),
    "svm": BuiltIn("selectors.svm:SVMSelector", "linear SVM weights", "svm", 50),
    "lasso": BuiltIn("selectors.lasso:LassoSelector", "the lasso", "lasso", 50),
    "stagewise": BuiltIn(
        "selectors.stagewise:StagewiseSelector", "robust forward stagewise regression", "stagewise"
    ),
    "auc": BuiltIn("selectors.auc:AUCSelector", "each feature's own AUC"),
    "varselrf": BuiltIn("selectors.varselrf:VarSelRF", "varSelRF", "rf"),
    "svm-rfe": BuiltIn("selectors.svm_rfe:SVMRFE", "SVM-RFE", "linear-svm"),
    "msvm-rfe": BuiltIn("selectors.msvm_rfe:MultipleSVMRFE", "multiple SVM-RFE", "linear-svm"),
    "relieff": BuiltIn("selectors.relieff:ReliefF", "ReliefF"),
    "cfs": BuiltIn("selectors.cfs:CFS", "correlation-based feature selection"),
    "mrmr": BuiltIn("selectors.mrmr:MRMR", "mRMR"),
    "rls": BuiltIn("selectors.rls:RLS", "relaxed linear separability", "cpl"),
    "none": BuiltIn("selectors.everything:AllFeatures", "no selection"),
}

CLASSIFIERS = {
    "cart": BuiltIn("classifiers.cart:CART", "a classification tree"),
    "rf": BuiltIn("classifiers.forest:RandomForest", "a random forest"),
    "svm": BuiltIn("classifiers.svm:SVM", "a radial SVM"),
    "linear-svm": BuiltIn("classifiers.linear_svm:LinearSVM", "a linear SVM"),
    "lasso": BuiltIn("classifiers.lasso:LogisticLasso", "lasso logistic regression"),
    "logistic": BuiltIn("classifiers.logistic:RidgeLogistic", "ridge logistic regression"),
    "stagewise": BuiltIn("classifiers.stagewise:Stagewise", "a shrunken stagewise model"),
    "knn": BuiltIn("classifiers.neighbours:NearestNeighbours", "k nearest neighbours"),
    "nb": BuiltIn("classifiers.bayes:NaiveBayes", "naive Bayes"),
    "cpl": BuiltIn("classifiers.cpl:CPL", "the CPL linear classifier"),
}


def exported(class_name: str, methods: Iterable[BuiltIn]) -> Any:
    """The class of that name, for a package's `__getattr__`."""
    for method in methods:
        if method.class_name == class_name:
            return method.load()
    raise AttributeError(f"there is no method class named {class_name!r}")

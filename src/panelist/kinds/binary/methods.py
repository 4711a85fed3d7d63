"""Two classes, as the methods take them."""

from typing import Any, ClassVar

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import ClassifierTags, Tags
from sklearn.utils.metaestimators import available_if

from panelist.arrays import Array, Floats, Ints
from panelist.data.preparation.training import Training
from panelist.kernels.glm.losses import LOGISTIC, Target
from panelist.kernels.glm.sigmoid import fit_sigmoid
from panelist.kernels.stats.feature_auc import folded_aucs
from panelist.kinds.binary.outcome import Binary
from panelist.methods import Traits
from panelist.models.base import Model
from panelist.models.kind import Kind, read_labels
from panelist.models.linear.loss import Loss
from panelist.models.rules import LinearRule


class Classifier(ClassifierMixin, Model):
    """Base of the models of two classes; the later in sorted order is positive."""

    traits: ClassVar[Traits] = Traits("a classifier")
    takes = "binary"

    def leave_one_out(self, data: Training, rng: np.random.Generator) -> Floats:
        """Each row's margin (score less the rule's `neutral`) from a fit without it or its copies.

        Rows of weight 0 get 0. Subclasses override this with a shortcut to the same figures.
        """
        margins = np.zeros(len(data.y))
        for row in np.flatnonzero(data.weights):
            weights = data.weights.copy()
            weights[row] = 0
            rule = self.train(data.reweighted(weights), rng)
            margins[row] = rule.score(data.columns[:, [row]].copy())[0] - rule.neutral
        return margins

    def decision_function(self, X: Any) -> Floats:
        return self._scores(X) - self.rule_.neutral

    @available_if(lambda self: self.scores_likelihood)
    def predict_proba(self, X: Any) -> Floats:
        """The probabilities (samples, 2) of `classes_`."""
        return expit(np.outer(self.decision_function(X), [-1, 1]))

    def predict(self, X: Any) -> Array:
        is_positive = self.decision_function(X) > 0
        return self.classes_[is_positive.astype(int)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class BinaryMethods(Kind[Binary]):
    words = "two classes"
    interface = Classifier
    target_type = "binary"
    rivals = ("cart", "rf", "svm", "lasso")
    has_threshold = True

    def read(
        self, estimator: BaseEstimator, X: Any, y: Any, least_rows: int
    ) -> tuple[Floats, Binary, Array]:
        X, codes, labels = read_labels(estimator, X, y, least_rows)
        if len(labels) > 2:
            raise ValueError(
                f"Only binary classification is supported; y has {len(labels)} classes."
            )
        return X, Binary(codes), labels

    def target(self, outcome: Binary) -> Ints:
        return outcome.y

    def loss(self, outcome: Binary, weights: Ints) -> Loss:
        # As in cv.glmnet, which keeps held-out probabilities within 1e-5 of certainty.
        limit = float(np.log((1 - 1e-5) / 1e-5))
        return Loss(
            Target(LOGISTIC, outcome.response(weights)),
            held_out_limit=limit,
            folds_stand_alone=True,
        )

    def link(
        self, coefficients: Floats, columns: Floats, outcome: Binary, weights: Ints
    ) -> LinearRule:
        given = outcome.y.astype(np.float64), weights.astype(np.float64)
        slope, intercept = fit_sigmoid(coefficients[0] @ columns, *given, 1.0)
        return LinearRule(slope * coefficients[0], intercept)

    def marker_scores(self, ranks: Array, outcome: Binary, weights: Ints) -> Floats:
        positives, negatives = (np.flatnonzero(weights * y) for y in (outcome.y, 1 - outcome.y))
        return folded_aucs(ranks, positives, negatives, weights)

    def outside_scores(self, fitted: Any, X: Floats, outcome: Binary) -> Floats:
        if hasattr(fitted, "decision_function"):
            return np.asarray(fitted.decision_function(X), np.float64)
        if hasattr(fitted, "predict_proba"):
            return fitted.predict_proba(X)[:, 1] - 0.5
        return fitted.predict(X) - 0.5

    def tagged(self, tags: Tags) -> Tags:
        tags.classifier_tags = ClassifierTags(multi_class=False)
        return tags


KIND = BinaryMethods()

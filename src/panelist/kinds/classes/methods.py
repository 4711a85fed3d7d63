"""Several classes, as the methods take them."""

from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin

from panelist.arrays import Array, Floats, Ints
from panelist.kernels.glm.losses import MULTINOMIAL, Target
from panelist.kernels.stats.feature_auc import folded_aucs
from panelist.kinds.classes.outcome import Classes
from panelist.models.base import Model
from panelist.models.kind import Kind, read_labels
from panelist.models.linear.loss import Loss
from panelist.models.rules import MultinomialRule

# Keeps the logarithm of a probability of 0 finite.
LEAST_PROBABILITY = 1e-6
# Of the fit's total covariance, added to that within classes, which vanishes if they separate.
SLACK = 0.02


class MulticlassModel(ClassifierMixin, Model):
    """Base of the models of several classes."""

    takes = "classes"

    def predict_proba(self, X: Any) -> Floats:
        """The probabilities (samples, classes) of `classes_`."""
        return softmax(self._scores(X), axis=1)

    def predict(self, X: Any) -> Array:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]


class ClassesMethods(Kind[Classes]):
    words = "several classes"
    interface = MulticlassModel
    target_type = "multiclass"

    def read(
        self, estimator: BaseEstimator, X: Any, y: Any, least_rows: int
    ) -> tuple[Floats, Classes, Array]:
        X, codes, labels = read_labels(estimator, X, y, least_rows)
        return X, Classes(codes, tuple(map(str, labels))), labels

    def target(self, outcome: Classes) -> Ints:
        return outcome.y

    def loss(self, outcome: Classes, weights: Ints) -> Loss:
        return Loss(Target(MULTINOMIAL, outcome.response(weights), len(outcome.classes)))

    def link(
        self, coefficients: Floats, columns: Floats, outcome: Classes, weights: Ints
    ) -> MultinomialRule:
        """Discriminant analysis. Least squares alone masks a class that lies between others."""
        fits, shares = coefficients @ columns, weights / weights.sum()
        centre = fits @ shares
        centred, members = fits - centre[:, None], outcome.response(weights) * shares
        priors = members.sum(axis=1)
        means = members @ centred.T / np.where(priors > 0, priors, 1)[:, None]
        within = (1 + SLACK) * (centred * shares) @ centred.T - (means.T * priors) @ means
        slopes = means @ np.linalg.pinv(within, 1e-9, hermitian=True)
        intercepts = _log_shares(outcome, weights) - np.sum(slopes * (centre + means / 2), axis=1)
        return MultinomialRule(slopes @ coefficients, intercepts)

    def marker_scores(self, ranks: Array, outcome: Classes, weights: Ints) -> Floats:
        """The mean of max(AUC, 1 − AUC) against the rest, rounded so that noise breaks no tie."""
        present = np.flatnonzero(weights)
        y = outcome.y[present]
        aucs = [
            folded_aucs(ranks, present[y == one], present[y != one], weights)
            for one in np.unique(y)
        ]
        return np.mean(aucs, axis=0).round(12)

    def constant_rule(self, outcome: Classes, weights: Ints) -> MultinomialRule:
        return MultinomialRule(np.empty((len(outcome.classes), 0)), _log_shares(outcome, weights))

    def outside_scores(self, fitted: Any, X: Floats, outcome: Classes) -> Floats:
        shares = np.zeros((len(X), len(outcome.classes)))  # it may not have met every class
        if hasattr(fitted, "predict_proba"):
            shares[:, fitted.classes_] = fitted.predict_proba(X)
        elif hasattr(fitted, "decision_function") and len(fitted.classes_) > 2:
            shares[:, fitted.classes_] = softmax(fitted.decision_function(X), axis=1)
        else:
            shares[np.arange(len(shares)), fitted.predict(X)] = 1
        return np.log(np.maximum(shares, LEAST_PROBABILITY))


def _log_shares(outcome: Classes, weights: Ints) -> Floats:
    """Of each class. One that is absent counts as half a row, so that its score stays finite."""
    copies = outcome.counts(weights)
    return np.log(np.maximum(copies, 0.5) / weights.sum())


KIND = ClassesMethods()

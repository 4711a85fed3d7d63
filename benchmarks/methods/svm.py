"""Times the support vector methods and the simple classifiers beside e1071 and scikit-learn."""

import numpy as np
from sklearn.feature_selection import RFE
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from benchmarks.harness import doubly_bootstrapped, planted, print_ratio, seconds, seconds_in_r
from panelist.data.preparation.training import Training
from panelist.models.bayes import NaiveBayes
from panelist.models.neighbours import NearestNeighbours
from panelist.models.svm.linear import LinearSVM
from panelist.models.svm.radial import SVM
from panelist.selectors.svm.multiple_rfe import MultipleSVMRFE
from panelist.selectors.svm.rfe import SVMRFE
from panelist.selectors.svm.weights import SVMSelector

RNG = np.random.default_rng(0)


def z_scored(rows, features, positives):
    X, y = planted(rows, features, positives)
    return (X - X.mean(axis=0)) / X.std(axis=0, ddof=1), y


def bags():
    X, y = z_scored(222, 448, 49)
    weights = doubly_bootstrapped(len(y), 50)

    def per_bag(X, fit):
        def all_bags():  # a new Training each time, so that the shared Gram matrix is paid for
            data = Training.of(X, y)
            return [fit(data.reweighted(bag)) for bag in weights]

        return seconds(all_bags) / len(weights)

    ours = per_bag(X, lambda bag: SVMSelector().select(bag, 12, RNG))
    call = 'fit <- svm(x, y, kernel = "linear"); t(fit$coefs) %*% fit$SV'
    peer = seconds_in_r(["e1071"], call, X, y, weights[:10])
    print_ratio("Linear SVM weights, a bag of 222 × 448", ours, "e1071", peer)
    ours = per_bag(X[:, :10], lambda bag: SVM().train(bag, RNG))
    peer = seconds_in_r(["e1071"], "svm(x, y, fitted = FALSE)", X[:, :10], y, weights)
    print_ratio("Radial SVM, a bag of 222 × 10", ours, "e1071", peer)


def svc_multiple_rfe(X, y):
    data, alive = Training.of(X, y), np.arange(X.shape[1])
    while len(alive) > 1:
        folds = data.folds(10, RNG)
        kept = [folds != fold for fold in range(10)]
        fits = [SVC(kernel="linear", C=10).fit(X[rows][:, alive], y[rows]) for rows in kept]
        squares = np.array([fit.coef_[0] ** 2 for fit in fits])
        shares = squares / squares.sum(axis=1, keepdims=True)
        worst_first = np.argsort(shares.mean(axis=0) / shares.std(axis=0))
        alive = alive[worst_first[round(len(alive) / 2) if len(alive) > 100 else 1 :]]


def elimination():
    """The peers stop at their default tolerance of 1e-3, and ours at 1e-6."""
    X, y = z_scored(225, 285, 112)
    ours = seconds(lambda: SVMRFE(size=1).fit(X, y))
    rfe = RFE(SVC(kernel="linear", C=10), n_features_to_select=1)
    print_ratio("SVM-RFE, 225 × 285", ours, "scikit-learn", seconds(lambda: rfe.fit(X, y), 1))
    ours = seconds(lambda: MultipleSVMRFE(size=1, random_state=0).fit(X, y))
    peer = seconds(lambda: svc_multiple_rfe(X, y), 1)
    print_ratio("Multiple SVM-RFE, 225 × 285", ours, "a loop around SVC", peer)


def leave_one_out(name, classifier, estimator):
    X, y = z_scored(225, 50, 112)
    data = Training.of(X, y)
    ours = seconds(lambda: classifier.leave_one_out(data, RNG))
    peer = seconds(lambda: cross_val_predict(estimator, X, y, cv=LeaveOneOut()), 1)
    print_ratio(f"Leave-one-out, {name}, 225 × 50", ours, "scikit-learn", peer)


if __name__ == "__main__":
    bags()
    elimination()
    leave_one_out("linear SVM", LinearSVM(), SVC(kernel="linear"))
    leave_one_out("kNN", NearestNeighbours(), KNeighborsClassifier())
    leave_one_out("naive Bayes", NaiveBayes(), GaussianNB())

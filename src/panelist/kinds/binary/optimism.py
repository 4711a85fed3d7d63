"""The bootstrap's .632 family. All but the out-of-bag error lean on the training rows."""

import numpy as np

from panelist.arrays import Array, Ints

IN_BAG = 0.632


def out_of_bag_error(y: Ints, row: Ints, predicted: Array) -> float:
    """E1: each sample's error over the resamples that hold it out, averaged over such samples."""
    times = np.bincount(row)
    mistakes = np.bincount(row, predicted != y[row])
    return float(np.mean(mistakes[times > 0] / times[times > 0]))


def no_information_error(y: Ints, predicted: Array) -> float:
    """The error of the apparent predictions if they were unrelated to the outcomes."""
    observed_share, predicted_share = float(np.mean(y)), float(np.mean(predicted))
    return observed_share * (1 - predicted_share) + (1 - observed_share) * predicted_share


def point632(apparent: float, out_of_bag: float) -> float:
    """The .632 estimate, of an error or of an AUC."""
    return (1 - IN_BAG) * apparent + IN_BAG * out_of_bag


def error_632_plus(apparent: float, out_of_bag: float, no_information: float) -> float:
    excess = min(out_of_bag, no_information) - apparent
    overfitting = excess / (no_information - apparent) if excess > 0 else 0.0
    return point632(apparent, out_of_bag) + excess * (_weight(overfitting) - IN_BAG)


def auc_632_plus(apparent: float, out_of_bag: float) -> float:
    if out_of_bag <= 0.5:
        return 0.5
    overfitting = (apparent - out_of_bag) / (apparent - 0.5) if apparent > out_of_bag else 0.0
    return apparent + _weight(overfitting) * (out_of_bag - apparent)


def _weight(overfitting: float) -> float:
    """The weight of the out-of-bag figure, from 0.632 without overfitting to 1."""
    return IN_BAG / (1 - (1 - IN_BAG) * overfitting)

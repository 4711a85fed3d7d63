"""The works that a methods text can cite, by the words that cite them."""

from collections.abc import Iterable
from unicodedata import normalize

from panelist.methods import Source

PAPER_1, PAPER_2 = "van der Ploeg and Steyerberg 2016", "Bobrowski et al. 2014"
WORKS = {
    PAPER_2: "Selection of genetic and phenotypic features associated with inflammatory status of "
    "patients on dialysis using relaxed linear separability method. PLoS ONE 9:e86630.",
    "Benjamini and Hochberg 1995": "Controlling the false discovery rate: a practical and powerful "
    "approach to multiple testing. Journal of the Royal Statistical Society B 57:289–300.",
    "Smyth 2004": "Linear models and empirical Bayes methods for assessing differential expression "
    "in microarray experiments. Statistical Applications in Genetics and Molecular Biology 3:3.",
    "DeLong et al. 1988": "Comparing the areas under two or more correlated receiver operating "
    "characteristic curves: a nonparametric approach. Biometrics 44:837–845.",
    "Efron and Tibshirani 1997": "Improvements on cross-validation: the .632+ bootstrap method. "
    "Journal of the American Statistical Association 92:548–560.",
    "Hanley and McNeil 1982": "The meaning and use of the area under a receiver operating "
    "characteristic (ROC) curve. Radiology 143:29–36.",
    "Nogueira et al. 2018": "On the stability of feature selection algorithms. Journal of Machine "
    "Learning Research 18(174):1–54.",
    "Platt 1999": "Probabilistic outputs for support vector machines and comparisons to "
    "regularized likelihood methods. In Advances in Large Margin Classifiers, 61–74. MIT Press.",
    "Tsamardinos et al. 2018": "Bootstrapping the out-of-sample predictions for efficient and "
    "accurate cross-validation. Machine Learning 107:1895–1922.",
    PAPER_1: "Feature selection and validated predictive performance in the domain of Legionella "
    "pneumophila: a comparative study. BMC Research Notes 9:147.",
}


def cited_in(text: str, sources: Iterable[Source], more: dict[str, str]) -> list[str]:
    """In alphabetical order; `sources` are those of the study's methods, and `more` its kind's."""
    works = WORKS | more | {source.cited_as: source.work for source in sources}
    keys = sorted(works, key=lambda key: normalize("NFKD", key.casefold()))
    return [f"{key[:-5]} ({key[-4:]}). {works[key]}" for key in keys if key in text]

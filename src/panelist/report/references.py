"""The works that a methods text can cite, by the words that cite them."""

PAPER_1, PAPER_2 = "van der Ploeg and Steyerberg 2016", "Bobrowski et al. 2014"
SELECTOR_SOURCES = {
    "cart": "Breiman et al. 1984",
    "rf": "Breiman 2001",
    "lasso": "Tibshirani 1996",
    "stagewise": "panelist's variant of Efron et al. 2004",
    "varselrf": "Díaz-Uriarte and Alvarez de Andrés 2006",
    "svm-rfe": "Guyon et al. 2002",
    "msvm-rfe": "Duan et al. 2005",
    "relieff": "Kononenko 1994",
    "cfs": "Hall 1999",
    "mrmr": "Peng et al. 2005",
    "rls": PAPER_2,
}
WORKS = {
    PAPER_2: "Selection of genetic and phenotypic features associated with inflammatory status of "
    "patients on dialysis using relaxed linear separability method. PLoS ONE 9:e86630.",
    "Breiman 2001": "Random forests. Machine Learning 45:5–32.",
    "Breiman et al. 1984": "Classification and Regression Trees. Wadsworth.",
    "DeLong et al. 1988": "Comparing the areas under two or more correlated receiver operating "
    "characteristic curves: a nonparametric approach. Biometrics 44:837–845.",
    "Díaz-Uriarte and Alvarez de Andrés 2006": "Gene selection and classification of microarray "
    "data using random forest. BMC Bioinformatics 7:3.",
    "Duan et al. 2005": "Multiple SVM-RFE for gene selection in cancer classification with "
    "expression data. IEEE Transactions on NanoBioscience 4:228–234.",
    "Efron and Tibshirani 1997": "Improvements on cross-validation: the .632+ bootstrap method. "
    "Journal of the American Statistical Association 92:548–560.",
    "Efron et al. 2004": "Least angle regression. Annals of Statistics 32:407–499.",
    "Guyon et al. 2002": "Gene selection for cancer classification using support vector machines. "
    "Machine Learning 46:389–422.",
    "Hall 1999": "Correlation-based feature selection for machine learning. PhD thesis, "
    "University of Waikato.",
    "Hanley and McNeil 1982": "The meaning and use of the area under a receiver operating "
    "characteristic (ROC) curve. Radiology 143:29–36.",
    "Kononenko 1994": "Estimating attributes: analysis and extensions of RELIEF. European "
    "Conference on Machine Learning, 171–182.",
    "Nogueira et al. 2018": "On the stability of feature selection algorithms. Journal of Machine "
    "Learning Research 18(174):1–54.",
    "Peng et al. 2005": "Feature selection based on mutual information: criteria of "
    "max-dependency, max-relevance, and min-redundancy. IEEE Transactions on Pattern Analysis and "
    "Machine Intelligence 27:1226–1238.",
    "Platt 1999": "Probabilistic outputs for support vector machines and comparisons to "
    "regularized likelihood methods. In Advances in Large Margin Classifiers, 61–74. MIT Press.",
    "Tibshirani 1996": "Regression shrinkage and selection via the lasso. Journal of the Royal "
    "Statistical Society B 58:267–288.",
    "Tsamardinos et al. 2018": "Bootstrapping the out-of-sample predictions for efficient and "
    "accurate cross-validation. Machine Learning 107:1895–1922.",
    PAPER_1: "Feature selection and validated predictive performance in the domain of Legionella "
    "pneumophila: a comparative study. BMC Research Notes 9:147.",
}


def cited_in(text: str) -> list[str]:
    return [f"{key[:-5]} ({key[-4:]}). {work}" for key, work in WORKS.items() if key in text]

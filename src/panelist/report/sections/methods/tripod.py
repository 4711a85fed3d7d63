"""Where the report supplies material for the TRIPOD+AI checklist (Collins et al. 2024)."""

from panelist.data.wording import counted
from panelist.report.exhibits.table import Column, Table
from panelist.report.view import View

# The items for developing a model; those for evaluating one alone are left out.
TOPICS = {
    "1, 2": "Title and abstract",
    "3a–c, 4": "Background, intended use, inequalities and objectives",
    "5a, 5b": "Sources and dates of the data",
    "6a–c": "Setting, eligibility and treatments",
    "7": "Data preparation",
    "8a": "Definition of the outcome",
    "8b, 8c": "Assessors of the outcome, and blinding",
    "9a": "Choice of candidate predictors",
    "9b, 9c": "Measurement of the predictors",
    "10": "Justification of the sample size",
    "11": "Missing data",
    "12a": "Use and partition of the data",
    "12b": "Handling of predictors",
    "12c": "Model type, building steps and internal validation",
    "12d, 23b": "Heterogeneity across clusters",
    "12e": "Measures of performance",
    "13": "Class imbalance and recalibration",
    "14": "Fairness",
    "15": "Model output and threshold",
    "16": "Differences between development and evaluation data",
    "17": "Ethical approval",
    "18a–e": "Funding, interests, protocol, registration and data sharing",
    "18f": "Analytical code",
    "19": "Patient and public involvement",
    "20a": "Flow of participants",
    "20b": "Characteristics of participants",
    "21": "Participants and events in each analysis",
    "22": "The full model",
    "23a": "Performance with intervals",
    "25, 26": "Interpretation and limitations",
    "27a–c": "Use in care, and next steps",
}


def tripod(study: View) -> Table:
    data, words = study.data, study.words
    has_equation = study.own.equation or study.own.class_equations
    levels = study.summary.subgroups
    supplied = {
        "7": "Data: every repair. Methods",
        "8a": f"Only the {words.definition(data)}",
        "9a": f"Only their number: {counted(data.features, 'feature')} entered selection",
        "11": f"Methods; {counted(data.gaps, 'gap')} among the features. No reasons for them",
        "12a": "Methods",
        "12b": "Methods",
        "12c": "Methods, with the parameters",
        "12e": "Methods. Performance",
        "13": "Only the calibration and the threshold: Methods",
        "15": f"Performance: {words.standing.lower()} measures. Methods",
        "18f": f"panelist {study.summary.own_version} and study.toml",
        "20a": "Data: from the file onward",
        "20b": f"Data: the covariates and markers by {words.by_band}",
        "21": f"{study.samples}: {words.make_up(data)}",
        "22": "The model/ folder" + (". Models: the equation" if has_equation else ""),
        "23a": "Verdict. Performance" + (". Subgroups" if levels else "; no subgroups"),
    }
    if levels:
        supplied["12d, 23b"] = "Only the performance in each level: Subgroups"
    return Table(
        "TRIPOD+AI items",
        "Where this report has material for the checklist's items on developing a model (Collins "
        "et al. 2024, BMJ 385:e078378). A blank is for the authors alone to fill. This table does "
        "not make a paper compliant.",
        [
            Column("item", "Item", list(TOPICS)),
            Column("topic", "Topic", list(TOPICS.values())),
            Column("supplied", "In this report", [supplied.get(item) for item in TOPICS]),
        ],
        whole=True,
    )

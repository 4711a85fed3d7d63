"""The two papers' optimistic figures, which exist for two classes only."""

from panelist.report.exhibits.optimistic import ABOUT_APPARENT, beside_held_out
from panelist.report.exhibits.table import Column, Table
from panelist.report.text.references import PAPER_1, PAPER_2
from panelist.report.text.wording import precise
from panelist.report.text.words import Flattering
from panelist.report.view import View

APPARENT = Flattering("apparent_auc", "Apparent", "apparent AUC")
VALIDATED = Flattering(
    "validated_auc",
    "“Validated”",
    "“validated” AUC",
    in_terminal="'validated' AUC",
    in_methods=f"The apparent, bootstrap and “validated” AUC ({PAPER_1}) and the .632 estimates "
    "(Efron and Tibshirani 1997)",
)
LOO = Flattering(
    "loo_error",
    "Leave-one-out",
    "leave-one-out error",
    is_error=True,
    in_terminal="leave-one-out error",
    in_methods=f"The apparent and leave-one-out errors after selection on all samples ({PAPER_2})",
)
HEADLINES = {"cv": APPARENT, "bootstrap": VALIDATED, "loo": LOO}  # by protocol
AUCS = [
    APPARENT,
    Flattering("bootstrap_auc", "Bootstrap"),
    VALIDATED,
    Flattering("optimism", "Optimism"),
    Flattering("corrected_auc", "Corrected"),
    Flattering("auc_632", ".632"),
    Flattering("auc_632_plus", ".632+"),
]
ERRORS = [
    Flattering("apparent_error", "Apparent"),
    LOO,
    Flattering("loo_sd", "± SD"),
    Flattering("error_632", ".632"),
    Flattering("error_632_plus", ".632+"),
]


def aucs(study: View) -> Table:
    guide = ABOUT_APPARENT
    if study.settings["protocol"] == "bootstrap":
        guide += (
            " Bootstrap: each resample's model on its own resample. “Validated”: that model on all "
            "samples, most of which trained it. Optimism is the difference of those two, and "
            "Corrected is Apparent less Optimism. The .632 rules blend Apparent with "
            f"{study.words.held_out}."
        )
    values = [view.performance.estimate for view in study.ranked]
    held_out = Column("held_out_auc", "AUC", values, precise)
    return beside_held_out(held_out, study, "Optimistic AUC", guide, AUCS)


def errors(study: View) -> Table | None:
    if study.settings["protocol"] == "cv":
        return None
    guide = "Shares of wrong calls, so lower is better."
    if study.settings["protocol"] == "loo":
        guide += (
            " Leave-one-out refits only the classifier, on markers that were chosen with every "
            "sample. SD is √(e(1 − e)), the spread of one sample's error, as in Bobrowski et al."
        )
    values = [view.held_out.error.estimate for view in study.ranked]
    held_out = Column("held_out_error", "Error", values, precise)
    return beside_held_out(held_out, study, "Optimistic error", guide, ERRORS)

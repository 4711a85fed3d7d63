"""From format 1, which version 0.1.0 wrote, to format 2."""

import numpy as np
import pandas as pd

from panelist.data.dataset import Columns
from panelist.data.preparation.cohort import ColumnValues
from panelist.data.preparation.encoding import NUMERIC
from panelist.data.reading.new.strands import first_allele_shares
from panelist.kinds.binary.curves import expected_curves
from panelist.study.model.files import StoredModels
from panelist.study.model.reference import GAP_LIMITS, NEAR_ZERO, Reference, reliance_of
from panelist.study.results.migrations.format_1_checks import rows_at
from panelist.study.results.schema.base import Open
from panelist.study.results.stored import StoredStudy
from panelist.study.scorer import Scorer
from panelist.validation.intervals import Interval

PROCEDURE = {
    "size_tolerance": 0.005,
    "rival_margin": 0.01,
    "calibration_folds": 5,
    "training_gaps": "mean",
}
WARNING = "performance is overstated"  # in a note that casts doubt on a good result
CLASS_DIFFERENCE = 0.15  # assumed between a class's allele frequency and the whole study's


def study(stored: StoredStudy) -> None:
    summary, details = stored.summary, stored.details
    data, verdict = summary["data"], summary["verdict"]
    data["warnings"] = [note for note in data["notes"] if WARNING in note]
    if verdict["signal"]:
        summary["cautions"][:0] = data["warnings"]
    details["procedure"] = PROCEDURE
    verdict |= {"kind": "binary", "metric": "AUC", "added_performance": verdict["added_auc"]}
    for part in filter(None, [verdict, verdict["baseline"]]):
        part["performance"] = part["auc"]
    for entry in summary["pipelines"]:
        entry["replication"] = None
        for part in (entry["held_out"], *entry["size_curve"]):
            part["performance"] = part["auc"]
        # The values for a worked example were not kept.
        for term in details["pipelines"][entry["name"]].get("equation", {}).get("terms", []):
            term["example"] = None
    recompute_curves(summary, details, stored.predictions)
    aucs = {entry["name"]: entry["held_out"]["auc"] for entry in summary["pipelines"]}
    stored.models.content["study"] = {
        "source": data["source"],
        "samples": data["samples"],
        "classes": data["classes"],
        "performance": aucs | {verdict["pipeline"]: verdict["auc"]},
    }


def models(stored: StoredModels) -> None:
    stored.content["study"] = None
    for model in (each["fields"] for each in stored.content["models"]):
        columns, scorer = stored.decode(model["columns"]), stored.decode(model["scorer"])
        # Kernels trust their arrays, and the reference scores made-up rows.
        scorer.preparation.check(ColumnValues.of(columns).levels)
        scorer.rule.check(len(scorer.preparation.factor))
        model["reference"] = implied_reference(columns, scorer)


def recompute_curves(summary: Open, details: Open, predictions: pd.DataFrame) -> None:
    """Each pipeline's ROC and precision–recall curves with their bands, and average precision."""
    for entry in summary["pipelines"]:
        held_out = rows_at(predictions, entry["name"], entry["chosen_size"])
        curves = expected_curves(
            held_out["probability"].to_numpy(np.float64),
            (held_out["outcome"] == summary["data"]["positive"]).to_numpy(np.int64),
            pd.factorize(held_out["group"])[0],
            Interval(**entry["held_out"]["auc"]),
        )
        entry["held_out"]["average_precision"] = {"estimate": curves.pop("average_precision")}
        details["pipelines"][entry["name"]] |= curves


def implied_reference(columns: Columns, scorer: Scorer) -> Reference:
    """From the fillers and the scaling, which are all that a model of format 1 holds."""
    preparation, encoding = scorer.preparation, scorer.preparation.encoding
    low, mean, most = preparation.imputer.fillers.T
    sd, alleles = np.full(len(columns), np.nan), np.full((len(columns), 2), np.nan)
    varies = (encoding.level_of_term == NUMERIC) & (preparation.factor > 0)
    sd[encoding.column_of_term[varies]] = 1 / preparation.factor[varies]
    least, most = np.where(np.isnan(sd), np.nan, [np.where(low > 0, 2 * low, low), most])
    middle = np.where(least * most < 0, 0.67 * np.hypot(mean, sd), np.abs(mean))
    # Where zeros occurred, nothing tells how small the other values were.
    smallest = np.where(least * most < 0, NEAR_ZERO * middle, np.fmin(abs(least), abs(most)))
    for at in columns.genotypes:
        terms = encoding.column_of_term == at
        if np.isclose(preparation.centre[terms].sum(), 1):
            shares = first_allele_shares(columns.levels[at])[encoding.level_of_term[terms]]
            frequency = shares @ preparation.centre[terms]
            alleles[at] = frequency - CLASS_DIFFERENCE, frequency + CLASS_DIFFERENCE
    narrowest, reliance = np.fmin(sd, smallest), reliance_of(scorer, len(columns))
    highest = np.where(least * most == 0, np.nan, np.abs(mean) + 2 * sd)
    usual = np.column_stack([smallest, np.fmin(highest, np.fmax(-least, most))])
    figures = least, most, mean, sd, smallest, middle, narrowest
    return Reference(*figures, usual, alleles, reliance, GAP_LIMITS[0])

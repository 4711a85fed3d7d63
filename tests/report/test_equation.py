"""A reader with a calculator and the printed numbers gets what the model gives."""

import re

import numpy as np
import pandas as pd
import pytest
from cohorts import cohort, study

from panelist.report.catalogue import named
from panelist.report.kinds import view_of


def printed(result, name):
    (table,) = named("table", name, view_of(result.finished))[1].values()
    shown = table.shown()
    rows = [[cell["text"].replace("−", "-") for cell in row] for row in shown["rows"]]
    frame = pd.DataFrame(rows, columns=[column["heading"] for column in shown["columns"]])
    return frame.set_index(frame.columns[0]).rename(lambda row: row.removesuffix(" (covariate)"))


def by_hand(result, samples):
    equation, steps = printed(result, "equation"), printed(result, "risk")["How"]
    score = float(equation.loc["(intercept)", "Coefficient"])
    for term, row in equation.iloc[1:].iterrows():
        name, _, level = term.partition("=")
        value = (samples[name] == level) * 1.0 if level else samples[name]
        if row.get("Scale", "–") != "–":
            x = (value - float(row["Centre"])) / float(row["Scale"])
            value = np.log(x + np.sqrt(x**2 + 1))
        score = score + float(row["Coefficient"]) * value
    intercept, slope = map(float, re.match(r"(\S+) \+ (\S+) ×", steps["2. Log odds"]).groups())
    probability = 1 / (1 + np.exp(-intercept - slope * score))
    what, bar = re.search(r"the (\w+) is above ([^%;]+)", steps["4. Call"]).groups()
    is_case = (score if what == "score" else 100 * probability) > float(bar)
    return probability, np.where(is_case, "case", "control")


@pytest.mark.parametrize("selector", ["stagewise", "auc", "rls"])
@pytest.mark.parametrize("offset", [300, 3e8])
def test_the_printed_numbers_give_the_models_probabilities_and_calls(selector, offset):
    frame = cohort(samples=90).iloc[lambda rows: (rows.index % 2 == 0) | (rows.index < 60)]
    frame["m0"] = offset + 40 * frame["m0"]
    frame["m1"] = np.where(frame["m1"] > 0.5, "high", "low")
    frame["m2"] *= 1e-7
    frame["m5"] = 60 + 9 * frame["m5"]
    result = study(frame, selector=selector, covariate=["m5"])
    assert {"m0", "m1"} <= set(result.panel)

    values = printed(result, "example")["Value"].iloc[1:].astype(float)
    patient = {term: [value] for term, value in values.items() if "=" not in term}
    patient["m1"] = ["low" if values["m1=low"] else "high"]
    for samples in (frame, pd.DataFrame(patient)):
        probability, calls = by_hand(result, samples)
        np.testing.assert_allclose(
            probability, result.model.predict_proba(samples)[:, 0], atol=2e-5
        )
        assert list(calls) == list(result.model.predict(samples))

    worked = printed(result, "risk")["Example"]
    assert float(worked["3. Probability"][:-1]) == pytest.approx(100 * probability[0], abs=1e-4)
    assert worked["4. Call"] == calls[0]
    parts = printed(result, "example")["Adds to the score"].astype(float)
    assert parts.sum() == pytest.approx(float(worked["1. Score"]), abs=1e-4)

"""From the equation of a continuous outcome to a value and its interval."""

import numpy as np

from panelist.kinds.continuous.outcome import LEAST_SPREAD
from panelist.report.tables.equation import (
    Printed,
    Step,
    scoring,
    steps_table,
)
from panelist.report.tables.table import Table
from panelist.report.view import View


def interval(view: View) -> Table | None:
    if not (equation := Printed.of(view)):
        return None
    calibration, show, value = view.entry.calibration, equation.show, np.array([equation.score])
    found, spread = calibration.predictions(value), " × spread" * bool(calibration.trend)
    score = "score" if calibration.floor else "prediction"
    steps = [scoring(equation, score.capitalize())]

    def in_units(rule: str) -> str:
        return f"10 to the power of ({rule})" if calibration.floor else rule

    if calibration.floor:
        steps.append(Step("Prediction", in_units(score), show(found["predicted"][0])))
    if spread:
        rule = (
            f"1 + {show(calibration.trend)} × ({score} − {show(calibration.centre)}), but at "
            f"least {LEAST_SPREAD}"
        )
        steps.append(Step("Spread", rule, show(calibration.spread(value)[0])))
    below, above = (f"{show(each)}{spread}" for each in (calibration.below, calibration.above))
    steps += [
        Step("At least", in_units(f"{score} − {below}"), show(found["low"][0])),
        Step("At most", in_units(f"{score} + {above}"), show(found["high"][0])),
    ]
    return steps_table("an interval", view.words.rule(None), equation, steps)

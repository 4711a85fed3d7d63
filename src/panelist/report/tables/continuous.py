"""From the equation of a continuous outcome to a value and its interval."""

import numpy as np

from panelist.outcomes.continuous import LEAST_SPREAD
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
    steps = [scoring(equation, "Prediction")]
    if spread:
        rule = (
            f"1 + {show(calibration.trend)} × (prediction − {show(calibration.centre)}), but at "
            f"least {LEAST_SPREAD}"
        )
        steps.append(Step("Spread", rule, show(calibration.spread(value)[0])))
    steps += [
        Step("At least", f"prediction − {show(calibration.below)}{spread}", show(found["low"][0])),
        Step("At most", f"prediction + {show(calibration.above)}{spread}", show(found["high"][0])),
    ]
    return steps_table("an interval", view.words.rule(None), equation, steps)

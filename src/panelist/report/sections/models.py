"""The models that were fitted to all samples."""

from collections.abc import Iterator

from markupsafe import Markup

from panelist.report.sections.base import Part, Section
from panelist.report.text import normalisation
from panelist.report.view import View


class Models(Section[View]):
    anchor, heading = "models", "Models"

    def applies(self, study: View) -> bool:
        return True

    def parts(self, study: View) -> Iterator[Part]:
        exhibits = self.of_kind(study)
        shown = {each.name: [view.name for view in each.subjects(study)] for each in exhibits}
        equations, trees = shown.get("equation", []), shown.get("tree", [])
        text = Markup(
            "Each pipeline was fitted once more, to all samples; <code>panelist predict</code> "
            "scores new samples with it."
        )
        if study.entry.model_holds_training_values:
            text += (
                f" The saved model of {study.name} holds values of training samples, so share it "
                "as you would share the data."
            )
        if study.name not in equations + trees:
            others = "; those below belong to other pipelines" * bool(equations + trees)
            text += f" That of {study.name} has no short equation or drawing{others}."
        yield text
        if study.no_calculator is None:
            yield Markup(
                '<a href="calculator.html">The calculator</a>, calculator.html in the '
                "study's folder, scores one sample offline."
            )
        elif study.verdict.signal:
            yield study.no_calculator
        if study.name not in equations:
            yield normalisation.in_full(study)
        yield from exhibits

"""The objects that users hold: a study's result, and the scores of new samples."""

import csv
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from panelist.data.wording import counted
from panelist.errors import InputError, suggestion
from panelist.report import catalogue
from panelist.report.kinds import new_samples_of, view_of
from panelist.report.pages.calculator import CALCULATOR, calculator_page, why_no_calculator
from panelist.report.pages.scores import scores_card, scores_page
from panelist.report.pages.study import study_card, study_page
from panelist.report.text.finding import in_brief
from panelist.report.view import View
from panelist.study.model.model import FinalModel
from panelist.study.model.predict import COLUMNS, Scores, score_new_samples
from panelist.study.results import outputs, storage
from panelist.study.results.finished import FinishedStudy
from panelist.study.results.schema.base import Open, plain

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from panelist.study.model.estimators import Model

FilePath = str | PathLike[str]


@dataclass(frozen=True, eq=False, repr=False)
class Prediction:
    """Scores of new samples in `table`; with outcomes, their external `validation` too.

    >>> import panelist
    >>> cohort = panelist.example()
    >>> quick = {"selector": "auc", "size": 3, "repeats": 1, "progress": False}
    >>> result = panelist.run(cohort[:250], outcome="outcome", **quick)
    >>> prediction = result.predict(cohort[250:], outcome="outcome")
    >>> list(prediction.table.columns[:4])
    ['sample', 'score', 'probability', 'predicted']
    >>> prediction.validation["samples"], prediction.validation["external"]
    (83, True)
    """

    scores: Scores

    @property
    def table(self) -> pd.DataFrame:
        return self.scores.table

    @property
    def pipeline(self) -> str:
        return self.scores.pipeline

    @property
    def notes(self) -> list[str]:
        return self.scores.notes

    @property
    def shifts(self) -> list[Open]:
        """The terms whose mean or spread is unlike the study's."""
        return plain(self.scores.shifts)

    @property
    def validation(self) -> Open | None:
        return self.scores.validation.document() if self.scores.validation else None

    @property
    def figures(self) -> list[str]:
        """The names that `plot` takes."""
        return list(catalogue.score_figures(new_samples_of(self.scores)))

    def plot(self, name: str, ax: "Axes | None" = None) -> "Axes":
        """Draw a figure on `ax`, or on a new pyplot figure."""
        charts = catalogue.score_figures(new_samples_of(self.scores))
        if name not in charts:
            raise InputError(
                f"These scores have no figure {name!r}.{suggestion(name, charts)} "
                f"They have {', '.join(charts)}."
            )
        return charts[name].plot(ax)

    def save(self, path: FilePath, overwrite: bool = False) -> list[Path]:
        """Write the table as CSV, and beside it NAME.report.html and any NAME.validation.json."""
        table = Path(path)
        outputs.require_csv_name(table)
        outputs.require_replaceable(table, overwrite, _holds_only_scores)
        stem = table.stem if table.suffix.lower() == ".csv" else table.name
        page, validation = (
            table.with_name(stem + end) for end in (".report.html", ".validation.json")
        )
        outputs.require_replaceable(page, overwrite, lambda old: b'<body class="panelist">' in old)
        outputs.require_replaceable(validation, overwrite, lambda old: b'"in_training":' in old)
        outputs.write_bytes(table, outputs.csv_bytes(self.table))
        if self.scores.validation:
            storage.write_json(validation, self.scores.document(), indent=1)
        else:
            validation.unlink(missing_ok=True)  # it belonged to the scores just replaced
        storage.write_text(page, scores_page(self.scores))
        return [table, page, validation] if self.scores.validation else [table, page]

    def __repr__(self) -> str:
        figure = ""
        if validation := self.scores.validation:
            external, own = "external " * validation.external, new_samples_of(self.scores).words
            figure = f", {external}{own.metric} {own.interval(validation.measures.performance)}"
        samples = counted(len(self.table), "sample")
        return f"<{type(self).__name__}: {samples} by {self.pipeline}{figure}>"

    def _repr_html_(self) -> str:
        return scores_card(self.scores)


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """What a study found. `document` is result.json, and `details` and `timing` are its siblings.

    >>> import panelist
    >>> cohort = panelist.example()
    >>> quick = {"selector": "auc", "size": 3, "repeats": 1, "progress": False}
    >>> result = panelist.run(cohort, outcome="outcome", **quick)
    >>> len(result.panel), result.verdict["auc"]["low"] > 0.5
    (3, True)
    >>> result.table("panel")["marker"].tolist() == result.panel
    True
    """

    finished: FinishedStudy

    @cached_property
    def document(self) -> Open:
        return plain(self.finished.summary)

    @cached_property
    def details(self) -> Open:
        return plain(self.finished.details)

    @property
    def timing(self) -> Open:
        return plain(self.finished.timing)

    @property
    def predictions(self) -> pd.DataFrame:
        return self.finished.predictions

    @property
    def selections(self) -> pd.DataFrame:
        return self.finished.selections

    @property
    def data(self) -> Open:
        return self.document["data"]

    @property
    def verdict(self) -> Open:
        return self.document["verdict"]

    @property
    def pipelines(self) -> list[Open]:
        return self.document["pipelines"]

    @property
    def panel(self) -> list[str]:
        """The verdict's panel; empty when there is no usable one."""
        return list(self.finished.summary.verdict.panel)

    @property
    def model(self) -> "Model":
        """The verdict's model. Without a usable panel, take one from `models` by name."""
        return _estimator(self.finished.saved_models.pick(None))

    @property
    def models(self) -> dict[str, "Model"]:
        return {
            name: _estimator(fitted) for name, fitted in self.finished.saved_models.by_name.items()
        }

    def predict(self, new: Any, **options: Any) -> Prediction:
        """Score a DataFrame or a file, with the options of `panelist predict`."""
        models, known = self.finished.saved_models, self.finished.known_samples
        return Prediction(score_new_samples(models, known, new, **options))

    def save(self, folder: FilePath, overwrite: bool = False) -> None:
        """Write the study's folder."""
        from panelist.study.results.folder import claimed

        summary = self.finished.summary
        with claimed(Path(folder), summary.data.checksum, summary.settings, overwrite):
            self.write(Path(folder))

    def write(self, folder: Path) -> None:
        """The report comes last, so that a failure to draw it loses nothing."""
        self.finished.write(folder)
        (folder / "report.html").unlink(missing_ok=True)  # never another study's beside this one
        self.write_pages(folder)

    def write_pages(self, folder: Path) -> None:
        """The report, and the calculator if the study has one."""
        if page := calculator_page(self.finished):
            storage.write_text(folder / CALCULATOR, page)
        self.write_report(folder / "report.html")

    def write_report(self, path: FilePath) -> None:
        """Write the report, one HTML file that works offline."""
        study = replace(self._view, no_calculator=why_no_calculator(self.finished))
        storage.write_text(Path(path), study_page(study))

    def export(
        self, folder: FilePath, figure_format: str = "svg", overwrite: bool = False
    ) -> list[Path]:
        """Write each figure as "svg", "pdf" or "png", each table as CSV, and any calculator."""
        if Path(folder).is_file():
            raise InputError(f"{folder} is a file. Give --export a folder.")
        contents = catalogue.exported(self._view, figure_format)
        if page := calculator_page(self.finished):
            contents[CALCULATOR] = page.encode()
        files = {Path(folder, name): content for name, content in contents.items()}
        outputs.write_files(files, overwrite)
        return list(files)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table of this study, by name."""
        found = catalogue.every("table", self._view)
        return {each.name: catalogue.frame_of(each, tables) for each, tables in found.items()}

    def table(self, name: str, pipeline: str | None = None) -> pd.DataFrame:
        """One table: as the report has it, or for another `pipeline`."""
        return catalogue.frame_of(*catalogue.named("table", name, self._view, pipeline))

    @property
    def figures(self) -> list[str]:
        """The names that `plot` takes."""
        return [each.name for each in catalogue.every("figure", self._view)]

    def plot(self, name: str, ax: "Axes | None" = None, pipeline: str | None = None) -> "Axes":
        """Draw a figure on `ax` or a new pyplot figure: the report's, or another `pipeline`'s."""
        _, charts = catalogue.named("figure", name, self._view, pipeline)
        return next(iter(charts.values())).plot(ax)

    @property
    def _view(self) -> View:
        return view_of(self.finished)

    def __repr__(self) -> str:
        verdict, words = self._view.verdict, self._view.words
        found = f"{counted(len(self.panel), 'marker')} by {verdict.pipeline}"
        return (
            f"<Result: {found if verdict.signal else in_brief(self._view).lower()}, "
            f"{words.standing.lower()} {verdict.metric} {words.interval(verdict.performance)}>"
        )

    def _repr_html_(self) -> str:
        return study_card(self._view)


def _estimator(fitted: FinalModel) -> "Model":
    # scikit-learn takes longer to import than new samples take to score.
    from panelist.study.model.estimators import estimator_of

    return estimator_of(fitted)


def _holds_only_scores(content: bytes) -> bool:
    """A column that the user added makes the file theirs."""
    header = next(csv.reader(content[:4096].decode(errors="replace").splitlines()), [])
    families = "probability_", "score_", "risk_by_"
    is_ours = all(name in COLUMNS or name.startswith(families) for name in header)
    is_ours &= "flag" in header[2:]
    return is_ours and header[0] == "sample" and header[1].startswith(("score", "predicted"))

"""The objects that users hold: a study's result, and the scores of new samples."""

from contextlib import AbstractContextManager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from panelist.data.wording import counted
from panelist.errors import InputError, suggestion
from panelist.report import wording
from panelist.report.export import exhibits
from panelist.report.figures import FIGURES
from panelist.report.page import study_card, study_page
from panelist.report.scores_page import score_figures, scores_card, scores_page
from panelist.report.tables import TABLES, frame_of
from panelist.report.view import View
from panelist.study.model.model import Model
from panelist.study.model.predict import COLUMNS, Scores, score_new_samples
from panelist.study.results import outputs, storage
from panelist.study.results.finished import FinishedStudy
from panelist.study.results.folder import claimed

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FilePath = str | PathLike[str]


class Prediction(Scores):
    """Scores of new samples in `table`; with outcomes, their external `validation` too."""

    @classmethod
    def of(cls, scores: Scores) -> Self:
        return cls(**vars(scores))

    @property
    def figures(self) -> list[str]:
        """The names that `plot` takes."""
        return list(score_figures(self))

    def plot(self, name: str, ax: "Axes | None" = None) -> "Axes":
        """Draw a figure on `ax`, or on a new pyplot figure."""
        charts = score_figures(self)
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
        if self.validation:
            document = {"format": storage.FORMAT, "pipeline": self.pipeline} | self.validation
            document |= {"files": self.files, "rescaled": self.rescaled, "study": self.study}
            storage.write_json(validation, document, indent=1)
        else:
            validation.unlink(missing_ok=True)  # it belonged to the scores just replaced
        storage.write_text(page, scores_page(self))
        return [table, page, validation] if self.validation else [table, page]

    def __repr__(self) -> str:
        auc = ""
        if validation := self.validation:
            auc = (
                f", {'external ' * validation['external']}AUC {wording.interval(validation['auc'])}"
            )
        return f"<Prediction: {counted(len(self.table), 'sample')} by {self.pipeline}{auc}>"

    def _repr_html_(self) -> str:
        return scores_card(self)


class Result(FinishedStudy):
    """What a study found."""

    @classmethod
    def of(cls, finished: FinishedStudy) -> Self:
        models = finished.saved_models.described_by(finished.document)
        return cls(**vars(replace(finished, saved_models=models)))

    @property
    def data(self) -> dict[str, Any]:
        return self.document["data"]

    @property
    def verdict(self) -> dict[str, Any]:
        return self.document["verdict"]

    @property
    def pipelines(self) -> list[dict[str, Any]]:
        return self.document["pipelines"]

    @property
    def panel(self) -> list[str]:
        """The verdict's panel; empty when there is no usable one."""
        return self.verdict["panel"]

    @property
    def model(self) -> Model:
        """The verdict's model. Without a usable panel, take one from `models` by name."""
        return Model(self.saved_models.pick(None))

    @property
    def models(self) -> dict[str, Model]:
        return {name: Model(fitted) for name, fitted in self.saved_models.by_name.items()}

    def predict(self, new: Any, **options: Any) -> Prediction:
        """Score a DataFrame or a file, with the options of `panelist predict`."""
        models = self.saved_models.described_by(self.document)
        return Prediction.of(score_new_samples(models, self.known_samples, new, **options))

    def save(self, folder: FilePath, overwrite: bool = False) -> None:
        """Write the study's folder."""
        with claimed(Path(folder), self.data["checksum"], self.document["settings"], overwrite):
            self.write(Path(folder))

    def write(self, folder: Path) -> None:
        """The report comes last, so that a failure to draw it loses nothing."""
        super().write(folder)
        (folder / "report.html").unlink(missing_ok=True)  # never another study's beside this one
        storage.write_text(folder / "report.html", study_page(View.of(self)))

    def write_report(self, path: FilePath) -> None:
        """Write the report, one HTML file that works offline."""
        with _reading_documents():
            page = study_page(View.of(self))
        storage.write_text(Path(path), page)

    def export(
        self, folder: FilePath, figure_format: str = "svg", overwrite: bool = False
    ) -> list[Path]:
        """Write each figure as "svg", "pdf" or "png", and each table as CSV."""
        if Path(folder).is_file():
            raise InputError(f"{folder} is a file. Give --export a folder.")
        with _reading_documents():
            contents = exhibits(View.of(self), figure_format)
        files = {Path(folder, name): content for name, content in contents.items()}
        outputs.write_files(files, overwrite)
        return list(files)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table of this study, by name."""
        return {name: frame_of(name, each) for name, each in TABLES.every(View.of(self)).items()}

    def table(self, name: str, pipeline: str | None = None) -> pd.DataFrame:
        """One table: as the report has it, or for another `pipeline`."""
        return frame_of(name, TABLES.named(name, View.of(self), pipeline))

    @property
    def figures(self) -> list[str]:
        """The names that `plot` takes."""
        return list(FIGURES.every(View.of(self)))

    def plot(self, name: str, ax: "Axes | None" = None, pipeline: str | None = None) -> "Axes":
        """Draw a figure on `ax` or a new pyplot figure: the report's, or another `pipeline`'s."""
        first, *_ = FIGURES.named(name, View.of(self), pipeline).values()
        return first.plot(ax)

    def __repr__(self) -> str:
        verdict = self.verdict
        found = f"{counted(len(self.panel), 'marker')} by {verdict['pipeline']}"
        return (
            f"<Result: {found if verdict['signal'] else 'no usable panel'}, "
            f"held-out AUC {wording.interval(verdict['auc'])}>"
        )

    def _repr_html_(self) -> str:
        return study_card(View.of(self))


def _holds_only_scores(content: bytes) -> bool:
    """A column that the user added makes the file theirs."""
    header = content.partition(b"\n")[0].decode(errors="replace").split(",")
    return header[:3] == COLUMNS[:3] and set(header) <= set(COLUMNS)


def _reading_documents() -> AbstractContextManager[None]:
    return storage.reading(Path("result.json or details.json"))

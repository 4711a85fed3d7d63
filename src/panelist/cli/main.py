"""The commands. Each imports the numeric libraries only once it runs."""

import atexit
import gc
import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer

import panelist
from panelist.cli import asking, printing
from panelist.cli.options import given, with_options
from panelist.cli.serve import serve
from panelist.errors import InputError
from panelist.examples import EXAMPLES, locate


def _examples(*commands: str) -> str:
    return "\n\n".join(["Examples:", *(f"panelist {command}" for command in commands)])


app = typer.Typer(
    help="Small marker panels from few subjects, with a figure for new samples from the same "
    "source.",
    epilog=_examples(
        "demo",
        "inspect cohort.xlsx",
        "run cohort.xlsx --outcome diagnosis --out study",
        "predict study new.csv --out scores.csv",
    ),
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
Data = Annotated[
    list[Path],
    typer.Argument(
        metavar="DATA...",
        help="A table, matrix or genotype file. Several are joined as assays of the same samples, "
        "or stacked as cohorts.",
    ),
]
StudyFolder = Annotated[Path, typer.Argument(metavar="DIR", help="A study's folder.")]
Out = Annotated[Path, typer.Option(metavar="DIR", help="The study's folder.")]
AsJson = Annotated[
    bool, typer.Option("--json", help="Print the result alone, or what stopped it, as JSON.")
]
Origin = Annotated[
    Path,
    typer.Argument(
        metavar="DIR", help="A study's folder, its model/, or a table of weights (feature,weight)."
    ),
]
New = Annotated[
    list[Path], typer.Argument(metavar="NEW...", help="Samples with the panel's columns.")
]
Pipeline = Annotated[str | None, typer.Option(metavar="NAME", help="Default: the verdict's.")]
Rescale = Annotated[
    bool,
    typer.Option(
        "--rescale",
        help="Standardise the panel's columns on this cohort: for another platform or batch.",
    ),
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace any file of that name.")]


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"panelist {panelist.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    pass


@app.command(epilog=_examples("demo", "demo leukemia --out leukemia-study"))
@with_options
def demo(
    name: Annotated[
        str, typer.Argument(metavar="[alzheimer|leukemia]", autocompletion=lambda: list(EXAMPLES))
    ] = "alzheimer",
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Default: panelist-demo/NAME.")
    ] = None,
    **options: Any,
) -> None:
    """Run the default study on a bundled real data set."""
    out = out or Path("panelist-demo", name)
    run([locate(name)], out, outcome="outcome", **options)


@app.command(
    epilog=_examples("inspect cohort.csv", "inspect cohort.csv --outcome diagnosis --export a.csv")
)
@with_options
def inspect(
    data: Data,
    as_json: AsJson = False,
    export: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Write the table as it was understood.")
    ] = None,
    overwrite: Overwrite = False,
    **options: Any,
) -> None:
    """Show how a file is understood. Without --outcome, list the candidates."""
    from panelist.study.inspection import describe

    described = partial(describe, data, export=export, overwrite=overwrite, **given(options))
    if as_json:
        printing.as_json(described)
    else:
        printing.description(described())


@app.command(
    epilog=_examples(
        "run cohort.csv --outcome diagnosis --out study",
        "run cohort.csv --outcome diagnosis --covariate age --group patient --out study",
        "run matrix.tsv --samples sheet.csv --outcome status --size 5 --out study",
        "run north.csv south.csv --outcome diagnosis --out study",
        "run cohort.csv --outcome died --time months --horizon 60 --out study",
        "run cohort.csv --outcome subtype --classes all --out study",
        "run cohort.csv --outcome CRP --split median --selector rls --protocol loo --out study",
    )
)
@with_options
def run(data: Data, out: Out, as_json: AsJson = False, **options: Any) -> None:
    """Find a panel and estimate its performance. The same command resumes a stopped study."""
    study = partial(panelist.run, data, out=out)
    if as_json:
        printing.as_json(lambda: study(**given(options)).verdict)
    else:
        printing.study(asking.until_answered(study, given(options)), out)


@app.command(
    epilog=_examples(
        "predict study new.csv --out scores.csv",
        "predict study cohort2.csv --outcome diagnosis --out validation.csv",
        "predict weights.csv cohort.csv --outcome diagnosis --out published.csv",
    )
)
@with_options
def predict(
    folder: Origin,
    new: New,
    out: Annotated[Path, typer.Option(metavar="FILE.csv", help="Where to write the scores.")],
    pipeline: Pipeline = None,
    rescale: Rescale = False,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Score new samples. With --outcome, validate the model on them."""
    from panelist.study.results.outputs import protect_inputs

    def written(**chosen: Any) -> tuple[panelist.Prediction, list[Path]]:
        protect_inputs([out], folder, new, options["samples"])
        found = panelist.predict(folder, new, pipeline=pipeline, rescale=rescale, **chosen)
        return found, found.save(out, overwrite)

    _show_scores(written, given(options), as_json)


@app.command(
    epilog=_examples(
        "recalibrate study local.csv --outcome diagnosis --out local-model",
        "recalibrate weights.csv local.csv --outcome died --time months --out local-model",
    )
)
@with_options
def recalibrate(
    folder: Origin,
    new: New,
    out: Annotated[Path, typer.Option(metavar="DIR2", help="The new model's folder.")],
    pipeline: Pipeline = None,
    rescale: Rescale = False,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Adapt a model's risks and threshold to one site. The panel and its weights stay."""

    def written(**chosen: Any) -> tuple[panelist.Prediction, list[Path]]:
        chosen |= {"pipeline": pipeline, "rescale": rescale, "out": out, "overwrite": overwrite}
        return panelist.recalibrate(folder, new, **chosen), [out, out / "report.html"]

    _show_scores(written, given(options), as_json)


def _show_scores(written: Callable[..., Any], options: dict[str, Any], as_json: bool) -> None:
    if as_json:
        printing.as_json(lambda: written(**options)[0].scores.document())
    else:
        printing.prediction(*asking.until_answered(written, options))


@app.command(epilog=_examples("report study", "report study --export figures --format pdf"))
def report(
    folder: StudyFolder,
    export: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also write each figure and table here.")
    ] = None,
    figure_format: Annotated[
        str | None, typer.Option("--format", metavar="svg|pdf|png", help="Of the exported figures.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Rebuild report.html without refitting, and export its figures and tables."""
    if figure_format and not export:
        raise InputError("--format has no effect without --export.")
    result = panelist.load(folder)
    if export:
        files = result.export(export, figure_format or "svg", overwrite)
        printing.say(f"Exported {len(files)} files to {export}")
    result.write_pages(folder)
    printing.say(f"Report: {folder / 'report.html'}")


app.command(epilog=_examples("serve", "serve --dir studies --port 8000 --no-browser"))(serve)


def main() -> None:
    # Redirected output on Windows has an encoding that lacks most letters.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # The libraries' many objects live until the end, and searching them took a tenth of a run.
    gc.set_threshold(1_000_000, 10, 100)
    atexit.register(gc.freeze)
    try:
        # On Windows, a glob of columns would otherwise be replaced by the names of files.
        app(prog_name="panelist", windows_expand_args=False)
    except SystemExit as ended:
        if ended.code == 130:
            _leave(130, "Interrupted. Finished work is saved; the same command resumes it.")
        raise
    except InputError as error:
        _leave(2, f"Error: {error}")
    except MemoryError:
        _leave(1, "Error: out of memory. Finished work is saved; resume with fewer --jobs.")
    except (FileNotFoundError, PermissionError, IsADirectoryError, NotADirectoryError) as error:
        _leave(2, f"Error: cannot use {error.filename}: {error.strerror}.")
    except OSError as error:
        _leave(1, f"Error: {error}. Once that is mended, the same command resumes the work.")


def _leave(code: int, message: str) -> NoReturn:
    printing.warn(message)
    sys.stdout.flush()
    # A normal exit would wait for the threads that are still inside a kernel.
    os._exit(code)

"""The options that commands share. They reach the Python interface under the same names."""

from collections.abc import Callable
from inspect import Parameter, signature
from typing import Annotated, Any

import typer

from panelist.data.reading.options import DECIMALS, FEATURES_IN_ROWS, SAMPLES_IN_ROWS, SEPARATORS
from panelist.methods import CLASSIFIERS, SELECTORS

Command = Callable[..., None]
Repeated = list[str]
ORIENTATIONS = SAMPLES_IN_ROWS, FEATURES_IN_ROWS


def _group(panel: str, **options: tuple[Any, ...]) -> dict[str, Parameter]:
    """Each option is (type, placeholder, help), and then the words that complete it."""
    parameters = {}
    for name, (kind, placeholder, text, *words) in options.items():
        option = typer.Option(
            "--" + name.replace("_", "-"),
            metavar=placeholder,
            help=text,
            rich_help_panel=panel,
            autocompletion=_completer(words) if words else None,
        )
        parameters[name] = Parameter(
            name, Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind | None, option]
        )
    return parameters


def _completer(words: list[str]) -> Callable[[str], list[str]]:
    def complete(incomplete: str) -> list[str]:
        earlier = incomplete[: incomplete.rfind(",") + 1]
        return [earlier + word for word in words]

    return complete


OUTCOME = _group(
    "Outcome and samples",
    outcome=(str, "COL", "The column that holds the outcome."),
    positive=(str, "LABEL", "The class to predict: a label, several with commas, or 'rest'."),
    negative=(str, "LABEL", "The class to compare it with, likewise."),
    split=(str, "median|NUMBER", "Make two classes of a continuous outcome.", "median"),
    samples=(str, "FILE", "A sample sheet or CLS file that goes with a matrix."),
    id=(str, "COL", "The column of sample ids."),
    group=(str, "COL", "Keep samples with equal values together: subjects, pairs, sites."),
    group_pattern=(str, "REGEX", "Take the group from the part of the id that this captures."),
    independent=(bool, None, "Take all samples as unrelated, apart from --group."),
)
COLUMNS = _group(
    "Columns (each option repeats)",
    covariate=(Repeated, "GLOB", "Always in the model, never selected."),
    exclude=(Repeated, "GLOB", "Leave these columns out."),
    keep=(Repeated, "GLOB", "Use as features although they look like ids or confounders."),
    block=(Repeated, "NAME=GLOB", "Study this set of features alone as well."),
)
UNUSED_COLUMNS = _group(
    "Accepted as in run, but the model decides which columns are read",
    **dict.fromkeys(COLUMNS, (Repeated, "GLOB", "No effect.")),
)
FILE = _group(
    "The file, where it is ambiguous",
    sheet=(str, "NAME", "The sheet of a workbook."),
    samples_sheet=(str, "NAME", "The sheet of the workbook given to --samples."),
    orientation=(str, "WAY", " or ".join(ORIENTATIONS) + ".", *ORIENTATIONS),
    header=(int, "LINE", "The line of the column names, from 1."),
    separator=(str, "NAME", f"Among {', '.join(SEPARATORS)}.", *SEPARATORS),
    decimal=(str, "point|comma", "The decimal mark.", *DECIMALS),
    encoding=(str, "NAME", "The text encoding, such as cp1251."),
    gap=(Repeated, "TEXT", "Another spelling of a gap. Repeats."),
    long_sample=(str, "COL", "In a long table, the column that names the sample."),
    long_feature=(str, "COL", "In a long table, the column that names the feature."),
    long_value=(str, "COL", "In a long table, the column of the values."),
)
STUDY = _group(
    "Study",
    selector=(Repeated, "A,B", f"Among {', '.join(SELECTORS)}.", *SELECTORS),
    classifier=(Repeated, "A,B", f"Among {', '.join(CLASSIFIERS)}.", *CLASSIFIERS),
    size=(str, "N|auto|own|loo", "Features in a panel. Default: auto, up to 20.", "auto", "own"),
    bags=(int, "N", "Resamples in the vote, or 0. Default: 50 for cart, rf, svm and lasso."),
    top=(int, "N", "Features that each bag votes for. Default: 1.2 × size."),
    protocol=(str, "cv|bootstrap|loo", "How to validate. Default: cv.", "cv", "bootstrap", "loo"),
    folds=(int, "K", "Folds of cross-validation. Default: 10."),
    repeats=(int, "R", "Repeats of cross-validation. Default: 5."),
    resamples=(int, "N", "Outer resamples of the bootstrap. Default: 200."),
    permutations=(int, "N", "Get a p-value from up to N searches on shuffled outcomes."),
    preset=(
        str,
        "NAME",
        "double-bootstrap or rls-comparison.",
        "double-bootstrap",
        "rls-comparison",
    ),
    config=(str, "FILE.toml", "Options and method parameters, as in study.toml."),
    seed=(int, "N", "Seed of every random draw. Default: 0."),
    each_block=(bool, None, "Also study genotypes and the other features alone."),
    cost=(Repeated, "GLOB=NUMBER", "A feature's cost, for rls and cpl. Repeats."),
    max_gaps=(float, "SHARE", "Drop features, then training samples, with more. Default: 0.5."),
    impute=(str, "mean|nearest", "How gaps are filled.", "mean", "nearest"),
    threshold=(str, "P|prevalence|own", "Where a sample is called positive.", "prevalence", "own"),
    prevalence=(float, "SHARE", "Share of positives for the predictive values."),
)
RUNNING = _group(
    "Running",
    jobs=(int, "N", "Threads. Default: all cores that are allowed."),
    scheduler=(str, "ADDRESS", "Run on this Dask scheduler."),
    overwrite=(bool, None, "Replace a different study in the folder."),
)


def taking(*groups: dict[str, Parameter]) -> Callable[[Command], Command]:
    """Show Typer these options in place of a command's `**options`."""

    def declare(command: Command) -> Command:
        own = signature(command)
        named = [each for each in own.parameters.values() if each.kind != each.VAR_KEYWORD]
        shared = [parameter for group in groups for parameter in group.values()]
        command.__signature__ = own.replace(parameters=named + shared)  # type: ignore[attr-defined]
        command.__annotations__ = {each.name: each.annotation for each in named + shared}
        return command

    return declare


def given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value not in (None, [])}

"""A study's figures and tables by name, as objects or as files."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from panelist.errors import InputError, suggestion
from panelist.report.exhibits.chart import Chart
from panelist.report.exhibits.exhibit import Exhibit, Subject, best
from panelist.report.exhibits.table import Table
from panelist.report.sections import OF_A_STUDY, of_new_samples
from panelist.report.sections.base import Section, exhibits_in
from panelist.report.view import NewSamples, View
from panelist.study.results.outputs import csv_bytes

FORMATS = ("svg", "pdf", "png")


def exhibits(
    noun: str, sections: Sequence[Section[Subject]], subject: Subject
) -> Iterator[Exhibit]:
    for section in sections:
        yield from (each for each in exhibits_in(section.parts(subject)) if each.noun == noun)


def every(noun: str, study: View) -> dict[Exhibit, dict[str, Any]]:
    """Each "figure" or each "table" that the study has, by pipeline."""
    made = {each: each.made(study) for each in exhibits(noun, OF_A_STUDY, study)}
    return {exhibit: by_pipeline for exhibit, by_pipeline in made.items() if by_pipeline}


def named(
    noun: str, name: str, study: View, pipeline: str | None = None
) -> tuple[Exhibit, dict[str, Any]]:
    """As the report has it, or for another pipeline."""
    for exhibit in exhibits(noun, OF_A_STUDY, study):
        if exhibit.name == name:
            asked = replace(exhibit, subjects=best) if pipeline else exhibit
            if made := asked.made(study.at(pipeline) if pipeline else study):
                return exhibit, made
            if pipeline:
                raise InputError(f"The pipeline {pipeline!r} has no {noun} {name!r}.")
    known = [each.name for each in every(noun, study)]
    raise InputError(
        f"This study has no {noun} {name!r}.{suggestion(name, known)} It has {', '.join(known)}."
    )


def score_figures(new: NewSamples) -> dict[str, Chart]:
    found = exhibits("figure", of_new_samples(new), new)
    return {each.name: chart for each in found for chart in each.made(new).values()}


def frame_of(exhibit: Exhibit, by_pipeline: dict[str, Table]) -> pd.DataFrame:
    """One DataFrame; where the report picks the pipelines, a first column names them."""
    frames = []
    for pipeline, table in by_pipeline.items():
        frames.append(frame := table.frame())
        if exhibit.subjects is not best and "pipeline" not in frame:
            frame.insert(0, "pipeline", pipeline)
    return pd.concat(frames, ignore_index=True)


def exported(study: View, figure_format: str) -> dict[str, bytes]:
    """The content of each file, by its name."""
    if figure_format not in FORMATS:
        raise InputError(f"--format must be svg, pdf or png, not {figure_format!r}.")
    files = {}
    for exhibit, charts in every("figure", study).items():
        for number, (pipeline, chart) in enumerate(charts.items(), 1):
            # A pipeline's name holds users' text, which may not suit a file's name.
            words = "-".join(re.findall(r"[A-Za-z0-9]+", pipeline))[:60]
            stem = exhibit.name + f"-{number}-{words}" * (len(charts) > 1)
            files[f"{stem}.{figure_format}"] = chart.file(figure_format)
    for exhibit, tables in every("table", study).items():
        files[f"{exhibit.name}.csv"] = csv_bytes(frame_of(exhibit, tables))
    return files

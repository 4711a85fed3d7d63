"""How the files were combined, and which rows and columns the user chose."""

from pathlib import PureWindowsPath

from panelist.data.wording import counted
from panelist.report.text.wording import listed
from panelist.study.results.schema.result import Data

_MOST_NAMED = 20


def flow_steps(data: Data) -> list[tuple[str, int, None, str]]:
    """The first rows of the flow: a step, its samples, no count of features, and a remark."""
    steps, left = [], data.samples + data.rows_left_out
    if data.rows_left_out or data.reading.get("steps") or _columns_left_out(data):
        remarks = ["The notes below say why some left"] * bool(data.rows_left_out)
        place = "In the files" if "combined" in data.reading else "In the file"
        steps.append((place, left, None, "; ".join([*remarks, *_columns_left_out(data)])))
    for each in data.reading.get("steps", ()):
        lost, left = left - each["samples"], each["samples"]
        steps.append((each["step"], left, None, f"{counted(lost, 'row')} fewer"))
    return steps


def _columns_left_out(data: Data) -> list[str]:
    excluded, only = data.reading.get("excluded"), _only(data)
    return [f"Excluded columns: {listed(excluded or [], _MOST_NAMED)}"] * bool(excluded) + [
        f"The only candidates: {only}"
    ] * bool(only)


def _only(data: Data) -> str:
    return listed(
        [
            f"the list in {PureWindowsPath(each[1:]).name}" if each.startswith("@") else each
            for each in data.reading.get("only", ())
        ],
        _MOST_NAMED,
    )


def in_methods(data: Data) -> list[str]:
    reading, sentences = data.reading, []
    if lost := reading.get("features_lost"):
        shared = ", and kept the features that all of them had" * any(lost.values())
        sentences.append(f"We stacked the files of {listed([*lost])}{shared}.")
    elif "combined" in reading:
        sentences.append(f"We joined {listed(reading['files'])} by the samples' ids.")
    steps = reading.get("steps", [])
    if tests := reading.get("where"):
        sentences.append(
            f"Of {counted(reading['rows'], 'row')}, we kept the "
            f"{steps[len(tests) - 1]['samples']:,} with {listed(tests)}."
        )
    if pools := reading.get("pools"):
        sentences.append(f"We left out {counted(pools, 'quality-control sample')}.")
    if (landmark := reading.get("landmark")) == "first":
        sentences.append("Each patient counted once, with the values of their first visit.")
    elif landmark is not None:
        sentences.append(
            f"We predicted from a landmark at time {landmark:g}: each patient still under "
            "follow-up then counted once, with the last values up to that time, from which "
            "follow-up was counted."
        )
    if only := _only(data):
        sentences.append(f"The candidates were limited to {only}.")
    if excluded := reading.get("excluded"):
        sentences.append(f"We left out {listed(excluded, _MOST_NAMED)} by choice.")
    return sentences

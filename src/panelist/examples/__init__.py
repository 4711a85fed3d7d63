"""The bundled data sets. README.md beside this file gives their credit and licences."""

from pathlib import Path

from panelist.errors import InputError, suggestion

EXAMPLES = {"alzheimer": "alzheimer_csf_apoe.csv.gz", "leukemia": "all_bcrabl.csv.gz"}


def locate(name: str) -> Path:
    if name not in EXAMPLES:
        raise InputError(
            f"The examples are {' and '.join(EXAMPLES)}, not {name!r}.{suggestion(name, EXAMPLES)}"
        )
    return Path(__file__).with_name(EXAMPLES[name])

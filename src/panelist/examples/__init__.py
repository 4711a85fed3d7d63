"""The bundled data sets. README.md beside this file gives their credit and licences."""

from pathlib import Path

from panelist.errors import InputError, suggestion

EXAMPLES = {
    "alzheimer": ("alzheimer_csf_apoe.csv.gz", "Impaired"),
    "leukemia": ("all_bcrabl.csv.gz", "BCR/ABL"),
}


def locate(name: str) -> tuple[Path, str]:
    """An example's file, and its positive class."""
    if name not in EXAMPLES:
        raise InputError(
            f"The examples are {' and '.join(EXAMPLES)}, not {name!r}.{suggestion(name, EXAMPLES)}"
        )
    file, positive = EXAMPLES[name]
    return Path(__file__).with_name(file), positive

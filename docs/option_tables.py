"""Rewrites the tables of options in reference/commands.md from the declarations."""

import re
from pathlib import Path

from panelist.data.reading.options import DATA_OPTIONS
from panelist.options.study import OPTIONS

PAGE = Path(__file__).parent / "reference" / "commands.md"
TABLE = re.compile(r"(<!-- options: (data|study) -->\n).*?(<!-- end of options -->)", re.S)


def table(part):
    rows = [["Option", "Default", "Meaning"], ["---"] * 3]
    for name, option in OPTIONS.items():
        if option.commands and (name in DATA_OPTIONS) == (part == "data"):
            usage = f"{option.flag} {option.placeholder}".strip()
            meaning = re.sub(r"--[a-z-]+", r"`\g<0>`", option.shown_help)
            rows.append([f"`{usage}`", option.shown_default, meaning])
    if not any(default for _, default, _ in rows[2:]):
        rows = [row[::2] for row in rows]
    return "".join(f"| {' | '.join(_escaped(cell) for cell in row)} |\n" for row in rows)


def _escaped(cell):
    return cell.replace("|", r"\|")


def refreshed(page):
    return TABLE.sub(lambda found: f"{found[1]}\n{table(found[2])}\n{found[3]}", page)


if __name__ == "__main__":
    PAGE.write_text(refreshed(PAGE.read_text("utf-8")), "utf-8")

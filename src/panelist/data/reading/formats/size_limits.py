"""How much input is read. The limits lie well above real use, and below what exhausts a server."""

from panelist.errors import InputError

FILE_BYTES = 16 * 10**9  # on disk, and again after decompression
WORKBOOK_BYTES = 2 * 10**9  # after decompression; a workbook is held in memory whole
EXPANSION = 500  # decompressed size over size on disk
FREE_EXPANSION_BYTES = 10**8  # below this, any expansion is fine
LINE_CHARACTERS = 10**8
ROWS = 5_000_000
COLUMNS = 5_000_000
CELLS = 10**9


def check(file: str, what: str, amount: int, limit: int) -> None:
    if amount > limit:
        raise InputError(
            f"{file} has more than {limit:,} {what}, which is the limit. "
            "Check that it is the right file, or filter it first."
        )


def check_shape(file: str, rows: int, columns: int) -> None:
    check(file, "rows", rows, ROWS)
    check(file, "columns", columns, COLUMNS)
    check(file, "cells", rows * columns, CELLS)


def decompressed_bytes(bytes_on_disk: int) -> int:
    return min(FILE_BYTES, max(FREE_EXPANSION_BYTES, EXPANSION * bytes_on_disk))

"""Checksums of code, so that nothing computed by other code is reused."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

PACKAGE = Path(__file__).parent


def checksum_of_files(files: Iterable[Path]) -> str:
    """Of their content alone, so it is the same wherever they are installed."""
    digests = sorted(hashlib.sha256(file.read_bytes()).digest() for file in files)
    return hashlib.sha256(b"".join(digests)).hexdigest()


def modules_in(*folders: str) -> list[Path]:
    # Editors keep hidden files beside those that are open.
    return [file for folder in folders for file in (PACKAGE / folder).rglob("[!.]*.py")]

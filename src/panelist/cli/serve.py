"""The command that starts the local page."""

from pathlib import Path
from typing import Annotated

import typer

from panelist.cli import printing


def serve(
    folder: Annotated[
        Path, typer.Option("--dir", metavar="DIR", help="Where uploads and studies are kept.")
    ] = Path("~/panelist-studies"),
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="0 takes a free one.")
    ] = 0,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the address.")
    ] = False,
) -> None:
    """Run studies from a page in your browser. No data leaves this computer."""
    from panelist.web import server

    def announce(address: str) -> None:
        typer.echo(address)
        printing.warn(f"Studies are kept in {folder}. Ctrl-C stops; unfinished ones resume later.")

    server.serve(folder, port, not no_browser, announce)

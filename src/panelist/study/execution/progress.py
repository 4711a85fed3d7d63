"""How a running study tells what it is doing."""


class Progress:
    """Says nothing; subclasses show it."""

    def note(self, text: str) -> None:
        """Something that the user should read."""

    def start(self, stage: str, tasks: int) -> None:
        """A stage of that many tasks begins."""

    def advance(self, tasks: int = 1) -> None:
        """Tasks have finished."""

    def stop(self) -> None:
        """No stage is running any more."""


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"

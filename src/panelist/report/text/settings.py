"""A study's settings in words."""

from collections import defaultdict
from collections.abc import Callable
from typing import Literal

from panelist.report.text.wording import listed
from panelist.study.results.schema.base import Open

Role = Literal["selector", "classifier"]
ROLES: tuple[Role, ...] = ("selector", "classifier")


def by_setting(settings: Open, describe: Callable[[Open], str | None]) -> str:
    """What the pipelines have for a setting; where they differ, with the pipelines' names."""
    pipelines, users = settings["pipelines"], defaultdict(list)
    for pipeline in pipelines:
        users[describe(pipeline)].append(pipeline)

    def names(sharing: list[Open]) -> str:
        for role in ROLES:
            methods = list(dict.fromkeys(each[role] for each in sharing))
            if sum(each[role] in methods for each in pipelines) == len(sharing):
                return listed(methods)
        return listed([each["name"] for each in sharing])

    return "; ".join(
        text if len(users) == 1 else f"{text} (for {names(sharing)})"
        for text, sharing in users.items()
        if text
    )

"""Flags that come in groups: a command's parameter may be a named tuple of them."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """The same command as Typer must see it, with a parameter for each flag of a group."""
    signature, groups = inspect.signature(command), {}
    flags: list[inspect.Parameter] = []
    for name, parameter in signature.parameters.items():
        if isinstance(kind := parameter.annotation, type) and issubclass(kind, tuple):
            groups[name] = kind
            flags += inspect.signature(kind).parameters.values()
        else:
            flags.append(parameter)

    @wraps(command)
    def ungrouped(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(*map(given.pop, inspect.signature(group).parameters))
        command(**given)

    flags = [flag.replace(kind=flag.KEYWORD_ONLY) for flag in flags]
    vars(ungrouped)["__signature__"] = signature.replace(parameters=flags)
    ungrouped.__annotations__ = {flag.name: flag.annotation for flag in flags}
    return ungrouped

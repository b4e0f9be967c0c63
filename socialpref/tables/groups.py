"""Reading who belongs to which group."""

import os
from collections.abc import Mapping
from typing import Any

from socialpref.base.errors import InputError, quote, warn
from socialpref.files.spelling import tidy
from socialpref.tables.header import Wanted, text_of
from socialpref.tables.numbers import MISSING
from socialpref.tables.opening import is_frame, open_table


def read_groups(source: Any) -> dict[str, str]:
    """Give each name its group, from a mapping or a table of two columns.

    The table need not have a header. If it has one, that is only a name which nobody bears.
    """
    if isinstance(source, Mapping):
        return {tidy(text_of(name)): tidy(text_of(group)) for name, group in source.items()}
    if not (is_frame(source) or isinstance(source, str | os.PathLike)):
        raise InputError(f"groups come as a dict, a frame or a file, not {quote(source)}")
    source = source if is_frame(source) else os.fspath(source)
    table = open_table(source, Wanted((), header=None if is_frame(source) else 0))
    columns = [at for at in range(len(table.header)) if not table.is_empty(at)]
    if len(columns) != 2:
        raise InputError(
            f"{table.name}: groups take two columns, a name and its group, "
            f"and this has {len(columns)}"
        )
    for row, cause in table.faults.items():
        raise InputError(f"{table.place(row)}: {cause}")
    for message in table.warnings:
        warn(message)
    groups: dict[str, str] = {}
    for row, (name, group) in enumerate(zip(*map(table.texts, columns), strict=True)):
        if name and group and group not in MISSING and groups.setdefault(name, group) != group:
            both = f"{quote(groups[name])} and {quote(group)}"
            raise InputError(
                f"{table.place(row)}: {quote(name)} is in two groups, {both}; names come first"
            )
    return groups

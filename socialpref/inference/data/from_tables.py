"""Building Choices from choice tables."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from socialpref.inference.data.choices import Choices
from socialpref.tables.decisions import ChoiceTable, read_choice_tables


def read_choices(
    *sources: Any,
    payoffs: Sequence[str] | str | None = None,
    columns: Mapping[str, str] | None = None,
    decimal: str | None = None,
    strict: bool = False,
    progress: Callable[[int], object] | None = None,
) -> Choices:
    """Read choice tables: files, folders, globs, ``-`` or pandas frames.

    A long table has one row for each option: ``decision``, ``chosen``, optionally ``player`` and
    ``game``, and the payoffs. A wide one has one row for each decision: ``self_x``, ``self_y`` and
    so on, and ``choice``, which holds ``x`` or ``y``.

    Args:
        payoffs: The payoff columns. By default, all the columns of numbers that have no other job.
        columns: The table's names for the usual columns, as in ``{"player": "person"}``.
        decimal: ``"."`` or ``","``, for a table whose numbers do not show which they use.
        strict: Raise ``InputError`` at a broken decision, instead of skipping it.
        progress: Called with the number of rows that each batch held.
    """
    tables = read_choice_tables(sources, payoffs, columns, decimal, strict, progress)
    return _join([*map(_as_choices, tables)])


def _as_choices(table: ChoiceTable) -> Choices:
    choices = Choices.from_arrays(
        table.payoffs,
        table.chosen,
        sizes=table.sizes,
        players=table.players,
        games=table.games,
        columns=table.columns,
    )
    return replace(choices, extras=table.extras, skipped=table.skipped)


def _join(parts: list[Choices]) -> Choices:
    """Game 1 of one table is not game 1 of the next. An extra that a table lacks is unknown."""
    if len(parts) == 1:
        return parts[0]
    names = dict.fromkeys(name for part in parts for name in part.extras)
    return Choices.concatenate(
        [
            replace(
                part,
                sources=tuple((index, label) for label in part.sources),
                extras={n: part.extras.get(n, np.full(len(part.values), np.nan)) for n in names},
            )
            for index, part in enumerate(parts)
        ]
    )

"""Building Choices from choice tables."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from socialpref.base.arrays import Bools
from socialpref.base.errors import SpecError, quote
from socialpref.inference.data.choices import Choices

if TYPE_CHECKING:
    from socialpref.tables.decisions import ChoiceTable


def read_choices(
    *sources: Any,
    payoffs: Sequence[str] | str | None = None,
    columns: Mapping[str, str] | None = None,
    actions: Iterable[float | str] | str | None = None,
    define: Mapping[str, str] | Iterable[str] | None = None,
    where: str | None = None,
    votes: Literal["for", "against"] | None = None,
    table: str | None = None,
    separator: str | None = None,
    header: int | str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    strict: bool = False,
    skip_broken: bool = False,
    progress: Callable[[int], object] | None = None,
) -> Choices:
    """Read choice tables: files, folders, globs, ``-`` or pandas frames.

    A long table has one row for each option: ``decision``, ``chosen``, optionally ``player`` and
    ``game``, and the payoffs. A wide one has one row for each decision: ``self_x``, ``self_y`` and
    so on, and ``choice``, which holds ``x`` or ``y``. An experiment's own file has only the
    ``choice``, and needs ``actions`` and ``define``.

    Args:
        payoffs: The payoff columns. By default ``self`` and ``other``, or without those, all the
            columns of numbers that have no other job.
        columns: The table's names for the usual columns, as in ``{"player": "person"}``.
        actions: What ``choice`` could have been: a list, or a range such as ``"0..endowment"``.
        define: Formulas for further columns, as in ``{"self": "10 - action", "other": "action"}``.
        where: A formula for the rows to keep.
        votes: Read each row as one vote ``for`` or ``against`` its ``partner``. The table may also
            have a ``round``, the ``candidates``, and ``points`` that rank a ballot.
        table: Which sheet, R data frame, z-Tree table or oTree app to read.
        separator: What parts the cells, where the file's shape does not show it.
        header: The header's line or row, counted from 1. With ``"none"``, the columns are called
            ``column1``, ``column2`` and so on.
        decimal: ``"."`` or ``","``, for a table whose numbers do not show which they use.
        encoding: For text that is not UTF-8, UTF-16, UTF-32 or Windows-1252.
        strict: Raise ``InputError`` at a broken decision, instead of skipping it.
        skip_broken: Skip broken decisions even if they hold over 5% of a table's rows.
        progress: Called with the number of rows that each table held.
    """
    from socialpref.tables.reading import read_choice_tables  # These load pandas.
    from socialpref.tables.recipe import Recipe

    recipe = replace(
        Recipe.parse(payoffs, columns, actions, define, where, votes), skip_broken=skip_broken
    )
    wanted = recipe.wanted().told(
        table=table, separator=separator, header=header, decimal=decimal, encoding=encoding
    )
    tables = read_choice_tables(sources, recipe, wanted, strict=strict, progress=progress)
    return _joined(tables)


def read_menus(sound: list[Bools], *sources: Any) -> Choices:
    """Read tables that may lack answers. Append to ``sound`` which decisions of each were kept."""
    tables = _unanswered(sources, {"skip_broken": True})
    sound += [table.sound for table in tables]
    return _joined(tables)


def read_design(source: Any, **keys: Any) -> Choices:
    """Read menus that nobody has answered yet, under the keywords of ``read_choices``."""
    return _joined(_unanswered([source], keys))


def _unanswered(sources: Sequence[Any], keys: dict[str, Any]) -> list["ChoiceTable"]:
    from socialpref.tables.reading import read_choice_tables
    from socialpref.tables.recipe import Recipe

    said = (keys.pop(name, None) for name in ("payoffs", "columns", "actions", "define", "where"))
    skip_broken = bool(keys.pop("skip_broken", False))
    recipe = replace(Recipe.parse(*said), needs_answers=False, skip_broken=skip_broken)
    layout = ("table", "separator", "header", "decimal", "encoding")
    wanted = recipe.wanted().told(**{name: keys.pop(name, None) for name in layout})
    if keys:
        raise SpecError(f"a table is not read with {quote(min(keys))}")
    return read_choice_tables(sources, recipe, wanted, strict=not skip_broken, progress=None)


def _joined(tables: list["ChoiceTable"]) -> Choices:
    parts = [*map(_as_choices, tables)]
    if len(parts) == 1:
        return parts[0]
    # Game 1 of one table is not game 1 of the next.
    apart = [[(index, label) for label in part.sources] for index, part in enumerate(parts)]
    return Choices.concatenate(
        [p.replace(sources=(*s,)) for p, s in zip(parts, apart, strict=True)]
    )


def _as_choices(table: "ChoiceTable") -> Choices:
    choices = Choices.from_arrays(
        table.payoffs,
        table.chosen,
        sizes=table.sizes,
        players=table.labels.get("player"),
        games=table.labels.get("game"),
        columns=table.columns,
    )
    if table.partners is not None:
        from socialpref.tables.partners import seated

        names, parties, scores = seated(
            table.labels["player"], table.partners, table.sizes, table.payoffs
        )
        own = np.zeros_like(choices.own)
        choices = choices.replace(
            players=names,
            columns=names,
            player=parties[:, 0].copy(),
            parties=parties,
            values=scores,
            before=np.broadcast_to(np.nan, parties.shape),
            own=own,
        )
    if table.rounds is not None:
        choices = choices.replace(votes=table.votes, move=table.rounds)
    return choices.replace(
        extras=table.extras,
        codebook=table.codebook,
        columns_used=table.columns_used,
        skipped=table.skipped,
        warnings=table.warnings,
    )

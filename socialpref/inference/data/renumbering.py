"""Joining ``Choices`` and compacting them, both of which number the players and games anew."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from socialpref.base.arrays import Ints
from socialpref.base.errors import InputError
from socialpref.base.limits import MAX_PLAYERS
from socialpref.inference.data.context import Context
from socialpref.inference.data.decisions import NOBODY, PLAIN_FIELDS, Decisions, Kind
from socialpref.inference.data.ragged import starts_of
from socialpref.tables.codebook import joined_codebooks

Key = TypeVar("Key", bound=Hashable)


def compact(choices: Kind) -> Kind:
    are_players, is_seated = choices.columns == choices.players, choices.parties >= 0
    players = _in_order(choices.parties[is_seated] if are_players else choices.player)
    games = _in_order(choices.game[choices.game >= 0])
    names = tuple(choices.players[index] for index in players)
    seats = slice(is_seated.sum(axis=1).max(initial=1))  # Further columns only pad smaller games.
    parties = choices.parties[:, seats]
    return replace(
        choices,
        values=np.ascontiguousarray(choices.values[:, seats]),
        before=choices.before[:, seats],
        context=choices.context and choices.context.narrowed(seats),
        players=names,
        columns=names if are_players else choices.columns,
        sources=tuple(choices.sources[index] for index in games),
        player=_renumber(choices.player, players),
        parties=_renumber(parties, players) if are_players else parties,
        game=_renumber(choices.game, games),
    )


def check_alike(parts: Sequence[Decisions]) -> None:
    if len({(part.is_table, part.view, *sorted(part.extras)) for part in parts}) != 1:
        raise InputError("only choices of one kind can be joined: logs, or tables that are alike")


def concatenate(parts: Sequence[Kind]) -> Kind:
    check_alike(parts)
    if len(parts) == 1:
        return parts[0]
    players: dict[str, int] = {}
    columns: dict[str, int] = {}
    sources: dict[Hashable, int] = {}
    width = max(part.values.shape[1] for part in parts)

    def stack(name: str) -> Any:
        return np.concatenate([getattr(part, name) for part in parts])

    def widen(array: NDArray[Any], fill: int = 0) -> NDArray[Any]:
        missing = width - array.shape[1]
        return np.pad(array, ((0, 0), (0, missing)), constant_values=fill) if missing else array

    player = np.concatenate([_number(part.players, players)[part.player] for part in parts])
    parties = [widen(_number(part.columns, columns)[part.parties], NOBODY) for part in parts]
    game = np.concatenate([_number(part.sources, sources)[part.game] for part in parts])
    if len(players) > MAX_PLAYERS:
        raise InputError(f"more than {MAX_PLAYERS:,} players")
    contexts = [part.context for part in parts if part.context]
    scorings = {name for part in parts if part.scoring for name in part.scoring.split(" + ")}
    return replace(
        parts[0],
        starts=starts_of(stack("sizes")),
        values=np.concatenate([widen(part.values) for part in parts]),
        before=np.concatenate([widen(part.before) for part in parts]),
        **{name: stack(name) for name in ("counts", *PLAIN_FIELDS)},
        player=player,
        parties=np.concatenate(parties),
        game=game,
        players=tuple(players),
        columns=tuple(columns),
        sources=tuple(sources),
        extras={
            name: np.concatenate([part.extras[name] for part in parts]) for name in parts[0].extras
        },
        codebook=joined_codebooks([part.codebook for part in parts]),
        columns_used={name: use for part in parts for name, use in part.columns_used.items()},
        context=Context.concatenate(contexts, width) if len(contexts) == len(parts) else None,
        scoring=" + ".join(sorted(scorings)) or None,
        constant_sum=all(part.constant_sum for part in parts),
        skipped=tuple({id(entry): entry for part in parts for entry in part.skipped}.values()),
        warnings=tuple(dict.fromkeys(line for part in parts for line in part.warnings)),
    )


def _number(keys: Iterable[Key], numbers: dict[Key, int]) -> Ints:
    """Each key's number, giving the next to a new one. A last entry maps -1 to itself."""
    return np.array([*(numbers.setdefault(key, len(numbers)) for key in keys), NOBODY])


def _in_order(numbers: Ints) -> Ints:
    """The distinct numbers, in order of appearance."""
    return numbers[np.sort(np.unique(numbers, return_index=True)[1])]


def _renumber(numbers: Ints, kept: Ints) -> Ints:
    """Each number's place in ``kept``; -1 stays so."""
    order = np.append(NOBODY, np.argsort(kept))
    return order[np.searchsorted(np.append(NOBODY, np.sort(kept)), numbers)]

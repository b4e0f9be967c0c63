"""The options that players had and the ones that they took: the input of every estimator."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from socialpref.arrays import Bools, Floats, Ints
from socialpref.errors import InputError
from socialpref.inference.data.option_kernels import measure_spreads
from socialpref.limits import MAX_PLAYERS
from socialpref.logs.record import GameRecord, Skipped
from socialpref.logs.replay import Replay, replay
from socialpref.rules.game import Game
from socialpref.rules.state import State

By: TypeAlias = Literal["name", "seat"]
View: TypeAlias = Literal["full", "player"]
Key = TypeVar("Key", bound=Hashable)

NOBODY = -1
EVERYONE, SELF, OTHER = "everyone", "self", "other"
_PLAIN = ("chosen", "own", "move", "code", "positions")  # by decision, and the same in any part
_PER_DECISION = (*_PLAIN, "before", "player", "parties", "game")


@dataclass(frozen=True, slots=True, eq=False)
class LoggedGame:
    """The way back to a game's positions. Its record holds nothing but the play."""

    game: Game
    record: GameRecord

    def replay(self) -> Replay:
        return replay(self.record, self.game)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Choices:
    """A ragged array of D decisions with V options in all, each option being m scores.

    Moves that give the same scores are stored as one option, with their count. Forced moves are
    kept. Indexing picks decisions, so scikit-learn can split it.

    Attributes:
        starts: Decision d has the options from ``starts[d]`` up to ``starts[d + 1]``: ``(D + 1,)``.
        values: Everyone's score after each option: ``(V, m)``.
        counts: How many moves each option stands for: ``(V,)``.
        chosen: The option taken, counted from the decision's first: ``(D,)``.
        before: Everyone's score before the move, NaN where that is not known: ``(D, m)``.
        player: Who chose, as an index into ``players``: ``(D,)``.
        own: The column of the chooser's own score, or -1: ``(D,)``.
        parties: Whose score each column is, as an index into ``columns``, or -1: ``(D, m)``.
        game: An index into ``sources``, or -1 in a table without games: ``(D,)``.
        move: How many moves of its game came before, or -1 for a live move: ``(D,)``.
        code: The game's code for the move: ``(D,)``.
        positions: The ``State`` of each live move, and None for any other: ``(D,)``.
        players: The names of the matrix's rows.
        columns: The names of its columns: the players again, or a table's own.
        sources: For each game, its ``LoggedGame`` or its label.
        extras: Further columns of a table, for utility families: each ``(V,)``.
        scoring: What the scores mean; None for a table.
        constant_sum: Whether all the options of a decision have the same total.
        view: Whether options were valued from the ``full`` state or from what the ``player`` saw.
    """

    starts: Ints
    values: Floats
    counts: Floats
    chosen: Ints
    before: Floats
    player: Ints
    own: Ints
    parties: Ints
    game: Ints
    move: Ints
    code: Ints
    positions: NDArray[np.object_]
    players: tuple[str, ...]
    columns: tuple[str, ...]
    sources: tuple[Hashable, ...] = ()
    extras: Mapping[str, Floats] = field(default_factory=dict)
    scoring: str | None = None
    constant_sum: bool = False
    view: View = "full"
    skipped: tuple[Skipped, ...] = ()
    warnings: tuple[str, ...] = ()

    @staticmethod
    def from_logs(
        logs: Any,
        *,
        by: By = "name",
        view: View = "full",
        game: Any = None,
        jobs: int | None = 1,
        scheduler: str | None = None,
        progress: Callable[[int], object] | None = None,
    ) -> "Choices":
        """Replay ``Logs``, records or a path, one batch of games at a time.

        Args:
            by: Whether a player is a ``name`` or a ``seat``.
            game: A game or its spec, for records that name none or one that no log may name.
            jobs: Processes to replay on; or give the address of a Dask ``scheduler``.
            progress: Called with the number of records that each batch held.
        """
        from socialpref.inference.data.from_games import from_logs

        return from_logs(logs, by, view, game, jobs, scheduler, progress)

    @staticmethod
    def from_move(
        state: State, move: str, players: Sequence[str] | None = None, *, game_index: int = 0
    ) -> "Choices":
        """One move of a game in progress; no decision if it is chance's or is no evidence."""
        from socialpref.inference.data.from_games import from_move

        return from_move(state, move, players, game_index)

    @staticmethod
    def from_arrays(
        values: ArrayLike,
        chosen: ArrayLike,
        *,
        sizes: ArrayLike | None = None,
        players: ArrayLike | None = None,
        games: ArrayLike | None = None,
        columns: Sequence[str] | None = None,
        extras: Mapping[str, ArrayLike] | None = None,
    ) -> "Choices":
        """Decisions in a game whose rules we do not have.

        Args:
            values: Payoffs, as ``(decisions, options, columns)``, or as ``(options, columns)``
                with the ``sizes`` of the decisions.
            chosen: For each decision, the index of the option taken.
            players: For each decision, a name. By default one player made them all.
            games: For each decision, a label.
            columns: Names. A player's own payoff is the column of their name, or else ``self``.
            extras: Further numbers for each option, by name.
        """
        from socialpref.inference.data.from_arrays import from_arrays

        return from_arrays(values, chosen, sizes, players, games, columns, extras or {})

    @staticmethod
    def concatenate(parts: Sequence["Choices"]) -> "Choices":
        """One after the other. Players are matched by name, and games by their source."""
        return parts[0] if len(parts) == 1 else _concatenate(parts)

    def __len__(self) -> int:
        return len(self.chosen)

    def __getitem__(self, index: Any) -> "Choices":
        """Some decisions, by slice, indices or mask. Players and games keep their numbers."""
        if isinstance(index, tuple):  # scikit-learn asks for `choices[indices, ...]`.
            index = index[0]
        are_indices = isinstance(index, np.ndarray) and index.dtype.kind == "i"
        picked = np.ravel(index if are_indices else np.arange(len(self))[index])
        sizes = self.sizes[picked]
        starts = starts_of(sizes)
        options = np.arange(starts[-1]) + np.repeat(self.starts[:-1][picked] - starts[:-1], sizes)
        return replace(
            self,
            starts=starts,
            values=self.values[options],
            counts=self.counts[options],
            extras={name: column[options] for name, column in self.extras.items()},
            **{name: getattr(self, name)[picked] for name in _PER_DECISION},
        )

    def __repr__(self) -> str:
        return (
            f"<Choices: {len(self):,} moves, {len(self.players):,} players, {self.games:,} games>"
        )

    @property
    def shape(self) -> tuple[int]:
        return (len(self),)

    @property
    def groups(self) -> Ints:
        """For cross-validation: each decision's game, or itself where it has none."""
        return np.where(self.game < 0, len(self.sources) + np.arange(len(self)), self.game)

    @property
    def games(self) -> int:
        return len(np.unique(self.game[self.game >= 0]))

    @property
    def is_table(self) -> bool:
        return self.scoring is None

    @cached_property
    def sizes(self) -> Ints:
        """How many options each decision has: ``(D,)``."""
        return np.diff(self.starts)

    @property
    def taken(self) -> Ints:
        """The row of ``values`` that each decision chose: ``(D,)``."""
        return self.starts[:-1] + self.chosen

    @property
    def is_free(self) -> Bools:
        """Whether there was more than one legal move: ``(D,)``."""
        free: Bools = (self.sizes > 1) | (self.counts[self.taken] > 1)
        return free

    @cached_property
    def spreads(self) -> Floats:
        """How far each score differs between a decision's options; 0 if by rounding: ``(D, m)``."""
        spreads = np.empty(self.parties.shape)
        measure_spreads(self.starts, self.values, spreads)
        return spreads

    def by_player(self) -> Iterator[tuple[int, Ints]]:
        """Each player who moved, with the indices of their decisions in order."""
        order = np.argsort(self.player, kind="stable")
        movers, firsts = np.unique(self.player[order], return_index=True)
        return zip(movers.tolist(), np.split(order, firsts[1:]), strict=False)

    def state(self, decision: int) -> State:
        """The position in which a decision was made."""
        return next(self.states([decision]))

    def states(self, decisions: Iterable[int]) -> Iterator[State]:
        """As :meth:`state`. A run of decisions from one game replays it once."""
        source, replayed = None, None
        for decision in decisions:
            if self.positions[decision] is not None:
                yield self.positions[decision]
                continue
            wanted = self.sources[self.game[decision]] if self.game[decision] >= 0 else None
            if not isinstance(wanted, LoggedGame):
                raise InputError("a choice table has no positions; this needs a game log")
            if wanted is not source or replayed is None:
                source, replayed = wanted, wanted.replay()
            yield replayed.state(self.move[decision])

    def compact(self) -> "Choices":
        """Without the players and games that none of these decisions involves."""
        are_players = self.columns == self.players
        present = self.parties[self.parties >= 0] if are_players else self.player
        players, games = _in_order(present), _in_order(self.game[self.game >= 0])
        names = tuple(self.players[index] for index in players)
        return replace(
            self,
            players=names,
            columns=names if are_players else self.columns,
            sources=tuple(self.sources[index] for index in games),
            player=_renumber(self.player, players),
            parties=_renumber(self.parties, players) if are_players else self.parties,
            game=_renumber(self.game, games),
        )

    def with_columns(self, columns: Sequence[str], values: Floats) -> "Choices":
        """The same decisions, with other features ``(V, len(columns))`` in place of the scores."""
        if values.shape != (len(self.values), len(columns)):
            raise InputError(f"expected {len(columns)} features for each of the options")
        shape = len(self), len(columns)
        return replace(
            self,
            values=np.ascontiguousarray(values, dtype=np.float64),
            columns=tuple(columns),
            parties=np.broadcast_to(np.arange(len(columns)), shape),
            before=np.broadcast_to(np.nan, shape),
            own=np.full(len(self), columns.index(SELF) if SELF in columns else NOBODY),
            constant_sum=False,
        )

    def pooled(self) -> "Choices":
        """As if one player had made every decision. Players' scores become self and other."""
        choices = self
        if self.columns == self.players:
            own = self.values[np.arange(len(self.values)), np.repeat(self.own, self.sizes)]
            values = np.column_stack([own, self.values.sum(axis=1) - own])
            choices = self.with_columns((SELF, OTHER), values)
        return replace(
            choices,
            players=(EVERYONE,),
            player=np.zeros_like(self.player),
            constant_sum=self.constant_sum,
        )


def starts_of(sizes: ArrayLike) -> Ints:
    """Where each of some runs starts, and where the last ends."""
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def number(keys: Iterable[Key], numbers: dict[Key, int]) -> Ints:
    """Each key's number, giving the next to a new one. A last entry maps -1 to itself."""
    return np.array([*(numbers.setdefault(key, len(numbers)) for key in keys), NOBODY])


def _in_order(numbers: Ints) -> Ints:
    """The distinct numbers, in order of appearance."""
    return numbers[np.sort(np.unique(numbers, return_index=True)[1])]


def _renumber(numbers: Ints, kept: Ints) -> Ints:
    """Each number's place in ``kept``; -1 stays so."""
    order = np.append(NOBODY, np.argsort(kept))
    return order[np.searchsorted(np.append(NOBODY, np.sort(kept)), numbers)]


def _concatenate(parts: Sequence[Choices]) -> Choices:
    if len({(part.is_table, part.view, *sorted(part.extras)) for part in parts}) != 1:
        raise InputError("only choices of one kind can be joined: logs, or tables that are alike")
    players: dict[str, int] = {}
    columns: dict[str, int] = {}
    sources: dict[Hashable, int] = {}
    width = max(part.values.shape[1] for part in parts)

    def stack(name: str) -> Any:
        return np.concatenate([getattr(part, name) for part in parts])

    def widen(array: NDArray[Any], fill: int = 0) -> NDArray[Any]:
        missing = width - array.shape[1]
        return np.pad(array, ((0, 0), (0, missing)), constant_values=fill) if missing else array

    player = np.concatenate([number(part.players, players)[part.player] for part in parts])
    parties = [widen(number(part.columns, columns)[part.parties], NOBODY) for part in parts]
    game = np.concatenate([number(part.sources, sources)[part.game] for part in parts])
    if len(players) > MAX_PLAYERS:
        raise InputError(f"more than {MAX_PLAYERS:,} players")
    scorings = {name for part in parts if part.scoring for name in part.scoring.split(" + ")}
    return Choices(
        starts=starts_of(stack("sizes")),
        values=np.concatenate([widen(part.values) for part in parts]),
        before=np.concatenate([widen(part.before) for part in parts]),
        **{name: stack(name) for name in ("counts", *_PLAIN)},
        player=player,
        parties=np.concatenate(parties),
        game=game,
        players=tuple(players),
        columns=tuple(columns),
        sources=tuple(sources),
        extras={
            name: np.concatenate([part.extras[name] for part in parts]) for name in parts[0].extras
        },
        scoring=" + ".join(sorted(scorings)) or None,
        constant_sum=all(part.constant_sum for part in parts),
        view=parts[0].view,
        skipped=tuple({id(entry): entry for part in parts for entry in part.skipped}.values()),
        warnings=tuple(dict.fromkeys(line for part in parts for line in part.warnings)),
    )

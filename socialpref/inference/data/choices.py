"""The input of every estimator: the one layout of decisions."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, ClassVar, Literal, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.base.errors import InputError
from socialpref.base.limits import MAX_PLAYERS
from socialpref.files.places import Skipped
from socialpref.inference.data.context import Context
from socialpref.inference.data.from_arrays import fields_of_arrays
from socialpref.inference.data.from_games import By, LoggedGame, Reading, fields_of_move
from socialpref.inference.data.listing import View
from socialpref.inference.data.option_kernels import measure_spreads
from socialpref.inference.data.ragged import chained, indices_by_label, rows_of, starts_of
from socialpref.inference.data.renumbering import (
    NOBODY,
    in_order_of_appearance,
    numbered,
    renumbered,
)
from socialpref.inference.data.roles import EVERYONE, OTHER, SELF, are_players
from socialpref.inference.data.soundness import check_arrays
from socialpref.inference.data.storage import Stored, padded
from socialpref.rules.state import State
from socialpref.tables.codebook import Entry, joined_codebooks

Kind = TypeVar("Kind", bound="Choices")

PLAIN_FIELDS = ("chosen", "own", "move", "code", "positions")  # by decision; never renumbered


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Choices:
    """The options that players had, and the ones that they took.

    It is a ragged array of D decisions with V options in all, each option being m scores. Moves
    that give the same scores are stored as one option, with their count. Forced moves are kept.
    Indexing picks decisions, so scikit-learn can split them. Arrays read as 64-bit numbers, but a
    log's are stored in the narrowest type that holds them until then.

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
        move: How many moves of its game came before, or -1 for a live move. For a vote, the
            number of its round, or -1: ``(D,)``.
        code: The game's code for the move, or for the listed one nearest to it: ``(D,)``.
        positions: The ``State`` of each live move, and None for any other: ``(D,)``.
        players: The names of the matrix's rows.
        columns: The names of its columns: the players again, or a table's own.
        sources: For each game, its ``LoggedGame`` or its label.
        extras: Further columns of a table, for utility families: each ``(V,)``.
        codebook: What a table said of some of them, such as the labels of their values.
        columns_used: The part that each column of a table played, by its heading.
        context: A game's own controls and measures.
        standings: For the tests of names, how each party stood before the move: each ``(D, m)``.
        votes: If the decisions are votes, who the candidates were taken to be.
        scoring: What the scores mean; None for a table.
        mix: If the scores are not the game's own, their weight on each of its measures.
        constant_sum: Whether all the options of a decision have the same total.
        stakes_vary: Whether the scores were divided by what was at stake in each decision.
        hidden: Whether any of the games hides something from a player.
        view: Whether the options of such games were valued from the ``full`` state, or from what
            the ``player`` saw.
    """

    starts: Ints
    values: Stored[Floats] = Stored(np.float64)
    counts: Stored[Floats] = Stored(np.float64)
    chosen: Stored[Ints] = Stored(np.int64)
    before: Stored[Floats] = Stored(np.float64)
    player: Stored[Ints] = Stored(np.int64)
    own: Stored[Ints] = Stored(np.int64)
    parties: Stored[Ints] = Stored(np.int64)
    game: Stored[Ints] = Stored(np.int64)
    move: Stored[Ints] = Stored(np.int64)
    code: Stored[Ints] = Stored(np.int64)
    positions: NDArray[np.object_]
    players: tuple[str, ...]
    columns: tuple[str, ...]
    sources: Sequence[Hashable] = ()
    extras: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    codebook: Mapping[str, Entry] = field(default_factory=dict)
    columns_used: Mapping[str, str] = field(default_factory=dict)
    context: Context | None = None
    standings: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    votes: str = ""
    scoring: str | None = None
    mix: Mapping[str, float] = field(default_factory=dict)
    constant_sum: bool = False
    stakes_vary: bool = False
    hidden: bool = False
    view: Literal["full", "player"] = "full"
    skipped: tuple[Skipped, ...] = ()
    warnings: tuple[str, ...] = ()

    _PER_DECISION: ClassVar[tuple[str, ...]] = (
        *PLAIN_FIELDS,
        "before",
        "player",
        "parties",
        "game",
    )

    @staticmethod
    def from_logs(
        logs: Any,
        *,
        by: By = "name",
        view: View = "auto",
        game: Any = None,
        jobs: int | None = 1,
        scheduler: str | None = None,
        progress: Callable[[int], object] | None = None,
        measures: bool = False,
    ) -> "Choices":
        """Replay ``Logs``, records or a path, one batch of games at a time.

        Args:
            by: Whether a player is a ``name`` or a ``seat``.
            view: Value options from the ``full`` state, or from what the ``player`` saw. ``auto``
                is the player's view in the built-in card games.
            game: A game or its spec, for records that name none or one that no log may name.
            jobs: Processes to replay on; or give the address of a Dask ``scheduler``.
            progress: Called with the number of records that each batch held.
            measures: Work out the game's measures after every move now, and not anew for each
                estimator that learns their mix.
        """
        runs = Reading.of(logs, by, view, game, measures).fields(jobs, scheduler, progress)
        return Choices.concatenate([Choices(**run) for run in runs])

    @staticmethod
    def from_move(
        state: State,
        move: str,
        players: Sequence[str] | None = None,
        *,
        game_index: int = 0,
        view: View = "full",
    ) -> "Choices":
        """One move of a game in progress; no decision if it is chance's or is no evidence."""
        return Choices(**fields_of_move(state, move, players, game_index, view))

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
        return Choices(
            **fields_of_arrays(values, chosen, sizes, players, games, columns, extras or {})
        )

    @staticmethod
    def concatenate(parts: Sequence["Choices"]) -> "Choices":
        """Join some decisions in order. Players are matched by name, and games by their source."""
        check_alike(parts)
        return parts[0] if len(parts) == 1 else _concatenated(parts)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, index: Any) -> Self:
        """Some decisions, by slice, indices or mask. Players and games keep their numbers."""
        if isinstance(index, tuple):  # scikit-learn asks for `choices[indices, ...]`.
            index = index[0]
        are_indices = isinstance(index, np.ndarray) and index.dtype.kind == "i"
        picked = np.ravel(index if are_indices else np.arange(len(self))[index])
        options = rows_of(self.starts, picked)
        return self.replace(
            starts=starts_of(self.sizes[picked]),
            values=self.stored("values")[options],
            counts=self.stored("counts")[options],
            extras={name: column[options] for name, column in self.extras.items()},
            context=self.context and self.context[picked],
            standings={name: each[picked] for name, each in self.standings.items()},
            **{name: self.stored(name)[picked] for name in self._PER_DECISION},
        )

    def __repr__(self) -> str:
        return (
            f"<Choices: {len(self):,} moves, {len(self.players):,} players, {self.games:,} games>"
        )

    @property
    def shape(self) -> tuple[int]:
        return (len(self),)

    @property
    def width(self) -> int:
        """How many scores an option has."""
        return int(self.stored("values").shape[1])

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

    @property
    def among_players(self) -> bool:
        """Whether the columns are the players' own scores, by name."""
        return are_players(self.columns, self.players)

    @cached_property
    def sizes(self) -> Ints:
        """How many options each decision has: ``(D,)``."""
        return np.diff(self.starts)

    @property
    def taken(self) -> Ints:
        """The row of ``values`` that each decision chose: ``(D,)``."""
        taken: Ints = self.starts[:-1] + self.stored("chosen")
        return taken

    @cached_property
    def is_free(self) -> Bools:
        """Whether there was more than one legal move: ``(D,)``."""
        free: Bools = (self.sizes > 1) | (self.stored("counts")[self.taken] > 1)
        return free

    @cached_property
    def spreads(self) -> Floats:
        """How far each score differs between a decision's options; 0 if by rounding: ``(D, m)``."""
        check_sound(self)
        spreads = np.empty(self.parties.shape)
        measure_spreads(self.starts, self.values, spreads)
        return spreads

    def by_player(self) -> Iterator[tuple[int, Ints]]:
        """Each player who moved, with the indices of their decisions in order."""
        return indices_by_label(self.player)

    def state(self, decision: int) -> State:
        """The position in which a decision was made."""
        return next(self.states([decision]))

    def states(self, decisions: Iterable[int]) -> Iterator[State]:
        """Yield the position of each decision. A run of them from one game replays it once."""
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

    def stored(self, name: str) -> Any:
        """Return a field without widening it. Arithmetic on such an array may overflow."""
        return vars(self)[name]

    def replace(self, **changes: Any) -> Self:
        """Copy with some fields changed. Unlike ``dataclasses.replace``, it widens no array."""
        kept = {each.name: self.stored(each.name) for each in fields(self)}
        return type(self)(**kept | changes)

    def compact(self) -> Self:
        """Drop the players and games that none of these decisions involves."""
        among_players, is_seated = self.among_players, self.parties >= 0
        players = in_order_of_appearance(self.parties[is_seated] if among_players else self.player)
        games = in_order_of_appearance(self.game[self.game >= 0])
        names = tuple(self.players[index] for index in players)
        seats = slice(is_seated.sum(axis=1).max(initial=1))  # The others only pad smaller games.
        parties, sources = self.parties[:, seats], tuple(self.sources[index] for index in games)
        is_open = (isinstance(each, LoggedGame) and not each.game.hidden for each in sources)
        hidden = self.hidden and not all(is_open)
        return self.replace(
            hidden=hidden,
            view=self.view if hidden else "full",
            values=np.ascontiguousarray(self.values[:, seats]),
            before=self.before[:, seats],
            context=self.context and self.context.of_seats(seats),
            players=names,
            columns=names if among_players else self.columns,
            sources=sources,
            player=renumbered(self.player, players),
            parties=renumbered(parties, players) if among_players else parties,
            game=renumbered(self.game, games),
        )

    def with_columns(self, columns: Sequence[str], values: Floats) -> "Choices":
        """The same decisions, with other features ``(V, len(columns))`` in place of the scores."""
        if values.shape != (len(self.values), len(columns)):
            raise InputError(f"expected {len(columns)} features for each of the options")
        shape = len(self), len(columns)
        return self.replace(
            values=np.ascontiguousarray(values, dtype=np.float64),
            columns=tuple(columns),
            parties=np.broadcast_to(np.arange(len(columns)), shape),
            before=np.broadcast_to(np.nan, shape),
            own=np.full(len(self), columns.index(SELF) if SELF in columns else NOBODY),
            constant_sum=False,
        )

    def pooled(self) -> "Choices":
        """Treat every decision as one player's. Players' scores become self and other."""
        choices = self
        if self.among_players:
            own = self.values[np.arange(len(self.values)), np.repeat(self.own, self.sizes)]
            values = np.column_stack([own, self.values.sum(axis=1) - own])
            choices = self.with_columns((SELF, OTHER), values)
        return choices.replace(
            players=(EVERYONE,),
            player=np.zeros_like(self.player),
            constant_sum=self.constant_sum,
        )


def check_sound(choices: Choices) -> None:
    """Check what kernels rely on, since a user can replace or edit the arrays."""
    check_arrays(vars(choices))


def check_alike(parts: Sequence[Choices]) -> None:
    """Raise ``InputError`` unless the parts can be joined."""
    if len({(part.is_table, *sorted(part.extras)) for part in parts}) != 1:
        raise InputError("only choices of one kind can be joined: logs, or tables that are alike")
    if len({part.view for part in parts if part.hidden}) > 1:
        raise InputError(
            "some of these moves are valued face up, and some from what the player saw; "
            "give all of them view=full or view=player"
        )


def _concatenated(parts: Sequence[Choices]) -> Choices:
    players: dict[str, int] = {}
    columns: dict[str, int] = {}
    sources: dict[Hashable, int] = {}
    width = max(part.width for part in parts)

    def each(name: str) -> list[NDArray[Any]]:
        return [part.stored(name) for part in parts]

    player = [numbered(part.players, players)[part.stored("player")] for part in parts]
    parties = [numbered(part.columns, columns)[part.stored("parties")] for part in parts]
    game = [numbered(part.sources, sources)[part.stored("game")] for part in parts]
    if len(players) > MAX_PLAYERS:
        raise InputError(f"more than {MAX_PLAYERS:,} players")
    contexts = [part.context for part in parts if part.context]
    scorings = {name for part in parts if part.scoring for name in part.scoring.split(" + ")}
    return parts[0].replace(
        starts=chained(part.starts for part in parts),
        values=np.concatenate([padded(values, width) for values in each("values")]),
        before=np.concatenate([padded(before, width) for before in each("before")]),
        **{name: np.concatenate(each(name)) for name in ("counts", *PLAIN_FIELDS)},
        player=np.concatenate(player),
        parties=np.concatenate([padded(seats, width, NOBODY) for seats in parties]),
        game=np.concatenate(game),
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
        stakes_vary=any(part.stakes_vary for part in parts),
        hidden=any(part.hidden for part in parts),
        view=next((part.view for part in parts if part.hidden), "full"),
        skipped=tuple({id(entry): entry for part in parts for entry in part.skipped}.values()),
        warnings=tuple(dict.fromkeys(line for part in parts for line in part.warnings)),
    )

"""The options that players had and the ones that they took: the input of every estimator."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.base.errors import InputError
from socialpref.inference.data.option_kernels import measure_spreads
from socialpref.inference.data.soundness import check_sound
from socialpref.logs.record import GameRecord, Skipped
from socialpref.logs.replay import Replay, replay
from socialpref.rules.game import Game
from socialpref.rules.state import State

By: TypeAlias = Literal["name", "seat"]
View: TypeAlias = Literal["full", "player"]

NOBODY = -1
EVERYONE, SELF, OTHER = "everyone", "self", "other"
PLAIN_FIELDS = ("chosen", "own", "move", "code", "positions")  # by decision; never renumbered
_PER_DECISION = (*PLAIN_FIELDS, "before", "player", "parties", "game")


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
        from socialpref.inference.data.renumbering import concatenate

        return parts[0] if len(parts) == 1 else concatenate(parts)

    def __len__(self) -> int:
        return len(self.chosen)

    def __getitem__(self, index: Any) -> "Choices":
        """Some decisions, by slice, indices or mask. Players and games keep their numbers."""
        if isinstance(index, tuple):  # scikit-learn asks for `choices[indices, ...]`.
            index = index[0]
        are_indices = isinstance(index, np.ndarray) and index.dtype.kind == "i"
        picked = np.ravel(index if are_indices else np.arange(len(self))[index])
        options = option_rows(self, picked)
        return replace(
            self,
            starts=starts_of(self.sizes[picked]),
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
        from socialpref.inference.data.renumbering import compact

        return compact(self)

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


def option_rows(choices: Choices, decisions: Ints) -> Ints:
    """The rows of ``choices.values`` that belong to some decisions, in their order."""
    sizes = choices.sizes[decisions]
    starts = starts_of(sizes)
    return np.arange(starts[-1]) + np.repeat(choices.starts[:-1][decisions] - starts[:-1], sizes)


def indices_by_label(labels: Ints) -> Iterator[tuple[int, Ints]]:
    """Each distinct label, lowest first, with the indices that have it."""
    order = np.argsort(labels, kind="stable")
    distinct, firsts = np.unique(labels[order], return_index=True)
    return zip(distinct.tolist(), np.split(order, firsts[1:]), strict=False)

"""The options that players had and the ones that they took, as arrays."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Literal, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.base.errors import InputError
from socialpref.inference.data.context import Context
from socialpref.inference.data.option_kernels import measure_spreads
from socialpref.inference.data.ragged import indices_by_label, rows_of, starts_of
from socialpref.logs.record import GameRecord, Skipped
from socialpref.logs.replay import Replay, replay_again
from socialpref.rules.game import Game
from socialpref.rules.state import State
from socialpref.tables.codebook import Entry

By: TypeAlias = Literal["name", "seat"]
View: TypeAlias = Literal["full", "player"]

Kind = TypeVar("Kind", bound="Decisions")

NOBODY = -1
PLAIN_FIELDS = ("chosen", "own", "move", "code", "positions")  # by decision; never renumbered


@dataclass(frozen=True, slots=True, eq=False)
class LoggedGame:
    """The way back to a game's positions. Its record holds nothing but the play."""

    game: Game
    record: GameRecord

    def replay(self) -> Replay:
        return replay_again(self.record, self.game)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Decisions:
    """A ragged array of D decisions with V options in all, each option being m scores.

    Moves that give the same scores are stored as one option, with their count. Forced moves are
    kept.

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
        codebook: What a table said of some of them, such as the labels of their values.
        columns_used: The part that each column of a table played, by its heading.
        context: A game's own controls and measures.
        scoring: What the scores mean; None for a table.
        mix: If the scores are not the game's own, their weight on each of its measures.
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
    extras: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    codebook: Mapping[str, Entry] = field(default_factory=dict)
    columns_used: Mapping[str, str] = field(default_factory=dict)
    context: Context | None = None
    scoring: str | None = None
    mix: Mapping[str, float] = field(default_factory=dict)
    constant_sum: bool = False
    view: View = "full"
    skipped: tuple[Skipped, ...] = ()
    warnings: tuple[str, ...] = ()

    _PER_DECISION: ClassVar[tuple[str, ...]] = (
        *PLAIN_FIELDS,
        "before",
        "player",
        "parties",
        "game",
    )

    def __len__(self) -> int:
        return len(self.chosen)

    def __getitem__(self, index: Any) -> Self:
        """Some decisions, by slice, indices or mask. Players and games keep their numbers."""
        if isinstance(index, tuple):  # scikit-learn asks for `choices[indices, ...]`.
            index = index[0]
        are_indices = isinstance(index, np.ndarray) and index.dtype.kind == "i"
        picked = np.ravel(index if are_indices else np.arange(len(self))[index])
        options = rows_of(self.starts, picked)
        return replace(
            self,
            starts=starts_of(self.sizes[picked]),
            values=self.values[options],
            counts=self.counts[options],
            extras={name: column[options] for name, column in self.extras.items()},
            context=self.context and self.context[picked],
            **{name: getattr(self, name)[picked] for name in self._PER_DECISION},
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

    @property
    def among_players(self) -> bool:
        """Whether the columns are the players' own scores, by name."""
        return self.columns == self.players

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


def split_by_controls(choices: Kind) -> Kind:
    """With an option for each variant of a game's moves, and the game's controls as ``extras``."""
    if (context := choices.context) is None:
        return choices
    sizes, firsts = np.diff(context.starts), context.starts[:-1]
    if (context.options >= choices.sizes.repeat(sizes)).any():
        raise InputError("these Choices are damaged: their options are not those of their context")
    # If `chosen` was replaced, as in a simulation, the option's first variant stands for it.
    is_taken = context.options == choices.chosen.repeat(sizes)
    first = np.minimum.reduceat(np.where(is_taken, np.arange(len(is_taken)), len(is_taken)), firsts)
    parents = context.parents(choices.starts)
    return replace(
        choices,
        starts=context.starts,
        values=choices.values[parents],
        counts=context.counts.astype(np.float64),
        chosen=np.where(is_taken[firsts + context.chosen], context.chosen, first - firsts),
        extras={name: at[parents] for name, at in choices.extras.items()}
        | {name: at.astype(np.float32, copy=False) for name, at in context.controls.items()},
        context=None,
    )


def check_sound(choices: Decisions) -> None:
    """Check what kernels rely on, since a user can replace or edit the arrays."""
    for fault in _faults(choices):
        raise InputError(
            f"these Choices are damaged: {fault}; Choices.from_arrays makes sound ones"
        )


def states_to_search(choices: Decisions, decisions: Iterable[int], purpose: str) -> Iterator[State]:
    """The positions of some decisions, for a kernel that writes every player's score anew."""
    if choices.is_table:
        raise InputError(f"{purpose} needs a game's rules, which a choice table lacks")
    are_scores = choices.columns == choices.players
    for state in choices.states(decisions):
        if not are_scores or state.game.players > choices.values.shape[1]:
            raise InputError(f"{purpose} needs every player's score, not other features")
        yield state


def _faults(choices: Decisions) -> Iterator[str]:
    if not isinstance(choices.values, np.ndarray) or choices.values.ndim != 2:
        yield "values must be an array of options by columns"
    (options, width), count = choices.values.shape, len(choices.chosen)
    for name, shape, kinds in (
        ("starts", (count + 1,), "i"),
        ("counts", (options,), "if"),
        ("before", (count, width), "f"),
        ("parties", (count, width), "i"),
        *((name, (count,), "i") for name in ("chosen", "own", "player", "game")),
    ):
        array = getattr(choices, name)
        if (
            not isinstance(array, np.ndarray)
            or array.shape != shape
            or array.dtype.kind not in kinds
        ):
            numbers = "whole numbers" if kinds == "i" else "numbers"
            yield f"{name} must be {numbers} of shape {shape}"
    if choices.context and len(choices.context.chosen) != count:
        yield f"context must describe {count:,} decisions"
    starts, chosen, own = choices.starts, choices.chosen, choices.own
    sizes = starts[1:] - starts[:-1]
    if starts[0] != 0 or starts[-1] != options or (sizes != choices.sizes).any():
        yield f"starts must run from 0 to {options:,}"
    if ((chosen < 0) | (chosen >= sizes)).any():
        yield "chosen must be one of each decision's options"
    if ((own < -1) | (own >= width)).any():
        yield "own must be a column, or -1"

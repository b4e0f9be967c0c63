"""What moves are worth to a player who looks ahead, which depends on the others' rows."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.base.errors import InputError
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.decisions import states_to_search
from socialpref.inference.data.ragged import starts_of
from socialpref.inference.model.menus import Menus
from socialpref.inference.model.tree_kernels import (
    NO_ROOM,
    SLOTS,
    Scratch,
    Tree,
    back_up,
    grow,
    list_menus,
)
from socialpref.rules.game import Game
from socialpref.rules.state import State
from socialpref.search.budget import Budget
from socialpref.search.searcher import Searcher
from socialpref.search.sos import Shortcuts, Sos
from socialpref.search.ties import Players

GUESSES = 16  # at the others' rows, where a tree makes them cheap
MOST_KEPT = 2**24  # numbers, in all the trees that are kept to be valued again

_MOST_LEAVES = 2**20
_OPTIONS_PER_CALL = 2**16


class LookaheadTree(Protocol):
    """A decision's B branches, each a set of moves that no matrix tells apart.

    Attributes:
        after: The scores right after each: ``(B, players)``.
        counts: The moves in each.
        chosen: The branch of the move that was made.
        seats: The seats whose rows bear on the values.
        guesses: How many matrices it is worth trying, given what each costs.
        size: The numbers that it holds.
    """

    after: Floats
    counts: Floats
    chosen: int
    seats: list[int]
    guesses: int
    size: int

    def values(self, matrices: Floats) -> Floats:
        """Each branch's value ``(K, B, m)`` under each of the matrices ``(K, m, m)``."""


def lookahead_trees(choices: Choices, decisions: Ints, depth: int) -> Iterator[LookaheadTree]:
    states = _states(choices, decisions)
    for code, state in zip(choices.code[decisions], states, strict=True):
        yield _TwoPlies(state, code) if depth == 2 else _Searched(state, code, depth)


def menus_ahead(
    choices: Choices, decisions: Ints, depth: int, matrices: Floats, slots: Ints, unit: float
) -> Iterator[Menus]:
    """Some decisions of one game under guesses at the matrix, where no tree is to be kept."""
    if depth > 2 or choices.game[decisions[0]] < 0 or choices.move[decisions[0]] < 0:
        for tree, entries in zip(lookahead_trees(choices, decisions, depth), slots, strict=True):
            values = tree.values(matrices[-tree.guesses :])
            yield Menus.uncertain(values, tree.counts, tree.chosen, entries, unit)
        return
    states = [*_states(choices, decisions)]
    game, (guesses, width, _) = states[0].game, matrices.shape
    buffers = *_buffers(game), np.zeros((guesses, game.max_branching, width))
    step = max(1, _OPTIONS_PER_CALL // (guesses * game.max_branching))
    for first in range(0, len(states), step):
        some = slice(first, first + step)
        moves = np.array([state.words for state in states[some]]), choices.code[decisions[some]]
        room = Menus.empty(slots[some], guesses, game.max_branching)
        with game.running():
            _check_room(list_menus(game.kernels, moves, matrices, unit, buffers, room))
        yield Menus._make(map(np.copy, room.part(0, len(room.moves))))


def look_ahead(
    choices: Choices,
    decisions: Ints,
    rows: Callable[[Sequence[str]], Floats],
    depth: int,
    kept: Sequence[LookaheadTree] = (),
) -> tuple[Choices, Ints]:
    """Some decisions as valued ``depth`` plies ahead, if everyone plays by their ``rows``.

    Also returns, for each new option, the row of ``choices.values`` that its moves belong to.
    ``kept`` has the trees of the first decisions, which need not be found again.
    """
    width = choices.values.shape[1]
    matrices: dict[bytes, Floats] = {}
    values, counts, chosen, parents = [], [], [], []
    found = itertools.chain(kept, lookahead_trees(choices, decisions[len(kept) :], depth))
    for decision, tree in zip(decisions, found, strict=True):
        parties = choices.parties[decision]
        if (table := parties.tobytes()) not in matrices:
            names = [choices.columns[party] for party in parties if party >= 0]
            matrices[table] = np.pad(rows(names), (0, width - len(names)))[None]
        values.append(tree.values(matrices[table])[0])
        counts.append(tree.counts)
        chosen.append(tree.chosen)
        first, last = choices.starts[decision : decision + 2]
        listed = choices.values[first:last, : tree.after.shape[1]]
        parents.append(first + np.abs(tree.after[:, None] - listed).sum(axis=2).argmin(axis=1))
    ahead = replace(
        choices[decisions],
        starts=starts_of([len(some) for some in counts]),
        values=np.concatenate(values),
        counts=np.concatenate(counts),
        chosen=np.array(chosen),
        context=None,
    )
    return ahead, np.concatenate(parents)


def keep_trees(choices: Choices, depth: int) -> list[LookaheadTree]:
    """The trees of as many of the first decisions as there is room for."""
    kept, size = [], 0
    for tree in lookahead_trees(choices, np.arange(len(choices)), depth):
        if (size := size + tree.size) > MOST_KEPT:
            break
        kept.append(tree)
    return kept


def _states(choices: Choices, decisions: Ints) -> Iterator[State]:
    if choices.view == "player":
        raise InputError("looking ahead needs the whole position, which view=player does not give")
    return states_to_search(choices, decisions, "looking ahead")


def _buffers(game: Game) -> tuple[Scratch, Tree]:
    most, players = game.max_branching, game.players
    leaves = min(most * most, _MOST_LEAVES) + most
    scratch = Scratch(
        np.empty((2, most), dtype=np.int64),
        np.empty((2, most, game.width)),
        game.new_states(2),
        np.empty(most),
        np.zeros(SLOTS, dtype=np.int64),
    )
    tree = Tree(
        np.empty((most, players)),
        np.empty(most),
        np.empty(most, dtype=np.int64),
        np.empty(most + 1, dtype=np.int64),
        np.empty((leaves, players)),
    )
    return scratch, tree


def _check_room(outcome: int) -> None:
    if outcome == NO_ROOM:
        raise InputError(f"a position has over {_MOST_LEAVES:,} replies in all; use depth=1")


class _TwoPlies:
    """Keeps the tree, so that another matrix costs no further search."""

    guesses = GUESSES

    def __init__(self, state: State, code: int) -> None:
        game = state.game
        scratch, tree = _buffers(game)
        with game.running():
            branches, self.chosen = grow(game.kernels, state.words, code, scratch, tree)
        _check_room(branches)
        lengths = branches, branches, branches, branches + 1, tree.starts[branches]
        self._tree = Tree(*(part[:end].copy() for part, end in zip(tree, lengths, strict=True)))  # type: ignore[arg-type]
        self.after, self.counts = self._tree.after, self._tree.counts
        self.seats = [seat for seat in set(self._tree.repliers.tolist()) if seat >= 0]
        self.size = self._tree.leaves.size

    def values(self, matrices: Floats) -> Floats:
        values = np.zeros((len(matrices), len(self.counts), matrices.shape[2]))
        back_up(self._tree, len(self.counts), np.ascontiguousarray(matrices), values)
        return values


class _Searched:
    """Searches anew for each matrix."""

    guesses = 1

    def __init__(self, state: State, code: int, depth: int) -> None:
        self._state, self._depth = state, depth
        moves, scores = state.options()
        self.after, self.counts = scores[:, : state.game.players], np.ones(len(moves))
        self.chosen = moves.index(state.game.move_name(int(code)))
        self.seats = list(range(state.game.players))
        self.size = scores.size

    def values(self, matrices: Floats) -> Floats:

        state, game = self._state, self._state.game
        seats = slice(game.players)
        searcher = Searcher(game, Budget(depth=self._depth))
        values = np.zeros((len(matrices), len(self.counts), matrices.shape[2]))
        for matrix, found in zip(matrices, values, strict=True):
            rows = np.pad(matrix[seats, seats], ((0, 0), (0, game.width - game.players)))
            method = Sos(game, Players(rows, state.mover), Shortcuts(pruning="none"))
            found[:, seats] = searcher.run([state], method, every_move=True).values[:, seats]
        return values

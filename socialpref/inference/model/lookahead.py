"""What moves are worth to a player who looks ahead, which depends on the others' rows."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.base.errors import InputError
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.listing import control_names
from socialpref.inference.data.options import states_to_search
from socialpref.inference.data.ragged import starts_of
from socialpref.inference.model.menus import MenuGaps
from socialpref.inference.model.tree_kernels import (
    NO_ROOM,
    SLOTS,
    Scratch,
    Tree,
    back_up,
    grow,
    list_controls,
    list_menus,
)
from socialpref.rules.evaluated import MixedGame
from socialpref.rules.game import Game
from socialpref.rules.state import State
from socialpref.search.budget import Budget
from socialpref.search.searcher import Searcher
from socialpref.search.sos import Shortcuts, Sos
from socialpref.search.ties import Players

IMMEDIATE = "(scores after one ply)"  # among the extras of decisions that are valued further on
GUESSES = 16  # at the others' rows, where a tree makes them cheap
MOST_KEPT = 2**24  # numbers, in all the trees that are kept to be valued again

_MOST_LEAVES = 2**20
_OPTIONS_PER_CALL = 2**16


class LookaheadTree(ABC):
    """A decision's B branches, each a set of moves that no matrix tells apart.

    Attributes:
        after: The scores right after each: ``(B, players)``.
        counts: The moves in each.
        chosen: The branch of the move that was made.
        of_moves: The branch of each legal move.
        controls: By name, each branch's, if the branches are split by them.
        seats: The seats whose rows bear on the values.
        guesses: How many matrices it is worth trying, given what each costs.
        size: The numbers that it holds.
    """

    after: Floats
    counts: Floats
    chosen: int
    of_moves: Ints
    controls: Mapping[str, Floats] = {}
    seats: list[int]
    guesses: int
    size: int

    @abstractmethod
    def values(self, matrices: Floats) -> Floats:
        """Each branch's value ``(K, B, m)`` under each of the matrices ``(K, m, m)``."""


def lookahead_trees(
    choices: Choices, decisions: Ints, depth: int, by_controls: bool = False
) -> Iterator[LookaheadTree]:
    """Yield each decision's tree. With ``by_controls``, a branch's moves also share controls."""
    states = _states(choices, decisions)
    for code, state in zip(choices.code[decisions], states, strict=True):
        tree = _TwoPlies(state, code) if depth == 2 else _Searched(state, code, depth)
        yield _SplitByControls(tree, state, code) if by_controls else tree


def menus_ahead(
    choices: Choices, decisions: Ints, depth: int, matrices: Floats, slots: Ints, unit: float
) -> Iterator[MenuGaps]:
    """Value some decisions of one game under guesses at the matrix, without keeping trees."""
    if depth > 2 or choices.game[decisions[0]] < 0 or choices.move[decisions[0]] < 0:
        for tree, entries in zip(lookahead_trees(choices, decisions, depth), slots, strict=True):
            values = tree.values(matrices[-tree.guesses :])
            yield MenuGaps.uncertain(values, tree.counts, tree.chosen, entries, unit)
        return
    states = [*_states(choices, decisions)]
    game, (guesses, width, _) = states[0].game, matrices.shape
    buffers = *_buffers(game), np.zeros((guesses, game.max_branching, width))
    step = max(1, _OPTIONS_PER_CALL // (guesses * game.max_branching))
    for first in range(0, len(states), step):
        some = slice(first, first + step)
        moves = np.array([state.words for state in states[some]]), choices.code[decisions[some]]
        room = MenuGaps.empty(slots[some], guesses, game.max_branching)
        with game.running():
            _check_room(list_menus(game.kernels, moves, matrices, unit, buffers, room))
        yield MenuGaps._make(map(np.copy, room.part(0, len(room.moves))))


def look_ahead(
    choices: Choices,
    decisions: Ints,
    rows: Callable[[Sequence[str]], Floats],
    depth: int,
    by_controls: bool = False,
    kept: Sequence[LookaheadTree] = (),
) -> tuple[Choices, Ints]:
    """Value some decisions ``depth`` plies ahead, as if everyone played by their ``rows``.

    Also returns, for each new option, the row of ``choices.values`` that its moves belong to.
    ``kept`` has the trees of the first decisions, which need not be found again.
    """
    width = choices.values.shape[1]
    matrices: dict[bytes, Floats] = {}
    values, counts, chosen, parents, controls = [], [], [], [], []
    rest = lookahead_trees(choices, decisions[len(kept) :], depth, by_controls)
    for decision, tree in zip(decisions, itertools.chain(kept, rest), strict=True):
        parties = choices.parties[decision]
        if (table := parties.tobytes()) not in matrices:
            names = [choices.columns[party] for party in parties if party >= 0]
            matrices[table] = np.pad(rows(names), (0, width - len(names)))[None]
        values.append(tree.values(matrices[table])[0])
        counts.append(tree.counts)
        chosen.append(tree.chosen)
        controls.append((tree.controls, tree.counts))
        first, last = choices.starts[decision : decision + 2]
        listed = choices.values[first:last, : tree.after.shape[1]]
        gaps = tree.after[:, None] - listed
        if choices.constant_sum:  # A learned mix is then centred, and a tree's scores are not.
            gaps -= gaps.mean(axis=2, keepdims=True)
        parents.append(first + np.abs(gaps).sum(axis=2).argmin(axis=1))
    offered = dict.fromkeys(name for each, _ in controls for name in each)
    extras = {
        name: np.concatenate([each.get(name, 0 * moves) for each, moves in controls])
        for name in offered
    }
    if by_controls:
        extras[IMMEDIATE] = choices.values[np.concatenate(parents)]
    ahead = choices[decisions].replace(
        starts=starts_of([len(some) for some in counts]),
        values=np.concatenate(values),
        counts=np.concatenate(counts),
        chosen=np.array(chosen),
        extras=extras,
        context=None,
    )
    return ahead, np.concatenate(parents)


def keep_trees(choices: Choices, depth: int, by_controls: bool) -> list[LookaheadTree]:
    """The trees of as many of the first decisions as there is room for."""
    kept, size = [], 0
    for tree in lookahead_trees(choices, np.arange(len(choices)), depth, by_controls):
        if (size := size + tree.size) > MOST_KEPT:
            break
        kept.append(tree)
    return kept


def _states(choices: Choices, decisions: Ints) -> Iterator[State]:
    if choices.view == "player":
        raise InputError("looking ahead needs the whole position, which view=player does not give")
    if choices.stakes_vary:
        raise InputError("looking ahead does not allow for stakes that vary; use depth=1")
    states = states_to_search(choices, decisions, "looking ahead")
    return _under_mix(states, choices.mix) if choices.mix else states


def _under_mix(states: Iterator[State], mix: Mapping[str, float]) -> Iterator[State]:
    for game, run in itertools.groupby(states, lambda state: state.game):
        mixed = MixedGame(game, mix)
        yield from (State._wrap(mixed, state.words) for state in run)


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
        np.empty(most, dtype=np.int64),
    )
    return scratch, tree


def _check_room(outcome: int) -> None:
    if outcome == NO_ROOM:
        raise InputError(f"a position has over {_MOST_LEAVES:,} replies in all; use depth=1")


class _TwoPlies(LookaheadTree):
    """Keeps the tree, so that another matrix costs no further search."""

    guesses = GUESSES

    def __init__(self, state: State, code: int) -> None:
        game = state.game
        scratch, tree = _buffers(game)
        with game.running():
            branches, self.chosen = grow(game.kernels, state.words, code, scratch, tree)
        _check_room(branches)
        moves = int(tree.counts[:branches].sum())
        lengths = branches, branches, branches, branches + 1, tree.starts[branches], moves
        self._tree = Tree(*(part[:end].copy() for part, end in zip(tree, lengths, strict=True)))  # type: ignore[arg-type]
        self.after, self.counts = self._tree.after, self._tree.counts
        self.of_moves = self._tree.of_moves
        self.seats = [seat for seat in set(self._tree.repliers.tolist()) if seat >= 0]
        self.size = self._tree.leaves.size

    def values(self, matrices: Floats) -> Floats:
        values = np.zeros((len(matrices), len(self.counts), matrices.shape[2]))
        back_up(self._tree, len(self.counts), np.ascontiguousarray(matrices), values)
        return values


class _Searched(LookaheadTree):
    """Searches anew for each matrix."""

    guesses = 1

    def __init__(self, state: State, code: int, depth: int) -> None:
        self._state, self._depth = state, depth
        moves, scores = state.options()
        self.after, self.counts = scores[:, : state.game.players], np.ones(len(moves))
        self.of_moves = np.arange(len(moves))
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


class _SplitByControls(LookaheadTree):
    """Another tree, with a branch for each set of controls among the moves of each of its own."""

    def __init__(self, tree: LookaheadTree, state: State, code: int) -> None:
        game, self._tree = state.game, tree
        codes = np.empty(game.max_branching, dtype=np.int64)
        controls = np.empty((game.max_branching, len(game.control_names)))
        with game.running():
            count = list_controls(game.kernels, state.words, codes, controls)
        tastes = codes[:count, None] == [*game.repertoire.values()]
        moves = np.column_stack([tree.of_moves, controls[:count], tastes])
        kinds, self.of_moves = np.unique(moves, axis=0, return_inverse=True)
        self._branches = kinds[:, 0].astype(np.int64)
        self.controls = dict(zip(control_names(game), kinds[:, 1:].T, strict=True))
        self.after, self.counts = (
            tree.after[self._branches],
            np.bincount(self.of_moves).astype(np.float64),
        )
        self.chosen = int(self.of_moves[np.argmax(codes[:count] == code)])
        self.seats, self.guesses, self.size = tree.seats, tree.guesses, tree.size + kinds.size

    def values(self, matrices: Floats) -> Floats:
        return self._tree.values(matrices)[:, self._branches]

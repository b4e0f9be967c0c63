"""Multi-player UCT, in which each player selects by its own row of the matrix.

Where something is hidden, this is single-observer information-set MCTS. Each simulation samples a
state that the root player cannot tell from the real one, and goes down through the moves that are
legal there. A node is a sequence of moves, so the tree is a hash table of their hashes.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.rules import calls
from socialpref.rules.game import Game
from socialpref.rules.jit import helper, kernel
from socialpref.rules.kernels import CHANCE, OVER, Kernels
from socialpref.rules.meter import Meter, spend
from socialpref.rules.primitives import mix, random_below, random_float, random_word, shift_right
from socialpref.rules.state import State
from socialpref.search.budget import Budget
from socialpref.search.reference import by_reference
from socialpref.search.result import SearchResult
from socialpref.search.stack import utility

# A node. AVAILABILITY counts the visits to its parent in which its move was legal.
_KEY, _SEARCH, _VISITS, _AVAILABILITY = _NODE = range(4)
_NODE_BYTES = 8 * (len(_NODE) + 1)
_SLOT, _SEAT = _STEP = range(2)
_LEAST, _MOST = range(2)
_SIMULATIONS, _SIZE, _HEIGHT = _COUNTERS = range(3)
_UNLIMITED = 2**62


@dataclass(frozen=True)
class Policy:
    """How simulations choose.

    Attributes:
        exploration: UCB's constant, for utilities scaled to [0, 1].
        greed: The share of play-out moves that are the best a ply ahead, rather than random.
        horizon: Plies after which a simulation is scored where it stands.
        widening: Progressive widening: a node of n visits has 1 + widening × √n children, the
            best-looking moves first. At 0, every move is tried once before any is tried again.
    """

    exploration: float
    greed: float
    horizon: int
    widening: float


class _Tree(NamedTuple):
    nodes: Ints  # (slots, len(_NODE)); those of an earlier search count as empty
    rewards: Floats  # (slots,): the sum of the utilities of the player who moved there
    path: Ints  # (plies, len(_STEP))
    ranges: Floats  # (players, 2): the utilities seen so far
    counters: Ints
    stream: Ints
    states: Ints  # the real state, the simulated one, and a spare
    moves: Ints
    chances: Floats
    scores: Floats  # (max_branching, width)
    root_moves: Ints
    root_visits: Ints
    root_scores: Floats  # (max_branching, width): sums


class _Settings(NamedTuple):
    matrix: Floats
    seat: int
    search: int
    simulations: int
    exploration: float
    greed: float
    horizon: int
    widening: float


class Mcts:
    """The tree's buffers, for at most so many ``simulations`` or ``nodes``."""

    def __init__(
        self, game: Game, simulations: int | None, nodes: int | None, most_bytes: int
    ) -> None:
        self._game = game
        self._simulations = min(simulations or _UNLIMITED, _UNLIMITED)
        self._searches = 0
        most_nodes = min(self._simulations, nodes or _UNLIMITED)
        slots = max(
            min(4 * most_nodes, most_bytes // _NODE_BYTES, 2**31 - 1), 4 * game.max_branching
        )
        self._tree = _Tree(
            nodes=np.zeros((slots, len(_NODE)), dtype=np.int64),
            rewards=np.zeros(slots),
            path=np.zeros((game.max_length, len(_STEP)), dtype=np.int64),
            ranges=np.zeros((game.players, 2)),
            counters=np.zeros(len(_COUNTERS), dtype=np.int64),
            stream=np.zeros(1, dtype=np.int64),
            states=game.new_states(3),
            moves=np.zeros(game.max_branching, dtype=np.int64),
            chances=np.zeros(game.max_branching),
            scores=np.zeros((game.max_branching, game.width)),
            root_moves=np.zeros(game.max_branching, dtype=np.int64),
            root_visits=np.zeros(game.max_branching, dtype=np.int64),
            root_scores=np.zeros((game.max_branching, game.width)),
        )

    def run(
        self, state: State, matrix: Floats, policy: Policy, budget: Budget, seed: int
    ) -> SearchResult:
        """The move that was visited most, with the mean scores of its simulations.

        ``budget.nodes`` counts the moves that simulations make, and the options that they score.
        """
        game, tree, seat = self._game, self._tree, state.mover
        state = state.game.horizon(state)
        self._searches += 1
        tree.states[0], tree.stream[0], tree.ranges[:] = state.words, seed, (np.inf, -np.inf)
        tree.counters[:] = tree.root_visits[:] = tree.root_scores[:] = 0
        settings = _Settings(
            matrix,
            seat,
            self._searches,
            self._simulations,
            float(policy.exploration),
            float(policy.greed),
            min(policy.horizon, game.max_length),
            float(policy.widening),
        )
        meter = Meter(game, budget.nodes, budget.seconds)
        with meter.running() as words:
            count = _search(game.kernels, tree, settings, words)

        visits = tree.root_visits[:count]
        means = tree.root_scores[:count] / np.maximum(visits, 1)[:, None]
        best = np.lexsort((-(means @ matrix[seat]), -visits))[0]
        move = game.move_name(int(tree.root_moves[best]))
        value = means[best] if visits[best] else state.sample_hidden(seat, seed).play(move).scores()
        simulations, _, height = tree.counters.tolist()
        return SearchResult(move, value, meter.nodes, height, {"simulations": simulations})


@kernel
def _search(game: Kernels, buffers: _Tree, settings: _Settings, meter: Ints) -> int:
    """Simulate until a limit is reached, and return the number of the root's moves."""
    tree: _Tree = by_reference(buffers)
    count = calls.moves(game, tree.states[0], tree.root_moves)
    state, scores = tree.states[1], tree.scores[0]
    while tree.counters[_SIMULATIONS] < settings.simulations:
        seed = shift_right(random_word(tree.stream), 1)
        calls.sample_hidden(game, tree.states[0], settings.seat, seed, state)
        first_move, steps = _simulate(game, tree, settings, meter)
        if steps < 0:
            break
        calls.evaluate(game, state, scores)
        _back_up(tree, settings, steps, scores)
        for index in range(count):
            if tree.root_moves[index] == first_move:
                tree.root_visits[index] += 1
                for column in range(game.width):
                    tree.root_scores[index, column] += scores[column]
    return count


@helper
def _simulate(game: Kernels, tree: _Tree, settings: _Settings, meter: Ints) -> tuple[int, int]:
    """Go down the tree, add a node, and play on from there.

    Returns the first move and the steps made in the tree, which are −1 if the meter ran out.
    """
    state = tree.states[1]
    first_move = key = steps = 0
    in_tree = True
    for ply in range(settings.horizon):
        seat = calls.mover(game, state)
        if seat == OVER and ply > 0:
            break
        if seat == CHANCE:
            move = calls.draw_chance(game, state, tree.moves, tree.chances, tree.stream)
        elif in_tree and seat != OVER:
            move = _select(game, tree, settings, seat, key, meter)
            slot = _slot(tree, settings, mix(key, move))
            in_tree = tree.nodes[slot, _SEARCH] == settings.search
            if in_tree or _add(tree, settings, slot, mix(key, move)):
                tree.path[steps, _SLOT], tree.path[steps, _SEAT] = slot, seat
                steps += 1
                tree.counters[_HEIGHT] = max(tree.counters[_HEIGHT], ply + 1)
        elif settings.greed and seat != OVER and random_float(tree.stream) < settings.greed:
            count = _score_options(game, tree, meter)
            move = tree.moves[_any_best(settings.matrix[seat], tree.scores, count, tree.stream)]
        else:
            move = tree.moves[random_below(tree.stream, calls.moves(game, state, tree.moves))]
        if ply == 0:
            first_move = move
        if in_tree:
            key = mix(key, move)
        calls.play(game, state, move, state)
        if spend(meter, 1):
            return first_move, -1
    return first_move, steps


@helper
def _select(
    game: Kernels, tree: _Tree, settings: _Settings, seat: int, key: int, meter: Ints
) -> int:
    """A move that was never tried, if one is due; or else the one with the highest upper bound."""
    if settings.widening:
        count = _score_options(game, tree, meter)
    else:
        count = calls.moves(game, tree.states[1], tree.moves)
    least, most = tree.ranges[seat, _LEAST], tree.ranges[seat, _MOST]
    bonus = settings.exploration * (most - least if most > least else 1.0)
    best, highest, children, visits = 0, -np.inf, 0, 0
    fresh, best_prior, ties = 0, -np.inf, 0
    for index in range(count):
        slot = _slot(tree, settings, mix(key, tree.moves[index]))
        node = tree.nodes[slot]
        if node[_SEARCH] != settings.search:
            prior = utility(settings.matrix[seat], tree.scores[index]) if settings.widening else 0.0
            if prior >= best_prior:
                ties, best_prior = 1 if prior > best_prior else ties + 1, prior
                if random_below(tree.stream, ties) == 0:
                    fresh = index
            continue
        node[_AVAILABILITY] += 1
        children, visits = children + 1, visits + node[_VISITS]
        if settings.widening or not ties:
            radius = math.sqrt(math.log(node[_AVAILABILITY]) / node[_VISITS])
            bound = tree.rewards[slot] / node[_VISITS] + bonus * radius
            if bound > highest:
                best, highest = index, bound
    is_due = not settings.widening or children <= settings.widening * math.sqrt(visits)
    move: int = tree.moves[fresh if ties and is_due else best]
    return move


@helper
def _score_options(game: Kernels, tree: _Tree, meter: Ints) -> int:
    count = calls.options(game, tree.states[1], tree.moves, tree.scores, tree.states[2])
    spend(meter, count)
    return count


@helper
def _any_best(row: Floats, scores: Floats, count: int, stream: Ints) -> int:
    """One of the options that ``row`` likes best, each as likely."""
    best, highest, ties = 0, -np.inf, 0
    for index in range(count):
        liked = utility(row, scores[index])
        if liked >= highest:
            ties, highest = 1 if liked > highest else ties + 1, liked
            if ties == 1 or random_below(stream, ties) == 0:
                best = index
    return best


@helper
def _slot(tree: _Tree, settings: _Settings, key: int) -> int:
    """Where a node is, or where it would go."""
    slot: int = shift_right(key, 32) * len(tree.nodes) >> 32
    while tree.nodes[slot, _SEARCH] == settings.search and tree.nodes[slot, _KEY] != key:
        slot = slot + 1 if slot + 1 < len(tree.nodes) else 0
    return slot


@helper
def _add(tree: _Tree, settings: _Settings, slot: int, key: int) -> bool:
    """Add a node, unless the tree has all that its memory allows."""
    if 2 * tree.counters[_SIZE] >= len(tree.nodes):
        return False
    tree.counters[_SIZE] += 1
    node = tree.nodes[slot]
    node[_KEY], node[_SEARCH], node[_VISITS], node[_AVAILABILITY] = key, settings.search, 0, 1
    tree.rewards[slot] = 0
    return True


@helper
def _back_up(tree: _Tree, settings: _Settings, steps: int, scores: Floats) -> None:
    tree.counters[_SIMULATIONS] += 1
    for step in range(steps):
        slot, seat = tree.path[step, _SLOT], tree.path[step, _SEAT]
        reward = utility(settings.matrix[seat], scores)
        tree.nodes[slot, _VISITS] += 1
        tree.rewards[slot] += reward
        tree.ranges[seat, _LEAST] = min(tree.ranges[seat, _LEAST], reward)
        tree.ranges[seat, _MOST] = max(tree.ranges[seat, _MOST], reward)

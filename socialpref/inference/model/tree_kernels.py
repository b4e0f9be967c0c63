"""Two-ply trees: grown once, then backed up under any number of matrices."""

from typing import NamedTuple

from socialpref.base.arrays import Floats, Ints
from socialpref.inference.data.option_kernels import equal, tally
from socialpref.rules import calls
from socialpref.rules.jit import helper, kernel
from socialpref.rules.kernels import CHANCE, Kernels

NO_ROOM = -1


class Tree(NamedTuple):
    """B branches with L leaves. Moves with the same scores and the same replies share a branch.

    Attributes:
        after: The scores after the move: ``(B, players)``.
        counts: How many moves each branch stands for.
        repliers: The seat that moves next; negative if none does, and there is then one leaf.
        starts: Where each branch's leaves start, and where the last's end: ``(B + 1,)``.
        leaves: The distinct scores after a reply, in the game's order: ``(L, players)``.
    """

    after: Floats
    counts: Floats
    repliers: Ints
    starts: Ints
    leaves: Floats


class Scratch(NamedTuple):
    """Buffers for two plies: two each of move lists, score tables and states, and some numbers."""

    moves: Ints
    scores: Floats
    states: Ints
    chances: Floats
    leaf_counts: Floats


@kernel
def grow(game: Kernels, state: Ints, code: int, scratch: Scratch, tree: Tree) -> tuple[int, int]:
    """Fill in ``tree``. Returns its branches, or ``NO_ROOM``, and the branch of move ``code``."""
    branches = chosen = 0
    tree.starts[0] = 0
    for move in range(
        calls.options(game, state, scratch.moves[0], scratch.scores[0], scratch.states[0])
    ):
        start = tree.starts[branches]
        if start + game.max_branching > len(tree.leaves):
            return NO_ROOM, 0
        for seat in range(game.players):
            tree.after[branches, seat] = tree.leaves[start, seat] = scratch.scores[0, move, seat]
        calls.play(game, state, scratch.moves[0, move], scratch.states[0])
        tree.repliers[branches] = calls.mover(game, scratch.states[0])
        tree.starts[branches + 1] = _add_leaves(game, tree.repliers[branches], scratch, tree, start)
        tree.counts[branches] = 0
        branch = 0
        while not _alike(tree, branch, branches):
            branch += 1
        tree.counts[branch] += 1
        branches = max(branches, branch + 1)
        if scratch.moves[0, move] == code:
            chosen = branch
    return branches, chosen


@kernel
def back_up(tree: Tree, matrices: Floats, values: Floats) -> None:
    """Write each branch's value ``(K, B, m)`` under each of the matrices ``(K, m, m)``."""
    players = tree.leaves.shape[1]
    for guess in range(len(matrices)):
        for branch in range(len(tree.counts)):
            row = matrices[guess, max(tree.repliers[branch], 0)]
            best, highest = tree.starts[branch], -1e308
            for leaf in range(tree.starts[branch], tree.starts[branch + 1]):
                utility = 0.0
                for seat in range(players):
                    utility += row[seat] * tree.leaves[leaf, seat]
                if utility > highest:
                    best, highest = leaf, utility
            for seat in range(players):
                values[guess, branch, seat] = tree.leaves[best, seat]


@helper
def _add_leaves(game: Kernels, replier: int, scratch: Scratch, tree: Tree, start: int) -> int:
    """List the replies to ``scratch.states[0]``, whose scores are at ``start``. Returns the end."""
    state, spare, moves, scores = (
        scratch.states[0],
        scratch.states[1],
        scratch.moves[1],
        scratch.scores[1],
    )
    if replier >= 0:
        end = latest = start
        for reply in range(calls.options(game, state, moves, scores, spare)):
            latest = tally(
                scores[reply], game.players, tree.leaves, scratch.leaf_counts, start, end, latest
            )
            end = max(end, latest + 1)
        return end
    if replier == CHANCE:
        for seat in range(game.players):
            tree.leaves[start, seat] = 0
        for outcome in range(calls.chance(game, state, moves, scratch.chances)):
            calls.play(game, state, moves[outcome], spare)
            calls.evaluate(game, spare, scores[0])
            for seat in range(game.players):
                tree.leaves[start, seat] += scratch.chances[outcome] * scores[0, seat]
    return start + 1


@helper
def _alike(tree: Tree, first: int, second: int) -> bool:
    if first == second:
        return True
    players, here, there = tree.leaves.shape[1], tree.starts[first], tree.starts[second]
    size = tree.starts[first + 1] - here
    if size != tree.starts[second + 1] - there or tree.repliers[first] != tree.repliers[second]:
        return False
    for leaf in range(size):
        if not equal(tree.leaves[here + leaf], tree.leaves[there + leaf], players):
            return False
    return equal(tree.after[first], tree.after[second], players)

"""Two-ply trees: grown once, then backed up under any number of matrices."""

from typing import NamedTuple

from socialpref.base.arrays import Floats, Ints
from socialpref.inference.model.menus import WIDEST_GAP, MenuGaps, merge
from socialpref.rules import calls
from socialpref.rules.jit import helper, inlined, kernel
from socialpref.rules.kernels import CHANCE, Kernels
from socialpref.rules.primitives import as_word

NO_ROOM = -1
SLOTS = 256

_SPREAD = 1.618033988749895


class Tree(NamedTuple):
    """B branches with L leaves. Moves with the same scores and the same replies share a branch.

    Attributes:
        after: The scores after the move: ``(B, players)``.
        counts: How many moves each branch stands for.
        repliers: The seat that moves next; negative if none does, and there is then one leaf.
        starts: Where each branch's leaves start, and where the last's end: ``(B + 1,)``.
        leaves: The distinct scores after a reply, in the game's order: ``(L, players)``.
        of_moves: The branch of each legal move, in the game's order.
    """

    after: Floats
    counts: Floats
    repliers: Ints
    starts: Ints
    leaves: Floats
    of_moves: Ints


class Scratch(NamedTuple):
    """Buffers for two plies: two each of move lists, score tables and states, and some numbers."""

    moves: Ints
    scores: Floats
    states: Ints
    chances: Floats
    seen: Ints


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
        tree.of_moves[move] = branch
        branches = max(branches, branch + 1)
        if scratch.moves[0, move] == code:
            chosen = branch
    return branches, chosen


@kernel
def list_controls(game: Kernels, state: Ints, moves: Ints, controls: Floats) -> int:
    """Write each legal move's code and its controls. Returns how many moves there are."""
    count = calls.moves(game, state, moves)
    for move in range(count):
        calls.controls(game, state, moves[move], controls[move])
    return count


@kernel
def back_up(tree: Tree, branches: int, matrices: Floats, values: Floats) -> None:
    """Write each branch's value ``(K, B, m)`` under each of the matrices ``(K, m, m)``."""
    players = tree.leaves.shape[1]
    for guess in range(len(matrices)):
        for branch in range(branches):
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


@kernel
def list_menus(
    game: Kernels,
    moves: tuple[Ints, Ints],
    matrices: Floats,
    unit: float,
    buffers: tuple[Scratch, Tree, Floats],
    out: MenuGaps,
) -> int:
    """As ``MenuGaps.uncertain``, of each state and code in ``moves``. Returns ``NO_ROOM``, or 0."""
    (states, codes), (scratch, tree, gaps) = moves, buffers
    for decision in range(len(codes)):
        branches, chosen = grow(game, states[decision], codes[decision], scratch, tree)
        if branches == NO_ROOM:
            return NO_ROOM
        back_up(tree, branches, matrices, gaps)
        for guess in range(len(gaps)):
            for seat in range(game.players):
                taken = gaps[guess, chosen, seat]
                for branch in range(branches):
                    gap = (gaps[guess, branch, seat] - taken) / unit
                    gaps[guess, branch, seat] = min(max(gap, -WIDEST_GAP), WIDEST_GAP)
        first, counts = out.firsts[decision], tree.counts[:branches]
        menus = merge(gaps, counts, out.gaps, out.counts, out.starts[first:], out.shares[first:])
        out.firsts[decision + 1] = first + menus
        for count in counts:
            out.moves[decision] += count
    return 0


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
        count = calls.options(game, state, moves, scores, spare)
        if game.players == 4:  # The compiler unrolls a constant, which halves the time.
            return _add_distinct(scores, count, 4, scratch.seen, tree.leaves, start)
        return _add_distinct(scores, count, game.players, scratch.seen, tree.leaves, start)
    if replier == CHANCE:
        for seat in range(game.players):
            tree.leaves[start, seat] = 0
        for outcome in range(calls.chance(game, state, moves, scratch.chances)):
            calls.play(game, state, moves[outcome], spare)
            calls.evaluate(game, spare, scores[0])
            for seat in range(game.players):
                tree.leaves[start, seat] += scratch.chances[outcome] * scores[0, seat]
    return start + 1


@inlined
def _add_distinct(
    scores: Floats, count: int, players: int, seen: Ints, leaves: Floats, start: int
) -> int:
    """``seen`` is a hash table of likely leaves, so that few replies need a search among all."""
    end = start
    for reply in range(count):
        key = 0.0
        for seat in range(players):
            key = key * _SPREAD + scores[reply, seat]
        slot = as_word(key * _SPREAD) >> 20 & SLOTS - 1
        leaf = seen[slot]
        if start <= leaf < end and _same_row(scores, reply, leaves, leaf, players):
            continue
        leaf = start
        while leaf < end and not _same_row(scores, reply, leaves, leaf, players):
            leaf += 1
        for seat in range(players if leaf == end else 0):
            leaves[end, seat] = scores[reply, seat]
        seen[slot], end = leaf, max(end, leaf + 1)
    return end


@inlined
def _same_row(first: Floats, here: int, second: Floats, there: int, width: int) -> bool:
    same = True
    for column in range(width):
        same &= first[here, column] == second[there, column]
    return same


@inlined
def _alike(tree: Tree, first: int, second: int) -> bool:
    if first == second:
        return True
    players, here, there = tree.leaves.shape[1], tree.starts[first], tree.starts[second]
    size = tree.starts[first + 1] - here
    if size != tree.starts[second + 1] - there or tree.repliers[first] != tree.repliers[second]:
        return False
    for leaf in range(size):
        if not _same_row(tree.leaves, here + leaf, tree.leaves, there + leaf, players):
            return False
    return _same_row(tree.after, first, tree.after, second, players)

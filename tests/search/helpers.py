"""Independent answers in plain Python, and the trees to ask them about."""

import numpy as np
from hypothesis import strategies as st

import socialpref as sp
from socialpref.games.tree import Tree
from socialpref.search.budget import Budget
from socialpref.search.searcher import Searcher


def dot(row, scores):
    total = 0.0
    for weight, score in zip(row, scores, strict=False):
        total += weight * score
    return total


def python_sos(state, matrix, depth, root=None, epsilon=None, moves_of=sp.State.moves):
    """The move and the vector. With ``epsilon``, ties are settled against ``root``."""
    if depth == 0 or state.is_over:
        return None, state.scores().tolist()
    values = {
        move: python_sos(state.play(move), matrix, depth - 1, root, epsilon, moves_of)[1]
        for move in moves_of(state)
    }
    if state.is_chance:
        columns = zip(*values.values(), strict=True)
        return None, [dot(state.chances().values(), column) for column in columns]
    row = matrix[state.mover]
    best = max(values, key=lambda move: dot(row, values[move]))
    if epsilon is not None and state.mover != root:
        near = [m for m in values if dot(row, values[m]) >= dot(row, values[best]) - epsilon]
        best = min(near, key=lambda move: dot(matrix[root], values[move]))
    return best, values[best]


def wins_within(state, seat, plies):
    if state.is_over or not plies:
        return seat in state.winners()
    results = (wins_within(state.play(move), seat, plies - 1) for move in state.moves())
    return any(results) if state.mover == seat else all(results)


def plies_to_win(state, seat, most=8):
    return next((plies for plies in range(most) if wins_within(state, seat, plies)), None)


def answer(state, spec, **options):
    found = sp.make_agent(spec, **options).analyse(state)
    return found.move, found.value.tolist()


def every_move(state, method, depth, table_bytes=2**14):
    """The analysis in which each of the root's moves has its exact value."""
    return Searcher(state.game, Budget(depth), table_bytes).run([state], method, every_move=True)


def position(game, moves, seed=0):
    """Where a seat is to move after at least so many random moves, or as many as there are."""
    game = sp.make_game(game) if isinstance(game, str) else game
    rng = np.random.default_rng(seed)
    state = last = game.start(seed=seed)
    while not state.is_over and (moves > 0 or state.is_chance):
        state, moves = state.play(state.random_move(rng)), moves - 1
        last = state if state.mover >= 0 else last
    return last


def branch(player, *children):
    return {"player": player, "children": list(children)}


def leaves(node):
    if isinstance(node, dict):
        return [leaf for child in node["children"] for leaf in leaves(child)]
    return [node]


class ListedTree(Tree):
    """A tree that lists its outcomes."""

    def outcomes(self, state):
        return np.unique(leaves(self.root), axis=0)


def random_tree(rng, players, depth, *, scores="sum", chance=0.0):
    """Few distinct scores, so many ties; any order of movers; some branches end early."""

    def leaf():
        if scores == "free":
            return rng.integers(-2, 3, players).tolist()
        shares = rng.multinomial(6, rng.dirichlet(np.ones(players)))
        return (shares / 10 if scores == "tenths" else shares).tolist()

    def grow(level):
        if level == depth or (level and rng.random() < 0.1):
            return leaf()
        player = level % players if rng.random() < 0.7 else int(rng.integers(players))
        children = [grow(level + 1) for _ in range(rng.integers(1, 5))]
        return branch("chance" if level and rng.random() < chance else player, *children)

    return grow(0)


def random_matrix(rng, players, kind):
    signs = rng.choice([-1, 1], (players, 1))
    return {
        "selfish": np.eye(players),
        "halves": rng.integers(-2, 3, (players, players)) / 2,
        "mild": np.eye(players) + rng.integers(-1, 2, (players, players)) / 4,
        "uniform": rng.uniform(-1, 1, (players, players)),
        "sides": signs * rng.uniform(-1, 1, players),
        "teams": (signs == signs.T).astype(float),
    }[kind]


MATRICES = ["selfish", "halves", "mild", "uniform", "sides", "teams"]


@st.composite
def tree_problems(draw):
    """A position, a matrix and a depth."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    players, height = draw(st.integers(2, 4)), draw(st.integers(1, 6))
    scores = draw(st.sampled_from(["sum", "tenths", "free"]))
    root = random_tree(
        rng, players, height, scores=scores, chance=draw(st.sampled_from([0, 0, 0.2]))
    )
    game = draw(st.sampled_from([ListedTree, Tree]))(root=root)
    matrix = random_matrix(rng, players, draw(st.sampled_from(MATRICES)))
    return game.start(), matrix, draw(st.sampled_from([9, 9, 3, 4]))

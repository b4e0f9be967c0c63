"""A tree's kernels. A state is one word: the number of its node."""

from typing import Any

from socialpref.rules.jit import helper
from socialpref.rules.primitives import as_float

# The constants: the number of scores, the lowest of each, the highest of each, then the nodes.
WIDTH, LOWEST = 0, 1
# A node. Siblings have consecutive numbers. Floats are kept as their bits.
MOVER, CHILD_COUNT, FIRST_CHILD, PROBABILITY, SCORES = range(5)


def mover(rules: Any, state: Any) -> Any:
    return _read(rules, state[0], MOVER)


def moves(rules: Any, state: Any, found: Any) -> Any:
    count = _read(rules, state[0], CHILD_COUNT)
    for index in range(count):
        found[index] = index
    return count


def play(rules: Any, state: Any, move: int, child: Any) -> None:
    child[0] = _read(rules, state[0], FIRST_CHILD) + move


def evaluate(rules: Any, state: Any, scores: Any) -> None:
    for column in range(rules[WIDTH]):
        scores[column] = as_float(_read(rules, state[0], SCORES + column))


def chance(rules: Any, state: Any, found: Any, probabilities: Any) -> Any:
    count, first = _read(rules, state[0], CHILD_COUNT), _read(rules, state[0], FIRST_CHILD)
    for index in range(count):
        found[index] = index
        probabilities[index] = as_float(_read(rules, first + index, PROBABILITY))
    return count


def bounds(rules: Any, state: Any, low: Any, high: Any) -> None:
    """Those of the whole tree: a node's own would tell a search what it is meant to find out."""
    for column in range(rules[WIDTH]):
        low[column] = as_float(rules[LOWEST + column])
        high[column] = as_float(rules[LOWEST + rules[WIDTH] + column])


@helper
def _read(rules: Any, node: int, slot: int) -> Any:
    return rules[LOWEST + 2 * rules[WIDTH] + node * (SCORES + rules[WIDTH]) + slot]

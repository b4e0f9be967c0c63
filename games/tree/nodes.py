"""Reading a nested tree into a checked, flat list of nodes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.base.errors import InputError, quote
from socialpref.base.limits import MAX_NESTING, MAX_OPTIONS, MAX_SCORE, MAX_SEATS
from socialpref.rules.kernels import CHANCE, OVER


@dataclass
class Node:
    source: Any
    path: tuple[int, ...] = ()
    probability: float = 1.0
    mover: int = OVER
    children: range = range(0)
    scores: Floats = field(default_factory=lambda: np.empty(0))

    def fault(self, cause: str) -> InputError:
        place = f"after the moves {' '.join(map(str, self.path))}" if self.path else "at the root"
        return InputError(f"{place}: {cause}")


def flatten(root: Any) -> list[Node]:
    """Number the nodes level by level. An inner node without scores takes its children's mean."""
    nodes = [Node(root)]
    for node in nodes:
        if isinstance(node.source, Mapping):
            children = _read_branch(node)
            node.children = range(len(nodes), len(nodes) + len(children))
            nodes += children
        else:
            node.scores = _numbers(node, node.source, "a leaf")
    width = len(nodes[-1].scores)
    for node in reversed(nodes):
        if not len(node.scores):
            below = [nodes[child] for child in node.children]
            weights = [child.probability for child in below]
            node.scores = np.average([child.scores for child in below], axis=0, weights=weights)
        if len(node.scores) != width or width > MAX_SEATS:
            raise node.fault(
                f"{len(node.scores)} scores; all leaves need as many, {MAX_SEATS} at most"
            )
        if node.mover >= width:
            raise node.fault(f"player {node.mover}, but the leaves score only 0 to {width - 1}")
    return nodes


def _read_branch(node: Node) -> list[Node]:
    player, children = node.source.get("player"), node.source.get("children")
    if player != "chance" and not (type(player) is int and player >= 0):
        raise node.fault(f'"player" must be a seat from 0 or "chance", not {quote(player)}')
    if not isinstance(children, list | tuple) or not 0 < len(children) <= MAX_OPTIONS:
        raise node.fault(f'"children" must be a list of 1 to {MAX_OPTIONS:,} nodes')
    if len(node.path) >= MAX_NESTING // 2:
        raise node.fault(f"the tree is deeper than {MAX_NESTING // 2} moves")
    node.mover = CHANCE if player == "chance" else player
    if "scores" in node.source:
        node.scores = _numbers(node, node.source["scores"], '"scores"')
    shares = np.full(len(children), 1 / len(children))
    if player == "chance" and "probabilities" in node.source:
        shares = _numbers(node, node.source["probabilities"], '"probabilities"')
        if len(shares) != len(children) or shares.min() < 0 or abs(shares.sum() - 1) > 1e-6:
            raise node.fault('"probabilities" must be one for each child, and add up to 1')
    return [Node(child, (*node.path, at), shares[at]) for at, child in enumerate(children)]


def _numbers(node: Node, values: Any, what: str) -> Floats:
    is_list = isinstance(values, list | tuple) and len(values) > 0
    if not is_list or not all(isinstance(v, Real) and abs(v) <= MAX_SCORE for v in values):  # type: ignore[operator]
        raise node.fault(f"{what} must be a list of finite numbers, not {quote(values)}")
    return np.array(values, dtype=np.float64)

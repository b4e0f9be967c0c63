"""A tree as a game."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from socialpref.base.arrays import Ints
from socialpref.base.errors import InputError, SpecError
from socialpref.files import read_json
from socialpref.rules.game import Game, Setup
from socialpref.rules.kernels import CHANCE, Kernels
from socialpref.rules.state import State

from . import kernels
from .nodes import flatten

_LEVELS_TO_DRAW = 4


@dataclass(kw_only=True)
class Tree(Game):
    """A game given node by node, in a JSON ``file`` or as ``root`` from Python.

    A branch is ``{"player": 0, "children": […]}`` and a leaf is a list of scores. A move is a
    child's index. A branch may add ``"scores"`` for searches that stop there, and the player may
    be ``"chance"``, with ``"probabilities"``.
    """

    name = "tree"
    opens_files = True
    state_size = 1

    file: str | None = None
    root: Mapping[str, Any] | list[float] | None = None

    def __post_init__(self) -> None:
        if (self.file is None) == (self.root is None):
            raise SpecError("tree needs file=FILE")
        root = self.root if self.file is None else read_json(self.file)
        try:
            self._nodes = nodes = flatten(root)
        except InputError as error:
            raise InputError(f"{self.file or 'tree'}, {error}") from None
        self.players = len(nodes[0].scores)
        self.max_branching = max(1, *(len(node.children) for node in nodes))
        self.max_length = max(1, len(nodes[-1].path))
        self.has_chance = any(node.mover == CHANCE for node in nodes)
        sums = np.array([node.scores.sum() for node in nodes])
        scale = max(np.abs(node.scores).max() for node in nodes)
        self.constant_sum = float(sums[-1]) if np.ptp(sums) <= 1e-14 * scale else None

    def link(self) -> Kernels:
        floats = np.array([[node.probability, *node.scores] for node in self._nodes])
        links = [[node.mover, len(node.children), node.children.start] for node in self._nodes]
        limits = np.concatenate([floats[:, 1:].min(axis=0), floats[:, 1:].max(axis=0)])
        table = np.hstack([np.array(links, dtype=np.int64), floats.view(np.int64)])
        constants = np.concatenate([[self.players], limits.view(np.int64), table.ravel()])
        return self.link_module(kernels, constants)

    def write_start(self, setup: Setup, state: Ints) -> None:
        state[0] = 0

    def move_name(self, code: int) -> str:
        return str(code)

    def move_code(self, name: str) -> int | None:
        return int(name) if name.isdecimal() and len(name) < 10 else None

    def draw(self, state: State) -> str:
        return "\n".join(self._outline(state.words[0], "", 0))

    def _outline(self, number: int, label: str, level: int) -> Iterator[str]:
        node = self._nodes[number]
        if not node.children:
            yield f"{label}({', '.join(f'{score:g}' for score in node.scores)})"
            return
        mover = "chance" if node.mover == CHANCE else f"player {node.mover}"
        yield f"{label}{mover}{' …' if level == _LEVELS_TO_DRAW else ''}"
        for move, child in enumerate(node.children if level < _LEVELS_TO_DRAW else ()):
            yield from self._outline(child, f"{'   ' * level}{move}: ", level + 1)

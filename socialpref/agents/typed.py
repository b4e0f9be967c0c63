"""What soft-maxⁿ and prob-maxⁿ share: several candidate rows, or types, for each opponent."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from socialpref.agents.depth_first import DepthFirst
from socialpref.agents.search import Viewpoint
from socialpref.base.arrays import Floats
from socialpref.base.errors import InputError
from socialpref.base.specs import check_range
from socialpref.files import read_json
from socialpref.orientation import as_matrix
from socialpref.rules.game import Game

_MAX_TYPES = 256


@dataclass(kw_only=True, eq=False)
class TypedSearch(DepthFirst):
    """A search that is unsure of the opponents' rows.

    Attributes:
        types: How many rows to draw from the belief for each opponent. Or the types themselves,
            each a matrix by seat: a list, or a JSON file with ``{"types": [matrix, …]}``.
    """

    types: int | str | Sequence[Sequence[Sequence[float]]] = 8

    def __post_init__(self) -> None:
        super().__post_init__()
        self._listed: Any = None
        if isinstance(self.types, int):
            check_range("types", self.types, 1, _MAX_TYPES)
            return
        given: Any = read_json(self.types) if isinstance(self.types, str) else self.types
        self._listed = given.get("types") if isinstance(given, dict) else given
        is_list = isinstance(self._listed, list | tuple | np.ndarray)
        if not is_list or not 0 < len(self._listed) <= _MAX_TYPES:
            raise InputError(f"types must be a list of 1 to {_MAX_TYPES} matrices")

    def prepare(self, game: Game) -> None:
        super().prepare(game)
        if self._listed is not None:
            self._matrices = [
                as_matrix(matrix, game.players, game.width, f"type {number}")
                for number, matrix in enumerate(self._listed, start=1)
            ]

    def _type_rows(self, view: Viewpoint) -> Floats:
        """``(players, types, width)``. All of the agent's own are its own row."""
        if isinstance(self.types, int):
            drawn = view.models(self.types).rows
            matrices = drawn[:1] if np.all(drawn == drawn[0]) else drawn
        else:
            matrices = np.array(self._matrices)
        rows = matrices.swapaxes(0, 1).copy()
        rows[view.seating.seat] = view.row
        return rows

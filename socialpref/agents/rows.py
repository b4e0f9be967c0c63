"""Reading the rows and matrices that a user gives an agent."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from socialpref.agents.base import Seating
from socialpref.base.arrays import Floats
from socialpref.base.errors import InputError, SpecError, quote
from socialpref.base.limits import MAX_SCORE
from socialpref.base.specs import check_range, convert
from socialpref.files import read_json

RowMaker = Callable[[Seating, np.random.Generator], Floats]


def read_row(row: Any) -> RowMaker:
    """From the ``row`` key to a function that gives the row, by seat, for one game."""
    if row is None:
        return partial(_by_name, {})
    if isinstance(row, str):
        if row.lower() == "random":
            return _drawn
        pairs = [item.rpartition("=") for item in row.split(",")]
        named = {name.strip(): weight for name, _, weight in pairs}
        row = named if "=" in row else row.replace(",", " ").split()
    if isinstance(row, Mapping):
        return partial(_by_name, {name: _weight(weight) for name, weight in row.items()})
    return partial(_by_seat, [_weight(weight) for weight in row])


def read_matrix(matrix: Any) -> Any:
    """The rows in a JSON file, or ``matrix`` itself. Only a game can check their shape."""
    if not isinstance(matrix, str):
        return matrix
    content = read_json(matrix)
    rows = content.get("matrix") if isinstance(content, dict) else content
    if not isinstance(rows, list):
        raise InputError(f'{matrix}: expected {{"matrix": [[…], …]}}')
    return rows


def _weight(value: object) -> float:
    label = "a weight in row"
    weight: float = convert(value, float, label)
    check_range(label, weight, -MAX_SCORE, MAX_SCORE)
    return weight


def _by_name(weights: Mapping[str, float], seating: Seating, _: np.random.Generator) -> Floats:
    row = np.array([weights.get(name, weights.get("others", 0.0)) for name in seating.players])
    row[seating.seat] = weights.get(seating.players[seating.seat], weights.get("self", 1.0))
    return row


def _by_seat(weights: list[float], seating: Seating, _: np.random.Generator) -> Floats:
    game = seating.game
    if len(weights) not in (game.players, game.width):
        raise SpecError(f"row must have {game.players} weights for {game}, not {quote(weights)}")
    return np.array(weights)


def _drawn(seating: Seating, rng: np.random.Generator) -> Floats:
    return rng.uniform(-1, 1, seating.game.players)

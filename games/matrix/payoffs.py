"""What a pair of seats plays: a preset, or a matrix that a spec writes out."""

from typing import NamedTuple

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.base.errors import SpecError, quote
from socialpref.base.specs import check_range, convert

MAX_ACTIONS = 101
MAX_PAYOFF = 10**6

PRESETS = {
    "prisoners-dilemma": ("C D", "3 0 / 5 1"),
    "stag-hunt": ("stag hare", "4 0 / 3 3"),
    "chicken": ("swerve straight", "0 -1 / 1 -10"),
    "rock-paper-scissors": ("rock paper scissors", "0 -1 1 / 1 0 -1 / -1 1 0"),
}


class Bimatrix(NamedTuple):
    """``payoffs[role, own action, the other's] / divisor``, where role 0 is the earlier seat's."""

    actions: tuple[str, ...]
    payoffs: Floats
    divisor: int = 1


def written_out(actions: str, payoffs: str, column_payoffs: str | None) -> Bimatrix:
    names = tuple(actions.split())
    check_range("matrix: the number of actions", len(names), 2, MAX_ACTIONS)
    if len({name.casefold() for name in names}) < len(names):
        raise SpecError(f"matrix: actions names one twice: {quote(actions)}")
    rows = _square("payoffs", payoffs, names)
    columns = rows if column_payoffs is None else _square("column_payoffs", column_payoffs, names).T
    return Bimatrix(names, np.array([rows, columns]))


def public_goods(players: int, endowment: int, multiplier: float) -> Bimatrix:
    """Each keeps what it does not give, and gets an equal share of the multiplied pot."""
    check_range("matrix: endowment", endowment, 1, MAX_ACTIONS - 1)
    check_range("matrix: multiplier", multiplier, 0, MAX_PAYOFF)
    given = np.arange(endowment + 1)
    from_own = players * (endowment - given) + multiplier * given
    payoffs = from_own[:, None] + (players - 1) * multiplier * given
    return Bimatrix(tuple(map(str, given)), np.array([payoffs, payoffs]), players * (players - 1))


def _square(key: str, text: str, actions: tuple[str, ...]) -> Floats:
    rows, size = [row.split() for row in text.split("/")], len(actions)
    if [len(row) for row in rows] != [size] * size:
        raise SpecError(
            f"matrix: for the actions {quote(' '.join(actions))}, {key} needs {size} rows of "
            f"{size} numbers, as in (3 0 / 5 1), not {quote(text)}"
        )
    label = f"matrix: each of {key}"
    square = np.array([[convert(cell, float, label) for cell in row] for row in rows])
    check_range(label, float(square.flat[np.abs(square).argmax()]), -MAX_PAYOFF, MAX_PAYOFF)
    return square

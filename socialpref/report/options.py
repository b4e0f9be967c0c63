"""Picking out options of a decision, and naming them, for an exhibit."""

from collections.abc import Callable

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.from_games import LoggedGame
from socialpref.inference.data.names import one_name_a_seat
from socialpref.report.exhibits import DECIMALS, Exhibit, Option
from socialpref.rules.state import State


def utilities(choices: Choices, rows: Floats) -> Floats:
    each: Floats = np.einsum("vm,vm->v", choices.values, rows.repeat(choices.sizes, axis=0))
    return each.round(DECIMALS)


def best(choices: Choices, utility: Floats, then: Floats, *, taken_first: bool = False) -> Ints:
    """For each decision, the row of ``values`` with the most ``utility``; ``then`` breaks ties."""
    is_passed_over = np.ones(len(utility), dtype=np.bool_)
    is_passed_over[choices.taken] = not taken_first
    decision = np.arange(len(choices)).repeat(choices.sizes)
    return np.lexsort((-then, is_passed_over, -utility, decision))[choices.starts[:-1]]


def place_of(choices: Choices, decision: int) -> str:
    if choices.is_table:
        return f"decision {decision + 1:,}"
    source = choices.sources[choices.game[decision]]
    place = source.record.place if isinstance(source, LoggedGame) else None
    return f"{place or f'game {choices.game[decision] + 1:,}'}, move {choices.move[decision] + 1}"


def own_rows(choices: Choices) -> Floats:
    """For each decision, the row of a selfish player."""
    return np.asarray(np.arange(choices.parties.shape[1]) == choices.own[:, None], np.float64)


def exhibit_of(
    choices: Choices,
    at: int,
    selfish: int,
    otherwise: int,
    place: str,
    support: float,
    scored: Callable[[Choices], Choices],
) -> Exhibit:
    """``selfish`` and ``otherwise`` are rows of ``values``, which ``scored`` gave them."""
    state = None if choices.is_table else choices.state(at)
    seated = choices.parties[at] >= 0
    names = {} if state is None else _move_names(choices, at, state, scored)

    for number, row in enumerate(choices[at].values if choices.votes else ()):
        candidate = choices.columns[choices.parties[at, np.abs(row).argmax()]]
        names[number] = f"{'for' if row.sum() > 0 else 'against'} {candidate}"

    def option(row: int) -> Option:
        number = row - choices.starts[at]
        scores = (choices.values[row] - np.nan_to_num(choices.before[at]))[seated]
        return Option(names.get(number, f"option {number + 1}"), tuple(scores.tolist()))

    given = [choices.columns[party] for party in choices.parties[at][seated]]
    seats = state.game.seat_names if state else [str(seat + 1) for seat in range(len(given))]
    parties, player = one_name_a_seat(given, seats), choices.players[choices.player[at]]
    return Exhibit(
        place=place,
        player=parties[choices.own[at]] if given.count(player) > 1 else player,
        parties=parties,
        made=option(choices.taken[at]),
        selfish=option(selfish) if choices.own[at] >= 0 else None,
        otherwise=option(otherwise),
        support=support,
        state=state,
        is_vote=bool(choices.votes),
    )


def _move_names(
    choices: Choices, at: int, state: State, scored: Callable[[Choices], Choices]
) -> dict[int, str]:
    """For each option of a decision, a move that it stands for: the one made, where it was."""
    names: dict[int, str] = {}
    listed = choices.values[choices.starts[at] : choices.starts[at + 1], : state.game.players]
    for move in state.moves():
        alone = scored(Choices.from_move(state, move, view=choices.view))
        for option in np.flatnonzero((listed == alone.values[alone.taken]).all(axis=1)):
            names.setdefault(int(option), move)
    source, code = choices.sources[choices.game[at]], int(choices.code[at])
    if isinstance(source, LoggedGame):  # The move as it was logged may not be a listed one.
        code = state.code(source.record.moves[choices.move[at]])
    return names | {int(choices.chosen[at]): state.game.move_name(code)}

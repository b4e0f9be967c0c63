"""The slope for reciprocity: a weight on another moves with what that other lately did."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.base.errors import InputError
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.from_games import LoggedGame
from socialpref.inference.model.lookahead import IMMEDIATE
from socialpref.inference.model.terms import Term
from socialpref.rules.jit import kernel
from socialpref.search.reactions import deed, standing_after

SLOPE = "(reciprocity)"

Rates = tuple[float, float, float]


@dataclass(frozen=True)
class Reciprocity(Term):
    """The weight on each player is θⱼ + ρ × their standing with the chooser.

    ``search.reactions`` defines a standing and its rates. Each game starts afresh.

    Attributes:
        rates: Those of anyone who is not in ``by_player``.
    """

    role = "slope"

    rates: Rates = (0.5, 0.0, 0.5)
    by_player: Mapping[str, Rates] = field(default_factory=dict)

    def columns(self, choices: Choices) -> dict[str, Floats]:
        check_scores(choices)
        rates = np.array([self.by_player.get(name, self.rates) for name in choices.players], float)
        # Live games may arrive interleaved.
        order = np.argsort(choices.game, kind="stable")
        standings, width = np.zeros(choices.parties.shape), choices.parties.shape[1]
        if len(choices):
            story = choices.game, choices.own, deeds(choices), _is_mid_stage(choices)
            _follow(order, *story, rates[choices.parties], np.zeros((width, width)), standings)
        return {SLOPE: np.einsum("vm,vm->v", choices.values, standings.repeat(choices.sizes, 0))}


def check_scores(choices: Choices) -> None:
    """Raise ``InputError`` unless the decisions show what each move did to each player."""
    if not choices.among_players:
        raise InputError("reciprocity needs games with a score for each player")


def deeds(choices: Choices) -> Ints:
    """What each decision did to each column's party: ``(D, m)``."""
    firsts, counts = choices.starts[:-1], choices.counts[:, None]
    if IMMEDIATE in choices.extras:  # A move is judged by what it did, not by the replies to it.
        choices = choices.replace(values=choices.extras[IMMEDIATE])
    usual = np.add.reduceat(choices.values * counts, firsts) / np.add.reduceat(counts, firsts)
    return np.asarray(deed(choices.values[choices.taken], usual) * (choices.spreads > 0))


def _is_mid_stage(choices: Choices) -> Bools:
    """Whether each decision was made at the same time as the one before it in its game."""
    found = np.array(
        [state is not None and state.game.is_mid_stage(state) for state in choices.positions]
    )
    for game in np.unique(choices.game[choices.move >= 0]):
        source = choices.sources[game]
        if isinstance(source, LoggedGame) and source.game.simultaneous:
            replay, mine = source.replay(), choices.game == game
            found[mine] = [replay.game.is_mid_stage(replay.state(at)) for at in choices.move[mine]]
    return found


@kernel
def _follow(
    order: Ints,
    games: Ints,
    seats: Ints,
    done: Ints,
    is_mid_stage: Bools,
    rates: Floats,
    memory: Floats,
    standings: Floats,
) -> None:
    """Write where each seat stood with each chooser. ``memory[i, j]`` is seat j's with seat i."""
    judged = 0
    for at in range(len(order)):
        decision = order[at]
        if at == 0 or games[decision] != games[order[at - 1]]:
            judged = at
            for seat in range(len(memory)):
                for other in range(len(memory)):
                    memory[seat, other] = 0
        while judged < at and not is_mid_stage[decision]:
            past, judged = order[judged], judged + 1
            for seat in range(len(memory)):
                if seat != seats[past]:
                    memory[seat, seats[past]] = standing_after(
                        memory[seat, seats[past]], done[past, seat], rates[past, seat]
                    )
        for other in range(len(memory)):
            standings[decision, other] = memory[seats[decision], other]

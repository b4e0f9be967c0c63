"""What every simulation does with a game."""

from collections.abc import Mapping, Sequence

import numpy as np

from socialpref.agents import Agent
from socialpref.agents.referee import Referee
from socialpref.base.errors import InputError
from socialpref.inference import Choices
from socialpref.logs import GameRecord
from socialpref.rules import Game

_MOVES_TO_GAUGE = 100


def play_game(
    game: Game, seated: Mapping[str, Agent], seed: Sequence[int], luck: Sequence[int]
) -> GameRecord:
    """``seated`` has the agents by name, in the order of the seats. None of them may fail."""
    record = Referee(game, list(seated.values()), list(seated), seed, luck).play()
    if error := record.extra.get("error"):
        raise InputError(f"cannot simulate {game}: {error['message']}")
    return record


def choices_in(records: Sequence[GameRecord], game: Game) -> Choices:
    """Replay simulated games, none of which may be skipped."""
    choices = Choices.from_logs(records, game=game)
    if choices.skipped:
        raise InputError(f"cannot simulate {game}: {choices.skipped[0]}")
    return choices


def typical_spread(game: Game, rng: np.random.Generator) -> float:
    """How far a decision's options typically differ, in random play."""
    state, spreads = game.start(seed=int(rng.integers(2**32))), []
    for _ in range(_MOVES_TO_GAUGE):
        if state.is_over:
            break
        if not state.is_chance:
            spreads.append(np.ptp(state.options()[1][:, : game.players], axis=0).max())
        state = state.play(state.random_move(rng))
    return float(np.median([spread for spread in spreads if spread > 0] or [1]))

"""An OpenSpiel game as a plain Python game: the methods that ``PythonGame`` asks for."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
import pyspiel

from socialpref.base.arrays import Floats
from socialpref.base.errors import InputError, quote
from socialpref.base.limits import MAX_GAME_LENGTH, MAX_OPTIONS
from socialpref.rules.game import Setup

SEEDS = 2**31
TURN_BASED = "turn_based_simultaneous_game"

_Kind = pyspiel.GameType
_SPACE = re.compile(r"\s+")


class Move(str):
    """OpenSpiel's name for an action, without spaces."""

    __slots__ = ("action",)
    action: int


class Rules:
    """States are OpenSpiel's own. ``PythonGame`` looks for the optional methods by name.

    Args:
        playouts: How many random games score a position; with 0, the returns so far do.
        hidden: Whether players are kept from what the game hides.
    """

    def __init__(self, game: Any, playouts: int, *, hidden: bool) -> None:
        kind = game.get_type()
        self._game, self._playouts = game, playouts
        self.players = game.num_players()
        self.scoring = f"openspiel:game={kind.short_name},playouts={playouts > 0}".lower()
        widest = max(game.num_distinct_actions(), game.max_chance_outcomes(), 1)
        self.max_branching = min(widest, MAX_OPTIONS)
        self.max_length = MAX_GAME_LENGTH  # Not every game keeps to the length that it declares.
        if playouts and kind.utility in (_Kind.Utility.ZERO_SUM, _Kind.Utility.CONSTANT_SUM):
            self.constant_sum = game.utility_sum()
        if kind.chance_mode == _Kind.ChanceMode.EXPLICIT_STOCHASTIC:
            self.chances = self._chances
        if kind.chance_mode == _Kind.ChanceMode.SAMPLED_STOCHASTIC:
            self.draw_setup = self._draw_seed
        if hidden and self._hides_something():
            self.sample_hidden = self._sample_hidden

    def start(self, setup: Setup | None = None) -> Any:
        if setup is None:
            return self._game.new_initial_state()
        # This kind of game deals from a generator of its own, so only its seed can repeat a deal.
        seed = setup.get("seed") if isinstance(setup, dict) else None
        if type(seed) is not int or not 0 <= seed < SEEDS:
            raise InputError(f'the setup needs a "seed" below {SEEDS:,}, not {quote(seed)}')
        parameters = {**self._game.get_parameters(), "rng_seed": seed}
        state = pyspiel.load_game(self._game.get_type().short_name, parameters).new_initial_state()
        while state.is_chance_node():
            state.apply_action(state.legal_actions()[0])
        return state

    def mover(self, state: Any) -> int | str | None:
        if state.is_chance_node() and not hasattr(self, "chances"):
            raise InputError(f"{self._game} rolls dice that it does not show, so it has no log")
        if state.is_terminal():
            return None
        return "chance" if state.is_chance_node() else int(state.current_player())

    def moves(self, state: Any) -> list[Move]:
        return _named(state, state.legal_actions())

    def play(self, state: Any, move: Move) -> Any:
        return state.child(move.action)

    def evaluate(self, state: Any, part: int = 0, parts: int = 1) -> Floats:
        """The seeds are the same for every position, so that luck differs little between moves."""
        if state.is_terminal() or not self._playouts:
            return np.array(state.returns())
        seats, seeds = range(self.players), range(part, max(self._playouts, parts), parts)
        bots = [pyspiel.make_uniform_random_bot(seat, seat + part * len(seats)) for seat in seats]
        ends = [pyspiel.evaluate_bots(state.clone(), bots, seed) for seed in seeds]
        mean: Floats = np.mean(ends, axis=0)
        return mean

    def _hides_something(self) -> bool:
        return bool(self._game.get_type().information != _Kind.Information.PERFECT_INFORMATION)

    def _chances(self, state: Any) -> dict[Move, float]:
        actions, probabilities = zip(*state.chance_outcomes(), strict=True)
        return dict(zip(_named(state, actions), probabilities, strict=True))

    def _draw_seed(self, rng: np.random.Generator) -> Setup:
        return {"seed": int(rng.integers(SEEDS))}

    def _sample_hidden(self, state: Any, seat: int, rng: np.random.Generator) -> Any:
        return resample(state, seat, rng)


class SimultaneousRules(Rules):
    """For a ``turn_based_simultaneous_game``, which is given each stage's moves all at once."""

    simultaneous = True

    def __init__(self, game: Any, playouts: int, *, hidden: bool) -> None:
        super().__init__(game, playouts, hidden=hidden)
        self.scoring = self.scoring.replace(TURN_BASED, self._inner_kind().short_name)

    def mover(self, state: Any) -> Any:
        inner = state.simultaneous_game_state()
        if not inner.is_simultaneous_node():
            return super().mover(state)
        return [seat for seat in range(self.players) if inner.legal_actions(seat)]

    def moves(self, state: Any, seat: int) -> list[Move]:  # type: ignore[override]
        return _named(state, state.simultaneous_game_state().legal_actions(seat), seat)

    def play(self, state: Any, move: Move | tuple[Move, ...]) -> Any:
        following = state.clone()
        for each in move if isinstance(move, tuple) else (move,):
            following.apply_action(each.action)
        return following

    def _hides_something(self) -> bool:
        return bool(self._inner_kind().information == _Kind.Information.IMPERFECT_INFORMATION)

    def _inner_kind(self) -> Any:
        state = self._game.new_initial_state()
        return state.simultaneous_game_state().get_game().get_type()


def resample(state: Any, seat: int, rng: np.random.Generator) -> Any:
    sampler = pyspiel.UniformProbabilitySampler(int(rng.integers(SEEDS)), 0.0, 1.0)
    try:
        return state.resample_from_infostate(seat, sampler)
    except RuntimeError:
        raise InputError(
            f"OpenSpiel cannot sample what a player of {state.get_game().get_type().short_name} "
            "has not seen; add hidden=false to the game to let agents see everything"
        ) from None


def _named(state: Any, actions: Iterable[int], seat: int | None = None) -> list[Move]:
    """Actions that OpenSpiel calls alike get their numbers too."""
    name_of = partial(state.action_to_string, state.current_player() if seat is None else seat)
    names = {action: _SPACE.sub("_", name_of(action).strip()) for action in actions}
    uses = Counter(names.values())
    moves = []
    for action, name in names.items():
        moves.append(Move(name if name and uses[name] == 1 else f"{name}@{action}"))
        moves[-1].action = action
    return moves

"""Any game, scored by the user's own function, by a mix of its measures or by play-outs."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from socialpref.base.errors import InputError, quote
from socialpref.base.limits import MAX_SCORE
from socialpref.base.specs import Spec
from socialpref.rules.evaluators import by_mix, by_playouts
from socialpref.rules.function_names import function_name
from socialpref.rules.game import Game
from socialpref.rules.guard import write_numbers
from socialpref.rules.kernels import Kernels
from socialpref.rules.playouts import PlainPlayouts, Playouts
from socialpref.rules.python_game import PythonGame
from socialpref.rules.rescored import RescoredGame
from socialpref.rules.state import State

Evaluation = Callable[[State], Sequence[float]]

SCORE = "score"  # In a mix, the game's own evaluation, unless a measure has this name.

_MOVE_COST = 10  # Listing the moves and making one, in a compiled game: see ``Game.node_cost``.


class EvaluatedGame(RescoredGame):
    """Scored by ``evaluate(state)``. The rules stay compiled."""

    node_cost = 500

    def __init__(self, base: Game, evaluate: Evaluation, constant_sum: float | None = None) -> None:
        if not callable(evaluate):
            raise InputError(f"an evaluation is a function of a state, not {quote(evaluate)}")
        super().__init__(base)
        self._evaluate, self._label = evaluate, function_name(evaluate)
        self.constant_sum = constant_sum

    @property
    def scoring(self) -> str:
        return f"{self.name}:evaluate={self._label}"

    def _with_evaluate(self, base: Kernels) -> Kernels:
        address = self._guard.address("evaluate", self._write_scores)
        return base._replace(evaluate=address, evaluate_rules=0)

    def _write_scores(self, state: int, scores: int) -> None:
        write_numbers(self._evaluate(self._state_at(state)), scores, self.players, self._label)

    def __repr__(self) -> str:
        return f"with_evaluation({self.base!r}, {self._label})"


class MixedGame(RescoredGame):
    """Scored by a weighted sum of the game's measures. Those that ``mix`` leaves out weigh 0.

    With ``beside``, the game keeps its own scores, and the mixed ones are further columns.
    """

    def __init__(self, base: Game, mix: Mapping[str, float], *, beside: bool = False) -> None:
        offered = dict.fromkeys((*base.measure_names, SCORE))
        if unknown := [name for name in mix if name not in offered]:
            valid = ", ".join(offered)
            raise InputError(f"{base} has no measure {quote(unknown[0])}; valid: {valid}")
        self._mix = {name: float(mix.get(name, 0)) for name in offered}
        if not 0 < math.hypot(*self._mix.values()) <= MAX_SCORE:
            raise InputError(f"a mix needs finite weights that are not all 0, not {quote(mix)}")
        self._weights = tuple(self._mix[name] for name in base.measure_names)
        self._on_score = 0.0 if SCORE in base.measure_names else self._mix[SCORE]
        self._kept = base.width if beside else 0
        super().__init__(base)
        self.node_cost = max(base.node_cost, _MOVE_COST)

    @property
    def width(self) -> int:
        return self._kept + self.players

    @property
    def default_mix(self) -> tuple[float, ...] | None:
        return None if self._on_score or self._kept else self._weights

    @property
    def scoring(self) -> str:
        mix = ",".join(f"{name}={weight:g}" for name, weight in self._mix.items() if weight)
        return self.base.scoring if self._kept else f"{self.base.scoring},mix=({mix})"

    def _with_evaluate(self, base: Kernels) -> Kernels:
        self._evaluator = by_mix(self.base, base, self._weights, self._on_score, self._kept)
        return self._evaluator.replacing(base)


class PlayoutGame(RescoredGame):
    """Scored by the mean result of random play from each position."""

    def __init__(self, base: Game, playouts: Playouts) -> None:
        super().__init__(base)
        is_plain = isinstance(base, PythonGame)
        self._plays_out_already = isinstance(base, PythonGame) and base.plays_out
        self._playouts = replace(playouts, result="wins") if self._plays_out_already else playouts
        self.constant_sum = 1 if self._playouts.result == "wins" else base.constant_sum
        move_cost = PythonGame.node_cost if is_plain else _MOVE_COST
        self.node_cost = playouts.node_cost(base, move_cost)

    @property
    def scoring(self) -> str:
        """As for the card games, the number of play-outs does not change what a score means."""
        if self._plays_out_already:
            return self.base.scoring
        return f"{self.base.scoring},evaluate={Spec('playouts', {'result': self._playouts.result})}"

    def _with_evaluate(self, base: Kernels) -> Kernels:
        plain, needed = self.base, "winners" if self._playouts.result == "wins" else "evaluate"
        if not (isinstance(plain, PythonGame) and hasattr(plain.rules, needed)):
            self._evaluator = by_playouts(self.base, self._playouts)
            return self._evaluator.replacing(base)
        evaluate = PlainPlayouts(plain._in_turns, plain, self._playouts)
        return base._replace(evaluate=plain._callbacks.evaluating(evaluate), evaluate_rules=0)

"""Games written as plain Python classes."""

import inspect
from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.base.errors import InputError, quote
from socialpref.base.limits import MAX_GAME_LENGTH, MAX_OPTIONS, MAX_SEATS
from socialpref.base.specs import Spec, check_range, convert
from socialpref.rules.callbacks import Callbacks
from socialpref.rules.evaluators import by_mix
from socialpref.rules.game import Game, Setup
from socialpref.rules.kernels import Kernels
from socialpref.rules.playouts import PlainPlayouts, Playouts
from socialpref.rules.stages import PartScores, Staged
from socialpref.rules.state import State

_REQUIRED = ("players", "start", "mover", "moves", "play")
_BY_NAME = ("measures", "pair_measures", "controls")
_PLAYOUTS = Playouts(result="wins")
_DEFAULT_BRANCHING = 1024
_DEFAULT_LENGTH = 10_000
_DREW_NONE = {"socialpref": "none"}  # Elsewhere, a setup of None means that there is none yet.


class PythonGame(Game):
    """A :class:`Game` around an object with these members. States can be any Python values.

    Required: ``players``; ``start()``; ``mover(state)``, a seat or None at the end;
    ``moves(state)``; ``play(state, move)``, which leaves ``state`` as it was.

    The scores are ``evaluate(state)``. Without it they are the ``default_mix`` of the measures or
    else, by play-outs, each seat's share of the wins that ``winners(state)`` gives.

    Optional: ``draw(state)``; ``winners(state)``; ``key(state)``; ``bounds(state)``;
    ``constant_sum``; ``chances(state)``, a dict of probabilities where ``mover`` says
    ``"chance"``; ``sample_hidden(state, seat, rng)``; ``give_turn(state, seat)``;
    ``draw_setup(rng)``, whose result ``start`` then takes; ``max_branching``; ``max_length``;
    ``measures(state)``, ``pair_measures(state)`` and ``controls(state, move)``, each a dict by
    name; ``nearest_move(state, text)``, the listed move that an unlisted one counts as, or None if
    it is illegal; ``stakes(state)``; ``default_mix``, the weights of the measures in the scores,
    by name; ``simultaneous``, which ``Staged`` describes.
    """

    state_size = 1
    node_cost = 30.0
    opens_files = True

    def __init__(self, rules: Any, spec: Spec | None = None) -> None:
        title = type(rules).__name__
        if missing := [name for name in _REQUIRED if not hasattr(rules, name)]:
            raise InputError(f"{title} lacks {', '.join(missing)}, which every game needs")

        def size(name: str, default: int, most: int) -> int:
            value: int = convert(getattr(rules, name, default), int, f"{title}.{name}")
            check_range(f"{title}.{name}", value, 1, most)
            return value

        spec = spec or Spec(
            "python", {"class": f"{type(rules).__module__}.{title}", **_options(rules)}
        )
        self.rules, self.simultaneous = rules, getattr(rules, "simultaneous", False) is True
        if self.simultaneous and hasattr(rules, "nearest_move"):
            raise InputError(f"{title} is simultaneous, so it must list all its moves")
        self._in_turns = Staged(rules) if self.simultaneous else rules
        self.name = spec.name  # type: ignore[misc]
        self.options = dict(spec.options)
        self.players = size("players", 0, MAX_SEATS)
        self.max_branching = size("max_branching", _DEFAULT_BRANCHING, MAX_OPTIONS)
        self.max_length = size("max_length", _DEFAULT_LENGTH, MAX_GAME_LENGTH)
        self.constant_sum = getattr(rules, "constant_sum", None)
        self.hidden = hasattr(rules, "sample_hidden")
        self.has_chance = hasattr(rules, "chances")
        self._names = self._find_names()
        self._mix = self._read_mix()
        self._callbacks = self._new_callbacks()
        self.plays_out = not hasattr(rules, "evaluate") and self._mix is None
        if self.plays_out:
            if not hasattr(rules, "winners"):
                raise InputError(f"{title} needs evaluate() or, for play-outs, winners()")
            self.constant_sum = 1
            self.node_cost = _PLAYOUTS.node_cost(self, self.node_cost)

    @property
    def scoring(self) -> str:
        name = f"{self.name}:{type(self.rules).__name__}"
        return str(getattr(self.rules, "scoring", f"{name},playouts" if self.plays_out else name))

    @property
    def measure_names(self) -> tuple[str, ...]:
        return self._names.get("measures", ())

    @property
    def default_mix(self) -> tuple[float, ...] | None:
        return self._mix

    @property
    def pair_measure_names(self) -> tuple[str, ...]:
        return self._names.get("pair_measures", ())

    @property
    def control_names(self) -> tuple[str, ...]:
        return self._names.get("controls", ())

    def link(self) -> Kernels:
        sizes = self.players, self.width, self.state_size, self.max_branching
        kernels = Kernels(*sizes, rules=0, evaluate=0, **self._callbacks.addresses())
        if self.simultaneous:
            kernels = kernels._replace(options=self._callbacks.expecting(self._part_scores()))
        if self._mix and not hasattr(self.rules, "evaluate"):
            self._evaluator = by_mix(self, kernels, self._mix)
            return self._evaluator.replacing(kernels)
        evaluate = PlainPlayouts(self._in_turns, self, _PLAYOUTS) if self.plays_out else None
        return kernels._replace(
            evaluate=self._callbacks.evaluating(evaluate or self._in_turns.evaluate)
        )

    def draw_setup(self, rng: np.random.Generator) -> Setup:
        setup = self.rules.draw_setup(rng) if hasattr(self.rules, "draw_setup") else {}
        return dict(_DREW_NONE) if setup is None else setup

    def write_start(self, setup: Setup, state: Ints) -> None:
        self._callbacks.store(self._start(setup), state.ctypes.data)

    def unwrap(self, state: State) -> Any:
        """The class's own value for a state."""
        return self._load(state).state if self.simultaneous else self._load(state)

    def is_mid_stage(self, state: State) -> bool:
        return self.simultaneous and bool(self._load(state).sealed)

    def forecast(self, state: State) -> list[tuple[int, State]]:
        if not self.simultaneous:
            return super().forecast(state)
        with self.running():
            guesses = self._in_turns.forecast(self._load(state))
        return [(weight, self._store(guess)) for weight, guess in guesses]

    def move_name(self, code: int) -> str:
        return self._callbacks.names[code]

    def move_code(self, name: str) -> int | None:
        if hasattr(self.rules, "nearest_move"):  # Any text may then be a move.
            return self._callbacks.code(name)
        return self._callbacks.codes.get(name)

    def stakes(self, states: Ints) -> Floats:
        if not hasattr(self.rules, "stakes"):
            return super().stakes(states)
        each = [self.rules.stakes(self.unwrap(State._wrap(self, words))) for words in states]
        return np.array(each, dtype=np.float64)

    def draw(self, state: State) -> str:
        return str(getattr(self._in_turns, "draw", str)(self._load(state)))

    def new_states(self, count: int) -> Ints:
        states = super().new_states(count)
        self._callbacks.adopt(states)
        return states

    def running(self) -> AbstractContextManager[object]:
        return self._callbacks.guard.running()

    @property
    def failed(self) -> bool:
        return self._callbacks.guard.error is not None

    def _load(self, state: State) -> Any:
        if state.game is not self:
            raise InputError("that state belongs to another game")
        return self._callbacks.load(state._words.ctypes.data)

    def _store(self, value: Any) -> State:
        words = self.new_states(1)[0]
        self._callbacks.store(value, words.ctypes.data)
        return State._wrap(self, words)

    def _start(self, setup: Setup) -> Any:
        rules = self._in_turns
        if not hasattr(rules, "draw_setup"):
            return rules.start()
        return rules.start(None if isinstance(setup, dict) and setup == _DREW_NONE else setup)

    def _part_scores(self) -> PartScores:
        rules = self._in_turns
        if self.plays_out:
            return PlainPlayouts(rules, self, _PLAYOUTS)
        if hasattr(rules, "evaluate"):
            return lambda stage, *_: rules.evaluate(stage)
        return lambda stage, *_: self._store(stage).scores()

    def _find_names(self) -> dict[str, tuple[str, ...]]:
        """The keys that ``measures`` and its kin return at the first decision of a game."""
        rules, names = self._in_turns, {}
        methods = [method for method in _BY_NAME if callable(getattr(rules, method, None))]
        if not methods:
            return {}
        rng = np.random.default_rng(0)
        state = self._start(self.draw_setup(rng))
        for _ in range(self.max_length if self.has_chance else 0):
            if rules.mover(state) != "chance":
                break
            possible = [move for move, chance in rules.chances(state).items() if chance > 0]
            state = rules.play(state, possible[rng.integers(len(possible))])
        for method in methods:
            move = list(rules.moves(state))[:1] if method == "controls" else []
            found = getattr(rules, method)(state, *move)
            if not isinstance(found, Mapping) or not all(isinstance(key, str) for key in found):
                title = type(self.rules).__name__
                raise InputError(f"{title}.{method}() returned {quote(found)}, not a dict by name")
            names[method] = tuple(found)
        return names

    def _read_mix(self) -> tuple[float, ...] | None:
        mix = getattr(self.rules, "default_mix", None)
        label = f"{type(self.rules).__name__}.default_mix"
        if mix is None:
            return None
        if not isinstance(mix, Mapping) or not mix or not set(mix) <= set(self.measure_names):
            valid = ", ".join(self.measure_names) or "it has none"
            raise InputError(f"{label} must be a dict of weights for its measures: {valid}")
        return tuple(convert(mix.get(name, 0), float, label) for name in self.measure_names)

    def _new_callbacks(self) -> Callbacks:
        return Callbacks(self._in_turns, self.players, self.max_branching, self._names)

    def __getstate__(self) -> dict[str, Any]:
        linked = ("_callbacks", "_evaluator")
        return {name: value for name, value in super().__getstate__().items() if name not in linked}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._callbacks = self._new_callbacks()

    def __eq__(self, other: object) -> bool:
        return self is other  # Its states are handles into its own table.

    __hash__ = object.__hash__

    def __repr__(self) -> str:
        return f"PythonGame({self})"


def _options(rules: Any) -> dict[str, Any]:
    """The plain arguments of its constructor that an object keeps, where not the defaults."""
    options = {}
    for name, parameter in inspect.signature(type(rules).__init__).parameters.items():
        value = getattr(rules, name, getattr(rules, f"_{name}", parameter.default))
        value = value.item() if isinstance(value, np.generic) else value
        if isinstance(value, str | int | float | None) and value != parameter.default:
            options[name.rstrip("_")] = value
    return options

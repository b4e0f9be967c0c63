"""The kernel bridge: the methods of a plain Python game, as kernels that any search can call."""

import ctypes
import hashlib
import itertools
import weakref
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from socialpref.base.arrays import Ints
from socialpref.base.errors import InputError, quote
from socialpref.base.limits import MAX_SCORE
from socialpref.rules.guard import Guard, write_numbers
from socialpref.rules.kernels import CHANCE, OVER
from socialpref.rules.stages import PartScores, class_name

_OPTIONAL_METHODS = {
    "chance": "chances",
    "sample_hidden": "sample_hidden",
    "bounds": "bounds",
    "wins": "winners",
    "give_turn": "give_turn",
    "nearest_move": "nearest_move",
}
_Word = ctypes.c_int64


class _Position:
    """A user's state, with its moves by code once they have been asked for."""

    __slots__ = ("moves", "serial", "state")

    def __init__(self, state: Any, serial: int) -> None:
        self.state, self.serial = state, serial
        self.moves: dict[int, Any] | None = None


class Callbacks:
    """Kernels that call ``rules``, an object with the methods that ``PythonGame`` lists.

    A kernel's state is one word: the address that it was written to, under which the Python
    object is filed. Writing there again lets the old object go, so memory is bounded by the
    search's buffers however long it runs.
    """

    def __init__(
        self, rules: Any, players: int, max_branching: int, names: Mapping[str, tuple[str, ...]]
    ) -> None:
        """``names`` has the keys of the dicts that ``measures`` and its kin return, by method."""
        self._rules, self._keys = rules, names
        self._players, self._max_branching = players, max_branching
        self._positions: dict[int, _Position] = {}
        self._serials = itertools.count()
        self.names: dict[int, str] = {}
        self.codes: dict[str, int] = {}
        self.guard = Guard()

    def addresses(self) -> dict[str, int]:
        optional = [
            kernel for kernel, method in _OPTIONAL_METHODS.items() if hasattr(self._rules, method)
        ]
        optional += [method for method, keys in self._keys.items() if keys]
        return {
            name: self.guard.address(name, getattr(self, f"_{name}"))
            for name in ("mover", "moves", "play", "key", *optional)
        }

    def evaluating(self, evaluate: Callable[[Any], Sequence[float]]) -> int:
        """The address of an ``evaluate`` kernel for a function of the user's states."""

        def write_scores(state: int, scores: int) -> None:
            self._write("evaluate", evaluate(self.load(state)), scores, self._players)

        return self.guard.address("evaluate", write_scores)

    def expecting(self, scores: PartScores) -> int:
        """The address of an ``options`` kernel for rules that are ``Staged``."""

        def write_options(state: int, found: int, out: int) -> int:
            position = self._position(state)
            means = self._rules.options(position.state, [*self._legal(position).values()], scores)
            ctypes.memmove(out, means.tobytes(), means.nbytes)
            return self._moves(state, found)

        return self.guard.address("options", write_options)

    def adopt(self, states: Ints) -> None:
        """Let go of the objects in a buffer of states when the buffer goes."""
        first = states.ctypes.data
        addresses = range(first, first + states.nbytes, states.itemsize)
        weakref.finalize(states, _forget, self._positions, addresses)

    def store(self, state: Any, address: int) -> None:
        self._positions[address] = _Position(state, next(self._serials))
        _Word.from_address(address).value = address

    def load(self, address: int) -> Any:
        return self._position(address).state

    def code(self, name: str) -> int:
        """A hash, so that a move has the same code in every process."""
        if name not in self.codes:
            self.codes[name] = _digest(name)
            self.names[self.codes[name]] = name
        return self.codes[name]

    def _mover(self, state: int) -> int:
        seat = self._rules.mover(self.load(state))
        if seat is None:
            return OVER
        if seat == "chance" and hasattr(self._rules, "chances"):
            return CHANCE
        if isinstance(seat, tuple | list | range | set):
            raise self._fault(
                "mover() returned several seats; set simultaneous = True in the class"
            )
        if seat not in range(self._players):
            raise self._fault(
                f"mover() returned {quote(seat)}; it must return a seat from 0 to "
                f"{self._players - 1}, None at the end, or 'chance' if the class has chances()"
            )
        return int(seat)

    def _moves(self, state: int, found: int) -> int:
        codes = list(self._legal(self._position(state)))
        (_Word * len(codes)).from_address(found)[:] = [*codes]
        return len(codes)

    def _play(self, state: int, code: int, child: int) -> None:
        position = self._position(state)
        move = self._legal(position).get(code, self.names[code])  # An unlisted one is its text.
        following = self._rules.play(position.state, move)
        if following is None:
            raise self._fault("play() returned None; it must return the next state")
        self.store(following, child)

    def _key(self, state: int) -> int:
        position = self._position(state)
        if hasattr(self._rules, "key"):
            return _digest(repr(self._rules.key(position.state)))
        return position.serial  # Never equal to another, so nothing is taken for a transposition.

    def _chance(self, state: int, found: int, probabilities: int) -> int:
        count = self._moves(state, found)
        chances = list(self._rules.chances(self.load(state)).values())
        self._write("chances", chances, probabilities, count)
        if min(chances) < 0 or abs(sum(chances) - 1) > 1e-6:
            raise self._fault(f"chances() returned {quote(chances)}, which must add up to 1")
        return count

    def _sample_hidden(self, state: int, seat: int, seed: int, sample: int) -> None:
        rng = np.random.default_rng(seed % 2**64)
        self.store(self._rules.sample_hidden(self.load(state), seat, rng), sample)

    def _bounds(self, state: int, low: int, high: int) -> None:
        lowest, highest = self._rules.bounds(self.load(state))
        self._write("bounds", lowest, low, self._players)
        self._write("bounds", highest, high, self._players)

    def _wins(self, state: int, won: int) -> None:
        winners = list(self._rules.winners(self.load(state)))
        if not set(winners) <= set(range(self._players)):
            raise self._fault(f"winners() returned {quote(winners)}, which are not all seats")
        flags = [seat in winners for seat in range(self._players)]
        self._write("winners", flags, won, self._players)

    def _give_turn(self, state: int, seat: int, child: int) -> None:
        self.store(self._rules.give_turn(self.load(state), seat), child)

    def _nearest_move(self, state: int, code: int) -> int:
        position = self._position(state)
        if code in self._legal(position) or code not in self.names:
            return code
        nearest = self._rules.nearest_move(position.state, self.names[code])
        return code if nearest is None else self.code(str(nearest))

    def _measures(self, state: int, count: int, out: int) -> None:
        found = self._rules.measures(self.load(state))
        self._write_named("measures", found, out, (self._players,))

    def _pair_measures(self, state: int, out: int) -> None:
        found = self._rules.pair_measures(self.load(state))
        self._write_named("pair_measures", found, out, (self._players, self._players))

    def _controls(self, state: int, code: int, out: int) -> None:
        position = self._position(state)
        found = self._rules.controls(position.state, self._legal(position)[code])
        self._write_named("controls", found, out, ())

    def _write_named(self, method: str, found: Any, address: int, shape: tuple[int, ...]) -> None:
        """Write a dict that has an array of this ``shape`` under each of the method's names."""
        keys = self._keys[method]
        if not isinstance(found, Mapping) or found.keys() != set(keys):
            raise self._fault(
                f"{method}() returned {quote(found)}; it must always give {', '.join(keys)}"
            )
        try:
            values = np.array([found[key] for key in keys], dtype=np.float64)
        except (TypeError, ValueError, OverflowError):
            values = np.empty(0)
        if values.shape != (len(keys), *shape) or not np.abs(values).max() <= MAX_SCORE:
            wanted = f"{' × '.join(map(str, shape))} finite numbers" if shape else "a finite number"
            raise self._fault(f"{method}() returned {quote(found)}, not {wanted} for each name")
        ctypes.memmove(address, values.tobytes(), values.nbytes)

    def _position(self, address: int) -> _Position:
        return self._positions[_Word.from_address(address).value]

    def _legal(self, position: _Position) -> dict[int, Any]:
        if position.moves is None:
            by_chance = self._rules.mover(position.state) == "chance"
            moves = list((self._rules.chances if by_chance else self._rules.moves)(position.state))
            legal = {self.code(str(move)): move for move in moves}
            if not moves:
                raise self._fault("moves() returned nothing, though mover() says the game goes on")
            if len(legal) < len(moves):
                raise self._fault(f"moves() returned two that print alike: {quote(moves)}")
            if len(moves) > self._max_branching:
                raise self._fault(
                    f"moves() returned {len(moves):,} moves; set max_branching to at least that"
                )
            position.moves = legal
        return position.moves

    def _write(self, method: str, numbers: Sequence[float], address: int, count: int) -> None:
        write_numbers(numbers, address, count, f"{class_name(self._rules)}.{method}")

    def _fault(self, message: str) -> InputError:
        return InputError(f"{class_name(self._rules)}.{message}")


def _forget(positions: dict[int, _Position], addresses: range) -> None:
    for address in addresses:
        positions.pop(address, None)


def _digest(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(ascii(text).encode(), digest_size=7).digest())

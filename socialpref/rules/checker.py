"""Checking a game against the contract, by playing it at random."""

from collections.abc import Iterator, Mapping
from types import ModuleType
from typing import Any

import numpy as np

from socialpref.base.errors import InputError, quote
from socialpref.rules.game import Game
from socialpref.rules.measures import controls_of, measures_of, pair_measures_of
from socialpref.rules.python_game import PythonGame
from socialpref.rules.registry import make_game
from socialpref.rules.sealed import without_sealed_moves
from socialpref.rules.state import State

_TOLERANCE = 1e-9
_MOVES_TO_SHOW = 30
_COPY_PROTOCOL = 4  # as the copy module uses
_UNWRITTEN = -0x5EED_F00D  # Fills a buffer, to show what a kernel leaves out or overruns.


def check_game(game: Any, games: int = 20, seed: int = 0) -> None:
    """Play ``games`` at random, and raise ``InputError`` at the first breach of the contract.

    ``game`` is anything that ``make_game`` takes. The message says what is wrong, and after which
    moves. An exception in the game's own code comes through as it is.
    """
    checked = make_game(game)
    _require(f"{checked}: {fault}" for fault in _name_faults(checked))
    rng = np.random.default_rng(seed)
    for _ in range(games):
        history: list[str] = []
        try:
            _check_one_game(checked, rng, history)
        except InputError as error:
            shown = ["…", *history[-_MOVES_TO_SHOW:]] if len(history) > _MOVES_TO_SHOW else history
            where = f"after the moves {' '.join(shown)}" if history else "at the start"
            raise InputError(f"{checked}, {where}: {error}") from None


def _check_one_game(game: Game, rng: np.random.Generator, history: list[str]) -> None:
    state = game.start(game.draw_setup(rng))
    low, high = np.full(game.width, -np.inf), np.full(game.width, np.inf)
    path = []
    while True:
        path.append(state)
        if bounds := state.bounds():
            low, high = np.maximum(low, bounds[0]), np.minimum(high, bounds[1])
        _require(_score_faults(state, low, high))
        _require(_measure_faults(state))
        if state.is_over:
            state.winners()
            _require(_forecast_faults(path))
            return
        _require(_move_faults(state, len(history)))
        move = state.random_move(rng)
        _require(_play_faults(state, move))
        _require(_option_faults(state, move))
        _require(_control_faults(state, move))
        _require(_sample_faults(state, rng))
        _require(_stage_faults(state, move))
        state = state.play(move)
        history.append(move)


def _require(faults: Iterator[str]) -> None:
    for fault in faults:
        raise InputError(fault)


def _name_faults(game: Game) -> Iterator[str]:
    for label in ("measure_names", "pair_measure_names", "control_names"):
        names = getattr(game, label)
        if isinstance(names, str) or len(set(names)) < len(names):
            yield f"{label} must be distinct names, not {quote(names)}"
    count = len(game.measure_names)
    if not 0 <= game.cheap_measures <= count:
        yield f"cheap_measures must be from 0 to {count}, not {game.cheap_measures}"
    if game.default_mix is not None and len(game.default_mix) != count:
        yield f"default_mix must have a weight for each of the {count} measures"


def _measure_faults(state: State) -> Iterator[str]:
    game, measures = state.game, measures_of(state)
    if not np.array_equal(measures, measures_of(state)):
        yield "measures() gave two answers for one state; seed any randomness from the state"
    if not np.array_equal(measures[: game.cheap_measures], measures_of(state, cheap=True)):
        yield "measures() gives other values when it is asked only for the cheap ones"
    if game.default_mix is not None:
        mixed, scores = game.default_mix @ measures, state.scores()[: game.players]
        if not np.allclose(mixed, scores, _TOLERANCE, _TOLERANCE):
            yield f"default_mix makes {mixed} of the measures, but evaluate() gave {scores}"


def _control_faults(state: State, move: str) -> Iterator[str]:
    if state.is_chance:
        return
    if not (stakes := state.game.stakes(state.words[None])[0]) > 0:
        yield f"stakes() gave {stakes}, but must be above 0"
    if not np.array_equal(pair_measures_of(state), pair_measures_of(state)):
        yield "pair_measures() gave two answers for one state"
    if not np.array_equal(controls_of(state, move), controls_of(state, move)):
        yield f"controls() gave two answers for {move}"


def _score_faults(state: State, low: Any, high: Any) -> Iterator[str]:
    game, scores = state.game, state.scores()
    if not np.isfinite(scores).all():
        yield f"evaluate() gave {scores}, which are not all finite"
    if not np.array_equal(scores, state.scores()):
        yield "evaluate() gave two answers for one state; seed any randomness from the state"
    if np.any(scores < low - _TOLERANCE) or np.any(scores > high + _TOLERANCE):
        yield f"evaluate() gave {scores}, but bounds() here or earlier promised {low} to {high}"
    total = scores[: game.players].sum()
    if game.constant_sum is not None and not np.isclose(total, game.constant_sum, 0, _TOLERANCE):
        yield f"the scores add up to {total:g}, but constant_sum is {game.constant_sum:g}"
    is_whole = game.whole_scores == "always" or (game.whole_scores and state.is_over)
    if is_whole and np.any(scores % 1):
        yield f"evaluate() gave {scores}, but whole_scores is {quote(game.whole_scores)}"


def _forecast_faults(path: list[State]) -> Iterator[str]:
    """What the game said at each position of a finished game about how it could end."""
    game, final = path[-1].game, path[-1].scores()
    for made, state in enumerate(path[:-1]):
        left, outcomes = game.moves_left(state), game.outcomes(state)
        if left is not None and made + left < len(path) - 1:
            yield f"after {made} moves, moves_left() promised at most {left} more"
        if outcomes is not None and not (np.asarray(outcomes) == final).all(axis=1).any():
            yield f"after {made} moves, outcomes() left out the final scores {final}"


def _move_faults(state: State, moves_made: int) -> Iterator[str]:
    game = state.game
    if moves_made >= game.max_length:
        yield f"the game goes on past its max_length of {game.max_length:,} moves"
    if not (0 <= state.mover < game.players or (state.is_chance and game.has_chance)):
        yield f"mover() gave {state.mover}, which is no seat, and has_chance is {game.has_chance}"
    found = np.empty(4 * game.max_branching + 1024, dtype=np.int64)
    count = state._call("moves", found.ctypes.data)
    if not 0 < count <= game.max_branching:
        yield f"moves() gave {count} moves; it must give 1 to max_branching, {game.max_branching}"
    moves = state.moves()
    if len(set(moves)) < len(moves):
        yield f"moves() lists a move twice: {quote(moves)}"
    if [game.move_code(move) for move in moves] != found[:count].tolist():
        yield "move_code() does not undo move_name(), or moves() changes its order"
    if [*map(state.nearest_move, moves)] != moves:
        yield "nearest_move() must return a listed move as it is"
    chances = state.chances()
    if chances and (list(chances) != moves or not np.isclose(sum(chances.values()), 1)):
        yield f"chance must list the legal moves with probabilities adding to 1: {quote(chances)}"


def _play_faults(state: State, move: str) -> Iterator[str]:
    before = _contents(state)
    child = state.play(move)
    if _contents(state) != before:
        yield f"play() changed the state that it was given, on {move}; return a new one instead"
    if _contents(state.play(move)) != _contents(child):
        yield f"play() gave two results for {move}; let chance make a move of its own instead"
    if state.game.kernels.rules:  # Only compiled kernels write their own words.
        size = state.game.state_size
        scratch = np.full(2 * size + 64, _UNWRITTEN, dtype=np.int64)
        state._call("play", state.code(move), scratch.ctypes.data)
        if not np.array_equal(scratch[:size], child.words) or np.any(scratch[size:] != _UNWRITTEN):
            yield f"play() must write all {size} words of the child, and no more"
        same = State._wrap(state.game, state.words)
        same._call("play", state.code(move), same._words.ctypes.data)
        if not np.array_equal(same.words, child.words):
            yield f"play() goes wrong on {move} when the child is the state itself"


def _option_faults(state: State, move: str) -> Iterator[str]:
    if state.game.kernels.options and not state.is_chance:
        moves, scores = state.options()
        if moves != state.moves():
            yield "options() and moves() list different moves"
        listed, played = scores[moves.index(move)], state.play(move).scores()
        if not state.game.simultaneous and not np.array_equal(listed, played):
            yield f"options() scores {move} as {listed}, but playing it gives {played}"


def _sample_faults(state: State, rng: np.random.Generator) -> Iterator[str]:
    has_secrets = state.game.hidden or state.game.simultaneous
    if has_secrets and not state.game.kernels.sample_hidden:
        yield "the game hides something, but has no sample_hidden()"
    if not has_secrets or state.is_chance:
        return
    seat, first, second = state.mover, int(rng.integers(2**32)), int(rng.integers(2**32))
    sample = state.sample_hidden(seat, first)
    if sample.mover != seat or sorted(sample.moves()) != sorted(state.moves()):
        yield "sample_hidden() changed whose turn it is, or that seat's moves"
    again, direct = sample.sample_hidden(seat, second), state.sample_hidden(seat, second)
    if _contents(again) != _contents(direct):
        yield "sample_hidden() depends on what the seat cannot see, so an agent could peek"


def _stage_faults(state: State, move: str) -> Iterator[str]:
    game = state.game
    if not game.simultaneous or state.is_chance:
        return
    if not game.kernels.options:
        yield "the game is simultaneous, but has no options() to give what a seat can expect"
    child = state.play(move)
    if game.is_mid_stage(child) and not np.array_equal(child.scores(), state.scores()):
        yield f"evaluate() shows {move} before its stage is over"
    seen = without_sealed_moves(state, 0)
    if not np.array_equal(seen.options()[1], state.options()[1]):
        yield "options() depends on a move that is made at the same time"


def _contents(state: State) -> object:
    """Something that is equal for equal states, and stays as it is if the state changes."""
    game = state.game
    while hasattr(game, "base"):
        game = game.base
    if not isinstance(game, PythonGame):
        return state.words.tolist()
    return _frozen(game._load(State._wrap(game, state._words)))


def _frozen(value: Any, holders: tuple[int, ...] = ()) -> object:
    """Copy a value's contents. ``holders`` are the ids of the objects that it lies within."""
    if isinstance(value, str | int | float | bytes | type | ModuleType | None):
        return value
    if id(value) in holders:
        return holders.index(id(value))
    holders = (*holders, id(value))
    if isinstance(value, set | frozenset):
        return frozenset(value)
    if isinstance(value, Mapping):
        return {key: _frozen(item, holders) for key, item in value.items()}
    return [_frozen(part, holders) for part in _parts(value)]


def _parts(value: Any) -> list[Any]:
    """What an object is made of. One that will not say, such as a lock, counts as its type."""
    if isinstance(value, list | tuple):
        return list(value)
    if getattr(value, "__dict__", None):
        return [vars(value)]
    try:
        _, *parts = value.__reduce_ex__(_COPY_PROTOCOL)
    except Exception:
        return [type(value)]
    return [list(part) if isinstance(part, Iterator) else part for part in parts]

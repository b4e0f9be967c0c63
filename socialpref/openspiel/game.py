"""``openspiel:game=NAME``."""

from typing import Any

import pyspiel

from socialpref.base.errors import InputError, SpecError, quote
from socialpref.base.specs import Spec, check_range
from socialpref.openspiel.loading import load_game
from socialpref.openspiel.rules import Rules
from socialpref.rules.python_game import PythonGame
from socialpref.rules.state import State

_DEFAULT_PLAYOUTS = 32
_MAX_PLAYOUTS = 10_000


class OpenSpielGame(PythonGame):
    """Any of OpenSpiel's turn-based games.

    Args:
        game: Its name, as in ``oh_hell`` or ``oh_hell(players=4)``, or a loaded ``pyspiel.Game``.
        players: Short for its parameter of that name.
        playouts: A position is worth the mean returns of so many random games from it; with 0,
            the returns so far.
        hidden: If false, agents see everything.
    """

    opens_files = False  # load_game sees to that.

    def __init__(
        self,
        game: str | pyspiel.Game,
        players: int | None = None,
        playouts: int = _DEFAULT_PLAYOUTS,
        hidden: bool = True,
    ) -> None:
        check_range("openspiel: playouts", playouts, 0, _MAX_PLAYOUTS)
        if isinstance(game, str):
            self.native = load_game(game, players)
        elif isinstance(game, pyspiel.Game) and players is None:
            self.native = game
            vars(self)["opens_files"] = True  # Only this object can stand for it in a replay.
        else:
            raise SpecError(f"openspiel: game must be a name or a loaded game, not {quote(game)}")
        _check_takes_turns(self.native)
        given = {"players": players, "playouts": playouts, "hidden": hidden}
        defaults = {"players": None, "playouts": _DEFAULT_PLAYOUTS, "hidden": True}
        options = {key: value for key, value in given.items() if value != defaults[key]}
        spec = Spec("openspiel", {"game": str(game), **options})
        super().__init__(Rules(self.native, playouts, hidden=hidden), spec)

    def wrap(self, native: Any) -> State:
        """Our state for one of OpenSpiel's. ``unwrap`` is the way back."""
        if not isinstance(native, pyspiel.State) or native.num_players() != self.players:
            raise InputError(f"{quote(native)} is no state of {self.native}")
        words = self.new_states(1)[0]
        self._callbacks.store(native.clone(), words.ctypes.data)
        return State._wrap(self, words)

    def moves_by_action(self, state: State) -> dict[int, str]:
        """The legal moves, under OpenSpiel's numbers for them."""
        return {move.action: str(move) for move in self.rules.moves(self.unwrap(state))}

    def action(self, state: State, move: str) -> int:
        """OpenSpiel's number for a legal move."""
        actions = {name: action for action, name in self.moves_by_action(state).items()}
        return actions[self.move_name(state.code(move))]


def _check_takes_turns(game: Any) -> None:
    kind = game.get_type()
    if kind.dynamics == kind.Dynamics.SIMULTANEOUS:
        raise SpecError(
            f"in {kind.short_name} players move at once; to have them take turns, "
            f"use game=turn_based_simultaneous_game(game={game})"
        )
    seeded = "rng_seed" in kind.parameter_specification
    if kind.dynamics != kind.Dynamics.SEQUENTIAL:
        raise SpecError(f"{kind.short_name} is not played in turns")
    if kind.action_structs_only:
        raise SpecError(f"{kind.short_name} cannot list its legal moves")
    if kind.chance_mode == kind.ChanceMode.SAMPLED_STOCHASTIC and not seeded:
        raise SpecError(f"{kind.short_name} keeps its random draws to itself, so it has no log")

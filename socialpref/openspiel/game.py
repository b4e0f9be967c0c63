"""``openspiel:game=NAME``."""

from typing import Any

import pyspiel

from socialpref.base.errors import InputError, SpecError, quote
from socialpref.base.specs import Spec, check_range
from socialpref.openspiel.loading import load_game
from socialpref.openspiel.rules import TURN_BASED, Rules, SimultaneousRules
from socialpref.rules.python_game import PythonGame
from socialpref.rules.stages import PartScores
from socialpref.rules.state import State

_DEFAULT_PLAYOUTS = 32
_MAX_PLAYOUTS = 10_000


class OpenSpielGame(PythonGame):
    """Any of OpenSpiel's games. If players move at once, ``native`` is its turn-based form.

    Args:
        game: Its name, as in ``oh_hell`` or ``oh_hell(players=4)``, or a loaded ``pyspiel.Game``.
        players: Short for its parameter of that name.
        playouts: A position is worth the mean returns of so many random games from it; with 0,
            the returns so far.
        hidden: If false, agents see everything but moves made at the same time.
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
        if self.native.get_type().dynamics == pyspiel.GameType.Dynamics.SIMULTANEOUS:
            self.native = pyspiel.convert_to_turn_based(self.native)
        _check_takes_turns(self.native)
        given = {"players": players, "playouts": playouts, "hidden": hidden}
        defaults = {"players": None, "playouts": _DEFAULT_PLAYOUTS, "hidden": True}
        options = {key: value for key, value in given.items() if value != defaults[key]}
        spec = Spec("openspiel", {"game": str(game), **options})
        rules = SimultaneousRules if self.native.get_type().short_name == TURN_BASED else Rules
        super().__init__(rules(self.native, playouts, hidden=hidden), spec)

    def wrap(self, native: Any) -> State:
        """Our state for one of OpenSpiel's. ``unwrap`` is the way back."""
        if not isinstance(native, pyspiel.State) or native.num_players() != self.players:
            raise InputError(f"{quote(native)} is no state of {self.native}")
        return self._replay(native)[0] if self.simultaneous else self._store(native.clone())

    def unwrap(self, state: State) -> Any:
        """OpenSpiel's state for one of ours."""
        native = super().unwrap(state)
        sealed = self._load(state).sealed if self.simultaneous else {}
        for seat in sorted(sealed):
            if seat == native.current_player():
                native = native.child(sealed[seat].action)
        return native

    def moves_by_action(self, state: State) -> dict[int, str]:
        """The legal moves, under OpenSpiel's numbers for them."""
        list_moves = self._in_turns.chances if state.is_chance else self._in_turns.moves
        return {move.action: str(move) for move in list_moves(self._load(state))}

    def action(self, state: State, move: str) -> int:
        """OpenSpiel's number for a legal move."""
        actions = {name: action for action, name in self.moves_by_action(state).items()}
        return actions[self.move_name(state.code(move))]

    def _replay(self, native: Any) -> tuple[State, list[tuple[State, str]]]:
        """Our state and the moves that led to it, which shape what players expect of a stage."""
        state, made = self.start(), []
        for entry in native.full_history():
            if entry.player == state.mover:  # OpenSpiel also lists seats that have no move.
                made.append((state, self.moves_by_action(state)[entry.action]))
                state = state.play(made[-1][1])
        return state, made

    def _part_scores(self) -> PartScores:
        return self._in_turns.evaluate  # type: ignore[no-any-return]


def _check_takes_turns(game: Any) -> None:
    kind = game.get_type()
    seeded = "rng_seed" in kind.parameter_specification
    if kind.dynamics != kind.Dynamics.SEQUENTIAL:
        raise SpecError(f"{kind.short_name} is not played in turns")
    if kind.action_structs_only:
        raise SpecError(f"{kind.short_name} cannot list its legal moves")
    if kind.chance_mode == kind.ChanceMode.SAMPLED_STOCHASTIC and not seeded:
        raise SpecError(f"{kind.short_name} keeps its random draws to itself, so it has no log")

"""Which of the moves that an agent is shown it may learn from, and when."""

from socialpref.rules.state import State

Move = tuple[State, str]

_DEALS_TO_TRY = 64


class Witness:
    """Holds each move back until the agent knows the position in which it was made.

    A move's options show its player's hand. So where cards are hidden, that is when the hand ends.
    A move that was made face down, such as a pass in Hearts, waits for the end of the game.
    """

    def __init__(self, seat: int) -> None:
        self._seat = seat
        self._known: list[Move] = []
        self._held: list[Move] = []
        self._face_down: list[Move] = []
        self._imagined = 0

    def observe(self, state: State, move: str) -> None:
        game = state.game
        if state.mover >= 0:
            (self._held if game.hidden else self._known).append((state, move))
        if self._held and game.horizon(state).play(move).is_over:
            for held in self._held:
                (self._face_down if self._is_face_down(*held) else self._known).append(held)
            self._held, self._imagined = [], 0

    def finish(self) -> None:
        self._known += self._face_down + self._held
        self._held, self._face_down, self._imagined = [], [], 0

    def known(self) -> list[Move]:
        """The moves that have come to light since the last call."""
        moves, self._known = self._known, []
        return moves

    def imagined(self) -> list[Move]:
        """The moves held back since the last call, each in a position that the agent can imagine.

        That agrees with all that it had seen by then, and allows the move.
        """
        first, self._imagined = self._imagined, len(self._held)
        moves = []
        for number, (state, move) in enumerate(self._held[first:], start=first):
            seeds = range(number * _DEALS_TO_TRY, (number + 1) * _DEALS_TO_TRY)
            deals = (state.sample_hidden(self._seat, seed) for seed in seeds)
            name = state.nearest_move(move)
            deal = next((each for each in deals if name in each.moves()), None)
            if deal is not None and not self._is_face_down(deal, name):
                moves.append((deal, name))
        return moves

    def _is_face_down(self, state: State, move: str) -> bool:
        """Whether another move would have looked the same, as one card passed does to another."""
        name = state.nearest_move(move)
        seen = self._view(state.play(name))
        return any(self._view(state.play(each)) == seen for each in state.moves() if each != name)

    def _view(self, state: State) -> str:
        return str(state.sample_hidden(self._seat, 0))

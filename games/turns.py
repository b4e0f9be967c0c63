"""The line under every drawing of a position."""

from socialpref.rules.state import State


def describe_turn(state: State) -> str:
    names = state.game.seat_names
    if not state.is_over:
        return f"{'chance' if state.is_chance else names[state.mover]} to move"
    winners = [names[seat] for seat in state.winners()]
    return f"{' and '.join(winners)} win{'s' * (len(winners) == 1)}" if winners else "drawn"

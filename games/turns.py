"""The line under every drawing of a position."""

from socialpref.rules.state import State


def describe_turn(state: State) -> str:
    names = state.game.seat_names
    if not state.is_over:
        return f"{'chance' if state.is_chance else names[state.mover]} to move"
    winners = [names[seat] for seat in state.winners()]
    verb = "wins" if len(winners) == 1 else "win"
    return f"{' and '.join(winners)} {verb}" if winners else "drawn"

"""What single moves did to the scores: plain facts, which claim nothing of why."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from socialpref.base.text import printable
from socialpref.display.wording import some
from socialpref.logs.replay import Replay
from socialpref.rules.state import State

_DECIMALS = 2


def of_last_round(played: Replay, at: int, names: Sequence[str]) -> Iterator[str]:
    """For those of the latest moves that changed someone else's score."""
    for mover, move, changes in _made(played, range(max(at - len(names), 0), at)):
        if changes.keys() - {mover}:
            yield _in_words(f"{names[mover]} played {move}", changes, names)


def setbacks(played: Replay, at: int, names: Sequence[str]) -> Iterator[str]:
    """Whose scores each player's moves have lowered in all."""
    totals: dict[int, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    for mover, _, changes in _made(played, range(at)):
        for seat in changes.keys() - {mover}:
            totals[mover][seat] += changes[seat]
    for mover, by_seat in sorted(totals.items()):
        losses = ((seat, -round(total, _DECIMALS)) for seat, total in sorted(by_seat.items()))
        if parts := [f"{names[seat]} by {loss:g}" for seat, loss in losses if loss > 0]:
            yield printable(f"{names[mover]} has set back {some(parts)}.")


def of_alternatives(state: State, made: str, instead: str, names: Sequence[str]) -> Iterator[str]:
    if not state.is_chance:
        leads = f"With {made}", f"With {instead} instead"
        for lead, changes in zip(leads, _changes(state, [made, instead]), strict=True):
            yield _in_words(lead, changes, names)


def _made(played: Replay, indices: range) -> Iterator[tuple[int, str, dict[int, float]]]:
    """The mover, the move and its changes, for those of these moves that are not chance's."""
    for index in indices:
        if not (state := played.state(index)).is_chance:
            move = played.game.move_name(int(played.codes[index]))
            yield state.mover, move, next(_changes(state, [move]))


def _changes(state: State, moves: Iterable[str]) -> Iterator[dict[int, float]]:
    """By seat, for those whose score changes."""
    (legal, after), before = state.options(), state.scores()
    for move in moves:
        scores = after[legal.index(move)] if move in legal else state.play(move).scores()
        changes = (scores - before)[: state.game.players].round(_DECIMALS)
        yield {seat: change for seat, change in enumerate(changes.tolist()) if change}


def _in_words(lead: str, changes: dict[int, float], names: Sequence[str]) -> str:
    parts = [f"{names[seat]} {change:+g}" for seat, change in changes.items()]
    return printable(f"{lead}: {', '.join(parts) or 'no change'}")

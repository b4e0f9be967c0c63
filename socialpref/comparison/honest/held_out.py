"""Name-blind styles that findings are tested on and never tuned on.

Each goes by something that is not among the controls. Whoever works on findings should leave this
file unread: a control that is added for one of these spoils it as a test.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.comparison.honest.situation import Situation
from socialpref.comparison.honest.styles import Style

_RECENT_ROUNDS = 3
_OPENING_ROUNDS = 5


def _recent(now: Situation) -> Iterator[tuple[int, Floats]]:
    """The seats that moved lately, the last first, each with what its move did to the scores."""
    states = [now.state, *now.past[: -_RECENT_ROUNDS * now.players - 1 : -1]]
    scored = ((state.mover, state.scores()[: now.players]) for state in states)
    for (_, after), (mover, before) in pairwise(scored):
        if mover >= 0:
            yield mover, after - before


def _last_to_harm_me(now: Situation) -> Floats:
    for mover, change in _recent(now):
        if mover != now.seat and change[now.seat] < 0:
            return np.asarray(np.eye(now.players)[mover])
    return np.zeros(now.players)


def _fastest_riser(now: Situation) -> Floats:
    earlier = [*now.past[-2 * now.players :], now.state][0]
    return now.rival_with_most(now.scores - earlier.scores()[: now.players])


def _all_but_the_last_once_under_way(now: Situation) -> Floats:
    if len(now.past) < _OPENING_ROUNDS * now.players:
        return np.zeros(now.players)
    return (now.turns_away > 0) - 1.5 * now.rival_with_most(-now.scores)


def _troublemaker(now: Situation) -> Floats:
    """Whoever did the most harm to third parties."""
    harm = np.zeros(now.players)
    for mover, change in _recent(now):
        harm[mover] -= np.delete(change, [mover, now.seat]).clip(max=0).sum()
    return now.rival_with_most(harm)


def _blunderer(now: Situation) -> Floats:
    """Whoever's own moves did the least for them."""
    progress = np.zeros(now.players)
    for mover, change in _recent(now):
        progress[mover] += change[mover]
    return now.rival_with_most(-progress)


def _early_leader(now: Situation) -> Floats:
    """Whoever led after two rounds, for the rest of the game."""
    then = [*now.past[: 2 * now.players + 1]] or [now.state]
    return now.rival_with_most(then[-1].scores()[: now.players])


_RULES = (
    _last_to_harm_me,
    _fastest_riser,
    _all_but_the_last_once_under_way,
    _troublemaker,
    _blunderer,
    _early_leader,
)
HELD_OUT = {f"held out {number}": Style(rule) for number, rule in enumerate(_RULES, 1)}

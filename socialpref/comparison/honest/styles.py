"""The usual ways of treating rivals unequally without caring who they are."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.comparison.honest.situation import Situation


class Style(NamedTuple):
    """How a player picks on rivals.

    Attributes:
        hostility: How much it wants each seat's score lowered just now, 1 being all it can.
        is_thrifty: Whether it is slow to spend what the game gives it, such as walls.
    """

    hostility: Callable[[Situation], Floats]
    is_thrifty: bool = False


def _nobody(now: Situation) -> Floats:
    return np.zeros(now.players)


def _leader(now: Situation) -> Floats:
    return now.rival_with_most(now.scores)


def _next_seat(now: Situation) -> Floats:
    return now.rival_with_most(-now.turns_away)


def _runner_up(now: Situation) -> Floats:
    """The second best of the rivals."""
    second = np.sort(np.delete(now.scores, now.seat))[-2]
    return now.rival_with_most(-np.abs(now.scores - second))


def _nearest(now: Situation) -> Floats:
    return now.rival_with_most(now.nearness)


def _best_armed(now: Situation) -> Floats:
    return now.rival_with_most(now.arms)


STYLES = {
    "races": Style(_nobody),
    "blocks the leader": Style(_leader),
    "saves its walls": Style(_leader, is_thrifty=True),
    "hunts the next seat": Style(_next_seat),
    "hunts the runner-up": Style(_runner_up),
    "hunts the nearest": Style(_nearest),
    "hunts the best armed": Style(_best_armed),
}

"""The test of how one player treats one rival, taken apart into its games and moves."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.inference.data.choices import Choices
from socialpref.inference.findings.screening import Screening
from socialpref.report.exhibits import Favour
from socialpref.report.options import best, exhibit_of, own_rows, place_of, utilities
from socialpref.report.spots import spot_rows


class Test(NamedTuple):
    z: float
    effect: float
    error: float


def look_up_test(screening: Screening, player: str, toward: str) -> Test | None:
    """None if the player's options never set this rival against another."""
    tests, wanted = screening.tests, _numbers(screening, player, toward)

    def pair(row: int) -> tuple[int, int]:
        return int(tests.source[row]), int(tests.target[row])

    row = bisect_left(range(len(tests.z)), wanted, key=pair)
    if row == len(tests.z) or pair(row) != wanted:
        return None
    return Test(float(tests.z[row]), float(tests.effect[row]), float(tests.error[row]))


def _numbers(screening: Screening, player: str, toward: str) -> tuple[int, int]:
    """-1 for someone who is not in the data."""
    return screening.numbers.get(player, -1), screening.numbers.get(toward, -1)


@dataclass(frozen=True, eq=False)
class Favours:
    screening: Screening
    player: str
    toward: str

    @cached_property
    def test(self) -> Test | None:
        return look_up_test(self.screening, self.player, self.toward)

    @property
    def whom(self) -> str:
        return "its copies" if self.toward == self.player else self.toward

    @cached_property
    def games(self) -> Ints:
        """Those of the test's games that the two shared, in order, as indices into ``sources``."""
        choices, decisions, _ = self._shares
        is_met = self._is_rival(choices)[decisions].any(axis=1)
        return np.unique(choices.groups[decisions[is_met]])

    def by_game(self, games: Ints) -> Floats:
        """Each game's share in z. Any other game only shaped the baseline: it joins the next."""
        choices, decisions, shares = self._shares
        later = np.searchsorted(games, choices.groups[decisions])
        return np.asarray(np.bincount(later.clip(max=len(games) - 1), shares, len(games)))

    def weighing(self, *, helping: bool) -> tuple[Ints, Floats]:
        """The decisions that weigh one way, and their shares in z."""
        _, decisions, shares = self._shares
        is_wanted = shares > 0 if helping else shares < 0
        return decisions[is_wanted], shares[is_wanted]

    def spots(self) -> Iterator[list[str]]:
        choices, decisions, _ = self._shares
        return spot_rows(choices, decisions, self._numbers[1])

    def exhibits(self, *, helping: bool) -> Iterator[Favour]:
        """The moves that weigh most one way and did something to the rival, with no two alike."""
        everything, sign = self._shares[0], 1 if helping else -1
        decisions, shares = self.weighing(helping=helping)
        if not len(decisions):
            return
        choices = everything[decisions]
        is_rival = self._is_rival(choices)
        gift = sign * utilities(choices, is_rival.astype(np.float64))
        is_opposite = gift < gift[choices.taken].repeat(choices.sizes)
        gain = utilities(choices, own_rows(choices))
        otherwise = best(choices, np.where(is_opposite, gain, -np.inf), -gift)
        selfish = best(choices, gain, gift, taken_first=True)

        order, seen = np.argsort(-np.abs(shares), kind="stable"), set()
        for at in order[is_opposite[otherwise[order]]]:
            key = choices.values[[choices.taken[at], otherwise[at]]].tobytes()
            if key not in seen:
                seen.add(key)
                place, share = place_of(everything, decisions[at]), abs(float(shares[at]))
                rivals = selfish[at], otherwise[at]
                shown = exhibit_of(
                    choices, at, *rivals, place, share, self.screening.problem.scored
                )
                game, move = int(choices.game[at]), int(choices.move[at])
                # Of several seats with that name, it is about the one whose score differs most.
                gaps = np.abs(np.subtract(shown.made.scores, shown.otherwise.scores))
                toward = shown.parties[np.argmax(gaps * is_rival[at, choices.parties[at] >= 0])]
                yield Favour(**vars(shown), toward=toward, game=game, move=move)

    def _is_rival(self, choices: Choices) -> Bools:
        return np.asarray((choices.parties == self._numbers[1]) & (own_rows(choices) == 0))

    @cached_property
    def _numbers(self) -> tuple[int, int]:
        return _numbers(self.screening, self.player, self.toward)

    @cached_property
    def _shares(self) -> tuple[Choices, Ints, Floats]:
        if self.test is None:
            return self.screening.problem.data.sample, np.empty(0, np.int64), np.empty(0)
        return self.screening.favours(*self._numbers)

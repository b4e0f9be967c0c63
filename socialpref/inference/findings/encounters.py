"""Decisions seen from the mover's chair: their own score, their rivals', and how each stood."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.inference.data.ragged import indices_by_label
from socialpref.inference.model.matrix import ModelMatrix

SCORE, GAP = "score", "gap to the mover"


@dataclass(frozen=True, eq=False)
class Encounters:
    """The D decisions whose options differ, each with R rivals in the order of play.

    Attributes:
        decisions: Indices into ``matrix``.
        games: Each decision's game; or, where there are none, a number of its own.
        seats: Each rival's column, or the mover's own where the table is smaller: ``(D, R)``.
        rivals: Who they are, or -1: ``(D, R)``.
        is_fixed: Whether the name of that rival cannot be told from their seat: ``(D, R)``.
        standings: By name, how each rival stood, in standard deviations: each ``(D, R)``.
        settings: By name, what held for all of a decision's options and rivals: each ``(D,)``.
    """

    matrix: ModelMatrix
    decisions: Ints
    games: Ints
    seats: Ints
    rivals: Ints
    is_fixed: Bools
    standings: Mapping[str, Floats]
    settings: Mapping[str, Floats]

    def __len__(self) -> int:
        return len(self.decisions)

    def __getitem__(self, picked: Ints) -> Self:
        return replace(
            self,
            decisions=self.decisions[picked],
            games=self.games[picked],
            seats=self.seats[picked],
            rivals=self.rivals[picked],
            is_fixed=self.is_fixed[picked],
            standings={name: each[picked] for name, each in self.standings.items()},
            settings={name: each[picked] for name, each in self.settings.items()},
        )

    @cached_property
    def is_present(self) -> Bools:
        return self.rivals >= 0

    @cached_property
    def touches_a_rival(self) -> Bools:
        spreads = self.matrix.spreads[self.decisions[:, None], self.seats]
        return np.asarray(((spreads > 0) & self.is_present).any(axis=1))

    def by_player(self) -> dict[int, Self]:
        return {player: self[own] for player, own in indices_by_label(self.player)}

    def telling(self) -> Self:
        """Those that touch a rival, since no other says anything of one."""
        return self[np.flatnonzero(self.touches_a_rival)]

    @property
    def rivals_met(self) -> Ints:
        return np.unique(self.rivals[self.is_present])

    @property
    def player(self) -> Ints:
        return self.matrix.player[self.decisions]

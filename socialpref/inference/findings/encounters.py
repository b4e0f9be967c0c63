"""Decisions seen from the mover's chair: their own score, their rivals', and how each stood."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.inference.model.matrix import ModelMatrix

SCORE, GAP = "score", "gap to the mover"

_BATCH = 2500  # decisions
_ROUNDING = 1e-6  # of the largest value


class Scale(NamedTuple):
    """The mean and deviation of some values, in units of the largest, so that nothing overflows."""

    largest: float
    mean: float
    deviation: float

    @classmethod
    def of(cls, values: Floats) -> Self:
        """What is constant in the sample may vary outside it, and then keeps a plain scale."""
        if not (largest := float(np.abs(values).max(initial=0))):
            return cls(1, 0, 1)
        values = values / largest
        deviation = float(values.std())
        return cls(largest, float(values.mean()), deviation if deviation > _ROUNDING else 1)

    def standardised(self, values: Floats) -> Floats:
        """Turn values into z-scores. They are rounded, so that ties stay tied."""
        return ((values / self.largest - self.mean) / self.deviation).round(6)


class Pairs(NamedTuple):
    """Each player (``source``) with each rival whom they met (``target``), in order.

    Attributes:
        names: The pair that each decision's mover makes with each rival, or -1: ``(D, R)``.
    """

    source: Ints
    target: Ints
    names: Ints


@dataclass(frozen=True, eq=False)
class Encounters:
    """The D decisions whose options differ, each with R rivals in the order of play.

    Attributes:
        decisions: Indices into ``matrix``.
        games: Each decision's game; or, where there are none, a number of its own.
        seats: Each rival's column, or the mover's own where the table is smaller: ``(D, R)``.
        rivals: Who they are, or -1: ``(D, R)``.
        is_fixed: Whether the name of that rival cannot be told from their seat: ``(D, R)``.
        standing_scales, setting_scales: By name, those that count, and how each is standardised.
    """

    matrix: ModelMatrix
    decisions: Ints
    games: Ints
    seats: Ints
    rivals: Ints
    is_fixed: Bools
    standing_scales: Mapping[str, Scale] = field(default_factory=dict)
    setting_scales: Mapping[str, Scale] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.decisions)

    def __getitem__(self, picked: Ints) -> Self:
        return replace(
            self,
            decisions=self.decisions[picked],
            games=self.games[picked],
            seats=self.seats.take(picked, axis=0),
            rivals=self.rivals.take(picked, axis=0),
            is_fixed=self.is_fixed.take(picked, axis=0),
        )

    @property
    def raw_standings(self) -> dict[str, Floats]:
        """By name, how each rival stood, or 0 if that is not known: each ``(D, R)``."""
        matrix, at = self.matrix, self.decisions[:, None]
        figures = {**matrix.standings, "how much the options touch them": matrix.spreads}
        found = {name: each.take(at * each.shape[1] + self.seats) for name, each in figures.items()}
        if not matrix.is_table:
            score = matrix.before[at, self.seats]
            gap = score - matrix.before[at, matrix.own[at]]
            found |= {SCORE: score, GAP: gap, "nearness in score": np.abs(gap)}
        return {name: np.where(np.isnan(each), np.float64(0), each) for name, each in found.items()}

    @property
    def raw_settings(self) -> dict[str, Floats]:
        """By name, each control's value for the chosen option: each ``(D,)``."""
        controls = self.matrix.values[self.matrix.taken[self.decisions], self.matrix.row_width :]
        return dict(zip(self.matrix.outside_columns, controls.T, strict=True))

    @property
    def standings(self) -> dict[str, Floats]:
        """How each rival stood, in standard deviations."""
        raw, scales = self.raw_standings, self.standing_scales
        return {name: scales[name].standardised(raw[name]) * self.is_present for name in scales}

    @property
    def settings(self) -> dict[str, Floats]:
        """What held for all of a decision's options and rivals, in standard deviations."""
        raw, scales = self.raw_settings, self.setting_scales
        return {name: scales[name].standardised(raw[name]) for name in scales}

    @cached_property
    def is_present(self) -> Bools:
        return self.rivals >= 0

    @cached_property
    def touches_a_rival(self) -> Bools:
        spreads = self.matrix.spreads[self.decisions[:, None], self.seats]
        return np.asarray(((spreads > 0) & self.is_present).any(axis=1))

    @property
    def touches_the_mover(self) -> Bools:
        own = self.matrix.own[self.decisions]
        return np.asarray((self.matrix.spreads[self.decisions, own] > 0) & (own >= 0))

    def in_order(self) -> Self:
        """The same, one player after another."""
        return self[np.argsort(self.player, kind="stable")]

    def batches(self) -> Iterator[Self]:
        """Cut encounters that are in order into runs of whole players, which fit in the cache."""
        firsts = np.unique(self.player, return_index=True)[1]
        cuts = firsts[np.unique(firsts // _BATCH, return_index=True)[1]].tolist()
        return (self[np.arange(*ends)] for ends in pairwise([*cuts, len(self)]))

    @property
    def lengths(self) -> Ints:
        """How many decisions each player has."""
        return np.unique(self.player, return_counts=True)[1]

    def telling(self) -> Self:
        """Those that touch a rival, since no other says anything of one."""
        return self[np.flatnonzero(self.touches_a_rival)]

    @cached_property
    def pairs(self) -> "Pairs":
        size = len(self.matrix.players)
        codes = (self.player[:, None] * size + self.rivals)[self.is_present]
        names = np.full(self.rivals.shape, -1)
        distinct, names[self.is_present] = np.unique(codes, return_inverse=True)
        return Pairs(*np.divmod(distinct, size), names)

    @property
    def player(self) -> Ints:
        return self.matrix.player[self.decisions]

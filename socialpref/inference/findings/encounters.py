"""Decisions seen from the mover's chair: their own score, their rivals', and how each stood."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.decisions import NOBODY
from socialpref.inference.findings.history import recent_moves
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.model import Model
from socialpref.inference.model.terms import Controls

SCORE = "score"

_ALWAYS = 0.9  # of a pair's games
_ENOUGH_TO_TELL = 8  # games


@dataclass(frozen=True, eq=False)
class Encounters:
    """The D decisions whose options differ, each with R rivals in the order of play.

    Attributes:
        decisions: Indices into ``matrix``.
        seats: Each rival's column, or the mover's own where the table is smaller: ``(D, R)``.
        rivals: Who they are, or -1: ``(D, R)``.
        is_fixed: Whether that rival nearly always sits in the one place from the mover: ``(D, R)``.
        standings: By name, how each rival stood, in standard deviations: each ``(D, R)``.
        settings: By name, what held for all of a decision's options and rivals: each ``(D,)``.
    """

    matrix: ModelMatrix
    decisions: Ints
    seats: Ints
    rivals: Ints
    is_fixed: Bools
    standings: Mapping[str, Floats]
    settings: Mapping[str, Floats]

    @classmethod
    def of(cls, choices: Choices, model: Model) -> Self:
        """A game brings all its controls. A table has those that the ``model`` names."""
        context = choices.context
        controls = Controls((*context.controls,)) if context else model.controls
        matrix = Model(controls=controls, terms=model.terms).matrix(choices)
        width = int((matrix.parties < len(matrix.players)).all(axis=0).sum())
        seats, rivals = _rivals(matrix, width)
        kept = np.flatnonzero(matrix.sizes > 1)
        seats, rivals = seats[kept], rivals[kept]

        by_column: dict[str, Any] = {"how much the options touch them": matrix.spreads}
        if not choices.is_table:
            lead = choices.before - choices.before[np.arange(len(choices)), choices.own, None]
            by_column |= {SCORE: choices.before, "gap to the mover": lead}
            by_column |= {"nearness in score": np.abs(lead), **recent_moves(choices)}
            by_column = {**(context.measures if context else {}), **by_column}
        standings = {
            name: _standardised(each[kept[:, None], seats], rivals >= 0, name != "gap to the mover")
            for name, each in by_column.items()
        }
        taken = matrix.values[matrix.taken[kept]]
        settings = {
            matrix.columns[matrix.parties[0, at]]: _standardised(taken[:, at])
            for at in range(width, matrix.parties.shape[1])
            if not matrix.spreads[:, at].any()
        }
        if model.covariates:  # Whoever is met only in a generous treatment is not favoured.
            for name, column in model.covariates.encode(choices).values.items():
                standings[name] = _standardised(_toward(choices, column, kept, seats), rivals >= 0)
        is_fixed = _always_seated_alike(matrix.player[kept], rivals, matrix.groups[kept])
        is_fixed &= not choices.is_table
        return cls(matrix, kept, seats, rivals, is_fixed, standings, settings)

    def __len__(self) -> int:
        return len(self.decisions)

    def __getitem__(self, picked: Ints) -> Self:
        return replace(
            self,
            decisions=self.decisions[picked],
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

    @property
    def player(self) -> Ints:
        return self.matrix.player[self.decisions]

    @cached_property
    def games(self) -> Ints:
        """Each decision's game; or, where there are none, a number of its own."""
        game = self.matrix.game[self.decisions]
        return np.where(game < 0, len(self.matrix.sources) + self.decisions, game)


def _rivals(matrix: ModelMatrix, width: int) -> tuple[Ints, Ints]:
    parties, own = matrix.parties[:, :width], matrix.own[:, None]
    seated = (parties >= 0).sum(axis=1, keepdims=True)
    # A smaller table is padded at its end, and a player with no column has everyone for a rival.
    turns = np.arange(1, width + (own == NOBODY).any())
    exists = turns < seated + (own == NOBODY)
    seats = np.where(exists, (own + turns) % seated, own.clip(0))
    return seats, np.where(exists, np.take_along_axis(parties, seats, axis=1), NOBODY)


def _toward(choices: Choices, column: Floats, kept: Ints, seats: Ints) -> Floats:
    """A covariate for each rival: its mean over the options that touch them, or else over all."""
    shares, firsts = np.abs(choices.values), choices.starts[:-1]
    shares = shares + 1e-12 * shares.max(initial=0) + 1e-300
    means = np.add.reduceat(shares * column[:, None], firsts) / np.add.reduceat(shares, firsts)
    return np.asarray(means[kept[:, None], seats])


def _standardised(values: Floats, where: Bools | bool = True, centre: bool = True) -> Floats:
    values = np.nan_to_num(values.astype(np.float64))
    known = values[np.broadcast_to(where, values.shape)]
    if not known.size or not (largest := np.abs(known).max()):
        return np.zeros_like(values)
    values, known = values / largest, known / largest  # Squares must not overflow.
    # Rounding keeps ties tied.
    return np.where(
        where, np.round((values - centre * known.mean()) / max(known.std(), 1e-6), 6), 0
    )


def _always_seated_alike(movers: Ints, rivals: Ints, games: Ints) -> Bools:
    """A few games can be seated alike by chance, unless they are most of the mover's."""
    _, first, visit = np.unique(
        games * (movers.max(initial=0) + 1) + movers, return_index=True, return_inverse=True
    )
    movers, rivals = movers[first, None], rivals[first]
    pairs = movers * (rivals.max(initial=0) + 2) + rivals + 1
    pair = np.unique(pairs, return_inverse=True)[1].reshape(rivals.shape)
    places = pair * rivals.shape[1] + np.arange(rivals.shape[1])
    shared, alike = np.bincount(pair.ravel())[pair], np.bincount(places.ravel())[places]
    played = np.bincount(movers.ravel())[movers]
    is_telling = (shared >= _ENOUGH_TO_TELL) | (2 * shared >= played)
    return np.asarray(is_telling & (alike >= _ALWAYS * shared) & (rivals >= 0))[visit]

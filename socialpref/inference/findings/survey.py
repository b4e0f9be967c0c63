"""What a sample says of a league's situations, so that any shard can be seen as ``Encounters``."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.renumbering import NOBODY
from socialpref.inference.data.shards import InMemory
from socialpref.inference.findings.encounters import GAP, SCORE, Encounters
from socialpref.inference.findings.thinning import thinned
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.model import Model
from socialpref.inference.model.problem import Problem
from socialpref.inference.model.sharded import ShardedMatrix
from socialpref.inference.model.terms import Controls

_ALWAYS = 0.9  # of a pair's games
_ENOUGH_TO_TELL = 8  # games
_ROUNDING = 1e-6  # of the largest value


def surveyed(problem: Problem) -> ShardedMatrix:
    """Return the matrix that the tests look at, whatever the estimator.

    A game brings all its controls. A table has those that the model names.
    """
    data, model, context = problem.data, problem.model, problem.data.sample.context
    if model.covariates:  # Whoever is met only in a generous treatment is not favoured.
        table = data.whole()
        covariates = model.covariates.encode(table).values
        standings = {name: _toward(table, each) for name, each in covariates.items()}
        data = InMemory(table.replace(standings=standings), data.shard_size)
    controls = Controls((*context.controls,)) if context else model.controls
    name_blind = Model(controls=controls, terms=model.terms)
    return ShardedMatrix(data, name_blind, problem.memory, standings=True)


@dataclass(frozen=True)
class Survey:
    """What the encounters of all shards share.

    Attributes:
        has_outsider: Whether some player has no score of their own.
        own_score_varies: Whether any choice made a difference to the chooser's own score.
    """

    standings: Mapping[str, "_Scale"]
    settings: Mapping[str, "_Scale"]
    has_outsider: bool
    own_score_varies: bool

    @classmethod
    def of(cls, sharded: ShardedMatrix) -> tuple[Self, Encounters]:
        """Survey a sample, and return its encounters too."""
        has_outsider = bool((sharded.outline.own == NOBODY).any())
        sample = _as_they_are(sharded.sample(), has_outsider)
        matrix, is_present = sample.matrix, sample.is_present
        standings = {name: _Scale.of(each[is_present]) for name, each in sample.standings.items()}
        standings |= {GAP: standings[GAP]._replace(mean=0)} if GAP in standings else {}
        varies = [each.any() for each in matrix.spreads[:, matrix.row_width :].T]
        settings = zip(sample.settings.items(), varies, strict=True)
        fixed = {name: _Scale.of(each) for (name, each), is_varied in settings if not is_varied}
        has_own = np.flatnonzero(matrix.own >= 0)
        own_score_varies = bool(matrix.spreads[has_own, matrix.own[has_own]].any())
        survey = cls(standings, fixed, has_outsider, own_score_varies)
        return survey, survey._standardised(sample)

    def encounters(self, matrix: ModelMatrix) -> Encounters:
        """Make the encounters of a shard."""
        return self._standardised(_as_they_are(matrix, self.has_outsider))

    def _standardised(self, encounters: Encounters) -> Encounters:
        standings, settings = encounters.standings, encounters.settings
        return replace(
            encounters,
            standings={
                name: scale.standardised(standings[name]) * encounters.is_present
                for name, scale in self.standings.items()
            },
            settings={name: at.standardised(settings[name]) for name, at in self.settings.items()},
        )


def _as_they_are(matrix: ModelMatrix, has_outsider: bool) -> Encounters:
    """Make encounters that are not yet standardised, and have every control as a setting."""
    at, width = np.flatnonzero(thinned(matrix) & (matrix.sizes > 1)), matrix.row_width
    seats, rivals = (each[at] for each in _rivals(matrix, width, has_outsider))
    by_column: dict[str, Any] = {"how much the options touch them": matrix.spreads}
    if not matrix.is_table:
        lead = matrix.before - np.take_along_axis(matrix.before, matrix.own[:, None], axis=1)
        by_column |= {SCORE: matrix.before, GAP: lead, "nearness in score": np.abs(lead)}
    standings = {
        name: _known(figures.take(at[:, None] * figures.shape[1] + seats))
        for name, figures in {**matrix.standings, **by_column}.items()
    }
    controls = matrix.values[matrix.taken[at], width:].T
    settings = dict(zip(matrix.outside_columns, controls, strict=True))
    games, is_fixed = matrix.groups[at], np.zeros(rivals.shape, dtype=np.bool_)
    if not matrix.is_table:
        is_fixed = _is_confounded_with_seat(matrix.player[at], rivals, games)
    return Encounters(matrix, at, games, seats, rivals, is_fixed, standings, settings)


class _Scale(NamedTuple):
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


def _known(values: Any) -> Floats:
    return np.where(np.isnan(values), 0.0, values).astype(np.float64, copy=False)


def _toward(choices: Choices, column: Floats) -> Floats:
    """A covariate for each party: its mean over the options that touch them, or else over all."""
    shares, firsts = np.abs(choices.values), choices.starts[:-1]
    shares = shares + 1e-12 * shares.max(initial=0) + 1e-300
    return np.add.reduceat(shares * column[:, None], firsts) / np.add.reduceat(shares, firsts)


def _rivals(matrix: ModelMatrix, width: int, has_outsider: bool) -> tuple[Ints, Ints]:
    parties, own = matrix.parties[:, :width], matrix.own[:, None]
    seated = (parties >= 0).sum(axis=1, keepdims=True)
    # A smaller table is padded at its end, and a player with no column has everyone for a rival.
    turns = np.arange(1, width + has_outsider)
    exists = turns < seated + (own == NOBODY)
    seats = np.where(exists, (own + turns) % seated, own.clip(0))
    return seats, np.where(exists, np.take_along_axis(parties, seats, axis=1), NOBODY)


def _is_confounded_with_seat(movers: Ints, rivals: Ints, games: Ints) -> Bools:
    """Whether the mover's whole record cannot tell each rival's name from their seat.

    That is so if the rival nearly always has one seat, and too few of the mover's games show a
    passing rival in it. A few games can be seated alike by chance, unless they are most of the
    mover's.
    """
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
    is_regular = is_telling & (alike >= _ALWAYS * shared) & (rivals >= 0)
    seat = movers * rivals.shape[1] + np.arange(rivals.shape[1])
    held_by_others = np.bincount(seat.ravel(), (~is_regular & (rivals >= 0)).ravel())[seat]
    return np.asarray(is_regular & (held_by_others < _ENOUGH_TO_TELL))[visit]

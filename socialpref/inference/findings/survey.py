"""What a sample says of a league's situations, so that any shard can be seen as ``Encounters``."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.renumbering import NOBODY
from socialpref.inference.data.shards import InMemory
from socialpref.inference.findings.encounters import GAP, Encounters, Scale
from socialpref.inference.findings.rounds import CONSENSUS, consensus, has_rounds
from socialpref.inference.findings.thinning import thinned
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.model import Model
from socialpref.inference.model.problem import Problem
from socialpref.inference.model.sharded import ShardedMatrix
from socialpref.inference.model.terms import Controls

_ALWAYS = 0.9  # of a pair's games
_ENOUGH_TO_TELL = 8  # games


def surveyed(problem: Problem) -> ShardedMatrix:
    """Return the matrix that the tests look at, whatever the estimator.

    A game brings all its controls. A table has those that the model names. Votes are judged
    beside the others of their round.
    """
    data, model, context = problem.data, problem.model, problem.data.sample.context
    if model.covariates:  # Whoever is met only in a generous treatment is not favoured.
        table = data.whole()
        covariates = model.covariates.encode(table).values
        standings = {name: _toward(table, each) for name, each in covariates.items()}
        data = InMemory(table.replace(standings=standings), data.shard_size)
    if has_rounds(data.sample):
        table = data.whole()
        standings = {**table.standings, CONSENSUS: consensus(table)}
        data = InMemory(table.replace(standings=standings), data.shard_size)
    controls = Controls((*context.controls,)) if context else model.controls
    name_blind = Model(controls=controls, terms=model.terms, weighs_copies=False)
    return ShardedMatrix(data, name_blind, problem.memory, standings=True)


@dataclass(frozen=True)
class Survey:
    """What the encounters of all shards share.

    Attributes:
        has_outsider: Whether some player has no score of their own.
        own_score_varies: Whether any choice made a difference to the chooser's own score.
    """

    standings: Mapping[str, Scale]
    settings: Mapping[str, Scale]
    has_outsider: bool
    own_score_varies: bool

    @classmethod
    def of(cls, sharded: ShardedMatrix) -> tuple[Self, Encounters]:
        """Survey a sample, and return its encounters too."""
        has_outsider = bool((sharded.outline.own == NOBODY).any())
        sample = _as_they_are(sharded.sample(), has_outsider)
        matrix, is_present = sample.matrix, sample.is_present
        standings = {
            name: Scale.of(each[is_present]) for name, each in sample.raw_standings.items()
        }
        standings |= {GAP: standings[GAP]._replace(mean=0)} if GAP in standings else {}
        varies = [each.any() for each in matrix.spreads[:, matrix.row_width :].T]
        settings = zip(sample.raw_settings.items(), varies, strict=True)
        fixed = {name: Scale.of(each) for (name, each), is_varied in settings if not is_varied}
        has_own = np.flatnonzero(matrix.own >= 0)
        own_score_varies = bool(matrix.spreads[has_own, matrix.own[has_own]].any())
        survey = cls(standings, fixed, has_outsider, own_score_varies)
        return survey, survey._standardised(sample)

    def encounters(self, matrix: ModelMatrix) -> Encounters:
        """Make the encounters of a shard."""
        return self._standardised(_as_they_are(matrix, self.has_outsider))

    def _standardised(self, encounters: Encounters) -> Encounters:
        return replace(encounters, standing_scales=self.standings, setting_scales=self.settings)


def _as_they_are(matrix: ModelMatrix, has_outsider: bool) -> Encounters:
    """Make encounters that have no scales yet."""
    at, width = np.flatnonzero(thinned(matrix) & (matrix.sizes > 1)), matrix.row_width
    seats, rivals = (each[at] for each in _rivals(matrix, width, has_outsider))
    games, is_fixed = matrix.groups[at], np.zeros(rivals.shape, dtype=np.bool_)
    if not matrix.is_table:
        is_fixed = _is_confounded_with_seat(matrix.player[at], rivals, games)
    return Encounters(matrix, at, games, seats, rivals, is_fixed)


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

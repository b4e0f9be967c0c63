"""One pass over a league, after which any of its decisions can be seen as ``Encounters``.

A league's encounters would be several times the size of its choices, so they are made a batch at a
time. What is kept is what all batches must share: the units, and each standing's mean and spread.
"""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.renumbering import NOBODY
from socialpref.inference.findings.encounters import GAP, SCORE, Encounters
from socialpref.inference.findings.history import recent_moves
from socialpref.inference.model.batches import player_batches
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.model import Model
from socialpref.inference.model.terms import Controls
from socialpref.inference.model.units import TypicalSpreads

_BATCH = 30_000  # decisions
_ALWAYS = 0.9  # of a pair's games
_ENOUGH_TO_TELL = 8  # games


class Survey:
    """A game brings all its controls. A table has those that the ``model`` names.

    Attributes:
        differs: For each decision, whether its options differ at all.
        touches_a_rival: Whether they differ in a rival's score.
        rivals_met: For each player, how many rivals sat at such decisions.
        seats_vary: Whether any rival was met in more than one place.
        own_score_varies: Whether any choice made a difference to the chooser's own score.
    """

    def __init__(self, choices: Choices, model: Model) -> None:
        context = choices.context
        controls = Controls((*context.controls,)) if context else model.controls
        self._choices, self._model = choices, Model(controls=controls, terms=model.terms)
        # Whoever is met only in a generous treatment is not favoured.
        covariates = model.covariates.encode(choices).values if model.covariates else {}
        self._covariates = {name: _toward(choices, each) for name, each in covariates.items()}
        self._has_outsider = bool((choices.own == NOBODY).any())
        self.differs, self.touches_a_rival = np.zeros((2, len(choices)), dtype=np.bool_)
        self.rivals_met = np.zeros(len(choices.players), dtype=np.int64)
        self.seats_vary = self.own_score_varies = False
        self._is_fixed = np.zeros(choices.parties.shape, dtype=np.bool_)
        spreads, standings, settings = TypicalSpreads(), defaultdict(list), defaultdict(list)
        for batch in player_batches(choices.by_player(), _BATCH) or [np.empty(0, np.int64)]:
            encounters = self._as_they_are(batch)
            spreads.add(encounters.matrix, encounters.matrix.columns_sharing_a_unit)
            encounters = encounters[np.flatnonzero(encounters.matrix.sizes > 1)]
            self._note(encounters, batch[encounters.decisions])
            for name, each in encounters.standings.items():
                standings[name].append(_Scale.of(each[encounters.is_present]))
            for name, each in encounters.settings.items():
                settings[name].append(_Scale.of(each))
        self._units = spreads.units()
        varying = {encounters.matrix.columns[at] for at in spreads.varying}
        self._standings = {name: _Scale.joined(each) for name, each in standings.items()}
        self._standings |= {GAP: self._standings[GAP]._replace(mean=0)} if GAP in standings else {}
        self._settings = {
            k: _Scale.joined(each) for k, each in settings.items() if k not in varying
        }

    def by_player(self, wanted: Bools) -> dict[int, Ints]:
        """Each player's decisions, of those that are ``wanted``."""
        groups = ((player, at[wanted[at]]) for player, at in self._choices.by_player())
        return {player: at for player, at in groups if len(at)}

    def encounters(self, decisions: Ints) -> Encounters:
        """Make the encounters of some decisions, which are in order and have options to choose."""
        encounters = self._as_they_are(decisions)
        return replace(
            encounters,
            matrix=encounters.matrix.in_units(self._units),
            standings={
                name: scale.standardised(encounters.standings[name]) * encounters.is_present
                for name, scale in self._standings.items()
            },
            settings={
                k: scale.standardised(encounters.settings[k]) for k, scale in self._settings.items()
            },
        )

    def _note(self, encounters: Encounters, decisions: Ints) -> None:
        """Record what some encounters show. They must be all those of their players."""
        matrix, player, rivals = encounters.matrix, encounters.player, encounters.rivals
        touches, count = encounters.touches_a_rival, len(self.rivals_met)
        self.differs[decisions], self.touches_a_rival[decisions] = True, touches
        pairs = (player[:, None] * count + rivals)[encounters.is_present & touches[:, None]]
        np.add.at(self.rivals_met, np.unique(pairs) // count, 1)
        own = matrix.own[encounters.decisions]
        self.own_score_varies |= bool(matrix.spreads[encounters.decisions, own][own >= 0].any())
        if not self._choices.is_table:
            is_fixed = _is_confounded_with_seat(player, rivals, encounters.games)
            self._is_fixed[decisions, : is_fixed.shape[1]] = is_fixed
            self.seats_vary |= bool((encounters.is_present & ~is_fixed).any())

    def _as_they_are(self, decisions: Ints) -> Encounters:
        """Make encounters that are not yet standardised, and have every control as a setting."""
        whole, each = self._choices, np.arange(len(decisions))
        choices = whole[decisions].replace(sources=(), skipped=())
        matrix = self._model.matrix(choices) if self._whole is None else self._whole[decisions]
        width = choices.parties.shape[1]
        seats, rivals = _rivals(matrix, width, self._has_outsider)
        by_column: dict[str, Any] = {"how much the options touch them": matrix.spreads}
        if not choices.is_table:
            lead = choices.before - choices.before[each, choices.own, None]
            by_column |= {SCORE: choices.before, GAP: lead, "nearness in score": np.abs(lead)}
            measures = choices.context.measures if choices.context else {}
            by_column = {**measures, **by_column, **recent_moves(whole, decisions)}
        by_column |= {name: figures[decisions] for name, figures in self._covariates.items()}
        cells = each[:, None] * width + seats
        standings = {
            name: _known(np.ascontiguousarray(figures[:, :width]).take(cells))
            for name, figures in by_column.items()
        }
        controls = matrix.outside_columns
        settings = dict(zip(controls, matrix.values[matrix.taken, width:].T, strict=True))
        games = np.where(choices.game < 0, len(whole.sources) + decisions, choices.game)
        is_fixed = self._is_fixed[decisions, : rivals.shape[1]]
        return Encounters(matrix, each, games, seats, rivals, is_fixed, standings, settings)

    @cached_property
    def _whole(self) -> ModelMatrix | None:
        """A user's terms may look at all the data at once."""
        return self._model.matrix(self._choices) if self._model.terms else None


class _Scale(NamedTuple):
    """The mean and variance of some values, in units of the largest, so that nothing overflows."""

    size: int
    largest: float
    mean: float
    variance: float

    @staticmethod
    def of(values: Floats) -> "_Scale":
        if not (largest := float(np.abs(values).max(initial=0))):
            return _Scale(len(values), 0, 0, 0)
        values = values / largest
        return _Scale(len(values), largest, values.mean(), values.var())

    @staticmethod
    def joined(parts: list["_Scale"]) -> "_Scale":
        sizes, scales, means, variances = np.array(parts, dtype=np.float64).T
        if not (largest := scales.max()):
            return _Scale(0, 0, 0, 0)
        shares, scales = sizes / sizes.sum(), scales / largest
        mean = shares @ (means * scales)
        variance = shares @ (variances * scales**2 + (means * scales - mean) ** 2)
        return _Scale(int(sizes.sum()), largest, mean, variance)

    def standardised(self, values: Floats) -> Floats:
        """Turn values into z-scores. They are rounded, so that ties stay tied."""
        if not self.largest:
            return np.zeros_like(values)
        scores: Floats = (values / self.largest - self.mean) / max(self.variance**0.5, 1e-6)
        return scores.round(6)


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

"""Each player's weight on every rival alike, from a logit with slips on two sums of scores.

The baseline cannot give it. Its situations and controls share that weight out among themselves, and
it leaves out the decisions that show only how much the mover's own score counts.
"""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.base.confidence import Z_95
from socialpref.inference.data.ragged import rows_of, starts_of
from socialpref.inference.findings.encounters import Encounters
from socialpref.inference.findings.menus import menus
from socialpref.inference.model.likelihood import Options, add_up_cells, scratch_for
from socialpref.inference.model.objective import Derivatives
from socialpref.inference.model.priors import LOGIT_SLIP, Normal
from socialpref.inference.model.stack import Stack
from socialpref.inference.results.findings import Stance
from socialpref.inference.results.rows import normal_row
from socialpref.inference.solvers.newton import maximise
from socialpref.rules.jit import kernel

_ANGLES = np.linspace(0, 2 * np.pi, 128, endpoint=False)  # of a row, from the selfish one
_FEWEST_TO_CALL_SELFISH = 30  # decisions; in fewer, many a row fits as well as the selfish one
_LAST_GAIN = 0.02
_TIE = 1e-9
_FACTORS = 16  # So many probabilities can be multiplied without underflow.


def stances(encounters: Encounters) -> dict[int, Stance]:
    """Estimate the stance of each player whose options touch a rival. They must be in order."""
    logit, players = _Logit.of(encounters), np.unique(encounters.player)
    prior = Normal.weak(logit.menus[1].shape[1] + 1)
    prior.mean[-1], prior.sd[-1] = LOGIT_SLIP
    prior = Normal(*(np.tile(part, (len(players), 1)) for part in prior))
    theta, at, _ = maximise(logit, prior, last_gain=_LAST_GAIN)

    has_own = np.isin(players, encounters.player[encounters.touches_the_mover])
    known = np.column_stack([np.ones_like(has_own), has_own])
    covariances = np.linalg.inv(logit.curvature(at.informations, prior))[:, :2, :2]
    rows = map(partial(normal_row, centre=False), known, theta[:, :2], covariances)
    weight, low, high = np.array([row[:3] for row in rows])[..., 0].T

    # A sharp player's likelihood is flat over a cone of rows, and the normal approximation is too
    # narrow. So the interval takes in each row whose greedy play passes a likelihood-ratio test.
    gains = logit.greedy_logliks(theta) - at.logliks[:, None]
    fits = (gains > -(Z_95**2) / 2) & has_own[:, None]
    # Akaike's criterion. Where moves can only harm, the mode of a selfish player leans to fondness.
    is_selfish = (gains[:, 0] > -1) & has_own & (encounters.lengths >= _FEWEST_TO_CALL_SELFISH)
    fits |= np.roll(fits, 1, axis=1) | np.roll(fits, -1, axis=1)  # An edge lies between two angles.
    spanned = np.where(fits, np.sin(_ANGLES), weight[:, None])
    low, high = np.minimum(low, spanned.min(axis=1)), np.maximum(high, spanned.max(axis=1))
    found = map(Stance, np.where(is_selfish, 0, weight).tolist(), low.tolist(), high.tolist())
    by_player = dict(zip(players.tolist(), found, strict=True))
    return {at: by_player[at] for at in set(encounters.player[encounters.touches_a_rival].tolist())}


@dataclass(frozen=True, eq=False)
class _Logit(Stack):
    """One cell for each player. The columns are the rivals' sum, the own score and any controls.

    Attributes:
        firsts: Where each player's ``decisions`` start, and where the last player's end.
    """

    menus: Options
    firsts: Ints
    decisions: Ints
    lengths: Ints

    @classmethod
    def of(cls, encounters: Encounters) -> Self:
        starts, values, counts, chosen = menus(encounters, with_styles=False)
        rivals, sizes = encounters.seats.shape[1], encounters.lengths
        summed = np.column_stack([np.einsum("or->o", values[:, :rivals]), values[:, rivals:]])
        options = starts, summed, counts, chosen
        return cls(options, starts_of(sizes), np.arange(len(chosen)), np.ones_like(sizes))

    def __getitem__(self, players: Bools) -> Self:
        decisions = self.decisions[rows_of(self.firsts, np.flatnonzero(players))]
        firsts = starts_of(np.diff(self.firsts)[players])
        return replace(self, firsts=firsts, decisions=decisions, lengths=self.lengths[players])

    def derivatives(self, theta: Floats) -> Derivatives:
        count, width = theta.shape
        at = Derivatives(np.zeros(count), np.zeros((count, width)), np.zeros((count, width, width)))
        cells = self.firsts, self.decisions, theta, np.ones_like(theta)
        add_up_cells(self.menus, cells, scratch_for(np.diff(self.menus[0]), width), (*at,))
        return at

    def scatter(self, theta: Floats) -> Floats:
        return theta

    def gather(self, by_cell: Floats) -> Floats:
        return by_cell

    def gather_matrix(self, by_cell: Floats) -> Floats:
        return by_cell

    def greedy_logliks(self, theta: Floats) -> Floats:
        """Score greedy play at each of ``_ANGLES``, with the slips and the controls of θ."""
        lengths = np.hypot(theta[:, 0], theta[:, 1]).clip(_TIE)
        logliks, scratch = np.zeros((len(theta), len(_ANGLES))), np.empty((2, len(_ANGLES)))
        rows, slips = np.array([np.sin(_ANGLES), np.cos(_ANGLES)]), 1 / (1 + np.exp(-theta[:, -1]))
        players = self.firsts, theta / lengths[:, None], slips
        _add_greedy_logliks(self.menus, players, rows, scratch, logliks)
        return logliks


@kernel
def _add_greedy_logliks(
    options: Options,
    players: tuple[Ints, Floats, Floats],
    rows: Floats,
    scratch: Floats,
    logliks: Floats,
) -> None:
    """A greedy player takes any of their best moves, unless they slip."""
    starts, values, counts, chosen = options
    firsts, weights, slips = players
    tied, product = scratch[0], scratch[1]  # ``tied`` is infinite where some move was better.
    for player in range(len(slips)):
        slip, last = slips[player], firsts[player + 1] - 1
        product[:] = 1
        for decision in range(firsts[player], last + 1):
            taken, moves = values[starts[decision] + chosen[decision]], 0.0
            tied[:] = 0
            for option in range(starts[decision], starts[decision + 1]):
                row, count, habit = values[option], counts[option], 0.0
                for column in range(2, len(row)):
                    habit += weights[player, column] * (row[column] - taken[column])
                on_rivals, own, moves = row[0] - taken[0], row[1] - taken[1], moves + count
                for angle in range(len(tied)):
                    gap = rows[0, angle] * on_rivals + rows[1, angle] * own + habit
                    tied[angle] += np.inf if gap > _TIE else count if gap > -_TIE else 0.0
            for angle in range(len(tied)):
                product[angle] *= (1 - slip) / tied[angle] + slip / moves
            if (last - decision) % _FACTORS == 0:
                for angle in range(len(tied)):
                    logliks[player, angle] += math.log(product[angle])
                product[:] = 1

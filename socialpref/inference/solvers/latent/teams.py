"""A posterior over the ways to split a table into teams.

Unlike ``sides``, this learns nothing from one table for another, and may have a single game to go
by. So the way of playing is summed over on a grid, and not fitted as the latent classes' is.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.base.errors import InputError
from socialpref.display.wording import some
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.menus import MenuGaps
from socialpref.inference.model.particle_kernels import log_likelihoods
from socialpref.inference.model.priors import Prior
from socialpref.inference.model.splits import Side, splits_of
from socialpref.inference.model.utilities import Family
from socialpref.inference.results import section_notes
from socialpref.inference.results.estimates import Estimate
from socialpref.inference.results.report import Report
from socialpref.inference.results.rows import RowEstimate
from socialpref.inference.results.sections import Sections, Split
from socialpref.inference.solvers.mode import Newton
from socialpref.inference.solvers.solver import Solver
from socialpref.orientation import unit

Support: TypeAlias = Callable[[Sequence[int], Sequence[int]], float]

_MOST_SEATS = 8
_SPLITS_TO_LIST = 5
_DOUBT_GIVEN_A_SIZE = 0.05  # the odds that the grid has been misled, which are otherwise even

# The ways of playing that are weighed: every combination of these, the same for a whole table.
_ON_PARTNERS = 1.0, 0.5
_ON_OUTSIDERS = 0.0, -0.5, -1.0
_PRECISIONS = 0.25 * 2.0 ** np.arange(8)  # log odds for a typical difference between options
_SLIPS = 0.02, 0.1, 0.3
_AT_RANDOM = 1.0, -0.5, 0.0, 0.9  # Else random play would pick whichever split blurs the most.
_PARTNERS, _OUTSIDERS, _PRECISION, _SLIP = np.array(
    [*itertools.product(_ON_PARTNERS, _ON_OUTSIDERS, _PRECISIONS, _SLIPS), _AT_RANDOM]
).T


class _Sitting(NamedTuple):
    """The posterior for one set of players.

    Attributes:
        joint: The probability of each split with each way of playing: ``(splits, ways)``.
        evidence: How many of each seat's decisions bear on each seat's score.
    """

    players: Ints
    splits: Sequence[tuple[Side, ...]]
    joint: Floats
    evidence: Ints


@dataclass
class SplitGrid(Solver):
    """Sums over splits and ways of playing. Coefficients outside the row are held at their mode.

    Attributes:
        size: The number of players in a team, or None for any.
        support: Gives the function that weighs a team, at some table, against name-blind play.
    """

    size: int | None
    support: Callable[[], Support] = field(init=False)

    splits_seats = True

    def solve(self, matrix: ModelMatrix, prior: Prior) -> Iterator[Estimate]:
        if not matrix.among_players:
            raise InputError("teams needs a payoff column for each player, named after them")
        modes = Newton().solve(matrix, prior) if matrix.outside_columns else ()
        self._modes = {mode.layout.player: mode for mode in modes}
        support = self.support()
        tables = [self._weigh(matrix, *seated, support) for seated in _by_table(matrix)]
        self._ranked = [_likeliest_splits(table, matrix.players) for table in tables]
        for player, targets, evidence, row, slip in _rows(tables, matrix):
            layout = matrix.layout(player, targets)
            estimate = Estimate(layout, evidence, row.weight, ready=row, traits={"slip": slip})
            mode = self._modes.get(layout.player)
            yield replace(estimate, beside=mode.parameters(None)) if mode else estimate

    def posterior(self) -> list[tuple[list[tuple[str, ...]], float]]:
        """After :meth:`solve`, list every split of the busiest table, with its probability."""
        return self._ranked[0]

    def report(self, family: Family) -> Report:
        ranked = [splits[:_SPLITS_TO_LIST] for splits in self._ranked]
        probability = float(np.prod([splits[0][1] for splits in ranked]))
        listed = [[Split(*split) for split in splits] for splits in ranked]
        return Report(
            [section_notes.splits([splits[0] for splits in listed])],
            Sections(probability=probability, splits=listed),
            teams=tuple(dict.fromkeys(team for splits in ranked for team in splits[0][0])),
        )

    def _weigh(
        self, matrix: ModelMatrix, players: Ints, decisions: Ints, support: Support
    ) -> _Sitting:
        seats = len(players)
        if seats > _MOST_SEATS or seats % (self.size or 1):
            names = some([matrix.players[player] for player in players])
            why = f"more than {_MOST_SEATS}" if seats > _MOST_SEATS else f"not in {self.size}s"
            raise InputError(f"teams cannot split {names}: they are {seats} players, {why}")
        sizes = (self.size,) if self.size else tuple(range(1, seats + 1))
        splits = splits_of(seats, sizes * seats)
        logliks, evidence = self._team_logliks(matrix, players, decisions, splits)
        joint = np.array([sum(logliks[team] for team in split) for split in splits])
        by_split = np.logaddexp.reduce(joint, axis=1)
        supports = {team: support(players[[*team]].tolist(), players.tolist()) for team in logliks}
        factors = np.array([sum(supports[team] for team in split) for split in splits])
        chances = self._doubted(np.exp(by_split - np.logaddexp.reduce(by_split)), factors)
        ways = np.exp(joint - by_split[:, None])
        return _Sitting(players, splits, chances[:, None] * ways, evidence)

    def _team_logliks(
        self,
        matrix: ModelMatrix,
        players: Ints,
        decisions: Ints,
        splits: Sequence[tuple[Side, ...]],
    ) -> tuple[dict[Side, Floats], Ints]:
        """Return the log likelihood of each team's moves by way of playing, and the evidence."""
        seats = len(players)
        logliks = {team: np.zeros(len(_SLIP)) for split in splits for team in split}
        evidence = np.zeros((seats, seats), dtype=np.int64)
        for seat, player in enumerate(players):
            own = decisions[(matrix.player[decisions] == player) & matrix.is_free[decisions]]
            if not len(own):
                continue
            columns = np.append(players, np.arange(len(matrix.players), len(matrix.columns)))
            slots = np.searchsorted(columns, matrix.parties[own])
            menus = MenuGaps.plain(matrix, own, slots, matrix.units[columns])
            evidence[seat] = menus.evidence(len(columns))[:seats]
            teams = [team for team in logliks if seat in team]
            rows = [_directions(seat, team, seats, matrix.constant_sum) for team in teams]
            thetas = np.concatenate([each.T * _PRECISION for each in rows], axis=1)
            if mode := self._modes.get(matrix.players[player]):
                thetas = np.vstack([thetas, np.tile(mode.mean[~mode.in_row, None], len(thetas.T))])
            slips = np.tile(_SLIP, len(teams)).astype(np.float32)
            found = log_likelihoods(menus, np.ascontiguousarray(thetas, np.float32), slips)
            for team, loglik in zip(teams, found.reshape(len(teams), -1), strict=True):
                logliks[team] += loglik
        return logliks, evidence

    def _doubted(self, on_the_grid: Floats, log_factors: Floats) -> Floats:
        """Temper the grid's probabilities by each split's Bayes factor from the tests of names.

        Unlike styles and skill can pass for teams on the grid. So a split keeps its probability
        only as far as the tests put it above its best rival. The rest is shared by those tests
        alone, which weigh the splits against no teams: the first split or, given a size, any.
        """
        count, top = len(log_factors), max(log_factors.max(), 0)
        factors = np.exp(log_factors - top)
        no_teams = np.full(count, 1 / count) if self.size else np.eye(1, count)[0]
        by_tests = no_teams * np.exp(-top) + factors / count
        second, best = np.sort(np.append(factors, np.exp(-top) * bool(self.size)))[-2:]
        rivals = np.where(factors == best, float(second), float(best))
        kept = (
            on_the_grid * factors / (factors + rivals * (_DOUBT_GIVEN_A_SIZE if self.size else 1))
        )
        return np.asarray(kept + max(1 - kept.sum(), 0) * by_tests / by_tests.sum())


def _by_table(matrix: ModelMatrix) -> Iterator[tuple[Ints, Ints]]:
    """Yield each set of players that sat together, with its decisions, the busiest first."""
    seated = np.sort(np.where(matrix.parties < len(matrix.players), matrix.parties, -1), axis=1)
    tables, which, counts = np.unique(seated, axis=0, return_inverse=True, return_counts=True)
    decisions = np.split(np.argsort(which.ravel(), kind="stable"), np.cumsum(counts)[:-1])
    for index in np.argsort(-counts, kind="stable"):
        yield tables[index][tables[index] >= 0], decisions[index]


@cache
def _directions(seat: int, team: Side, seats: int, centre: bool) -> Floats:
    """Return a team member's unit row under each way of playing: ``(ways, seats)``."""
    rows = np.tile(_OUTSIDERS[:, None], seats)
    rows[:, team] = _PARTNERS[:, None]
    rows[:, seat] = 1
    return unit(rows, centre=centre)


def _likeliest_splits(
    table: _Sitting, names: tuple[str, ...]
) -> list[tuple[list[tuple[str, ...]], float]]:
    probabilities = table.joint.sum(axis=1)
    return [
        (
            [tuple(names[table.players[seat]] for seat in team) for team in table.splits[index]],
            min(float(probabilities[index]), 1.0),
        )
        for index in np.argsort(-probabilities, kind="stable")
    ]


def _rows(
    tables: list[_Sitting], matrix: ModelMatrix
) -> Iterator[tuple[int, Ints, Ints, RowEstimate, float]]:
    """Average each player's posterior mean row and its quantiles over the tables they sat at."""
    spread, centre = matrix.units[0], matrix.constant_sum
    found: dict[int, list[tuple[Ints, Ints, Floats, Floats]]] = {}
    for table in tables:
        ways = table.joint.sum(axis=0)
        traits = np.array([ways @ _PRECISION / spread, ways @ _SLIP])
        for seat, player in enumerate(table.players.tolist()):
            figures = _mean_and_quantiles(table, seat, centre)
            found.setdefault(player, []).append(
                (table.players, table.evidence[seat], figures, traits)
            )
    for player, sittings in sorted(found.items()):
        parties, counts, figures, traits = map(np.hstack, zip(*sittings, strict=True))
        targets, slots = np.unique(parties, return_inverse=True)
        evidence = np.bincount(slots, counts).astype(np.int64)
        with np.errstate(invalid="ignore"):
            mean, low, high = (np.bincount(slots, counts * each) / evidence for each in figures)
        weight = unit(mean, centre=centre)
        precision, slip = traits.reshape(-1, 2).mean(axis=0)
        ends = np.minimum(low, weight), np.maximum(high, weight)
        row = RowEstimate(weight, *ends, precision * np.sqrt(np.nansum(mean**2)))
        yield player, targets, evidence, row, slip


def _mean_and_quantiles(table: _Sitting, seat: int, centre: bool) -> Floats:
    """Return the mean and the ends of the 95% interval of one unit row: ``(3, seats)``."""
    chances: dict[Side, Floats] = {}
    for split, joint in zip(table.splits, table.joint, strict=True):
        team = next(team for team in split if seat in team)
        chances[team] = chances.get(team, 0) + joint
    rows = np.concatenate([_directions(seat, team, len(table.players), centre) for team in chances])
    weights = np.concatenate(list(chances.values()))
    ends = np.quantile(rows, [0.025, 0.975], axis=0, weights=weights, method="inverted_cdf")
    return np.vstack([weights @ rows, ends])

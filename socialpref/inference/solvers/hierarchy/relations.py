"""A population of named people, by the social relations model."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import expit

from socialpref.base.arrays import Floats, Ints
from socialpref.base.confidence import Z_95
from socialpref.base.errors import InputError
from socialpref.base.limits import MAX_POPULATION_CELLS
from socialpref.inference.data.ragged import indices_by_label
from socialpref.inference.data.roles import EVERYONE, OTHER, SELF, Role
from socialpref.inference.model.design import MOST_DENSE, Design
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.priors import WEAK_SD, Normal, Prior
from socialpref.inference.model.utilities import Family
from socialpref.inference.results import notices
from socialpref.inference.results.estimates import Estimate, label_of
from socialpref.inference.results.parameters import PAIR_RECIPROCITY, Label, Parameter, Parameters
from socialpref.inference.results.report import Report
from socialpref.inference.solvers.hierarchy.common import (
    FORECAST_POINTS,
    averaged_logs,
    population_report,
    usual_covariates,
)
from socialpref.inference.solvers.hierarchy.network import (
    GIVER,
    OTHERS,
    OWN,
    RECEIVER,
    Network,
    seating_of,
)
from socialpref.inference.solvers.hierarchy.numerics import normal_points
from socialpref.inference.solvers.hierarchy.propagation import Propagation
from socialpref.inference.solvers.hierarchy.spreads import covariances_of, find_spreads
from socialpref.inference.solvers.newton import maximise
from socialpref.inference.solvers.solver import Solver

_ROLES = "giver", "receiver"
_EXACT = 1e-7  # a solve's residual
# Past this, reciprocity trades against sd(pair) along a curve that normal errors do not follow.
_VAGUE = 0.3
_PAIR = Label("pair")


class SocialRelations(Solver):
    def solve(self, matrix: ModelMatrix, prior: Prior) -> Iterator[Estimate]:
        self._network = network = _network_of(matrix)
        self._units = np.append(matrix.units[[0, 0]], matrix.units[network.people :])
        pooled = _pooled(network)
        normal = Normal.weak(len(self._units))
        normal = normal if matrix.slip is None else Normal(*map(np.append, normal, matrix.slip))
        self._engine = engine = Propagation(network, normal)
        means = maximise(pooled, normal).theta
        means[:2] -= 0 if network.has_own else means[OWN]
        self._found = found = find_spreads(engine, means)
        self._covariances = covariances = covariances_of(engine, found.free)
        precisions = engine.precisions(found.state.messages, covariances)
        self._people, self._dyads = map(np.linalg.inv, precisions)
        # Messages take the means and the spreads as known. This is a root of what those add.
        axes = np.eye(network.means, network.size)
        by_means = np.transpose(
            [engine.solve(found.state.sites, covariances, axis, _EXACT) for axis in axes]
        )
        by_means = np.linalg.solve(np.linalg.cholesky(by_means[: network.means]), by_means.T).T
        self._error_root = np.hstack([by_means, found.follow @ found.error_root])
        return self._rows()

    def report(self, family: Family) -> Report:
        network, found = self._network, self._found
        free = np.hstack([np.zeros((len(found.free), network.means)), found.error_root])
        error_root = np.vstack([self._error_root[: network.means], free])
        mode = np.append(found.state.effects[: network.means], found.free)
        here, people = self._figures(mode), self._covariances[0]
        on_others = people[GIVER, GIVER] + people[RECEIVER, RECEIVER] + self._covariances[1][0, 0]
        population = {
            label.name: (here.get(label, np.nan), here.get(label.sd(), np.nan))
            for label in self._labels
        }
        spread = np.sqrt(on_others) / self._units[OTHERS] if network.shows_pairs else np.nan
        population[OTHER] = here[Label(OTHER)], spread
        note = notices.social_relations(network.has_own)
        report = population_report(
            lambda change: self._figures(mode + change),
            error_root,
            population,
            note,
            is_settled=found.is_settled,
        )
        sd, error = report.shared[0].table[_PAIR.sd()]
        if not network.shows_pairs:
            report |= Report([notices.one_answer_each()])
        elif error > _VAGUE * sd:
            report = replace(report, shared=[_along_the_curve(report.shared[0], error / sd)])
        return report

    def log_proba(self, matrix: ModelMatrix) -> Floats:
        """Two who never met still have their effects as giver and receiver, and on the way back."""
        network, fitted = self._network, self._network.design.matrix
        if (
            matrix.columns[len(matrix.players) :] != fitted.columns[network.people :]
            or not matrix.among_players
        ):
            raise InputError("this population weighs named players, and these data name none")
        numbers = {name: at for at, name in enumerate(fitted.players)}
        seating = seating_of(matrix, np.array([numbers.get(name, -1) for name in matrix.players]))
        means = (network.coefficients(seating) @ self._found.state.effects).reshape(len(matrix), -1)
        people = np.concatenate([self._people, self._covariances[0][None]])
        pairs = np.append(self._dyads[:, [0, 1], [0, 1]], self._covariances[1][0, 0])
        variances = pairs[network.sides(seating)] + people[seating.people, RECEIVER, RECEIVER]
        sds = np.sqrt(variances + people[seating.chooser, GIVER, GIVER, None]) * seating.is_other
        seats, rest = sds.shape[1], [(0, 0), (0, network.means - 2)]
        points = normal_points(max(FORECAST_POINTS // 4, 2 ** (2 * seats).bit_length()), seats)
        units = np.append(self._units[OTHERS].repeat(seats), self._units[2:])
        return averaged_logs(matrix, (means + np.pad(sds * point, rest) for point in points), units)

    @property
    def _names(self) -> tuple[str, ...]:
        return SELF, OTHER, *self._network.design.matrix.columns[self._network.people :]

    @property
    def _labels(self) -> list[Label]:
        return [label_of(name, self._network.design.matrix.standardiser) for name in self._names]

    def _figures(self, point: Floats) -> dict[Label, float]:
        network, names, units = self._network, self._names, self._units
        people, dyads = network.spreads
        means, of_people, of_dyads = np.split(point, [network.means, network.means + people.size])
        means = means[: len(names)] / units
        if standardiser := network.design.matrix.standardiser:
            means = standardiser.to_users_terms(EVERYONE, names) @ means
        labels = self._labels
        figures = dict(zip(labels, means, strict=True))
        if not network.has_own:
            del figures[Label(SELF)]
        sds, correlations = people.figures(of_people)
        effects = [
            *((Label(role), units[OTHERS]) for role in _ROLES),
            *[(Label(SELF), units[OWN])] * network.has_own,
        ]
        effects += [(labels[2 + at], units[2 + at]) for at in network.habits if 2 + at < len(names)]
        figures |= {label.sd(): sd / unit for (label, unit), sd in zip(effects, sds, strict=False)}
        (sd, _), (reciprocity,) = dyads.figures(of_dyads)
        figures[_PAIR.sd()] = sd / units[OTHERS]
        for later, earlier, correlation in zip(*people.pairs, correlations, strict=True):
            figures[effects[earlier][0].cor(effects[later][0])] = correlation
        if network.shows_pairs:
            return figures | {PAIR_RECIPROCITY: reciprocity}
        covariance = reciprocity * figures[_PAIR.sd()] ** 2
        unknown = dict.fromkeys([_PAIR.sd(), PAIR_RECIPROCITY], np.nan)
        return figures | unknown | {_PAIR._replace(kind="cov"): covariance}

    def _rows(self) -> Iterator[Estimate]:
        """Each weight includes the effect of that pair's covariates."""
        network, state, design = self._network, self._found.state, self._network.design
        seating, width = network.seating, design.slots.shape[1]
        both = np.column_stack([state.effects, self._error_root])
        moves = (network.coefficients(seating) @ both).reshape(len(design.slots), width, -1)
        for at, _, usual in usual_covariates(design):
            lifts = seating.is_other * usual[:, None] * self._units[OTHERS]
            moves[:, : network.seats] += lifts[..., None] * both[2 + at - network.people]
        loadings, alone = network.loadings(seating), self._alone()
        as_receivers = np.bincount(
            seating.people.clip(0).ravel(), state.messages.receivers.ravel(), network.people
        )
        sites = self._engine.informations(state)
        has_self = network.has_own or design.matrix.constant_sum
        for player, cells in indices_by_label(seating.chooser):
            # Padding takes the slot of its cell's first column, which comes before it.
            slots, firsts, places = np.unique(
                design.slots[cells], return_index=True, return_inverse=True
            )
            entries, places = (cells[firsts // width], firsts % width), places.reshape(-1, width)
            layout = design.matrix.layout(
                player, design.targets[slots[: len(slots) - design.slips]]
            )
            evidence = np.bincount(places.ravel(), design.tested[cells].ravel())[
                : len(layout.names)
            ]
            evidence = (evidence * (has_self | ~layout.is_own)).astype(np.int64)
            precision = np.linalg.inv(self._covariances[0])
            precision[RECEIVER, RECEIVER] += as_receivers[player]
            root = loadings[entries] @ np.linalg.cholesky(np.linalg.inv(precision))
            variances = alone[entries]
            if np.count_nonzero(evidence[layout.in_row]) - layout.centred == 1:
                # Such a row is only a sign, which unit length blows up to the strongest weight
                # there is. The player's own choices must bear that out, so the prior is weak.
                is_free = np.append(network.has_own | ~layout.is_own, [True] * design.slips)
                variances = variances + is_free * WEAK_SD**2
            covariance = _posterior(root, variances, sites[cells], places, moves[entries][:, 1:])
            yield Estimate(
                layout,
                evidence,
                moves[entries][: len(layout.names), 0],
                covariance,
                beside=self._effects_of(player),
                traits={"slip": expit(moves[entries][-1, 0])} if design.slips else {},
            )

    def _alone(self) -> Floats:
        """The variance that the receiver and the pair give each weight, before its own cells."""
        network, seating = self._network, self._network.seating
        sides, lent = network.sides(seating), self._found.state.messages.pairs
        from_cells = np.bincount(sides.clip(0).ravel(), lent.ravel(), 2 * len(network.dyads))
        pairs = 1 / (1 / self._dyads[:, [0, 1], [0, 1]].ravel() - from_cells)
        variances = (
            pairs[sides] + self._people[seating.people, RECEIVER, RECEIVER]
        ) * seating.is_other
        return np.asarray(np.pad(variances, [(0, 0), (0, network.means - 2)]))

    def _effects_of(self, player: int) -> Parameters:
        network, unit = self._network, self._units[OTHERS]
        means, error_root = (
            network.split(each)[1][player] for each in (self._found.state.effects, self._error_root)
        )
        errors = np.sqrt(self._people[player].diagonal() + np.sum(error_root**2, axis=1))
        named = {
            Label(role): Parameter(means[at] / unit, errors[at] / unit)
            for at, role in enumerate(_ROLES)
        }
        for at, habit in enumerate(2 + network.habits, len(means) - len(network.habits)):
            if habit < len(self._units):
                error = np.sqrt(
                    self._people[player, at, at]
                    + np.sum((error_root[at] + self._error_root[habit]) ** 2)
                )
                whole = means[at] + self._found.state.effects[habit]
                named[Label(self._names[habit])] = Parameter(
                    whole / self._units[habit], error / self._units[habit]
                )
        return Parameters(named)


def _along_the_curve(shared: Parameters, log_sd_error: float) -> Parameters:
    """Only reciprocity × sd(pair)² is well known. Allow for the least sd(pair) in its interval."""
    estimate, error = shared.table[PAIR_RECIPROCITY]
    furthest = min(1, abs(estimate) * np.exp(2 * Z_95 * log_sd_error))
    wider = float(np.hypot(error, (furthest - abs(estimate)) / Z_95))
    scales = np.where([label == PAIR_RECIPROCITY for label in shared.table], wider / error, 1)
    covariance = None if shared.covariance is None else shared.covariance * np.outer(scales, scales)
    return Parameters({**shared.table, PAIR_RECIPROCITY: Parameter(estimate, wider)}, covariance)


def _posterior(root: Floats, alone: Floats, sites: Floats, places: Ints, error_root: Floats) -> Any:
    """A row's covariance, from its prior (root rootᵀ + alone), its sites and what all share."""
    if len(root) > MOST_DENSE:  # Its weights are then taken one at a time.
        from scipy import sparse

        prior = np.sum(root**2, axis=1) + alone
        seen = np.bincount(places.ravel(), np.einsum("cii->ci", sites).ravel())
        return sparse.diags_array(prior / (1 + prior * seen) + np.sum(error_root**2, axis=1))
    prior, information = root @ root.T + np.diag(alone), np.zeros((len(root), len(root)))
    np.add.at(information, (places[:, :, None], places[:, None]), sites)
    return (
        np.linalg.solve(np.eye(len(root)) + prior @ information, prior) + error_root @ error_root.T
    )


def _network_of(matrix: ModelMatrix) -> Network:
    order = np.lexsort((*matrix.parties.T, matrix.player))
    design = Design.of(matrix, order, clusters=matrix.player)
    if len(design.slots) > MAX_POPULATION_CELLS:
        raise InputError(
            f"prior=population takes up to {MAX_POPULATION_CELLS:,} different pairs, or "
            f"seatings of a player, and these data have {len(design.slots):,}; "
            "fit a part, or use pool=true"
        )
    rest = matrix.roles[len(matrix.players) :]
    habits = np.flatnonzero([role is Role.CONTROL for role in rest] + [True] * design.slips)
    pooled = _pooled(Network(design, True, habits))
    both = pooled.derivatives(np.zeros(pooled.size)).informations.sum(axis=0)[:2, :2]
    return Network(design, bool(np.linalg.det(both) > 1e-9 * both.diagonal().prod()), habits)


def _pooled(network: Network) -> Design:
    """Everyone as one player, who weighs self and other in the network's own units."""
    matrix, seats = network.design.matrix, network.seats
    own = matrix.values[np.arange(len(matrix.values)), matrix.own.repeat(matrix.sizes)]
    scores = own, matrix.values[:, :seats].sum(axis=1) - own
    pooled = matrix.of_values(np.column_stack([*scores, matrix.values[:, seats:]]))
    units = np.append(matrix.units[[0, 0]], matrix.units[network.people :])
    return replace(Design.of(pooled), units=units)

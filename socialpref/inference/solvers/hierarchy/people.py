"""A population of people who each have the same few coefficients, such as α and β."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.optimize import approx_fprime
from scipy.special import expit

from socialpref.base.arrays import Floats, Ints
from socialpref.base.errors import InputError
from socialpref.inference.data.ragged import rows_of
from socialpref.inference.data.roles import Role
from socialpref.inference.model.curves import SIGMA
from socialpref.inference.model.design import Design
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.priors import Prior
from socialpref.inference.model.spread import Spread
from socialpref.inference.model.utilities import Family
from socialpref.inference.results import notices
from socialpref.inference.results.estimates import Estimate
from socialpref.inference.results.parameters import Label
from socialpref.inference.results.report import Report
from socialpref.inference.results.sections import ModelSize, Sections
from socialpref.inference.solvers.hierarchy.common import (
    FORECAST_POINTS,
    averaged_logs,
    population_report,
    usual_covariates,
)
from socialpref.inference.solvers.hierarchy.mixed_logit import ImportanceSample, MixedLogit
from socialpref.inference.solvers.hierarchy.numerics import NUDGE, normal_points
from socialpref.inference.solvers.identification import unidentified
from socialpref.inference.solvers.solver import Solver

_BATCH_PLAYERS, _BATCH_OPTIONS = 2_000, 1_000_000  # The first batch teaches the population.
_FEWEST_IN_A_BATCH = 50
_MOST_CORRELATED = 8
_ONE_EACH = (
    "prior=population needs several decisions from a player: with one decision each, "
    "differences between people cannot be told from noise; use pool=true"
)


class People(Solver):
    def solve(self, matrix: ModelMatrix, prior: Prior) -> Iterator[Estimate]:
        if np.bincount(matrix.player).max() == 1:
            raise InputError(_ONE_EACH)
        first, *rest = _batches(_in_one_order(matrix))
        design, curve = first, matrix.curve
        varies = np.array([role is not Role.SLOPE for role in matrix.roles] + [True] * design.slips)
        varies[: 1 + len(curve.names) if curve else 0] = True
        own, shared = np.flatnonzero(varies), np.flatnonzero(~varies)
        correlated = 1 + len(curve.names) if curve else len(matrix.row_columns)
        spread = Spread(len(own), correlated if correlated <= _MOST_CORRELATED else 0)
        self._model = model = MixedLogit(design, own, shared, spread, design.normal(prior))
        self._psi, covariance, sample, self._is_settled = model.fit()
        self._error_root = np.asarray(np.linalg.cholesky(covariance))
        self._blind = unidentified(design)
        self._known: dict[str, tuple[Floats, Floats]] = {}
        self._loglik = 0.0
        estimates = [*self._estimates(model, sample)]
        for design in rest:
            batch = replace(model, design=design)
            sample = batch.draw(self._psi, batch.laplace(self._psi))
            estimates += self._estimates(batch, sample)
        numbers = {name: at for at, name in enumerate(matrix.players)}
        yield from sorted(estimates, key=lambda each: numbers[each.layout.player])

    def report(self, family: Family) -> Report:
        design, here = self._model.design, self._figures(family, self._psi)
        population = {
            label.name: (mean, here[label.sd()])
            for label, mean in here.items()
            if label.kind == "coefficient" and label.sd() in here
        }
        if curve := design.matrix.curve:  # The row's weights, too.
            draws = self._model.thetas(self._psi, self._draws(None))
            weights = np.array([curve.row(theta, design.units[0])[0] for theta in draws]).T
            population |= {
                name: (each.mean(), each.std())
                for name, each in zip(design.matrix.row_columns, weights, strict=True)
            }
        note = notices.shrunk(len(self._known), learned_from=len(design.slots))
        report = population_report(
            lambda change: self._figures(family, self._psi + change),
            self._error_root,
            population,
            note,
            is_settled=self._is_settled,
        )
        size = ModelSize(len(self._psi) - len(self._blind))
        return report | Report(sections=Sections(size=size), loglik=self._loglik)

    def log_proba(self, matrix: ModelMatrix) -> Floats:
        fitted = self._model.design
        if {*matrix.columns} != {*fitted.matrix.columns}:
            raise InputError(
                f"the population weighs {fitted.matrix.columns}, but these have {matrix.columns}"
            )
        places = np.array([*map(fitted.matrix.columns.index, matrix.columns)])
        matrix = _in_one_order(matrix.replace(parties=places[matrix.parties]))
        draws = np.stack([self._draws(name) for name in matrix.players], axis=1)
        thetas = (self._model.thetas(self._psi, each)[matrix.player] for each in draws)
        return averaged_logs(matrix, thetas, fitted.units)

    def _draws(self, player: str | None) -> Floats:
        """Draw a player's own coefficients from their posterior, or a stranger's from the prior."""
        model = self._model
        usual = self._psi[model.own], model.spread.covariance(self._psi[model.design.size :])
        mean, covariance = usual if player is None else self._known.get(player, usual)
        count = max(FORECAST_POINTS, 2 ** (2 * len(mean)).bit_length())
        return np.asarray(mean + normal_points(count, len(mean)) @ np.linalg.cholesky(covariance).T)

    def _estimates(self, model: MixedLogit, sample: ImportanceSample) -> Iterator[Estimate]:
        """Each person's coefficients, at their own mean of any covariates."""
        design, psi, own = model.design, self._psi, model.own
        matrix, (means, covariances) = design.matrix, model.refined(psi, sample)
        names = ("", *matrix.curve.names) if matrix.curve else matrix.columns
        lifts = np.zeros((*means.shape, len(psi)))
        for at, moved, usual in usual_covariates(design):
            lifts[:, names.index(moved), at] = usual * design.units[names.index(moved)]

        def means_under(population: Floats) -> Any:
            return model.weigh(population, sample).means.ravel()

        slopes = approx_fprime(psi, means_under, NUDGE)
        follow = (slopes.reshape(lifts.shape) + lifts) @ self._error_root
        self._loglik += model.weigh(psi, sample).loglik
        listed = own[own < len(design.targets)]
        layout = matrix.layout(0, listed)
        layout = layout._replace(curve=layout.curve and replace(layout.curve, covariates=()))
        for at, player in enumerate(matrix.player[design.decisions[design.cells[:-1]]]):
            name = matrix.players[player]
            self._known[name] = means[at], covariances[at]
            yield Estimate(
                layout._replace(player=name),
                design.tested[at, listed],
                (means[at] + lifts[at] @ psi)[: len(listed)],
                covariances[at] + follow[at] @ follow[at].T,
                traits={"slip": expit(means[at, -1])} if design.slips else {},
                blind=self._blind[:, listed],
            )

    def _figures(self, family: Family, psi: Floats) -> dict[Label, float]:
        """The parameters at the population's centre, their deviations and their correlations."""
        model, count = self._model, len(self._model.design.targets)
        centre = Estimate(
            model.design.layout, model.design.evidence, psi[:count], blind=self._blind
        )
        labels, values, slopes = centre.reparameterised(family)
        figures = dict(zip(labels, values, strict=True))
        listed = model.own[model.own < count]
        root = slopes[:, listed] @ model.spread.root(psi[model.design.size :])[: len(listed)]
        if centre.layout.curve:
            sigma = [label.name for label in labels].index(SIGMA)
            root[sigma] /= values[sigma]
            labels[sigma] = Label(f"log {SIGMA}")
        varied = np.flatnonzero(root.any(axis=1) & ~np.isnan(values))
        sds = np.hypot.reduce(root[varied], axis=1)
        figures |= {labels[at].sd(): sd for at, sd in zip(varied, sds, strict=True)}
        directions = root[varied] / sds[:, None]
        for later, earlier in zip(*np.tril_indices(len(varied), -1), strict=True):
            # Effects that are independent by design are left out, as are mirror images.
            if 0 < abs(correlation := directions[later] @ directions[earlier]) < 1 - 1e-12:
                figures[labels[varied[earlier]].cor(labels[varied[later]])] = correlation
        return figures


def _in_one_order(matrix: ModelMatrix) -> ModelMatrix:
    """Sort the columns, since tables may list the same payoffs in different orders."""
    order = np.argsort(matrix.parties, axis=1)
    if (order == np.arange(order.shape[1])).all():
        return matrix
    values = np.take_along_axis(matrix.values, order.repeat(matrix.sizes, axis=0), axis=1)
    return matrix.replace(values=values, parties=np.sort(matrix.parties, axis=1))


def _batches(matrix: ModelMatrix) -> list[Design]:
    """Deal the players at random into designs that have a cell for each player."""
    order = np.argsort(matrix.player, kind="stable")
    starts: Ints = np.append(np.unique(matrix.player[order], return_index=True)[1], len(order))
    players = len(starts) - 1
    count = np.ceil(max(players / _BATCH_PLAYERS, len(matrix.values) / _BATCH_OPTIONS))
    shuffled = np.random.default_rng(0).permutation(players)
    batches = np.array_split(shuffled, max(1, min(int(count), players // _FEWEST_IN_A_BATCH)))
    return [
        Design.of(matrix, order[rows_of(starts, np.sort(batch))], clusters=matrix.player)
        for batch in batches
    ]

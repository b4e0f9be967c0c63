"""The posterior of a network's effects under given spreads, by expectation propagation.

Each cell's likelihood is stood in for by a normal *site*. Given the sites, the means solve one
sparse system, and the variances come from passing messages, so the cost grows with the pairs that
met. Laplace's method would not do for gifts: one yes or no is far from normal.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from socialpref.base.arrays import Floats
from socialpref.inference.model.design import Design
from socialpref.inference.model.objective import Derivatives, Objective
from socialpref.inference.model.priors import Gaussian, MultivariateNormal, Normal
from socialpref.inference.solvers.hierarchy.network import RECEIVER, Network
from socialpref.inference.solvers.hierarchy.numerics import hermite_grid, inverses
from socialpref.inference.solvers.hierarchy.reduction import reduced
from socialpref.inference.solvers.newton import Optimum, maximise

# Along one axis, or two. With too few for a rare yes, the spread of pairs seems to grow for ever.
_POINTS = [21], [7, 5]
_KEPT = 0.02  # of a site's information, at the least
_RESIDUAL = 0.01  # of the one that a solve starts with; the next sweep takes it further


class Messages(NamedTuple):
    """The precision that each cell lends the effects of its chooser, receivers, pairs and form."""

    chooser: Floats
    receivers: Floats
    pairs: Floats
    form: Floats


class State(NamedTuple):
    """The effects' means, the sites' precisions, their gradients at those means, and messages.

    Where the sites are Laplace's, ``at`` has the cells' exact derivatives at the means.
    """

    effects: Floats
    sites: Floats
    slopes: Floats
    messages: Messages
    at: Derivatives


def _block_diagonal(blocks: Floats) -> Any:
    cells = np.arange(len(blocks) + 1)
    return sparse.bsr_array((np.ascontiguousarray(blocks), cells[:-1], cells))


def _less(information: Floats, spread: Floats) -> Floats:
    """Subtract the spread, but keep some information in every direction, or sweeps diverge."""
    if information.shape[1] == 1:
        return np.maximum(information - spread, _KEPT * information)
    ridge = 1e-9 * np.einsum("cii->c", information) + 1e-30
    roots = np.linalg.cholesky(information + ridge[:, None, None] * np.eye(information.shape[1]))
    whiten = inverses(roots)
    shares, axes = np.linalg.eigh(whiten @ spread @ whiten.mT)
    axes = roots @ axes
    return np.asarray(axes * (1 - shares).clip(_KEPT)[:, None] @ axes.mT)


@dataclass(frozen=True, eq=False)
class Propagation:
    """``priors`` are always the prior precisions of the effects of each person, dyad and cell."""

    network: Network
    prior: Normal  # on the means

    def start(self, means: Floats) -> State:
        effects = np.append(means, np.zeros(self.network.size - len(means)))
        at = self._design.at_cells(self.thetas(effects))
        (cells, _, count), sides = self._loadings.shape, self.network.sides.shape
        return State(
            effects,
            at.informations,
            at.gradients,
            Messages(*map(np.zeros, [(cells, count, count), sides, sides, (cells, 1, 1)])),
            at,
        )

    def settle(self, state: State, priors: list[Floats], sweeps: int) -> State:
        """Move to other priors. Each sweep matches the sites anew, and then follows them."""
        if self._has_partners:
            state = self._moved(state, self._step(state, priors))
        for _ in range(sweeps):
            if self._has_partners:
                state = self._matched(*self._with_messages(state, priors))
                state = self._moved(state, self._step(state, priors))
            else:
                state = self._newton(self._with_messages(state, priors)[0], priors)
        return self._with_messages(state, priors)[0]

    def thetas(self, effects: Floats) -> Floats:
        return np.asarray((self.map @ effects).reshape(self._design.slots.shape))

    def precisions(self, messages: Messages, priors: list[Floats]) -> list[Floats]:
        """Return the posterior precisions of the effects of each person, dyad and cell."""
        network, by_cell = self.network, messages.chooser.reshape(len(messages.chooser), -1)
        people = (self._by_chooser @ by_cell).reshape(priors[0].shape)
        people[:, RECEIVER, RECEIVER] += network.by_receiver(messages.receivers)
        dyads = network.by_side(messages.pairs).reshape(-1, 2, 1) * np.eye(2)
        return [people + priors[0], dyads + priors[1], messages.form + priors[2]]

    def solve(self, sites: Floats, priors: list[Floats], vector: Floats, residual: float) -> Floats:
        """Multiply a vector by the posterior covariance of all the effects."""
        blocks, size = _block_diagonal(sites), self.network.size
        of_priors = self.prior.sd**-2, *(np.einsum("uii->ui", each).ravel() for each in priors)
        diagonal = self._squared @ np.einsum("cii->ci", sites).ravel() + np.concatenate(of_priors)

        def times(x: Floats) -> Any:
            return self._transposed @ (blocks @ (self.map @ x)) + self._pull(x, priors)

        operator: Any = LinearOperator((size, size), times, dtype=float)
        jacobi = sparse.diags_array(1 / diagonal)
        return np.asarray(cg(operator, vector, rtol=residual, maxiter=500, M=jacobi)[0])

    def _step(self, state: State, priors: list[Floats]) -> Floats:
        pull = self._pull(state.effects - self._centre, priors)
        slope = self._transposed @ state.slopes.ravel() - pull
        return self.solve(state.sites, priors, slope, _RESIDUAL)

    def _moved(self, state: State, step: Floats) -> State:
        slopes = state.slopes - np.einsum("cij,cj->ci", state.sites, self.thetas(step))
        return state._replace(effects=state.effects + step, slopes=slopes)

    def _newton(self, state: State, priors: list[Floats]) -> State:
        """At a table of several, and with slips, the sites are Laplace's."""
        size = self.network.size
        precision = LinearOperator(
            (size, size), lambda x: self._pull(x.ravel(), priors), dtype=float
        )
        prior, here = (
            MultivariateNormal(self._centre, precision),
            Optimum(state.effects, state.at, np.inf),
        )
        likelihood = _Likelihood(self, priors, state.at.gradients)
        effects, at, _ = maximise(likelihood, prior, here, steps=1)
        state = state._replace(sites=state.at.informations, slopes=state.at.gradients, at=at)
        return self._moved(state, effects - state.effects)

    def _pull(self, offsets: Floats, priors: list[Floats]) -> Floats:
        """Multiply a vector by the prior's precision."""
        means, *drawn = self.network.split(offsets)
        pulls = [np.einsum("uij,uj->ui", *each).ravel() for each in zip(priors, drawn, strict=True)]
        return np.concatenate([means / self.prior.sd**2, *pulls])

    def _with_messages(self, state: State, priors: list[Floats]) -> tuple[State, Floats]:
        """Return the state with new messages, and each cell's posterior covariance."""
        seating, old, loadings = self.network.seating, state.messages, self._loadings
        people, dyads, _ = self.precisions(old, priors)
        # A cavity is what is known of an effect from everything but this cell.
        own = inverses(people[seating.chooser] - old.chooser)
        received = 1 / inverses(people)[:, RECEIVER, RECEIVER]
        paired = 1 / np.einsum("dii->di", inverses(dyads)).ravel()
        alone = [
            np.divide(1, whole - lent, out=np.zeros(lent.shape), where=seating.is_other)
            for whole, lent in (
                (received[seating.people], old.receivers),
                (paired[self.network.sides], old.pairs),
            )
        ]
        seats, sites = self._mixes[:, :, : self.network.seats], state.sites
        cavity = loadings @ own @ loadings.mT + seats * (alone[0] + alone[1])[:, None] @ seats.mT
        form = seats @ self.network.form_loadings[..., None]
        cavity += form / priors[2] @ form.mT
        seen = inverses(np.eye(sites.shape[1]) + sites @ cavity) @ sites
        on_chooser = loadings.mT @ seen @ loadings
        on_each = np.einsum("crs,crs->cs", seats, seen @ seats) * seating.is_other
        to_chooser = inverses(np.eye(own.shape[1]) - on_chooser @ own) @ on_chooser
        lent = [on_each / (1 - variance * on_each) for variance in alone]
        on_form = form.mT @ seen @ form
        lent.append(on_form / (1 - on_form / priors[2]))
        messages = Messages((to_chooser + to_chooser.mT) / 2, *lent)
        return state._replace(messages=messages), cavity - cavity @ seen @ cavity

    def _matched(self, state: State, variances: Floats) -> State:
        """Return the state whose sites give the same moments as each cell's true likelihood."""
        design, thetas = self._design, self.thetas(state.effects)
        axes = min(thetas.shape[1], 1 + self.network.has_own)
        points, weights = hermite_grid(_POINTS[axes - 1])
        roots = np.linalg.cholesky(variances[:, :axes, :axes] + 1e-10 * np.eye(axes))
        centre = design.at_cells(thetas, derivatives=False)
        total, shift, mean = np.zeros(len(thetas)), np.zeros(thetas.shape), np.zeros(thetas.shape)
        information, squares = np.zeros((2, *state.sites.shape))
        for point, weight in zip(points, weights, strict=True):
            offsets = np.zeros(thetas.shape)
            offsets[:, :axes] = np.einsum("cij,j->ci", roots, point)
            at, pulled = (
                design.at_cells(thetas + offsets),
                np.einsum("cij,cj->ci", state.sites, offsets),
            )
            by_site = np.einsum("ci,ci->c", offsets, state.slopes - pulled / 2)
            share = weight * np.exp((at.logliks - centre.logliks - by_site).clip(-50, 50))
            rest = at.gradients + pulled  # Constant, were the likelihood normal.
            total += share
            shift += share[:, None] * offsets
            mean += share[:, None] * rest
            information += share[:, None, None] * at.informations
            squares += np.einsum("ci,cj->cij", share[:, None] * rest, rest)
        shift, mean = shift / total[:, None], mean / total[:, None]
        information /= total[:, None, None]
        spread = squares / total[:, None, None] - np.einsum("ci,cj->cij", mean, mean)
        sites = _less(information, spread)
        slopes = mean + np.einsum("cij,cj->ci", sites - state.sites, shift)
        return state._replace(sites=sites, slopes=slopes)

    @cached_property
    def _has_partners(self) -> bool:
        design = self.network.design
        return self.network.seats == 2 and design.matrix.is_table and not design.slips

    @cached_property
    def _reduced(self) -> tuple[Design, Floats]:
        design = self.network.design
        cells, width = design.slots.shape
        same = np.broadcast_to(np.eye(width), (cells, width, width))
        return reduced(design) if self._has_partners else (design, same)

    @property
    def _design(self) -> Design:
        return self._reduced[0]

    @property
    def _mixes(self) -> Floats:
        return self._reduced[1]

    @cached_property
    def map(self) -> Any:
        """From the effects to each cell's mixes of coefficients."""
        mixed = _block_diagonal(self._mixes).tocsr()
        mixed.eliminate_zeros()
        return mixed @ self.network.coefficients()

    @cached_property
    def _transposed(self) -> Any:
        return self.map.T.tocsr()

    @cached_property
    def _squared(self) -> Any:
        return self._transposed.power(2)

    @cached_property
    def _centre(self) -> Floats:
        return np.append(self.prior.mean, np.zeros(self.network.size - self.network.means))

    @cached_property
    def _loadings(self) -> Floats:
        return np.asarray(self._mixes @ self.network.loadings)

    @cached_property
    def _by_chooser(self) -> Any:
        chooser = self.network.seating.chooser
        entries = np.ones(len(chooser)), (chooser, np.arange(len(chooser)))
        return sparse.csr_array(entries, (self.network.people, len(chooser)))


@dataclass(frozen=True, eq=False)
class _Likelihood(Objective):
    """The likelihood of a network's effects, whose information is too large to write out."""

    engine: Propagation
    priors: list[Floats]
    gradients: Floats  # the cells', where the step starts

    @property
    def tolerance(self) -> float:
        """The sites must follow even the shortest step, for the spreads' curvature to show it."""
        return 1e-12

    def derivatives(self, theta: Floats) -> Derivatives:
        return self.engine._design.at_cells(self.scatter(theta))

    def scatter(self, theta: Floats) -> Floats:
        return self.engine.thetas(theta)

    def gather(self, by_cell: Floats) -> Floats:
        return np.asarray(self.engine._transposed @ by_cell.ravel())

    def newton_step(self, informations: Floats, prior: Gaussian, slope: Floats) -> Floats:
        """Near a slip rate of 0 the likelihood falls exponentially in its logit, so its curvature
        is the size of its slope, which Fisher's information misses. A step would overshoot.
        """
        network = self.engine.network
        if network.design.slips:
            missed = abs(self.gradients[:, -1].sum()) + abs(slope[network.means - 1])
            informations = informations.copy()
            informations[:, -1, -1] += missed / len(informations)
        return self.engine.solve(informations, self.priors, slope, _RESIDUAL)

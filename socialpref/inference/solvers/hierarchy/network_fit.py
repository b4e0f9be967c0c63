"""The social relations model fitted to a sample of a league, and the prior that it gives."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.base.confidence import ONE_SIDED_Z_95
from socialpref.inference.model.priors import Normal
from socialpref.inference.solvers.hierarchy.league_prior import LeaguePrior, Moments
from socialpref.inference.solvers.hierarchy.network import (
    GIVER,
    OTHERS,
    OWN,
    RECEIVER,
    Network,
    pooled_design,
)
from socialpref.inference.solvers.hierarchy.propagation import Propagation
from socialpref.inference.solvers.hierarchy.spreads import (
    Posterior,
    SpreadErrors,
    refined,
    rough_spreads,
)
from socialpref.inference.solvers.newton import maximise

_EXACT = 1e-7  # a solve's residual


@dataclass(frozen=True, eq=False)
class NetworkFit:
    """The posterior of a network's effects under the likeliest spreads, and any errors of those."""

    posterior: Posterior
    errors: SpreadErrors | None = None

    @classmethod
    def of(cls, network: Network, *, with_errors: bool) -> "NetworkFit":
        """Fit a network. The errors of its spreads cost far more than a prior has use for."""
        matrix = network.design.matrix
        pooled = pooled_design(matrix)
        weak = Normal.weak(len(pooled.targets))
        prior = weak if matrix.slip is None else Normal(*map(np.append, weak, matrix.slip))
        means = maximise(pooled, prior).theta
        if not network.has_own:
            means[:2] -= means[OWN]
        if not matrix.is_table:  # A table's cell is a pair, whose form would be the pair's effect.
            network = replace(network, usual_row=(means[OWN], means[OTHERS]))
        posterior = rough_spreads(Propagation(network, prior), means)
        return cls(*refined(posterior)) if with_errors else cls(posterior)

    @property
    def network(self) -> Network:
        return self.posterior.engine.network

    @property
    def effects(self) -> Floats:
        return self.posterior.state.effects

    @cached_property
    def error_root(self) -> Floats:
        """A root of the effects' covariance that comes of doubt about the means and the spreads."""
        network, posterior, errors = self.network, self.posterior, self.errors
        by_means = np.array(
            [
                posterior.engine.solve(posterior.state.sites, posterior.priors, axis, _EXACT)
                for axis in np.eye(network.means, network.size)
            ]
        )
        root = np.linalg.solve(np.linalg.cholesky(by_means[:, : network.means]), by_means).T
        return np.asarray(np.hstack([root, errors.follow @ errors.root]) if errors else root)

    def generosity(self) -> Moments:
        """Return the posterior of each person's usual weight on others."""
        means, persons, *_ = self.network.split(self.effects)
        variances = self.posterior.covariances[0][:, GIVER, GIVER]
        return Moments(means[OTHERS] + persons[:, GIVER], variances)

    def league_prior(self, people: Ints) -> LeaguePrior:
        """Return each player's prior, given the league's numbers for the network's people.

        It is the posterior less the player's own decisions, which their fit will bring back.
        """
        network = self.network
        means, persons, *_ = network.split(self.effects)
        of_persons, of_dyads, of_forms = self.posterior.spreads
        of_receivers = self.posterior.covariances[0][:, RECEIVER, RECEIVER]
        receivers = Moments(
            np.append(persons[:, RECEIVER], 0),
            np.append(of_receivers, of_persons[RECEIVER, RECEIVER]) + of_dyads[0, 0],
        )
        to_usual, (personal, covariances) = network.usual_loadings, self._persons_cavities()
        is_personal = np.asarray(to_usual.any(axis=1))
        of_means = self.error_root[: network.means].copy()
        of_means[OWN] *= network.has_own
        shared = of_means @ of_means.T
        if slip := network.design.matrix.slip:  # In their own fits, players' rates do differ.
            shared[-1, -1] = slip[1] ** 2
        choosers, others = network.side_ends
        keys = choosers * network.people + others
        order = np.argsort(keys)
        return LeaguePrior(
            people,
            means + personal @ to_usual.T,
            to_usual @ covariances @ to_usual.T + shared,
            is_personal,
            receivers,
            Moments(*(each[order] for each in self._sides_cavities(others))),
            keys[order],
            self.posterior.share,
            form=of_forms.item() if any(network.usual_row) else 0,
            spread_margin=ONE_SIDED_Z_95 * self._pair_variance_error(),
            hides_own=not (network.has_own or network.design.matrix.constant_sum),
        )

    @cached_property
    def _gradients(self) -> tuple[Floats, ...]:
        """The likelihood's gradient in the effects, as ``Network.split`` parts them."""
        posterior = self.posterior
        return self.network.split(posterior.engine.map.T @ posterior.state.slopes.ravel())

    def _pair_variance_error(self) -> float:
        log_sd_error = self.posterior.informations[1][0, 0] ** -0.5
        return float(2 * log_sd_error * self.posterior.spreads[1][0, 0])

    def _persons_cavities(self) -> tuple[Floats, Floats]:
        """Return each person's effects as only others' decisions show them, then a stranger's."""
        network, posterior = self.network, self.posterior
        precisions = np.vstack([posterior.priors[0], np.linalg.inv(posterior.spreads[0])[None]])
        precisions[:-1, RECEIVER, RECEIVER] += network.by_receiver(
            posterior.state.messages.receivers
        )
        covariances, own_pull = np.linalg.inv(precisions), self._gradients[1].copy()
        own_pull[:, RECEIVER] = 0
        means = network.split(self.effects)[1] - np.einsum("pij,pj->pi", covariances[:-1], own_pull)
        return np.pad(means, [(0, 1), (0, 0)]), covariances

    def _sides_cavities(self, others: Ints) -> Moments:
        """Return the receiver's plus the pair's effect, without that side's own decisions."""
        network, messages = self.network, self.posterior.state.messages
        _, persons, dyads, _ = network.split(self.effects)
        of_persons, of_dyads, _ = self.posterior.covariances
        variance = sum(
            1 / (1 / posterior - network.by_side(lent))
            for posterior, lent in (
                (of_persons[others, RECEIVER, RECEIVER], messages.receivers),
                (of_dyads[:, [0, 1], [0, 1]].ravel(), messages.pairs),
            )
        )
        mean = persons[others, RECEIVER] + dyads.ravel() - variance * self._gradients[2].ravel()
        # The player's own fit judges anew whether the pair is an exception.
        return Moments(mean, variance - self.posterior.extra[1].ravel())

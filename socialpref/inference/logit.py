"""The conditional logit: which row explains taking this option over those?"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

from socialpref.base.arrays import Floats, Ints
from socialpref.base.errors import SpecError
from socialpref.base.limits import MAX_DEPTH
from socialpref.base.specs import check_range
from socialpref.inference.data.choices import Choices, View
from socialpref.inference.data.utilities import (
    LINEAR,
    Utility,
    features_of,
    find_features,
    parameters_of,
)
from socialpref.inference.estimator import Estimator
from socialpref.inference.likelihood.covariance import (
    ENOUGH_CLUSTERS,
    Errors,
    blind_direction,
    errors,
)
from socialpref.inference.likelihood.design import Design, log_probabilities
from socialpref.inference.likelihood.lookahead import alternate
from socialpref.inference.likelihood.newton import (
    SD_RANGE,
    Optimum,
    Prior,
    given_sd,
    maximise,
    typical_spreads,
    without_prior,
)
from socialpref.inference.likelihood.population import FEWEST_PLAYERS, Population
from socialpref.inference.results.fit import Fit, Parameter
from socialpref.inference.results.rows import Row, assemble, flat_parameters, normal_row

Cluster: TypeAlias = Literal["auto", "game", "player", "none"]

_MOST_TO_SPELL = 8  # weights in a direction that a warning spells out
_SEPARATED = (
    "separation: some mix of the scores is never given up by {}, "
    "so the estimate is finite only through the prior"
)


class LogitRow(NamedTuple):
    """One fitted row, before it is scaled to unit length."""

    player: int
    design: Design
    mode: Optimum
    errors: Errors
    doubts: list[str]

    def row(self) -> Row:
        design = self.design
        row = normal_row(
            self.player,
            design.targets,
            design.evidence,
            self.mode.theta,
            self.errors.covariance,
            centre=design.choices.constant_sum,
            critical=self.errors.critical,
        )
        return replace(row, doubts=self.doubts)

    def parameters(self, utility: Utility = LINEAR) -> dict[str, Parameter]:
        """The coefficients by column, or the family's parameters, with their standard errors."""
        return parameters_of(utility, self.design, self.mode.theta, self.errors.covariance)


@dataclass(kw_only=True, eq=False, repr=False)
class ConditionalLogit(Estimator):
    """Each player takes a move with odds of exp(θ · scores after it). The row is θ's direction.

    Attributes:
        prior: The standard deviation of a normal prior on each entry of θ; ``none`` for maximum
            likelihood; ``auto`` for 5 over the typical difference between a decision's options;
            ``population`` to learn it from all the players, and so shrink those seen rarely.
        pool: Fit one θ for everyone. In a game, that is a weight on ``self`` and one on ``other``.
        utility: What is weighed: the scores (``linear``), ``fehr-schmidt``, ``charness-rabin``,
            or a function from each option's columns to features.
        cluster: What errors are clustered by. ``auto`` is by game, or by player for a pooled
            table, where there are at least 20.
        depth: Plies that the players look ahead, each knowing the others' rows.
    """

    name = "logit"
    _REFITTED = (*Estimator._REFITTED, "_population")

    prior: float | Literal["auto", "none", "population"] | None = "auto"
    pool: bool = False
    utility: Utility = LINEAR
    cluster: Cluster | None = "auto"
    depth: int = 1
    view: View = "full"

    def _check_keys(self) -> None:
        super()._check_keys()
        check_range(f"{self.name}: prior", given_sd(self.prior), *SD_RANGE)
        check_range(f"{self.name}: depth", self.depth, 1, MAX_DEPTH)
        find_features(self.utility)
        if self.depth > 1 and self.utility != LINEAR:
            raise SpecError(f"{self.name}: looking ahead needs rows, so a linear utility")
        if self.pool and self.prior == "population":
            raise SpecError("logit: prior=population needs a row for each player, so not pool=true")

    def _features(self, choices: Choices) -> Choices:
        return features_of(choices, self.utility, pool=self.pool)

    def _estimate(self, choices: Choices) -> Fit:
        return alternate(choices, self.depth, self._regress)

    def _regress(self, choices: Choices) -> Fit:
        features = self._features(choices)
        rows, parameters, loglik = [], {}, 0.0
        for fitted in self._fit_rows(features, self._clusters(choices)):
            rows.append(fitted.row())
            loglik += fitted.mode.at.loglik
            if choices.is_table or features is not choices:
                parameters[features.players[fitted.player]] = fitted.parameters(self.utility)
        return assemble(
            features,
            self.spec,
            rows,
            parameters=flat_parameters(parameters),
            loglik=loglik,
            warnings=_constant_sum_warning(features) + self._population_warning(),
            details={"population": self._population.to_json()} if self._population else {},
            notes=(str(self._population),) if self._population else (),
        )

    def _log_proba(self, choices: Choices) -> Floats:
        if self._population is None:
            return super()._log_proba(choices)
        features = self._features(choices)
        return log_probabilities(features, self._population.thetas(self.result_, features))

    def _fit_rows(self, features: Choices, clusters: Ints | None) -> Iterator[LogitRow]:
        """One at a time, since a league's covariances together would fill the memory."""
        units = typical_spreads(features)
        for player, decisions in features.by_player():
            design = Design.of(features, decisions, clusters=clusters)
            prior = Prior.weak(units[design.targets], given_sd(self.prior))
            if self._population:
                prior = self._population.prior(player, design.targets)
            yield self._fit_row(player, design, prior)

    def _fit_row(self, player: int, design: Design, prior: Prior) -> LogitRow:
        prior, mode, doubts = self._solve(design, prior)
        if (direction := blind_direction(design, prior, mode)) is not None:
            doubts.append(_unidentified(design, direction))
        is_forced = self.cluster in ("game", "player")
        found = errors(design, prior, mode, 2 if is_forced else ENOUGH_CLUSTERS)
        if is_forced and found.clusters < ENOUGH_CLUSTERS:
            outcome = "rough" if found.clusters else "not clustered"
            doubts.append(f"too few {self.cluster}s to cluster by: errors for {{}} are {outcome}")
        return LogitRow(player, design, mode, found, doubts)

    def _solve(self, design: Design, prior: Prior) -> tuple[Prior, Optimum, list[str]]:
        """The prior that was used in the end, the mode under it, and any doubts."""
        doubts = []
        mode = maximise(design, prior)
        likeliest = without_prior(design, prior, mode)
        if likeliest is None:
            doubts.append(_SEPARATED)
        elif self.prior in (None, "none"):
            prior = prior.flattened()
            mode = maximise(design, prior, likeliest)
        if not mode.converged:
            doubts.append("Newton's method did not converge for {}")
        return prior, mode, doubts

    def _population_warning(self) -> list[str]:
        if self.prior != "population" or self._population:
            return []
        return [f"under {FEWEST_PLAYERS} players make no population, so none is shrunk"]

    def _clusters(self, choices: Choices) -> Ints | None:
        by = self.cluster
        if by == "auto":
            many_players = len(choices.players) >= ENOUGH_CLUSTERS
            by = "player" if self.pool and choices.is_table and many_players else "game"
        return {"game": choices.game, "player": choices.player}.get(str(by))

    @cached_property
    def _population(self) -> Population | None:
        is_wanted = self.prior == "population"
        return Population.learn(self._features(self._choices)) if is_wanted else None


def _unidentified(design: Design, direction: Floats) -> str:
    what = "some mix of weights"
    if design.size <= _MOST_TO_SPELL:
        names = ", ".join(design.choices.columns[target] for target in design.targets)
        entries = ", ".join(f"{entry:z.3g}" for entry in direction.round(6))
        what = f"the direction ({entries}) of ({names})"
    return f"for {{}}, {what} is unidentified: no decision's options differed along it"


def _constant_sum_warning(choices: Choices) -> list[str]:
    """A game declares its constant sum, but in a table it may come as a surprise."""
    if not (choices.is_table and choices.constant_sum):
        return []
    ones = ",".join("1" * len(choices.columns))
    return [
        f"the payoffs have a constant sum, so the direction ({ones}) is unidentified; "
        "weights are centred, and only their differences count"
    ]

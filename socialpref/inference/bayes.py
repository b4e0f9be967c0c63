"""An online posterior over each player's row, noise and depth."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.base.errors import InputError, SpecError, quote
from socialpref.base.limits import MAX_DEPTH
from socialpref.base.specs import check_range
from socialpref.inference.data.choices import Choices, View, option_rows
from socialpref.inference.data.utilities import (
    LINEAR,
    Utility,
    features_of,
    find_features,
    parameters_of,
)
from socialpref.inference.estimator import Estimator
from socialpref.inference.likelihood.design import Design, log_probabilities
from socialpref.inference.posteriors.drift import Drift
from socialpref.inference.posteriors.learner import Learner, Persona
from socialpref.inference.posteriors.posterior import Assumptions, Posterior
from socialpref.inference.posteriors.row_prior import SELFISH_SD, RowPrior
from socialpref.inference.results.fit import Fit, Parameter, PlayerModels
from socialpref.inference.results.fit_file import load_fit
from socialpref.inference.results.rows import Row, assemble, central_direction, flat_parameters
from socialpref.orientation import unit

_DRAWS_FOR_A_ROW = 256
_DRAWS_FOR_A_FORECAST = 64
_MOSTLY_SLIPS = 0.6


@dataclass(kw_only=True, eq=False, repr=False)
class Bayes(Estimator):
    """A player slips to a random move at some rate, and otherwise chooses as in the logit.

    Attributes:
        prior: ``uniform`` over directions; ``selfish``, or a standard deviation, for rows near the
            selfish one; or an earlier fit, or its file.
        pool: Learn one row for everyone, as the logit does.
        utility: What is weighed, as in the logit.
        depth: Plies that the players look ahead. ``auto`` weighs 1 against 2 for each.
        drift: ``auto`` finds where each row changed, and reports the latest rows.
        seed: For the particles.
    """

    name = "bayes"

    prior: Literal["uniform", "none", "selfish"] | float | str | Fit = "uniform"
    pool: bool = False
    utility: Utility = LINEAR
    depth: int | Literal["auto"] = "auto"
    drift: Literal["auto", "none"] | None = "none"
    view: View = "full"
    seed: int = 0

    def partial_fit(self, data: Any, y: None = None) -> Self:
        super().partial_fit(data)
        new, earlier = self._parts[-1], self._row_prior.earlier
        if earlier is not None and earlier.scoring != new.scoring:
            self._parts.pop()
            raise InputError(
                f"the prior was fitted under {quote(earlier.scoring)}, "
                f"so its weights do not apply to {quote(new.scoring)}"
            )
        self._unlearned.append(self._features(new))
        return self

    def rows(self, players: Sequence[str]) -> Floats:
        """The centre of each posterior. Under a uniform prior, a stranger is taken for selfish."""
        if not self._weighs_players:
            return super().rows(players)
        rows, rng = np.eye(len(players)), np.random.default_rng(0)
        for seat, name in enumerate(players):
            posterior = self._latest(name)
            if posterior is not None and posterior.seen:
                thetas = posterior.draw_over(players, _DRAWS_FOR_A_ROW, rng)[0]
                rows[seat] = central_direction(unit(thetas))
            elif self._row_prior.earlier is not None:
                rows[seat] = self._row_prior.earlier.rows(players)[seat]
        return rows

    def sample(self, players: Sequence[str], count: int, rng: np.random.Generator) -> PlayerModels:
        if not self._weighs_players:
            return super().sample(players, count, rng)
        drawn = [
            self._belief(name, players, rng).draw_over(players, count, rng) for name in players
        ]
        thetas, slips, depths = (np.stack(part, axis=1) for part in zip(*drawn, strict=True))
        precision = np.linalg.norm(thetas, axis=2) / (self._learned.unit if self._parts else 1)
        return PlayerModels(unit(thetas), precision, slips, depths)

    def _check_keys(self) -> None:
        super()._check_keys()
        check_range("bayes: depth", None if self.depth == "auto" else self.depth, 1, MAX_DEPTH)
        check_range("bayes: seed", self.seed, 0)
        find_features(self.utility)
        if self.depth not in ("auto", 1) and not self._weighs_players:
            raise SpecError("bayes: looking ahead goes with neither pool nor utility")
        self._row_prior  # noqa: B018 (a bad file is refused before any work)

    def _features(self, choices: Choices) -> Choices:
        return features_of(choices, self.utility, pool=self.pool)

    def _estimate(self, choices: Choices) -> Fit:
        features = self._features(choices)
        rows = list(self._rows(features))
        more = self._drift.report(features) if self.drift == "auto" else {}
        if choices.is_table or not self._weighs_players:
            more["parameters"] = flat_parameters(dict(self._parameters(features)))
            more["loglik"] = float(self._predictive(features)[features.taken].sum())
        return assemble(features, self.spec, rows, **more)

    def _parameters(self, features: Choices) -> Iterator[tuple[str, dict[str, Parameter]]]:
        for player, decisions in features.by_player():
            name, design = features.players[player], Design.of(features, decisions)
            posterior = self._latest(name)
            assert posterior is not None
            moments = posterior.moments(self._learned.units_of(posterior))
            targets = np.array([features.columns.index(party) for party in posterior.parties])
            design = replace(design, targets=targets, slots=np.argsort(targets)[design.slots])
            yield name, parameters_of(self.utility, design, *moments)

    def _rows(self, choices: Choices) -> Iterator[Row]:
        columns = {name: index for index, name in enumerate(choices.columns)}
        for player, name in enumerate(choices.players):
            if (posterior := self._latest(name)) is not None:
                targets = np.array([columns[party] for party in posterior.parties])
                row = posterior.row(player, targets, self._learned.units_of(posterior))
                if row.traits["slip"] > _MOSTLY_SLIPS:
                    row = replace(row, doubts=["no row explains most moves of {}"])
                yield row

    def _log_proba(self, choices: Choices) -> Floats:
        self.result_  # noqa: B018 (raises if nothing was fitted)
        return self._predictive(self._features(choices))

    def _predictive(self, features: Choices) -> Floats:
        """The mean over draws from the posterior, so that doubt softens the forecast."""
        rng, count = np.random.default_rng(0), _DRAWS_FOR_A_FORECAST
        forecast = np.empty(len(features.values))
        for player, decisions in features.by_player():
            own = features[decisions]
            met, slots = np.unique(own.parties, return_inverse=True)
            names = [features.columns[party] for party in met]
            posterior = self._belief(features.players[player], names, rng)
            thetas, slips, _ = posterior.draw_over(names, count, rng)
            thetas /= [self._learned.units.get(name, self._learned.unit) for name in names]
            total = np.zeros(len(own.values))
            for theta, slip in zip(thetas, slips, strict=True):
                total += np.exp(log_probabilities(own, theta[slots], np.full(len(own), slip)))
            forecast[option_rows(features, decisions)] = np.log(total / count)
        return forecast

    def _latest(self, name: str) -> Posterior | None:
        if not self._parts:
            return None
        posteriors = self._learned.posteriors
        return posteriors.get(self._drift.latest(name) if self.drift == "auto" else Persona(name))

    def _belief(self, name: str, players: Sequence[str], rng: np.random.Generator) -> Posterior:
        posterior = self._latest(name)
        if posterior is None:
            posterior = Posterior(name, self._assumptions(rng))
            posterior.meet(players, name)
        return posterior

    def _assumptions(self, rng: np.random.Generator) -> Assumptions:
        can_look, centred = self._weighs_players, False
        if self._parts:
            first = self._parts[0]
            can_look &= not first.is_table and first.view == "full"
            can_look &= first.columns == first.players
            centred = first.constant_sum and self.utility == LINEAR
        depths = ((1, 2) if can_look else (1,)) if self.depth == "auto" else (int(self.depth),)
        return Assumptions(self._row_prior, depths, centred, rng)

    @property
    def _weighs_players(self) -> bool:
        return not self.pool and self.utility == LINEAR

    @property
    def _learned(self) -> Learner:
        """The learner, once it has caught up."""
        new, self._unlearned[:] = list(self._unlearned), []
        if self.drift == "auto":
            if new:
                self._drift.learn(self._features(self._choices))
            return self._drift.learner
        if new:
            self._learner.learn(Choices.concatenate(new))
        return self._learner

    @cached_property
    def _drift(self) -> Drift:
        return Drift(self._assumptions(np.random.default_rng(self.seed)))

    @cached_property
    def _learner(self) -> Learner:
        return Learner(self._assumptions(np.random.default_rng(self.seed)))

    @cached_property
    def _unlearned(self) -> list[Choices]:
        return []

    @cached_property
    def _row_prior(self) -> RowPrior:
        prior = self.prior
        if prior in ("uniform", "none", None):
            return RowPrior()
        if prior == "selfish" or isinstance(prior, int | float):
            sd = SELFISH_SD if prior == "selfish" else float(prior)
            check_range("bayes: prior", sd, 0.001)
            return RowPrior(selfish_sd=sd)
        if isinstance(prior, Fit):
            return RowPrior(earlier=prior)
        try:
            return RowPrior(earlier=load_fit(prior))
        except (InputError, TypeError) as error:
            expected = "uniform, selfish, a number, a fit or its file"
            raise SpecError(f"bayes: prior must be {expected}: {error}") from None

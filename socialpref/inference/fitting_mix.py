"""A fit in progress whose scores are a mix of the game's measures, learned from the same moves."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.base.errors import InputError, SpecError
from socialpref.base.parallel import one_thread
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.measures import measures_of, scored_by
from socialpref.inference.data.options import measured
from socialpref.inference.fitting import Fitting, by_parent
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.mixes import MixBasis
from socialpref.inference.results.assembly import amended
from socialpref.inference.results.figures import PlayerModels
from socialpref.inference.results.fit import Fit
from socialpref.inference.results.mix import why_default, widened, with_mix
from socialpref.inference.solvers.mix import LearnedMix, learn_mix

Mix: TypeAlias = Literal["default", "learn"]

_LOG_ODDS_TO_LEAVE_THE_DEFAULT = 3.0


def fitting_for(mix: Mix) -> type[Fitting]:
    return MixFitting if mix == "learn" else Fitting


@dataclass(eq=False)
class MixFitting(Fitting):
    """``parts`` are as the game scores them. All that reads ``choices`` sees the learned mix."""

    learns_mix: bool = True

    def __post_init__(self) -> None:
        if self.depth > 1:
            raise SpecError("mix=learn is for players who look one ply ahead, so not with depth")
        super().__post_init__()

    def add(self, choices: Choices) -> None:
        if choices.is_table or choices.columns != choices.players:
            raise InputError("mix=learn needs a game's measures, so logs and not a choice table")
        super().add(measured(choices))
        for stale in ("matrix", "choices", "_learned"):
            vars(self).pop(stale, None)

    @cached_property
    def choices(self) -> Choices:
        rescored = self.scored(self._logged)
        self.solver = self.solver.restarted()
        self.solver.observe(rescored)
        return rescored

    def scored(self, choices: Choices) -> Choices:
        """At unit length, as the mix is reported, so that a saved precision goes with it."""
        basis, learned = self._learned
        mix = (
            basis.mixes @ learned.weights if learned and self._leaves_default else basis.mixes[:, 0]
        )
        return scored_by(measured(choices), basis.names, mix / np.linalg.norm(mix))

    def rows(self, players: Sequence[str]) -> Floats:
        return self.estimate.rows(players) if self.parts else super().rows(players)

    def sample(self, players: Sequence[str], count: int, rng: np.random.Generator) -> PlayerModels:
        if self.parts:
            return self.estimate.sample(players, count, rng)
        return super().sample(players, count, rng)

    def forecast(self, choices: Choices) -> tuple[Floats, Floats]:
        rescored = self.scored(finer := measured(choices))
        by_option, by_decision = super().forecast(rescored)
        parents = (
            finer.context.parents(finer.starts) if finer.context else np.arange(len(by_option))
        )
        return by_parent(by_option, rescored, parents, choices), by_decision

    @cached_property
    def estimate(self) -> Fit:
        with one_thread():
            (basis, learned), fit = self._learned, self._solve(self.matrix)
        if learned is None or not self._leaves_default:
            kept = with_mix(fit, basis, np.eye(basis.size)[0], None)
            return amended(kept, why_default(basis, learned and learned.covariance, fit.decisions))
        covariance = learned.tangents @ learned.covariance @ learned.tangents.T
        stuck = [] if learned.converged else ["Newton's method did not converge on a mix"]
        fit = with_mix(
            widened(fit, learned.drifts, learned.covariance), basis, learned.weights, covariance
        )
        return amended(fit, {"warnings": stuck})

    @property
    def _logged(self) -> Choices:
        self.parts[:] = [Choices.concatenate(self.parts)]
        return self.parts[0]

    @cached_property
    def _learned(self) -> tuple[MixBasis, LearnedMix | None]:
        logged = self._logged
        names, after, _, default_mix = measures_of(logged)
        basis = MixBasis.of(names, after, default_mix, (logged.context or logged).starts)
        if basis.size == 1:
            return basis, None
        model = replace(self.model, slip=self.model.slip or "auto")

        def matrix_under(weights: Floats) -> ModelMatrix:
            return model.matrix(scored_by(logged, names, basis.mixes @ weights))

        with one_thread():
            return basis, learn_mix(matrix_under, basis.size)

    @property
    def _leaves_default(self) -> bool:
        learned = self._learned[1]
        return learned is not None and learned.log_odds > _LOG_ODDS_TO_LEAVE_THE_DEFAULT

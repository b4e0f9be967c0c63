"""All that ``bayes`` believes of one player: a posterior for each depth, and odds between them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.inference.likelihood.menus import Menus
from socialpref.inference.posteriors.cloud import PARTICLES, Cloud
from socialpref.inference.posteriors.laplace import Laplace
from socialpref.inference.posteriors.row_prior import RowPrior
from socialpref.inference.results.rows import Covariance, Row, normal_row, sampled_row

MOST_FOR_PARTICLES = 10  # parties

_DECISIVE = 12.0  # log odds at which the other depth is no longer followed
_LONGEST_TRIAL = 512  # decisions, after which the least depth that is still possible is kept
_STILL_POSSIBLE = 0.01


@dataclass(frozen=True)
class Assumptions:
    """What the posteriors of all players share."""

    prior: RowPrior
    depths: tuple[int, ...]
    centred: bool
    rng: np.random.Generator


class Posterior:
    """θ has an entry for each party that the player met, in units of a typical difference.

    Attributes:
        parties: The entry of each, by name.
        by_depth: A posterior for each depth that is still in question.
        shares: The probability of each of those depths.
        seen: How many decisions it has learned from.
    """

    def __init__(self, name: str, assumptions: Assumptions) -> None:
        self.name, self._assumptions = name, assumptions
        self.parties: dict[str, int] = {}
        self.by_depth: dict[int, Cloud | Laplace] = {}
        self.shares = dict.fromkeys(assumptions.depths, 1 / len(assumptions.depths))
        self.seen = 0

    def meet(self, parties: Sequence[str], own: str | None) -> Ints:
        """The entry of each party. A newcomer changes the prior, so learning starts over."""
        before = len(self.parties)
        slots = np.array([self.parties.setdefault(name, len(self.parties)) for name in parties])
        if len(self.parties) > before:
            names = list(self.parties)
            place = names.index(own) if own in self.parties else -1
            self._leaning = self._assumptions.prior.leaning(self.name, names, place)
            for depth in self.shares:
                fresh = Laplace(self._leaning) if self.is_crowded else self.new_cloud()
                if self.seen:
                    fresh.extend(self.by_depth[depth].menus)
                self.by_depth[depth] = fresh
        return slots

    @property
    def is_crowded(self) -> bool:
        return len(self.parties) > MOST_FOR_PARTICLES

    @property
    def menus(self) -> Menus:
        """The decisions seen, valued at the likeliest depth."""
        return self.by_depth[self._likeliest_depth].menus

    def new_cloud(self) -> Cloud:
        """The prior over the parties met so far."""
        return Cloud(self._leaning, centred=self._assumptions.centred, rng=self._assumptions.rng)

    def weigh_depths(self) -> None:
        """Call when every depth has learned from the same moves."""
        if len(self.shares) > 1:
            logs = np.array([self.by_depth[depth].log_evidence for depth in self.shares])
            odds = np.exp(logs - logs.max())
            self.shares = dict(zip(self.shares, (odds / odds.sum()).tolist(), strict=True))

    def settle_depth(self) -> None:
        """Stop paying for a depth that has lost."""
        if min(self.shares.values()) < np.exp(-_DECISIVE) or self.seen >= _LONGEST_TRIAL:
            depth = min(depth for depth, share in self.shares.items() if share > _STILL_POSSIBLE)
            self.shares, self.by_depth = {depth: 1.0}, {depth: self.by_depth[depth]}

    def draw(self, count: int, rng: np.random.Generator) -> tuple[Floats, Floats, Ints]:
        """Draws of θ ``(count, parties)``, the slip rate and the depth."""
        bounds = (np.cumsum([0, *self.shares.values()]) * count + rng.random()).astype(np.int64)
        bounds[-1] = count
        counts = np.diff(np.minimum(bounds, count))
        drawn = [
            self.by_depth[depth].draw(some, rng)
            for depth, some in zip(self.shares, counts, strict=True)
        ]
        order = rng.permutation(count)
        thetas, slips = (np.concatenate(part)[order] for part in zip(*drawn, strict=True))
        return thetas, slips, np.repeat(list(self.shares), counts)[order]

    def draw_over(
        self, parties: Sequence[str], count: int, rng: np.random.Generator
    ) -> tuple[Floats, Floats, Ints]:
        """As :meth:`draw`, over any parties. A stranger's weight is drawn as large as the rest."""
        thetas, slips, depths = self.draw(count, rng)
        slots = np.array([self.parties.get(name, -1) for name in parties])
        picked = thetas[:, slots]
        if strangers := int(np.sum(slots < 0)):
            typical = np.sqrt(np.mean(thetas**2, axis=1, keepdims=True))
            picked[:, slots < 0] = typical * rng.standard_normal((count, strangers))
        return picked, slips, depths

    def moments(self, units: Floats) -> tuple[Floats, Covariance]:
        """The mean and covariance of θ in the scores' own units."""
        likeliest = self.by_depth[self._likeliest_depth]
        if isinstance(likeliest, Laplace):
            return likeliest.mode.theta / units, _Rescaled(likeliest.mode.covariance, units)
        thetas = self.draw(PARTICLES, np.random.default_rng(0))[0] / units
        return thetas.mean(axis=0), np.atleast_2d(np.cov(thetas.T))

    def row(self, player: int, targets: Ints, units: Floats) -> Row:
        """The summary, given each party's index in the fit and typical difference."""
        likeliest, centred = self.by_depth[self._likeliest_depth], self._assumptions.centred
        evidence = self.menus.evidence(len(targets)) if self.seen else 0 * targets
        if isinstance(likeliest, Laplace):
            row = normal_row(player, targets, evidence, *self.moments(units), centre=centred)
            slip = likeliest.mode.slip
        else:
            thetas, slips, _ = self.draw(2 * PARTICLES, np.random.default_rng(0))
            row = sampled_row(player, targets, evidence, thetas / units, centre=centred)
            slip = float(np.median(slips))
        depth = sum(depth * share for depth, share in self.shares.items())
        return replace(row, traits={**row.traits, "slip": slip, "depth": depth})

    @property
    def _likeliest_depth(self) -> int:
        return max(self.shares, key=self.shares.__getitem__)


@dataclass(frozen=True)
class _Rescaled:
    """The covariance of θ / units."""

    covariance: Covariance
    units: Floats

    def diagonal(self) -> Floats:
        variances: Floats = self.covariance.diagonal() / self.units**2
        return variances

    def __matmul__(self, vector: Floats) -> Floats:
        product: Floats = self.covariance @ (vector / self.units) / self.units
        return product

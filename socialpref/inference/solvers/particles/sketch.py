"""What a league keeps of each posterior, whose particles and moves would fill the memory."""

from collections.abc import Container, Sequence
from itertools import compress
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from socialpref.base.arrays import Floats, Ints
from socialpref.inference.model.particle_kernels import Singles
from socialpref.inference.solvers.particles.laplace import Laplace
from socialpref.inference.solvers.particles.posterior import Posterior, weights_on
from socialpref.orientation import unit

_DRAWS = 256
_DRAWS_FOR_A_SHIFT = 64


class Sketch(NamedTuple):
    """Enough of a posterior to draw from: some of its particles, or its mode and errors.

    Attributes:
        parties: In alphabetical order, since their numbers may change between runs.
        thetas: The particles or the mode: ``(K, parties)``.
        errors: The standard errors around a mode, or zeros: ``(parties,)``.
        slips, depths: For each of ``thetas``: ``(K,)``.
        seen: How many decisions it was learned from.
    """

    parties: tuple[str, ...]
    thetas: Singles
    errors: Singles
    slips: Singles
    depths: NDArray[np.int8]
    seen: int

    @classmethod
    def of(cls, posterior: Posterior, rng: np.random.Generator) -> Self:
        if isinstance(likeliest := posterior.by_depth[posterior.likeliest_depth], Laplace):
            thetas, slips = likeliest.mode.theta[None], np.array([likeliest.mode.slip])
            errors = np.sqrt(likeliest.covariance.diagonal())
            depths = np.array([posterior.likeliest_depth])
        else:
            thetas, slips, depths = posterior.draw(_DRAWS, rng)
            errors = np.zeros(len(posterior.parties))
        parties = (*sorted(posterior.parties),)
        order = [posterior.parties[name] for name in parties]
        return cls(
            parties,
            thetas[:, order].astype(np.float32),
            errors[order].astype(np.float32),
            slips.astype(np.float32),
            depths.astype(np.int8),
            posterior.seen,
        )

    def among(self, parties: Container[str]) -> Self:
        """Drop the weights on anyone else."""
        kept = [name in parties for name in self.parties]
        names = (*compress(self.parties, kept),)
        return self._replace(parties=names, thetas=self.thetas[:, kept], errors=self.errors[kept])

    def draw_over(
        self, parties: Sequence[str], count: int, rng: np.random.Generator
    ) -> tuple[Floats, Floats, Ints]:
        """As ``Posterior.draw_over``."""
        picked = np.resize(rng.permutation(len(self.thetas)), count)
        thetas = self.thetas[picked] + self.errors * rng.standard_normal((count, len(self.errors)))
        entries = {name: entry for entry, name in enumerate(self.parties)}
        slips, depths = self.slips[picked].astype(np.float64), self.depths[picked].astype(np.int64)
        return weights_on(parties, thetas, entries, rng), slips, depths

    def shift_from(self, earlier: "Sketch") -> float:
        """Return the squared shift of the row's mean, as a share of its variance."""
        then, now = (
            unit(each.draw_over(self.parties, _DRAWS_FOR_A_SHIFT, np.random.default_rng(0))[0])
            for each in (earlier, self)
        )
        spread = then.var(axis=0).sum() + now.var(axis=0).sum() + 1e-12
        return float(np.sum((then.mean(axis=0) - now.mean(axis=0)) ** 2) / spread)

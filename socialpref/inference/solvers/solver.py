"""What every solver does."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.inference.data.choices import Choices
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.priors import Prior
from socialpref.inference.model.utilities import Family
from socialpref.inference.results.estimates import Estimate
from socialpref.inference.results.figures import PlayerModels


class Solver(ABC):
    """One is made for each fit, so it may keep what it has worked out."""

    fits_curves: ClassVar[bool] = False

    @abstractmethod
    def solve(self, matrix: ModelMatrix, prior: Prior) -> Iterable[Estimate]:
        """An estimate for each player who moved, from all the data so far."""

    def observe(self, choices: Choices) -> None:  # noqa: B027 (only an online solver has a use for it)
        """Note a new batch of data, or refuse it."""

    def restarted(self) -> "Solver":
        """One that has observed nothing."""
        return self

    def report(self, family: Family) -> dict[str, Any]:
        """After :meth:`solve`: further fields of the ``Fit``."""
        return {}

    def log_proba(self, matrix: ModelMatrix) -> Floats | None:
        """Each option's forecast, where the solver has a better one than the fitted rows give."""
        return None

    def rows(self, players: Sequence[str]) -> Floats | None:
        """As ``Estimator.rows``, where the solver can give them without a whole fit."""
        return None

    def sample(
        self, players: Sequence[str], count: int, rng: np.random.Generator
    ) -> PlayerModels | None:
        """As ``Estimator.sample``, where the solver has a posterior to draw from."""
        return None

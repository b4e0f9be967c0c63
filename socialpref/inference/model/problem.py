"""What a solver is given: some decisions, and a model of them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from socialpref.inference.data.choices import Choices
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.model import Model

Rescore: TypeAlias = Callable[[Choices], Choices]


@dataclass(frozen=True, eq=False)
class Problem:
    """Decisions and their model. A stage may replace either before a solver sees them.

    Attributes:
        rescore: If the scores of ``choices`` are not the game's own, this gives other decisions
            the same kind of scores. It makes an option of each of their variants.
    """

    choices: Choices
    model: Model
    rescore: Rescore | None = None

    @cached_property
    def matrix(self) -> ModelMatrix:
        return self.model.matrix(self.choices)

    def scored(self, choices: Choices) -> Choices:
        """Return other decisions with their options scored as these are."""
        return self.rescore(choices) if self.rescore else choices

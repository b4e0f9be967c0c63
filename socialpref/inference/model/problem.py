"""What a solver is given: some decisions, and a model of them."""

from dataclasses import dataclass, field
from functools import cached_property

from socialpref.inference.data.choices import Choices
from socialpref.inference.data.memory import Memory
from socialpref.inference.data.shards import InMemory, Rescore, Shards
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.model import Model
from socialpref.inference.model.sharded import ShardedMatrix


@dataclass(frozen=True, eq=False)
class Problem:
    """Decisions and their model. A stage may replace either before a solver sees them.

    ``sharded`` takes bounded memory. ``choices`` and ``matrix`` hold all the decisions at once.

    Attributes:
        rescore: If the scores of the data are not the game's own, this gives other decisions the
            same kind of scores. It makes an option of each of their variants.
        memory: What was worked out before the latest of the data came.
    """

    data: Shards
    model: Model
    rescore: Rescore | None = None
    memory: Memory = field(default_factory=Memory)

    @classmethod
    def of(cls, choices: Choices, model: Model, rescore: Rescore | None = None) -> "Problem":
        return cls(InMemory(choices), model, rescore)

    @cached_property
    def sharded(self) -> ShardedMatrix:
        return ShardedMatrix(self.data, self.model, self.memory)

    @cached_property
    def choices(self) -> Choices:
        return self.data.whole()

    @cached_property
    def matrix(self) -> ModelMatrix:
        whole = self.sharded.whole
        return self.model.matrix(self.choices) if whole is None else whole

    def scored(self, choices: Choices) -> Choices:
        """Return other decisions with their options scored as these are."""
        return self.rescore(choices) if self.rescore else choices

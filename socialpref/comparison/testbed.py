"""What estimators can be compared on: a user's data, a simulation or an audit of claims."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

from socialpref.comparison.baselines import Selfish, Uniform
from socialpref.comparison.trial import Outcome
from socialpref.inference import Estimator
from socialpref.logs import Skipped

Task: TypeAlias = Callable[[], dict[int, Outcome]]
"""Work that any process can do. It returns outcomes by the index of the estimator."""

ESTIMATORS_FOR_LOGS = ("delta", "delta:window=all", "ridge", "pairwise", "logit", "bayes")


class Testbed(ABC):
    """A source of trials. It says what the tasks are, and ``compare`` runs and tallies them."""

    @property
    @abstractmethod
    def description(self) -> str:
        """What the estimators are compared on, as a sentence."""

    @property
    @abstractmethod
    def games(self) -> int:
        """The number of games in all, held-out ones included."""

    @property
    @abstractmethod
    def default_estimators(self) -> Sequence[str]:
        """The specs to compare if the user names none."""

    @property
    def baselines(self) -> Sequence[Estimator]:
        """The guesses that are tried beside the estimators."""
        return Uniform(), Selfish()

    @property
    def other_sources(self) -> Sequence[str]:
        """The names of whatever else the tasks judge. Their indices follow the estimators'."""
        return ()

    @property
    def skipped(self) -> tuple[Skipped, ...]:
        """The records that were left out."""
        return ()

    @property
    def shares_each_fit(self) -> bool:
        """Whether the workers share each fit, since the tasks are too large to send to them."""
        return False

    @abstractmethod
    def notes(self) -> Iterator[str]:
        """Sentences on how to read the figures."""

    @abstractmethod
    def count_tasks(self, estimators: Sequence[Estimator]) -> int:
        """How many tasks :meth:`tasks` will yield."""

    @abstractmethod
    def tasks(self, estimators: Sequence[Estimator]) -> Iterator[Task]:
        """Yield tasks that together try each estimator in every trial, in the same order."""

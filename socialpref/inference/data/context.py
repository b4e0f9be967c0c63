"""What a game says about its decisions besides the scores: its controls and its measures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from socialpref.base.arrays import Ints
from socialpref.inference.data.ragged import chained, rows_of, starts_of
from socialpref.inference.data.storage import narrowest, padded


class Measures(NamedTuple):
    """All K of a game's measures, of each of m parties, around the moves of D decisions.

    Attributes:
        after: ``(rows, K, m)``, with a row for each move, variant or option.
        before: ``(D, K, m)``.
        default_mix: Each one's weight in the game's scores, if those are such a sum: ``(K,)``.
    """

    names: tuple[str, ...]
    after: NDArray[Any]
    before: NDArray[Any]
    default_mix: tuple[float, ...] | None

    @staticmethod
    def concatenate(parts: Sequence["Measures"], width: int) -> "Measures":
        """Only the measures that all the games have are kept."""
        names = tuple(name for name in parts[0].names if all(name in part.names for part in parts))
        after, before = [], []
        for part in parts:
            kept = [*map(part.names.index, names)]
            after.append(padded(part.after[:, kept], width))
            before.append(padded(part.before[:, kept], width))
        is_alike = len({(part.names, part.default_mix) for part in parts}) == 1
        default_mix = parts[0].default_mix if is_alike else None
        return Measures(names, np.concatenate(after), np.concatenate(before), default_mix)

    def picked(self, after: Any, before: Any) -> "Measures":
        """Index ``after`` and ``before``, each by its own index."""
        return self._replace(after=self.after[after], before=self.before[before])


@dataclass(frozen=True, eq=False)
class Context:
    """Moves with the same scores are one option, but may differ in their controls. So the options
    of D decisions have W *variants* in all. To keep a long log small, they are of any type that
    holds them: single precision, or a small integer.

    Attributes:
        starts: Where each decision's variants start, and where the last's end: ``(D + 1,)``.
        options: Each variant's option, counted from its decision's first: ``(W,)``.
        counts: How many moves each variant stands for: ``(W,)``.
        chosen: The variant taken, counted from the decision's first: ``(D,)``.
        controls: By name, each ``(W,)``.
        measures: By name, how each column's party stood before the move: each ``(D, m)``.
        outcomes: Every measure after each variant. ``measured`` adds it where it is missing.
    """

    starts: Ints
    options: NDArray[Any]
    counts: NDArray[Any]
    chosen: Ints
    controls: Mapping[str, NDArray[Any]]
    measures: Mapping[str, NDArray[Any]]
    outcomes: Measures | None = None

    def __getitem__(self, decisions: Ints) -> "Context":
        variants = rows_of(self.starts, decisions)
        return Context(
            starts_of(self.starts[1:][decisions] - self.starts[:-1][decisions]),
            self.options[variants],
            self.counts[variants],
            self.chosen[decisions],
            {name: column[variants] for name, column in self.controls.items()},
            {name: each[decisions] for name, each in self.measures.items()},
            self.outcomes and self.outcomes.picked(variants, decisions),
        )

    def in_narrow_types(self) -> "Context":
        return replace(
            self,
            options=narrowest(self.options),
            counts=narrowest(self.counts),
            controls={name: narrowest(each) for name, each in self.controls.items()},
            measures={name: narrowest(each) for name, each in self.measures.items()},
        )

    def of_seats(self, seats: slice) -> "Context":
        return replace(
            self,
            measures={name: each[:, seats] for name, each in self.measures.items()},
            outcomes=self.outcomes and self.outcomes.picked((..., seats), (..., seats)),
        )

    @staticmethod
    def concatenate(parts: Sequence["Context"], width: int) -> "Context":
        """What one game declares and another does not is 0 there."""

        def measure(part: Context, name: str) -> Any:
            known = part.measures.get(name, np.zeros((len(part.chosen), 0), np.float32))
            return padded(known, width)

        controls = dict.fromkeys(name for part in parts for name in part.controls)
        measures = dict.fromkeys(name for part in parts for name in part.measures)
        outcomes = [part.outcomes for part in parts if part.outcomes]
        return Context(
            chained(part.starts for part in parts),
            np.concatenate([part.options for part in parts]),
            np.concatenate([part.counts for part in parts]),
            np.concatenate([part.chosen for part in parts]),
            {
                name: np.concatenate([part.controls.get(name, 0 * part.counts) for part in parts])
                for name in controls
            },
            {name: np.concatenate([measure(part, name) for part in parts]) for name in measures},
            Measures.concatenate(outcomes, width) if len(outcomes) == len(parts) else None,
        )

    def parents(self, option_starts: Ints) -> Ints:
        """Each variant's row among all the options."""
        return np.asarray(option_starts[:-1].repeat(np.diff(self.starts)) + self.options)

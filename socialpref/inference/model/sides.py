"""The model of sides: each game has a split of its own, and all share one way of playing.

    utility = own · (my measures) + others · (everyone else's) + partners · (my side's) + habits

Each of the first three is a weight for every mix of a basis. Only ``partners`` depends on the
split, and no column knows where anyone sits.
"""

import copy
import itertools
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import TypeAlias

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.base.errors import InputError, SpecError, quote
from socialpref.base.limits import MAX_SEATS
from socialpref.inference.data.ragged import rows_of
from socialpref.inference.data.seats import Seats
from socialpref.inference.model.design import Design
from socialpref.inference.model.likelihood import log_probabilities
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.objective import Derivatives

Split: TypeAlias = tuple[tuple[int, ...], ...]

MOST_SPLITS = 500
MOST_WEIGHINGS = 50_000_000  # splits times options

_NUMBERS_PER_BATCH = 4_000_000


def parse_sizes(text: str) -> tuple[int, ...]:
    """From the key ``sizes``, such as ``1+3``; smallest first."""
    parts = [part.strip() for part in text.strip().strip("()").split("+")]
    are_numbers = all(part.isdecimal() and len(part) < 4 for part in parts)
    sizes = tuple(sorted(map(int, parts))) if are_numbers else ()
    if len(sizes) < 2 or sizes[0] < 1 or sizes[-1] < 2 or sum(sizes) > MAX_SEATS:
        raise SpecError(
            f"sides: sizes must be those of two or more sides, as in 2+2 or 1+3, with some "
            f"partners and at most {MAX_SEATS} players in all; not {quote(text)}"
        )
    alike = math.prod(map(math.factorial, (*sizes, *Counter(sizes).values())))
    if (count := math.factorial(sum(sizes)) // alike) > MOST_SPLITS:
        raise SpecError(f"sides: {text} has {count:,} splits, and the limit is {MOST_SPLITS}")
    return sizes


def check_size(sizes: tuple[int, ...], options: int) -> None:
    if (splits := len(splits_into(sizes))) * options > MOST_WEIGHINGS:
        raise InputError(
            f"sides: {splits} splits times {options:,} options is past the limit of "
            f"{MOST_WEIGHINGS:,}; fit some of the games, and read the rest with sides:prior=FILE"
        )


@cache
def splits_into(sizes: tuple[int, ...]) -> tuple[Split, ...]:
    """Every way to part the seats into sides of these sizes, ordered by their first seats."""

    def parted(seats: tuple[int, ...], left: Counter[int]) -> Iterator[Split]:
        if not seats:
            yield ()
        for size in sorted(left):
            for partners in itertools.combinations(seats[1:], size - 1):
                rest = tuple(seat for seat in seats[1:] if seat not in partners)
                for split in parted(rest, left - Counter([size])):
                    yield ((seats[0], *partners), *split)

    return tuple(parted(tuple(range(sum(sizes))), Counter(sizes)))


class SplitDesigns:
    """A design for each split, over a few games. They take turns in one matrix, to save memory.

    Columns are in standard units: ``partners``, ``own``, ``others``, and then the controls.
    """

    def __init__(
        self, matrix: ModelMatrix, scores: Floats, seats: Ints, splits: tuple[Split, ...]
    ) -> None:
        """``scores`` is ``(options, mixes, m)``, and ``seats`` as ``Seats.of_columns``."""
        is_own = (np.arange(seats.shape[1]) == matrix.own[:, None]).repeat(matrix.sizes, axis=0)
        self._seats = seats.repeat(matrix.sizes, axis=0)
        self._movers = self._seats[is_own]
        own = np.einsum("vkm,vm->vk", scores, is_own)
        self._others = scores * ~is_own[:, None]
        habits = matrix.values[:, seats.shape[1] :]
        values = np.hstack([own, own, self._others.sum(axis=2), habits])
        self.matrix = matrix.of_values(values)
        # The side of each seat; a last entry is for columns that are nobody's.
        self._sides = np.full((len(splits), sum(map(len, splits[0])) + 1), -1)
        for sides, split in zip(self._sides, splits, strict=True):
            for number, side in enumerate(split):
                sides[[*side]] = number
        design = Design.of(self.matrix, clusters=matrix.game)
        self.by_game = replace(design, units=np.ones(values.shape[1]))

    def without_sides(self) -> "SplitDesigns":
        """With one split, in which everyone is alone."""
        alone = copy.copy(self)
        alone._sides = np.arange(self._sides.shape[1])[None]
        return alone

    def each_for_themselves(self) -> "SplitDesigns":
        """With a cell for each player of each game, so that they need not agree on its split."""
        apart, matrix = copy.copy(self), self.matrix
        turns = matrix.game * MAX_SEATS + self._movers[matrix.starts[:-1]]
        design = Design.of(matrix, np.argsort(turns, kind="stable"), clusters=turns)
        apart.by_game = replace(design, units=self.by_game.units)
        return apart

    def derivatives(self, theta: Floats, design: Design | None = None) -> Derivatives:
        """For each game, or each cell of ``design``, and each split: ``(cells, splits, …)``."""
        each = [(design or self.by_game).derivatives(theta) for _ in self._in_turn()]
        return Derivatives(*(np.stack(part, axis=1) for part in zip(*each, strict=True)))

    def log_proba(self, theta: Floats, slip: float) -> Floats:
        """Of a move of each option, under each split: ``(options, splits)``."""
        thetas, slips = np.tile(theta, (len(self.matrix), 1)), np.full(len(self.matrix), slip)
        return np.column_stack(
            [log_probabilities(self.matrix, thetas, slips) for _ in self._in_turn()]
        )

    def _in_turn(self) -> Iterator[None]:
        for sides in self._sides:
            is_partner = (sides[self._seats] == sides[self._movers, None]).astype(np.float64)
            partners = np.einsum("vkm,vm->vk", self._others, is_partner)
            self.matrix.values[:, : partners.shape[1]] = partners
            yield


def in_batches(
    matrix: ModelMatrix, scores: Floats, seats: Seats, splits: tuple[Split, ...], step: int = 0
) -> Iterator[tuple[Ints, SplitDesigns]]:
    """A few whole games at a time, or ``step`` of them, with their decisions."""
    width = 3 * scores.shape[1] + matrix.values.shape[1]
    step = step or max(1, _NUMBERS_PER_BATCH // (len(splits) * width**2))
    for first in range(0, len(seats.games), step):
        picked = np.concatenate(seats.decisions[first : first + step])
        some = scores[rows_of(matrix.starts, picked)]
        yield picked, SplitDesigns(matrix[picked], some, seats.of_columns[picked], splits)

"""Parting a user's data into what is seen and what is held out."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from socialpref.base.arrays import Bools, Ints
from socialpref.inference.data.disk.league import OnDisk
from socialpref.inference.data.shards import InMemory, Shards
from socialpref.inference.solvers.covariance import ENOUGH_CLUSTERS

Split: TypeAlias = Literal["random", "forward"]


@dataclass(frozen=True)
class Folds:
    """The data fall into *groups*, which are never parted, and numbered in order of appearance."""

    data: Shards
    wanted: int
    split: Split
    seed: int

    @cached_property
    def group(self) -> str:
        """What a group is."""
        return "decision" if self.data.sample.is_table and self.data.games < 2 else "game"

    @cached_property
    def groups(self) -> int:
        return self.data.games if isinstance(self.data, OnDisk) else int(self._groups.max()) + 1

    @cached_property
    def unit(self) -> str:
        """What the intervals take to be independent."""
        has_people = self.group == "decision" and len(self.data.movers) >= ENOUGH_CLUSTERS
        return "player" if has_people else self.group

    @property
    def units(self) -> int:
        return len(self.data.movers) if self.unit == "player" else self.groups

    @cached_property
    def splits(self) -> list[tuple[Bools, Bools]]:
        """For each fold, the groups that are seen and those that are held out."""
        if self.split == "forward":
            runs = min(self.wanted + 1, self.groups)
            run = np.arange(self.groups) * runs // self.groups
            return [(run < number, run == number) for number in range(1, runs)]
        folds = min(self.wanted, self.groups)
        fold = np.random.default_rng(self.seed).permutation(self.groups) % folds
        return [(fold != number, fold == number) for number in range(folds)]

    def part(self, data: Shards, is_wanted: Bools) -> Shards:
        """Return some groups of the data, which may be valued in any view."""
        if isinstance(data, OnDisk):
            return data.of_games(is_wanted)
        return InMemory(data.whole()[is_wanted[self._groups]])

    def units_in(self, is_wanted: Bools) -> Ints | None:
        """Return the unit of each decision of a part, as ``Trial.units``."""
        if isinstance(self.data, OnDisk):
            return None
        units = self.data.whole().player if self.unit == "player" else self._groups
        return units[is_wanted[self._groups]]

    @cached_property
    def _groups(self) -> Ints:
        """Each decision's, if they are in memory."""
        if self.group == "decision":
            return np.arange(len(self.data))
        groups = self.data.whole().groups
        _, firsts, groups = np.unique(groups, return_index=True, return_inverse=True)
        return np.argsort(np.argsort(firsts))[groups]

"""One player's decisions in the form that a posterior weighs: gaps to the option that they took."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.option_kernels import equal, tally
from socialpref.inference.data.ragged import chained, rows_of, starts_of
from socialpref.inference.data.storage import padded
from socialpref.rules.jit import helper, kernel

WIDEST_GAP = 1e9  # typical differences, so that single precision cannot overflow
_ROUNDING = 1e-9


class MenuGaps(NamedTuple):
    """D decisions with S menus between them, and V options on those.

    What a move is worth to a player who looks ahead depends on the others' rows, which are
    uncertain. So a decision may have several menus, each with its probability.

    Attributes:
        gaps: Each option's scores minus the chosen one's, in typical differences: ``(V, m)``.
        counts: The moves that each option stands for: ``(V,)``.
        starts: Where each menu's options start, and where the last's end: ``(S + 1,)``.
        shares: Each menu's probability: ``(S,)``.
        firsts: Where each decision's menus start, and where the last's end: ``(D + 1,)``.
        moves: Each decision's legal moves: ``(D,)``.
        slots: Which entry of the player's θ each column belongs to: ``(D, m)``.
    """

    gaps: Floats
    counts: Floats
    starts: Ints
    shares: Floats
    firsts: Ints
    moves: Floats
    slots: Ints

    @staticmethod
    def plain(choices: Choices, decisions: Ints, slots: Ints, units: Floats) -> "MenuGaps":
        """List decisions as one ply shows them. ``units`` has each slot's typical difference."""
        sizes = choices.sizes[decisions]
        starts, options = starts_of(sizes), rows_of(choices.starts, decisions)
        taken = choices.values[choices.starts[decisions] + choices.chosen[decisions]]
        gaps = choices.values[options] - taken.repeat(sizes, axis=0)
        counts = choices.counts[options]
        return MenuGaps(
            _bounded(gaps / units[slots].repeat(sizes, axis=0)),
            counts,
            starts,
            np.ones(len(decisions)),
            np.arange(len(decisions) + 1),
            np.add.reduceat(counts, starts[:-1]),
            slots,
        )

    @staticmethod
    def uncertain(
        values: Floats, counts: Floats, chosen: int, slots: Ints, unit: float
    ) -> "MenuGaps":
        """List one decision from K equally likely values of its B branches, ``(K, B, m)``."""
        guesses, branches, width = values.shape
        gaps = _bounded((values - values[:, chosen, None]) / unit)
        listed, listed_counts = np.empty((guesses * branches, width)), np.empty(guesses * branches)
        starts, shares = np.zeros(guesses + 1, dtype=np.int64), np.zeros(guesses)
        menus = merge(gaps, counts, listed, listed_counts, starts, shares)
        end = starts[menus]
        return MenuGaps(
            listed[:end].copy(),
            listed_counts[:end].copy(),
            starts[: menus + 1],
            shares[:menus],
            np.array([0, menus]),
            counts.sum(keepdims=True),
            slots[None],
        )

    @staticmethod
    def empty(slots: Ints, guesses: int, branches: int) -> "MenuGaps":
        """Make room for a kernel to list some decisions in."""
        count, width = slots.shape
        menus = count * guesses
        return MenuGaps(
            np.empty((menus * branches, width)),
            np.empty(menus * branches),
            np.zeros(menus + 1, dtype=np.int64),
            np.zeros(menus),
            np.zeros(count + 1, dtype=np.int64),
            np.zeros(count),
            np.ascontiguousarray(slots),
        )

    @staticmethod
    def join(parts: Sequence["MenuGaps"]) -> "MenuGaps":
        if len(parts) == 1:
            return parts[0]
        width = max(part.gaps.shape[1] for part in parts)
        gaps, counts, starts, shares, firsts, moves, slots = zip(*parts, strict=True)
        return MenuGaps(
            np.concatenate([padded(each, width) for each in gaps]),
            np.concatenate(counts),
            chained(starts),
            np.concatenate(shares),
            chained(firsts),
            np.concatenate(moves),
            np.concatenate([padded(each, width) for each in slots]),
        )

    def part(self, first: int, last: int) -> "MenuGaps":
        """Return the decisions from ``first`` up to ``last``."""
        firsts = self.firsts[first : last + 1]
        starts = self.starts[firsts[0] : firsts[-1] + 1]
        return MenuGaps(
            self.gaps[starts[0] : starts[-1]],
            self.counts[starts[0] : starts[-1]],
            starts - starts[0],
            self.shares[firsts[0] : firsts[-1]],
            firsts - firsts[0],
            self.moves[first:last],
            self.slots[first:last],
        )

    def evidence(self, size: int) -> Ints:
        """Count, for each of ``size`` entries of θ, the decisions in which its score differed."""
        differs = np.logical_or.reduceat(
            np.abs(self.gaps) > _ROUNDING, self.starts[self.firsts[:-1]]
        )
        return np.bincount(self.slots[differs], minlength=size)


def _bounded(gaps: Floats) -> Floats:
    return np.minimum(np.maximum(gaps, -WIDEST_GAP), WIDEST_GAP)


@kernel
def merge(
    gaps: Floats,
    counts: Floats,
    listed: Floats,
    listed_counts: Floats,
    starts: Ints,
    shares: Floats,
) -> int:
    """List each distinct menu once, and each of its distinct options once. Returns the menus."""
    guesses, branches, width = len(gaps), len(counts), gaps.shape[2]
    menus = 0
    for guess in range(guesses):
        end = starts[menus]
        for branch in range(branches):
            row = tally(gaps[guess, branch], width, listed, listed_counts, starts[menus], end, end)
            listed_counts[row] += counts[branch] - 1
            end = max(end, row + 1)
        starts[menus + 1] = end
        menu = 0
        while menu < menus and not _same(listed, listed_counts, starts, menu, menus):
            menu += 1
        shares[menu] += 1 / guesses
        menus = max(menus, menu + 1)
    return menus


@helper
def _same(listed: Floats, counts: Floats, starts: Ints, first: int, second: int) -> bool:
    here, there = starts[first], starts[second]
    same: bool = starts[first + 1] - here == starts[second + 1] - there
    for option in range(starts[first + 1] - here if same else 0):
        same &= counts[here + option] == counts[there + option]
        same &= equal(listed[here + option], listed[there + option], listed.shape[1])
    return same

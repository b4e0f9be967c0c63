"""The social relations model: i's weight on j is a mean, plus i's effect as a giver, j's as a
receiver, and the pair's own. This lays those effects out as one sparse linear map.

In games, a player's *form* also scales the whole row at each table. Without it, playing more
sharply in one game than in another would read as feelings toward those who sat there.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.inference.data.roles import Role
from socialpref.inference.model.design import Design
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.spread import Spread

GIVER, RECEIVER = 0, 1  # among a person's effects; the weight on self and any habits follow
OWN, OTHERS = 0, 1  # among the means; the columns outside the row follow
# One yes or no for each pair hardly tells a pair's effect from chance, so this prior is narrow.
_PAIR_SD = 1.0
_FORM_SD = 0.5  # as a share of the usual row
_COLLINEAR = 1e-9  # one less the squared correlation of the scores of self and others


class CellSeats(NamedTuple):
    """C runs of decisions with m coefficients each, of which the first are weights on people.

    Attributes:
        chooser: ``(C,)``, or -1 for a stranger.
        people: Whose score each of those columns is, or -1: ``(C, seats)``.
        is_own, is_other: Whether it is the chooser's, or another's: ``(C, seats)``.
    """

    chooser: Ints
    people: Ints
    is_own: Bools
    is_other: Bools


@dataclass(frozen=True, eq=False)
class Network:
    """All the effects in one vector: the means, each person's, each dyad's two, each cell's form.

    Attributes:
        design: With a cell for each chooser and set of parties.
        has_own: Whether the weight on self can be told from those on others. If not, it is 0.
        habits: Which coefficients outside the row differ between people, counted from the first.
            The slip rate is shared, since halving a step for one player's would stall them all.
        usual_row: The weights on self and on others that form scales.
    """

    design: Design
    has_own: bool
    habits: Ints
    usual_row: tuple[float, float] = (0, 0)

    @classmethod
    def of(cls, matrix: ModelMatrix, *, shares_slopes: bool) -> "Network":
        """Lay out the effects of some decisions among named people."""
        order = np.lexsort((*matrix.parties.T, matrix.player))
        design = Design.of(matrix, order, clusters=matrix.player)
        differ = [
            role is Role.CONTROL or not shares_slopes
            for role in matrix.roles[len(matrix.players) :]
        ]
        pooled = pooled_design(matrix)
        both = pooled.derivatives(np.zeros(pooled.size)).informations.sum(axis=0)[:2, :2]
        has_own = bool(np.linalg.det(both) > _COLLINEAR * both.diagonal().prod())
        return cls(design, has_own, np.flatnonzero(differ))

    @cached_property
    def seating(self) -> CellSeats:
        return seating_of(self.design.matrix[self.design.decisions[self.design.cells[:-1]]])

    @cached_property
    def people(self) -> int:
        return len(self.design.matrix.players)

    @cached_property
    def seats(self) -> int:
        return int(self.seating.people.shape[1])

    @cached_property
    def means(self) -> int:
        return int(2 + self.design.slots.shape[1] - self.seats)

    @cached_property
    def spreads(self) -> tuple[Spread, Spread, Spread]:
        """How people's effects spread, how dyads' do, and how form does."""
        weights = 2 + self.has_own
        return (
            Spread(weights + len(self.habits), weights),
            Spread(2, 2, is_exchangeable=True, usual_sd=_PAIR_SD),
            Spread(1, 1, usual_sd=_FORM_SD),
        )

    @cached_property
    def dyads(self) -> Ints:
        """The key of each two people of whom one has weighed the other, in order."""
        return np.unique(self._keys[self.seating.is_other])

    @cached_property
    def shows_pairs(self) -> bool:
        """Whether the choices can tell a pair's effect from chance.

        They cannot if each chooser said yes or no to each other person at most once.
        """
        design = self.design
        answers = self.by_side(design.tested[:, : self.seats].astype(np.float64))
        return bool(answers.max(initial=0) > 1 or design.matrix.sizes.max() > self.seats)

    @cached_property
    def size(self) -> int:
        return self._starts[-1] + len(self.seating.chooser)

    def split(self, effects: Any) -> tuple[Any, Any, Any, Any]:
        """Return views of the means, and of the effects of people, dyads and cells, one a row."""
        means, people, dyads, forms = np.split(effects, self._starts)
        rest = effects.shape[1:]
        people, dyads = people.reshape(self.people, -1, *rest), dyads.reshape(-1, 2, *rest)
        return means, people, dyads, forms[:, None]

    @cached_property
    def sides(self) -> Ints:
        """For each weight on another, its place among the dyads' effects, or -1: ``(C, seats)``."""
        seating = self.seating
        dyad, is_known = np.searchsorted(self.dyads, self._keys), seating.is_other
        return np.where(is_known, 2 * dyad + (seating.chooser[:, None] > seating.people), -1)

    @cached_property
    def side_ends(self) -> tuple[Ints, Ints]:
        """The chooser and the other of each side of each dyad."""
        ends = np.column_stack(np.divmod(self.dyads, self.people))
        return ends.ravel(), ends[:, ::-1].ravel()

    def by_side(self, by_weight: Floats) -> Floats:
        """Add up a figure of the cells' weights on others, ``(C, seats)``, by side of a dyad."""
        is_other = self.seating.is_other
        sums = np.bincount(self.sides[is_other], by_weight[is_other], 2 * len(self.dyads))
        return sums.astype(np.float64, copy=False)

    def by_receiver(self, by_weight: Floats) -> Floats:
        """Add up such a figure by the person who is weighed."""
        is_other = self.seating.is_other
        sums = np.bincount(self.seating.people[is_other], by_weight[is_other], self.people)
        return sums.astype(np.float64, copy=False)

    @cached_property
    def usual_loadings(self) -> Floats:
        """Which of the means each of a person's effects adds to: ``(means, effects)``."""
        effects = self.spreads[0].effects
        loadings = np.zeros((self.means, effects))
        loadings[OTHERS, GIVER] = 1
        if self.has_own:
            loadings[OWN, 2] = 1
        loadings[2 + self.habits, np.arange(effects - len(self.habits), effects)] = 1
        return loadings

    @cached_property
    def loadings(self) -> Floats:
        """How the chooser's own effects enter each cell's coefficients: ``(C, m, effects)``."""
        seating, usual = self.seating, self.usual_loadings
        row = seating.is_own[..., None] * usual[OWN] + seating.is_other[..., None] * usual[OTHERS]
        return np.hstack([row, np.broadcast_to(usual[2:], (len(row), *usual[2:].shape))])

    @cached_property
    def form_loadings(self) -> Floats:
        """How each cell's form enters its weights: ``(C, seats)``."""
        on_self, on_others = self.usual_row
        return np.asarray(on_self * self.seating.is_own + on_others * self.seating.is_other, float)

    def coefficients(self) -> Any:
        """Return the sparse map from the effects to the coefficients of one cell after another."""
        seating, loadings = self.seating, self.loadings
        count, seats = seating.people.shape
        rows = np.arange(count * loadings.shape[1]).reshape(count, -1)
        weights, effects, sides = rows[:, :seats], loadings.shape[2], self.sides
        person = self.means + effects * seating.chooser[:, None, None] + np.arange(effects)
        _, first_side, first_form = self._starts
        parts: Sequence[tuple[Any, Any, Any]] = [  # Each is rows, columns and entries.
            (weights, OWN, seating.is_own & self.has_own),
            (weights, OTHERS, seating.is_other),
            (rows[:, seats:], np.arange(2, self.means), 1),
            (rows[..., None], person, loadings),
            (weights, self.means + effects * seating.people + RECEIVER, seating.is_other),
            (weights, first_side + sides, seating.is_other),
            (weights, first_form + np.arange(count)[:, None], self.form_loadings),
        ]
        whole = [np.broadcast_arrays(*part) for part in parts]
        row, column, entry = (
            np.concatenate([part[at][part[-1] != 0] for part in whole]) for at in range(3)
        )
        return sparse.csr_array((entry, (row, column)), (rows.size, self.size))

    @cached_property
    def _starts(self) -> tuple[int, int, int]:
        """Where the effects of people start, where those of dyads do, and where the forms do."""
        first_side = self.means + self.people * self.spreads[0].effects
        return self.means, first_side, first_side + 2 * len(self.dyads)

    @cached_property
    def _keys(self) -> Ints:
        """The dyad of each of the cells' weights, as the lower number × people + the higher."""
        chooser, people = self.seating.chooser[:, None], self.seating.people
        return np.asarray(np.minimum(chooser, people) * self.people + np.maximum(chooser, people))


def pooled_design(matrix: ModelMatrix) -> Design:
    """Return the design of one player who weighs self and other, in the units of ``matrix``."""
    people, seats, values = len(matrix.players), matrix.row_width, matrix.values
    own = values[np.arange(len(values)), matrix.own.repeat(matrix.sizes)]
    others = values[:, :seats].sum(axis=1) - own
    pooled = matrix.of_values(np.column_stack([own, others, values[:, seats:]]))
    return replace(Design.of(pooled), units=np.append(matrix.units[[0, 0]], matrix.units[people:]))


def seating_of(matrix: ModelMatrix, numbers: Ints | None = None) -> CellSeats:
    """Return each decision's seating, with the players numbered anew if ``numbers`` are given."""
    chooser, people = matrix.player, matrix.parties[:, : matrix.row_width]
    is_own = people == chooser[:, None]
    is_other = (people >= 0) & ~is_own
    if numbers is not None:
        chooser, people = numbers[chooser], np.append(numbers, -1)[people]
    return CellSeats(chooser, people, is_own, is_other)

"""The model of sides: each game has a split of its own, and all share one way of playing.

    utility = partners · (my side's measures) + own · (mine) + others · (everyone else's) + habits

Each of the first three is a weight for every mix of a basis. No column knows where anyone sits.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.base.errors import InputError, quote
from socialpref.display.wording import some
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.listing import View
from socialpref.inference.data.measures import measures_of
from socialpref.inference.data.options import measured, split_by_controls
from socialpref.inference.data.ragged import rows_of
from socialpref.inference.data.seats import Seats, seats_of
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.model import Model
from socialpref.inference.model.priors import LOGIT_SLIP, WEAK_SD, Normal
from socialpref.inference.model.split_designs import SplitDesigns
from socialpref.inference.model.splits import Kinds, Split, count_splits, splits_of
from socialpref.rules.evaluated import SCORE

# In standard units. Players are expected to want their own side's default score; whatever else they
# go by has to be shown.
_ON_OWN_SIDE = 2.0, 2.0
_OTHER_SD = 1.0
_NUMBERS_PER_BATCH = 4_000_000


class SeatedGames(NamedTuple):
    """Some games, as the model of sides takes them.

    Attributes:
        matrix: The seats' scores, and then the controls.
        measures: The names of the measures, of which the scores are the ``default_mix``.
        after: Each option's measures for each seat: ``(options, measures, m)``.
    """

    matrix: ModelMatrix
    seats: Seats
    measures: tuple[str, ...]
    after: Floats
    default_mix: tuple[float, ...] | None

    @classmethod
    def of(cls, choices: Choices, model: Model, *, with_measures: bool) -> "SeatedGames":
        """Seat the games. Without measures, or in a table, the scores are the one measure."""
        choices = measured(choices) if with_measures else choices
        matrix = model.matrix(split_by_controls(choices)).replace(slip=LOGIT_SLIP)
        width = matrix.row_width
        scores = matrix.replace(
            values=np.ascontiguousarray(matrix.values[:, :width]),
            columns=matrix.row_columns,
            parties=matrix.parties[:, :width],
            before=matrix.before[:, :width],
        )
        seats = seats_of(scores, "sides")
        if not with_measures or choices.is_table:
            return cls(matrix, seats, (SCORE,), scores.values[:, None], (1.0,))
        names, after, _, default_mix = measures_of(choices)
        return cls(matrix, seats, names, after, default_mix)

    def sample(self, options: int) -> "SeatedGames":
        """Draw games with about so many options in all, and the same ones every time."""
        games, players, decisions, of_columns = self.seats
        count = max(1, len(games) * options // len(self.after))
        drawn = np.sort(np.random.default_rng(0).permutation(len(games))[:count])
        seats = Seats(games[drawn], players[drawn], [decisions[at] for at in drawn], of_columns)
        return self._replace(seats=seats)


@dataclass(frozen=True, eq=False)
class SidesModel:
    """The splits that a game may have, and the columns of the utility.

    The coefficients are ``partners``, ``own`` and ``others`` for each mix, then the habits, then
    any lone habits, and last the logit of the slip rate.

    Attributes:
        scoring, view: How the games' options are valued.
        mixes: The basis, in standard units: ``(measures, mixes)``.
        units: The standard units of the ``controls``.
        has_lone_habits: Whether a player without partners has further habits of their own.
    """

    kinds: Kinds
    scoring: str | None
    view: View
    measures: tuple[str, ...]
    mixes: Floats
    controls: tuple[str, ...]
    units: Floats
    has_lone_habits: bool = False

    @property
    def splits(self) -> tuple[Split, ...]:
        return tuple(split for kind in self.kinds for split in splits_of(sum(kind), kind))

    @property
    def split_kinds(self) -> Ints:
        """For each of ``splits``, its index in ``kinds``."""
        return np.arange(len(self.kinds)).repeat([*map(count_splits, self.kinds)])

    @property
    def size(self) -> int:
        return int(3 * self.mixes.shape[1] + len(self.controls) * (1 + self.has_lone_habits) + 1)

    @property
    def on_default_mix(self) -> Ints:
        """The indices of ``partners``, ``own`` and ``others`` for the game's own scores."""
        return np.arange(3) * int(self.mixes.shape[1])

    @property
    def prior(self) -> Normal:
        mean, sd = np.zeros(self.size), np.full(self.size, _OTHER_SD)
        partners, own, others = self.on_default_mix
        mean[[partners, own]], sd[partners] = _ON_OWN_SIDE
        sd[[own, others]] = WEAK_SD
        mean[-1], sd[-1] = LOGIT_SLIP
        return Normal(mean, sd)

    def with_kinds(self, kinds: Kinds) -> Self:
        """Return the model of games that are known to be of just these kinds.

        A soloist does not play as a partner does. Among several kinds, a single set of habits
        would fit the commonest, and so draw the other games to it.
        """
        has_lone_habits = len(kinds) > 1 and any(1 in kind for kind in kinds)
        return replace(self, kinds=kinds, has_lone_habits=has_lone_habits)

    def check_scoring(self, scoring: str | None) -> None:
        """Raise ``InputError`` for games of another sort than the model's."""
        if scoring != self.scoring:
            fitted, given = (quote(each or "a table") for each in (self.scoring, scoring))
            raise InputError(f"sides were fitted to {fitted}, so they do not apply to {given}")

    def batches(self, games: SeatedGames, step: int = 0) -> Iterator[tuple[Ints, SplitDesigns]]:
        """Lay out a few whole games at a time, or ``step`` of them, and give their decisions."""
        self._check_applies(games)
        seats, splits = games.seats, self.splits
        measures = [*map(games.measures.index, self.measures)]
        units = np.append(np.ones(games.after.shape[2]), self.units)
        step = step or max(1, _NUMBERS_PER_BATCH // (len(splits) * self.size**2))
        for first in range(0, len(seats.games), step):
            picked = np.concatenate(seats.decisions[first : first + step])
            matrix = games.matrix[picked]
            after = games.after[rows_of(games.matrix.starts, picked)]
            designs = SplitDesigns.of(
                matrix.replace(values=matrix.values / units),
                self.mixes.T @ after[:, measures],
                seats.of_columns[picked],
                splits,
                has_lone_habits=self.has_lone_habits,
            )
            yield picked, designs

    def _check_applies(self, games: SeatedGames) -> None:
        fitted, given = sum(self.kinds[0]), games.seats.players.shape[1]
        if given != fitted:
            raise InputError(f"sides were fitted to games of {fitted}, not of {given}")
        missing = {*self.measures}.difference(games.measures)
        if odd := missing | {*self.controls} ^ {*games.matrix.outside_columns}:
            raise InputError(f"the fit of sides and these games differ in {some(sorted(odd))}")

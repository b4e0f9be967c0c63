"""How much likelier the tests of names are if some players are a team than if they are not."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from socialpref.base.arrays import Ints
from socialpref.base.confidence import Z_95
from socialpref.inference.findings.screening import Screening
from socialpref.inference.findings.verdicts import first_rows

_EXTRA_WEIGHTS = np.array([0.25, 0.5, 1.0, 2.0])  # on a partner, each as likely
_ONE_WAY = 0.02  # The chance that someone favours a rival with whom they are in no team.


@dataclass(frozen=True, eq=False)
class TeamSupport:
    """Weighs a team at some table by a screening's tests, which allow for style and skill."""

    screening: Screening

    def __call__(self, team: Sequence[int], table: Sequence[int]) -> float:
        """Return the log Bayes factor for these players being a team, against their being none.

        Any one of them might favour the others unrequited, so each must add evidence of their own.
        """
        total = 0.0
        for member in team if len(team) > 1 else ():
            partners = [each for each in team if each != member]
            z, precision = self._favour(member, partners, len(table) - 1)
            shifts = _EXTRA_WEIGHTS * precision
            favours = np.logaddexp.reduce(shifts * (z - shifts / 2)) - np.log(len(shifts))
            total += favours - np.logaddexp(np.log1p(-_ONE_WAY), np.log(_ONE_WAY) + favours)
        return total

    def _favour(self, member: int, partners: list[int], rivals: int) -> tuple[float, float]:
        """Return the z of partners against outsiders, and what a weight of 1 would add to it."""
        if len(partners) == rivals:  # With nobody to compare them with, the stance must speak.
            return self._stances.get(self.screening.players[member], (0, 0))
        tests = [self._test(member, each) for each in partners]
        z, last_z, precision = np.sum(tests, axis=0)
        if len(partners) == 1:  # Sparing someone while opposing a third is no partnership.
            z = min(z, last_z)
        # A player's favours add up to nothing, so their z's are negatively correlated.
        spread = np.sqrt(len(partners) * (rivals - len(partners)) / (rivals - 1))
        return z / spread, precision / len(partners) * spread

    def _test(self, source: int, target: int) -> tuple[float, float, float]:
        """Return the first round's z, the last round's, and 1 over the error."""
        tests, (start, end) = self.screening.tests, self._starts[source : source + 2]
        row = bisect_left(tests.target, target, start, end)
        if row == end or tests.target[row] != target:
            return 0, 0, 0
        return float(tests.first_z[row]), float(tests.z[row]), 1 / float(tests.error[row])

    @cached_property
    def _starts(self) -> Ints:
        return first_rows(self.screening.tests.source, len(self.screening.players))

    @cached_property
    def _stances(self) -> dict[str, tuple[float, float]]:
        """By name: the z of the weight on every rival alike, and 1 over its error."""
        found = self.screening.stances
        errors = {name: max(each.weight - each.low, 0.1) / Z_95 for name, each in found.items()}
        return {name: (found[name].weight / error, 1 / error) for name, error in errors.items()}

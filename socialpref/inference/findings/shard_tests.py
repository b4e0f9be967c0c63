"""The tests of one shard's players, or of one giant, given what all the players share."""

from collections.abc import Iterable
from functools import partial
from itertools import repeat
from typing import NamedTuple

import numpy as np

from socialpref.base.arrays import Ints
from socialpref.inference.data.ragged import indices_by_label
from socialpref.inference.findings.name_tests import Background, Fitted, NameTester, Tests
from socialpref.inference.findings.stances import stances
from socialpref.inference.findings.survey import Survey
from socialpref.inference.findings.thinning import Panel, panels
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.pieces import Giant
from socialpref.inference.results.findings import ModelCheck, Stance


class Shared(NamedTuple):
    """What a sample gives the tests of all the players.

    Attributes:
        is_social: Whether any of its options differ in a rival's score.
        has_stances: False if the scores have a constant sum, as a stance is then not identified.
        adjusted_for: What the baseline allows for, in words.
    """

    survey: Survey
    tester: NameTester
    is_social: bool
    has_stances: bool
    adjusted_for: tuple[str, ...]
    check: ModelCheck | None


class Tested(NamedTuple):
    """One player's tests, against some background. The rivals are named, as numbers may change."""

    rivals: list[str]
    tests: Tests
    background: Background


_UNTESTED = Tested([], Tests.joined([]), Background.blank(0))


class Alone(NamedTuple):
    """All that one player's own decisions show. Without two rivals, they have no baseline."""

    tested: Tested
    fitted: Fitted | None
    stance: Stance | None


class Given(NamedTuple):
    """What one player's first tests and the others' moves have shown of their ``rivals``."""

    rivals: Ints
    background: Background
    fitted: Fitted | None

    def toward(self, rivals: Ints) -> Background:
        """A rival who was not tested has a blank background."""
        places = self.rivals.searchsorted(rivals).clip(max=len(self.rivals) - 1)
        is_known = self.rivals[places] == rivals
        return Background._make(column * is_known for column in self.background.take(places))


def alone(shared: Shared, matrix: ModelMatrix) -> list[Alone]:
    """Find the stance of each player of a shard, and test those with two rivals to tell apart."""
    found = _alone(shared, matrix, with_stances=shared.has_stances)
    if not isinstance(matrix, Giant) or found[0].fitted is None:
        return found
    cut = panels(matrix)
    parts = matrix.pieces.map_games(partial(_alone, shared), [each.games for each in cut])
    return [found[0]._replace(tested=_joined(matrix, cut, (part.tested for [part] in parts)))]


def again(shared: Shared, matrix: ModelMatrix, given: list[Given]) -> list[Tested]:
    """Test each player of a shard again, given their background and their first baseline."""
    if isinstance(matrix, Giant):
        cut = panels(matrix)
        games = [each.games for each in cut]
        parts = matrix.pieces.map_games(partial(again, shared), games, repeat(given, len(cut)))
        return [_joined(matrix, cut, (part[0] if part else _UNTESTED for part in parts))]
    known, found = dict(zip(np.unique(matrix.player).tolist(), given, strict=True)), list[Tested]()
    for batch in shared.survey.encounters(matrix).telling().in_order().batches():
        sources, targets, _ = batch.pairs
        players = [(known[player], targets[rows]) for player, rows in indices_by_label(sources)]
        backgrounds = (own.toward(rivals) for own, rivals in players)
        background = Background._make(map(np.concatenate, zip(*backgrounds, strict=True)))
        fitted = Fitted._make(map(np.array, zip(*(own.fitted for own, _ in players), strict=True)))
        tests = shared.tester.retest(batch, background, fitted)
        found += _by_player(matrix, tests, background).values()
    return found


def _alone(shared: Shared, matrix: ModelMatrix, *, with_stances: bool = False) -> list[Alone]:
    encounters = shared.survey.encounters(matrix).in_order()
    telling = encounters.telling()
    stance = stances(encounters) if with_stances and len(telling) else {}
    found = {at: Alone(_UNTESTED, None, stance.get(at)) for at in np.unique(matrix.player).tolist()}
    rivals_met = np.bincount(telling.pairs.source)[telling.player]
    for batch in telling[np.flatnonzero(rivals_met > 1)].batches():
        tests, fitted = shared.tester.test(batch)
        tested = _by_player(matrix, tests, Background.blank(len(tests.z)))
        for (player, own), start in zip(tested.items(), map(Fitted, *fitted), strict=True):
            found[player] = Alone(own, start, stance.get(player))
    return [*found.values()]


def _joined(giant: Giant, cut: list[Panel], parts: Iterable[Tested]) -> Tested:
    """Keep each panel's tests of its own rivals. The others were met there only by chance."""
    tests, backgrounds = [], []
    for panel, part in zip(cut, parts, strict=True):
        is_own = np.isin(part.tests.target, panel.rivals)
        tests.append(part.tests.take(is_own))
        backgrounds.append(part.background.take(is_own))
    joined = Tests.joined(tests)
    background = Background._make(map(np.concatenate, zip(*backgrounds, strict=True)))
    return Tested([giant.players[rival] for rival in joined.target.tolist()], joined, background)


def _by_player(matrix: ModelMatrix, tests: Tests, background: Background) -> dict[int, Tested]:
    names = [matrix.players[rival] for rival in tests.target.tolist()]
    return {
        player: Tested(names[rows[0] : rows[-1] + 1], tests.take(rows), background.take(rows))
        for player, rows in indices_by_label(tests.source)
    }

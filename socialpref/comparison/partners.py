"""Judging the sides that an estimator names against a log's key ``teams``."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
from sklearn.base import clone

from socialpref.base.arrays import Floats
from socialpref.base.errors import warn
from socialpref.comparison.truth import matched
from socialpref.inference import Choices, Estimator, Sides, Teams
from socialpref.inference.data.ragged import indices_by_label
from socialpref.inference.data.shards import Shards
from socialpref.logs import GameRecord, Skipped

NamedSplit: TypeAlias = frozenset[frozenset[str]]
TrueSides: TypeAlias = Mapping[int, NamedSplit]
"""By each game's index in ``Choices.sources``."""

_ROUNDING = 1e-9


def read_teams(entries: Iterable[GameRecord | Skipped], data: Shards) -> TrueSides:
    """For each game that has the key. The ``data`` were made from ``entries``."""
    found, faults = {}, []
    for number, record, names, *_ in matched(entries, data):
        if (teams := record.extra.get("teams")) is None:
            continue
        if parts_the_seats(teams, seats := len(names)):
            found[number] = _named([names[seat] for seat in team] for team in teams)
        else:
            cause = f"teams must be lists of seats, with each of 0 to {seats - 1} in one"
            faults.append(Skipped(record.place, cause))
    if faults:
        warn(f"the true teams of {len(faults):,} games cannot be used, first {faults[0]}")
    return found


def specialists(truth: TrueSides) -> list[str]:
    """The estimators that name sides. They are told the sizes, if every game has the same."""
    shapes = {(*sorted(map(len, split)),) for split in truth.values()}
    is_one_table = len({*map(sum, shapes)}) == 1
    if len(shapes) > 1 and is_one_table and all(len(shape) == 2 for shape in shapes):
        return ["teams", "sides"]
    sizes = next(iter(shapes)) if len(shapes) == 1 else ()
    if len(sizes) < 2 or sizes[-1] < 2:
        return ["teams"] if truth else []
    teams = f"teams:size={sizes[0]}" if sizes[0] == sizes[-1] else "teams"
    return [teams, f"sides:sizes={'+'.join(map(str, sizes))}"]


def verdicts(fitted: Estimator, held_out: Choices, truth: TrueSides) -> Floats:
    """For each game: whether the likeliest split is the true one, which k that tie share; the
    probability claimed for it; and the log probability of the true one. ``(games, 3)``.
    """
    labelled, rows = held_out[np.isin(held_out.game, [*truth])], []
    for game, chances in zip(np.unique(labelled.game), _posteriors(fitted, labelled), strict=False):
        claimed, true = max(chances.values()), chances.get(truth[game], 0.0)
        tied = sum(chance >= claimed - _ROUNDING for chance in chances.values())
        hit = (true >= claimed - _ROUNDING) / tied
        rows.append((hit, claimed, np.log(true) if true else -np.inf))
    return np.reshape(rows, (-1, 3))


def _posteriors(fitted: Estimator, games: Choices) -> Iterator[dict[NamedSplit, float]]:
    """Each from that game alone; none from an estimator that names no sides."""
    if isinstance(fitted, Sides) and len(games):
        for game in fitted.read(games):
            yield {_named(game.named(at)): chance for at, chance in enumerate(game.probabilities)}
    elif isinstance(fitted, Teams):
        for _, decisions in indices_by_label(games.game):
            alone = replace(games[decisions].compact(), skipped=(), warnings=())
            estimator = clone(fitted).partial_fit(alone)
            posterior = estimator.fitting_.solution.solver.posterior()
            yield {_named(split): chance for split, chance in posterior}


def _named(teams: Iterable[Iterable[str]]) -> NamedSplit:
    return frozenset(map(frozenset, teams))


def parts_the_seats(teams: Any, seats: int) -> bool:
    if not isinstance(teams, list | tuple):
        return False
    if not all(isinstance(team, list | tuple) and team for team in teams):
        return False
    listed = [seat for team in teams for seat in team]
    return all(type(seat) is int for seat in listed) and sorted(listed) == [*range(seats)]

"""What a fit's intervals clearly say about who is on whose side."""

from collections.abc import Iterator

import numpy as np

from socialpref.base.arrays import Bools, Ints
from socialpref.base.limits import MAX_SEATS
from socialpref.inference.data.ragged import indices_by_label
from socialpref.inference.results.figures import Pairs


def clear_teams(pairs: Pairs) -> list[tuple[int, ...]]:
    """The smallest groups in which each member clearly weighs the others above every outsider."""
    rows = indices_by_label(pairs.source)
    circles = {player: list(circles_of(pairs, player, row)) for player, row in rows}
    teams = set()
    for own_circles in circles.values():
        mutual = (
            circle
            for circle in own_circles
            if all(circle in circles.get(member, ()) for member in circle)
        )
        teams.add(next(mutual, ()))
    found = [team for team in teams if team]
    return sorted(team for team in found if not any(set(other) < set(team) for other in found))


def circles_of(pairs: Pairs, player: int, row: Ints) -> Iterator[tuple[int, ...]]:
    """The player with each set of others whom they clearly put above the rest, smallest first."""
    others = row[pairs.target[row] != player]
    ranked = others[np.argsort(-pairs.weight[others])]
    for size in range(1, min(len(ranked), MAX_SEATS // 2)):
        # Neighbours in the ranking are the likeliest to be too close, and the quickest to test.
        near = _clearly_above(pairs, ranked[size - 1 : size], ranked[size : size + 1])
        if near.all() and _clearly_above(pairs, ranked[:size], ranked[size:]).all():
            yield tuple(sorted([player, *pairs.target[ranked[:size]].tolist()]))


def _clearly_above(pairs: Pairs, upper: Ints, lower: Ints) -> Bools:
    """Whether each difference exceeds the margins that face it, added as independent errors."""
    margin = np.hypot.outer(
        pairs.weight[upper] - pairs.low[upper], pairs.high[lower] - pairs.weight[lower]
    )
    above: Bools = np.subtract.outer(pairs.weight[upper], pairs.weight[lower]) > margin
    return above

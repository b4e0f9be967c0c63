"""Whether players favour their own group, and how the groups treat each other."""

from itertools import product
from typing import Any

import numpy as np

from socialpref.base.errors import InputError, quote, warn
from socialpref.base.limits import MAX_GROUPS
from socialpref.display.wording import counted, some
from socialpref.inference.estimators.estimator import Estimator
from socialpref.inference.estimators.logit import ConditionalLogit
from socialpref.inference.findings.groups import regress_on_groups
from socialpref.inference.findings.rounds import has_rounds
from socialpref.inference.results.groups import BetweenGroups, GroupBias, OwnGroup


def group_bias(data: Any, groups: Any) -> GroupBias:
    """Estimate the extra weight on a member of one's own group, net of situation and popularity.

    Args:
        data: ``Choices``, logs or a path; or a fitted estimator, whose keys then apply.
        groups: Each name's group: a dict, or a frame or a file with those two columns.
    """
    from socialpref.tables.groups import read_groups  # This loads pandas.

    group_of = read_groups(groups)
    fitted = data if isinstance(data, Estimator) else ConditionalLogit().partial_fit(data)
    screening = fitted.fitting_.screening
    if not (sample := screening.problem.data.sample).among_players:
        raise InputError("groups need named players: a game log, votes, or a table with partners")
    players = screening.players
    missing = tuple(name for name in players if not group_of.get(name))
    names = sorted({group_of[name] for name in players if group_of.get(name)})
    if not names:
        raise InputError(
            f"the groups name none of the players, such as {quote(players[0])}; "
            "the first column must have the names, and the second their groups"
        )
    if len(names) > MAX_GROUPS:
        raise InputError(f"there are {len(names):,} groups, and the limit is {MAX_GROUPS}")
    if missing:
        whom = f"{counted(len(missing), 'player')} ({some([*map(quote, missing)])})"
        warn(f"no group is given for {whom}, so they are left out of the groups' figures")
    numbers = {name: number for number, name in enumerate(names)}
    group = np.array([numbers.get(group_of.get(name, ""), -1) for name in players])
    regression = regress_on_groups(
        screening.without_rounds if has_rounds(sample) else screening, group
    )
    cells = (
        BetweenGroups(
            giver, receiver, *(regression.between(numbers[giver], numbers[receiver]) or ())[:3]
        )
        for giver, receiver in product(names, repeat=2)
    )
    unit = "log odds" if screening.shared.tester.in_log_odds else "weight"
    return GroupBias(OwnGroup(*regression.own_group), (*cells,), unit, missing)  # type: ignore[arg-type]

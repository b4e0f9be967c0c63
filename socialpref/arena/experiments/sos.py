"""The Quoridor experiment of Wilson, Zuckerman and Nau, and what newer methods add to it."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from socialpref.arena.experiments.lab import ExperimentResult, Lab, WinRate
from socialpref.arena.standings import Tournament

_GAME = "quoridor:evaluation=lead"
_PUBLISHED_GAMES = 500
_GROWTH = 3  # An undecided match is played again with this many times the games.
_QUICK_NODES = 20_000
# The keys of everyone's search, by group.
_SEARCHES = {
    **{f"depth {depth}": f"depth={depth}" for depth in (1, 2, 3)},
    **{f"merged {depth}": f"depth={depth},merge=true" for depth in (3, 4)},
}
_BELIEFS = {"true": "true", "learned": "(delta:window=5)"}
_NOTES = [
    "A re-creation: the slides give neither their evaluation nor their depth.",
    "The evaluation is a player's distance to go, negated, minus the sum of the others'.",
    "Random preferences are uniform in [-1, 1]; those players search with the true matrix.",
    "Every player of a match searches to the same depth, and breaks ties at the root at random.",
    "Seats are rotated, and a game is drawn after 324 moves.",
    "An exact game at depth 4 costs 25 times one at depth 3, so merge=true stands in for it. "
    "Depth 3 is played both ways, to show what merging changes.",
    f"A match of true or learned preferences that {_PUBLISHED_GAMES} games leave undecided is "
    f"played again, {_GROWTH} times as long and on another seed. At depth 1 no belief matters.",
]


class _LineUp(NamedTuple):
    group: str
    label: str
    agent: str
    rival: str = "maxn"
    search: str = "depth=2"
    may_grow: bool = False


def run(lab: Lab) -> ExperimentResult:
    rows = [_measure(lab, line_up) for line_up in _line_ups(lab) if lab.wants(line_up.group)]
    return ExperimentResult("sos", "Socially Oriented Search in four-player Quoridor", rows, _NOTES)


def _line_ups(lab: Lab) -> Iterator[_LineUp]:
    for group, rival, kind in product(_SEARCHES, ("maxn", "paranoid"), _BELIEFS):
        if not (lab.quick and group == "depth 3"):
            agent = f"sos:{_SEARCHES[group]},belief={_BELIEFS[kind]}"
            label = f"{kind} preferences against {rival}"
            yield _LineUp(group, label, agent, rival, _SEARCHES[group], group != "depth 1")
    for estimator in ("logit", "ridge", "pairwise", "bayes"):
        yield _LineUp("estimators", estimator, f"sos:depth=2,belief={estimator}")
    for window in (1, "all") if lab.quick else (1, 2, 3, 5, 10, 20, "all"):
        yield _LineUp("window", f"k = {window}", f"sos:depth=2,belief=(delta:window={window})")
    budget = f",nodes={_QUICK_NODES}" if lab.quick else ""
    for belief in ("selfish", "bayes"):
        yield _LineUp("planner", belief, f"planner:belief={belief}{budget}")


def _measure(lab: Lab, line_up: _LineUp) -> WinRate:
    group, label, agent, rival, search, may_grow = line_up
    agents = [agent, *(f"{kind}:{search}" for kind in (rival, "social", "social"))]
    games = lab.size(_PUBLISHED_GAMES, quick=4)
    result = lab.play(f"{group} {label}", _GAME, agents, games)
    if may_grow and games >= _PUBLISHED_GAMES and _verdict(result) == "undecided":
        result = lab.play(
            f"{group} {label} more", _GAME, agents, _GROWTH * games, seed=lab.seed + 1
        )
    lead = result.differences[0]
    return WinRate.of(
        group,
        label,
        result.standings[0],
        rival=result.standings[1].rate,
        lead=lead.difference,
        lead_low=lead.low,
        lead_high=lead.high,
        verdict=_verdict(result),
    )


def _verdict(result: Tournament) -> str:
    lead = result.differences[0]
    return "ahead" if lead.low > 0 else "behind" if lead.high < 0 else "undecided"

"""The player's view against the face-up one, on real deals: what it costs, and what it gains.

Name some of ``PARTS`` to run only those.
"""

import time

import numpy as np

import socialpref as sp
from benchmarks.harness import report, run_parts
from socialpref.logs.replay import Replay, replay_all

VIEWS = ("full", "player")
ENOUGH = 15  # decisions in a deal
FIRST_DEALS = 300  # for `teams`, which fits each alone


def real_deals(folder):
    """Each game's name, its records, and the true split of each."""
    logs = sp.read_logs(folder / "bridge" / "bermuda-bowl-2013.pbn")
    bridge = [each.record for each in replay_all(logs) if isinstance(each, Replay)]
    yield "bridge", bridge, [[[0, 2], [1, 3]]] * len(bridge)
    schafkopf = list(sp.read_logs(folder / "schafkopf" / "partners.jsonl"))
    yield "Schafkopf", schafkopf, [record.extra["teams"] for record in schafkopf]


def show(label, full, seen):
    """Print the means of two figures for each deal, and their paired difference."""
    gains = np.subtract(seen, full, dtype=float)
    margin = 1.96 * gains.std() / np.sqrt(len(gains))
    print(
        f"{label:<52}{len(gains):>6,} deals  face up {np.mean(full):.3f}"
        f"  as seen {np.mean(seen):.3f}  gain {gains.mean():+.3f} ± {margin:.3f}",
        flush=True,
    )


def is_same(split, truth):
    return {*map(frozenset, split)} == {*map(frozenset, truth)}


def long_deals(choices):
    return np.flatnonzero(np.bincount(choices.game, choices.is_free) >= ENOUGH)


def cost(folder):
    def seconds(records, view):
        started = time.process_time()
        sp.make_estimator(f"logit:view={view}").fit(records).summary()
        return time.process_time() - started

    for name, records, _ in real_deals(folder):
        for view in VIEWS:
            seconds(records[:30], view)
        full, seen = (seconds(records, view) for view in VIEWS)
        detail = f"{seen:.1f} s against {full:.1f} s"
        report(f"{name}: the player's view against face up", seen / full, at_most=2, detail=detail)


def splits(folder):
    def by_sides(choices, truths):
        games = sp.make_estimator("sides:sizes=2+2").fit(choices).read()
        likeliest = [game.splits[np.argmax(game.probabilities)] for game in games]
        return [is_same(likeliest[deal], truths[deal]) for deal in long_deals(choices)]

    def by_teams(choices, truths):
        for deal in long_deals(choices)[:FIRST_DEALS]:
            teams = sp.make_estimator("teams:size=2").fit(choices[choices.game == deal]).estimate_
            yield is_same([map(choices.players.index, team) for team in teams.teams], truths[deal])

    for name, records, truths in real_deals(folder):
        both = [sp.Choices.from_logs(records, by="seat", view=view) for view in VIEWS]
        show(f"{name}: sides names the split", *(by_sides(each, truths) for each in both))
        show(f"{name}: teams names the split", *([*by_teams(each, truths)] for each in both))


def forecasts(folder):
    """Fit the even deals of bridge, and give the mean log probability of a card in the odd ones."""
    _, records, _ = next(real_deals(folder))
    both = [sp.Choices.from_logs(records, by="seat", view=view) for view in VIEWS]

    def by_deal(spec, choices):
        fitted = sp.make_estimator(spec).fit(choices[choices.game % 2 == 0])
        unseen = choices[np.isin(choices.game, long_deals(choices)) & (choices.game % 2 == 1)]
        _, deals = np.unique(unseen.game, return_inverse=True)
        logs = fitted.log_likelihood(unseen) * unseen.is_free
        return np.bincount(deals, logs) / np.bincount(deals, unseen.is_free)

    for spec in ("logit", "bayes"):
        show(f"bridge: {spec}, log probability of a card", *(by_deal(spec, each) for each in both))


def main():
    run_parts(cost, forecasts, splits)


if __name__ == "__main__":
    main()

"""How often ``sides`` names the true partners from one deal, and whether its probabilities hold.

Name some of ``PARTS`` to run only those. No fit sees a label.
"""

import time
from dataclasses import replace

import numpy as np

import socialpref as sp
from benchmarks.harness import report, run_parts, share
from socialpref.inference import Choices, Sides
from socialpref.logs.replay import Replay, replay_all

BRIDGE = ("bermuda-bowl-1975", "bermuda-bowl-2013", "european-2004")
ENOUGH = 15  # decisions in a deal of bridge


def show(label, games, truths, chances=None):
    """Splits that tie for the likeliest share the credit."""
    chances = np.array([game.probabilities for game in games]) if chances is None else chances
    true = [(*sorted((*sorted(side),) for side in at),) for at in truths]
    is_true = np.array([[split == each for split in games[0].splits] for each in true])
    claimed = chances.max(axis=1)
    is_top = chances >= claimed[:, None] - 1e-9
    right = np.mean((is_top & is_true).sum(axis=1) / is_top.sum(axis=1))
    print(
        f"{label:<52}{len(true):>6,} deals  right {share(right, len(true))}"
        f"  claimed {claimed.mean():.1%}",
        flush=True,
    )


def labelled(folder, name):
    records = list(sp.read_logs(folder / "schafkopf" / f"{name}.jsonl"))
    return records, [record.extra["teams"] for record in records]


def bridge_deals(folder, *names):
    logs = (record for name in names for record in sp.read_logs(folder / "bridge" / f"{name}.pbn"))
    return [each.record for each in replay_all(logs) if isinstance(each, Replay)]


def show_bridge(label, fitted, choices=None):
    games, choices = fitted.read(choices), fitted.fitting_.choices if choices is None else choices
    decisions = np.bincount(choices.game, choices.is_free)[np.unique(choices.game)]
    games = [game for game, count in zip(games, decisions, strict=True) if count >= ENOUGH]
    show(label, games, [[[0, 2], [1, 3]]] * len(games))


def schafkopf(folder):
    records, truths = labelled(folder, "partners")
    choices = Choices.from_logs(records, measures=True)
    for spec in ("sides:mix=default,controls=none", "sides:mix=default", "sides:controls=none"):
        show(f"Schafkopf, {spec}", sp.make_estimator(spec).fit(choices).read(), truths)
    games = Sides().fit(choices).read(by_move=True)
    show("Schafkopf, sides", games, truths)
    for trick in range(1, 9):
        chances = np.array([game.by_move[game.moves <= 4 * trick][-1] for game in games])
        show(f"  after trick {trick}", games, truths, chances)
    for count in (10, 30, 100, 630):
        fitted = Sides().fit(choices[choices.game < count])
        show(f"  new deals, after {count}", fitted.read(choices[choices.game >= 630]), truths[630:])
    records, truths = labelled(folder, "solo")
    show("Schafkopf's solos, sides", Sides().fit(records).read(), truths)


def both_kinds(folder):
    (partners, pairs), (solos, soloists) = labelled(folder, "partners"), labelled(folder, "solo")
    choices = Choices.from_logs(partners + solos, measures=True)
    for spec in ("sides", "sides:sizes=2+2"):
        games = sp.make_estimator(spec).fit(choices).read()
        show(f"partner deals and solos, {spec}", games, pairs + soloists)
        show("  the solos", games[len(pairs) :], soloists)
        # The three splits into pairs come first.
        misled = np.mean([game.probabilities[:3].max() > 0.9 for game in games[len(pairs) :]])
        print(f"  solos taken for two pairs, over 90% sure: {share(misled, len(solos))}")
        print(f"  share of solos learned: {games[0].at_start[3:].sum():.1%}")


def bridge(folder):
    fitted = Sides().fit(bridge_deals(folder, *BRIDGE))
    show_bridge("bridge, three championships", fitted)
    for name in ("online-club", "robots"):
        unseen = Choices.from_logs(bridge_deals(folder, name), measures=True)
        show_bridge(f"  new deals: {name}", fitted, unseen)


def replayed(records, spec):
    """The same deals, for as many cards, with this agent in every seat."""
    agent = sp.make_agent(spec)
    for seed, played in enumerate(replay_all(records)):
        state, moves = played.state(0), []
        for _ in played.codes:
            agent.begin(state.game, state.mover, seed=[seed, len(moves)])
            moves.append(agent.choose(state))
            state = state.play(moves[-1])
        yield replace(played.record, moves=moves)


def no_sides(folder):
    records, truths = labelled(folder, "partners")
    for spec in ("random", "maxn:depth=1,deals=4"):
        fitted = Sides().fit([*replayed(records, spec)])
        show(f"Schafkopf played by {spec}", fitted.read(), truths)
        fitted = Sides().fit([*replayed(bridge_deals(folder, BRIDGE[1]), spec)])
        show_bridge(f"bridge played by {spec}", fitted)


def growth(folder):
    def seconds(deals):
        started = time.process_time()
        Sides().fit(deals)
        return time.process_time() - started

    records, _ = labelled(folder, "partners")
    seconds(records[:20])
    usual, tenfold = seconds(records), seconds(records * 10)
    detail = f"{tenfold:.0f} s against {usual:.1f} s"
    report("sides: 12,600 deals against 1,260", tenfold / usual, at_most=10, detail=detail)


def main():
    run_parts(schafkopf, both_kinds, bridge, no_sides, growth)


if __name__ == "__main__":
    main()

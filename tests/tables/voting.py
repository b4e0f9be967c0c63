"""Simulated votes, with any of popularity, pairs' likings, agreement and a group bias."""

import numpy as np
import pandas as pd


def election(
    seed,
    games,
    *,
    people=16,
    seats=6,
    groups=3,
    popularity=0.5,
    liking=0.0,
    agreement=0.0,
    bias=0.0,
):
    """In each game, one is voted out a round until three are left. Returns the votes and groups."""
    rng, group = np.random.default_rng(seed), np.arange(people) % groups
    pairs = rng.normal(size=(people, people))
    regard = liking * (0.6 * pairs + 0.57 * (pairs + pairs.T)) / np.hypot(1.17, 0.57)
    regard += popularity * (rng.normal(size=groups)[group] + rng.normal(size=people))
    regard += bias * (group[:, None] == group)
    alive = rng.random((games, people)).argsort(axis=1)[:, :seats]
    rounds = []
    while (size := alive.shape[1]) > 3:
        dislike = (
            agreement * rng.normal(size=(games, 1, size)) - regard[alive[..., None], alive[:, None]]
        )
        dislike[:, range(size), range(size)] = -np.inf
        targets = (dislike + rng.gumbel(size=dislike.shape)).argmax(axis=2)
        rounds.append(
            pd.DataFrame(
                {
                    "game": np.arange(games).repeat(size),
                    "round": len(rounds) + 1,
                    "player": alive.ravel(),
                    "partner": np.take_along_axis(alive, targets, axis=1).ravel(),
                }
            )
        )
        tally = (targets[..., None] == range(size)).sum(axis=1) + rng.random((games, size))
        alive = alive[tally < tally.max(axis=1, keepdims=True)].reshape(games, -1)
    votes, names = (
        pd.concat(rounds, ignore_index=True),
        np.array([f"p{at}" for at in range(people)]),
    )
    votes = votes.assign(player=names[votes.player], partner=names[votes.partner])
    return votes, {name: f"g{each}" for name, each in zip(names.tolist(), group, strict=True)}

"""Votes and groups: false claims, coverage and power, and the time of a million votes.

Name parts to run only those, as in ``python -m benchmarks.votes redrawn groups``.
"""

import tempfile
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import socialpref as sp
from benchmarks.harness import report, run_parts, share
from benchmarks.processes import command
from socialpref.inference import group_bias, read_choices
from socialpref.inference.findings import claims
from tests.tables.voting import election

CONTEST = {"player": "from_country", "partner": "to_country", "game": "year"}
JURY = {"player": "juror", "partner": "eliminate", "candidates": "finalists"}
FIRST_SEED = 2_000


def over_seeds(work, count, *arguments, **keys):
    def quietly(seed):
        with warnings.catch_warnings(action="ignore"):
            return work(seed, *arguments, **keys)

    return np.array(Parallel(-1)(delayed(quietly)(FIRST_SEED + seed) for seed in range(count)))


def strengths(choices, *, by_round):
    """Fit each candidate's log strength by Hunter's method, overall or in each round."""
    decision = np.arange(len(choices)).repeat(choices.sizes)
    people = choices.parties[decision, np.abs(choices.values).argmax(axis=1)]
    entries, entry = np.unique(
        np.column_stack([choices.move[decision] * by_round, people]), axis=0, return_inverse=True
    )
    wins, strength = (
        np.bincount(entry[choices.taken], minlength=len(entries)),
        np.ones(len(entries)),
    )
    for _ in range(100):  # Half a win and half a loss keep an entry with no points finite.
        totals = np.bincount(decision, strength[entry])
        strength = (wins + 0.5) / (np.bincount(entry, 1 / totals[decision]) + 1 / (strength + 1))
    keys = ((at, choices.players[person]) for at, person in entries.tolist())
    return dict(zip(keys, np.log(strength), strict=True))


def has_a_finding(choices):
    return bool(claims.findings(sp.make_estimator().partial_fit(choices).fitting_.screening))


def contest_again(seed, ballots):
    draws = ballots.strength + np.random.default_rng(seed).gumbel(size=len(ballots))
    ranks = draws.groupby([ballots.year, ballots["round"], ballots.from_country]).rank(
        ascending=False
    )
    drawn = ballots.assign(points=(11 - ranks).clip(lower=0))
    return has_a_finding(read_choices(drawn, votes="for", columns=CONTEST))


def jury_again(seed, votes):
    is_first = np.random.default_rng(seed).logistic(size=len(votes)) < votes.gap
    drawn = votes.assign(eliminate=np.where(is_first, votes["first"], votes.second))
    return has_a_finding(read_choices(drawn, votes="against", columns=JURY))


def redrawn(folder, draws=40):
    ballots = pd.read_csv(folder / "votes" / "eurovision.csv")
    ballots = ballots.query("1975 <= year <= 2015 and from_country != to_country")
    real = read_choices(ballots, votes="for", columns=CONTEST | {"points": "total_points"})
    strength, rounds = (
        strengths(real, by_round=True),
        ballots.groupby(["year", "round"], sort=False),
    )
    ballots["strength"] = [
        *map(strength.get, zip(rounds.ngroup(), ballots.to_country, strict=True))
    ]
    print(
        "Eurovision, some finding:", share(over_seeds(contest_again, draws, ballots).mean(), draws)
    )

    votes = pd.read_csv(folder / "votes" / "jury.csv")
    strength = strengths(read_choices(votes, votes="against", columns=JURY), by_round=False)
    votes[["first", "second"]] = votes.finalists.str.split(";", expand=True)
    votes["gap"] = [strength[0, it.first] - strength[0, it.second] for it in votes.itertuples()]
    print("the jury, some finding:", share(over_seeds(jury_again, draws, votes).mean(), draws))


def election_claims(seed, games, **keys):
    choices = read_choices(election(seed, games, **keys)[0], votes="against")
    screening = sp.make_estimator().partial_fit(choices).fitting_.screening
    return bool(claims.findings(screening)), bool(claims.popularity(screening))


def agreement(_, draws=100):
    for games in 10, 200:
        found = over_seeds(election_claims, draws, games, people=8, popularity=0, agreement=2)
        findings, popular = (share(rate, draws) for rate in found.mean(axis=0))
        print(f"{games} games of agreeing voters: a finding in {findings}, popularity in {popular}")


def bias_in_votes(seed, games, **keys):
    votes, groups = election(seed, games, **keys)
    return group_bias(read_choices(votes, votes="against"), groups).own_group


def bias_in_quoridor(seed, games, bias):
    """Twelve logit players in three groups. Without the bias, each row has unit length."""
    rng, names = np.random.default_rng(seed), [f"p{at}" for at in range(12)]
    groups = {name: at % 3 for at, name in enumerate(names)}
    records = []
    for game in range(games):
        table = rng.choice(names, 4, replace=False).tolist()
        rows = np.array([[bias * (groups[a] == groups[b]) - 0.4 for b in table] for a in table])
        np.fill_diagonal(rows, np.sqrt(1 - 3 * 0.4**2))
        agents = [
            sp.make_agent(
                "sos:depth=1",
                name=name,
                row=dict(zip(table, row, strict=True)),
                precision=2 * np.linalg.norm(row),
            )
            for name, row in zip(table, rows, strict=True)
        ]
        [record] = sp.play(
            "quoridor:size=7,max_moves=60", agents, 1, seed=seed * 10_000 + game
        ).records
        records.append(replace(record, orientations=None))
    return group_bias(records, groups).own_group


def summary(title, found, truth):
    estimate, low, high, p = found.T
    covers, claimed = (
        share(it.mean(), len(p)) for it in ((low <= truth) & (truth <= high), p <= 0.05)
    )
    print(
        f"{title}: mean {estimate.mean():+.3f}, covers {covers}, claimed in {claimed}", flush=True
    )


def groups(_, draws=100):
    for people, count in (8, 2), (16, 3), (40, 4):
        found = over_seeds(bias_in_votes, draws, 200, people=people, groups=count, liking=0.5)
        summary(f"no bias, {people} people in {count} groups, with likings", found, 0)
    for games in 25, 50, 100:
        found = over_seeds(bias_in_votes, draws, games, liking=0.2, bias=0.5)
        summary(f"a bias of 0.5 in log odds, {games} games", found, 0.5)


def quoridor(_, draws=100):
    for games, bias in (60, 0), (30, 0.3), (60, 0.3):
        summary(
            f"Quoridor, a bias of {bias}, {games} games",
            over_seeds(bias_in_quoridor, draws, games, bias=bias),
            bias,
        )


def million(_):
    """First the same people vote ten times as often. Then there are ten times as many of them."""
    with tempfile.TemporaryDirectory() as scratch:
        runs = []
        for votes, people in (1_000, 8), (100_000, 100), (1_000_000, 100), (1_000_000, 1_000):
            path = Path(scratch, "votes.csv")
            election(0, votes // 15, people=people)[0].to_csv(path, index=False)
            runs.append(command("fit", path, "--votes=against", "--jobs=1"))
    _, tenth, *wholes = runs  # The first may compile.
    for title, whole in zip(("the same people", "ten times the people"), wholes, strict=True):
        detail = f"{tenth.processor_seconds:.0f} → {whole.processor_seconds:.0f} s"
        ratio = whole.processor_seconds / tenth.processor_seconds
        report(f"a million votes against a tenth, {title}", ratio, at_most=10, detail=detail)
        detail = f"{tenth.peak_mib:,.0f} → {whole.peak_mib:,.0f} MiB"
        report("  memory", whole.peak_mib / tenth.peak_mib, at_most=10, detail=detail)


def main() -> None:
    run_parts(redrawn, agreement, groups, quoridor, million)


if __name__ == "__main__":
    main()

"""Soft play planted in real poker hands, and a whole fit's time beside pokerkit's replay.

Name parts to run only those, as in ``python -m benchmarks.poker honest speed``.
"""

import tempfile
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed

import socialpref as sp
from benchmarks.harness import report, run_parts, share
from benchmarks.processes import command, python
from socialpref.inference.findings import claims
from tests.games import soft_play

GAME = sp.make_game("poker")
READ_AND_REPLAY = """
import sys
from pokerkit import HandHistory
with open(sys.argv[1], "rb") as file:
    for hand in HandHistory.load_all(file):
        *_, end = hand
"""


class Outcome(NamedTuple):
    """``found`` has each ordered pair with a finding, and ``z`` each one's test."""

    found: set
    flagged: set
    z: dict


@cache
def pluribus(folder):
    return [*sp.read_logs(folder / "poker" / "pluribus")]


def outcome_of(records, view="auto"):
    screening = sp.make_estimator("logit", view=view).partial_fit(records).fitting_.screening
    names, tests = np.array(screening.players), screening.tests
    return Outcome(
        {(each.player, each.toward) for each in claims.findings(screening)},
        {frozenset(each.players) for each in claims.ranking(screening).pairs if each.flagged},
        dict(zip(zip(names[tests.source], names[tests.target], strict=True), tests.z, strict=True)),
    )


def planted(records, edit, pair, *, shown=False, view="auto"):
    rng = np.random.default_rng([*"".join(pair).encode()])
    records = [edit(each, GAME, pair, rng) for each in records]
    if shown:
        records = [soft_play.with_shown_cards_only(each, GAME) for each in records]
    return outcome_of(records, view)


def study(folder, title, edit, fewest, most, *, is_mutual=True, **keys):
    """Plant each pair in turn that shared so many hands."""
    shared = soft_play.shared_hands(pluribus(folder))
    pairs = sorted(pair for pair, hands in shared.items() if fewest <= hands <= most)
    outcomes = Parallel(-1)(delayed(planted)(pluribus(folder), edit, it, **keys) for it in pairs)
    results = [*zip(pairs, outcomes, strict=True)]
    hits = [
        frozenset(pair) in it.flagged if is_mutual else pair in it.found for pair, it in results
    ]
    accused = sum(any({*each} != {*pair} for each in it.found) for pair, it in results)
    print(
        f"{title}, {fewest:,} to {most:,} hands: found in {sum(hits)} of {len(pairs)}, "
        f"{share(np.mean(hits), len(pairs))}; a bystander in {accused}; "
        f"median z {np.median([it.z[pair] for pair, it in results]):.1f}",
        flush=True,
    )


def honest(folder):
    shown = [soft_play.with_shown_cards_only(each, GAME) for each in pluribus(folder)]
    for title, records, view in (
        ("Pluribus", pluribus(folder), "auto"),
        ("Pluribus, shown cards only", shown, "auto"),
        ("Pluribus, view=full", pluribus(folder), "full"),
        ("absolute-2009.txt", [*sp.read_logs(folder / "poker" / "absolute-2009.txt")], "auto"),
    ):
        found, flagged, z = outcome_of(records, view)
        spread = f"z has a deviation of {np.std([*z.values()]):.2f} in {len(z)} tests"
        print(f"{title}: {len(found)} findings, {len(flagged)} flags; {spread}", flush=True)


def never(folder):
    study(folder, "never bet", soft_play.checked_down, 500, 1_000)
    study(folder, "never bet, shown cards only", soft_play.checked_down, 500, 1_000, shown=True)


def half(folder):
    edit = partial(soft_play.checked_down, share=0.5)
    for hands in (500, 1_000), (1_001, 2_000), (2_001, 5_000):
        study(folder, "bet in half of the pots", edit, *hands)


def dumping(folder):
    for view in "auto", "full":
        for hands in (1_001, 2_000), (2_001, 5_000):
            title = f"folds the better hand, view={view}"
            study(folder, title, soft_play.dumped, *hands, is_mutual=False, view=view)


def speed(folder):
    """The large file has ten tables of players, each with all the hands."""
    with tempfile.TemporaryDirectory() as scratch:
        small, large = Path(scratch, "small.phhs"), Path(scratch, "large.phhs")
        for path, tables in (small, 1), (large, 10):
            renamed = (
                replace(each, players=[f"{name} {table}" for name in each.players])
                for table in range(tables)
                for each in pluribus(folder)
            )
            hands = (f"[{at}]\n{soft_play.as_phh(it, GAME)}\n" for at, it in enumerate(renamed, 1))
            path.write_text("".join(hands))
        command("fit", small)  # It may compile.
        ours, ten = (command("fit", path, "--jobs=1").processor_seconds for path in (small, large))
        peers = [python("-c", READ_AND_REPLAY, path).processor_seconds for path in (small, large)]
    for title, fit, peer in zip(
        ("a whole fit", "of ten times as many"), (ours, ten), peers, strict=True
    ):
        detail = f"{peer:.1f} → {fit:.1f} s"
        report(f"{title}, against pokerkit's replay", peer / fit, at_least=1, detail=detail)
    report("ten times the hands", ten / ours, at_most=10, detail=f"{ours:.1f} → {ten:.1f} s")


def main() -> None:
    run_parts(honest, never, half, dumping, speed)


if __name__ == "__main__":
    main()

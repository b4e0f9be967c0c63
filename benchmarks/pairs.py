"""How many shared games it takes to find five allied pairs among 200 honest Quoridor players.

Also what the findings add to the time of a fit, as the league grows.
"""

import time

import socialpref as sp
from socialpref.base.parallel import one_thread
from socialpref.comparison.honest.simulate import simulate_league
from socialpref.inference import Choices, rank_pairs

LEAGUES = ("usual", 101), ("held out", 103)
ROUNDS = 10, 20, 40  # In each, an allied pair shares one game.


def seconds_to_fit(records):
    """Processor time from records to the matrix, and on to the findings."""
    with one_thread():
        start = time.process_time()
        estimator = sp.make_estimator("logit").fit(Choices.from_logs(records))
        estimator.rows(records[0].players)
        fitted = time.process_time()
        findings = estimator.result_.findings
    return fitted - start, time.process_time() - fitted, findings


def main():
    print("styles    shared  flagged  false flags  bystanders accused  fit, s  findings, s")
    for pool, seed in LEAGUES:
        league = simulate_league("quoridor", max(ROUNDS), seed, pool=pool)
        allied = frozenset().union(*league.allies)
        for rounds in ROUNDS:
            records = league.records[: len(league.records) * rounds // max(ROUNDS)]
            flagged = {frozenset(pair.players) for pair in rank_pairs(records).flagged}
            fitting, testing, findings = seconds_to_fit(records)
            print(
                f"{pool:<10}{rounds:>6}{len(flagged & league.allies):>9}"
                f"{len(flagged - league.allies):>13}"
                f"{len({each.player for each in findings} - allied):>20}"
                f"{fitting:>8.1f}{testing:>13.1f}",
                flush=True,
            )


if __name__ == "__main__":
    main()

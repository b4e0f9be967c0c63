"""Fits that a change of structure must leave as they are.

Where a result is meant to change, ``python -m tests.golden.cases`` stores them anew.
"""

import json
import sys
import warnings
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

import socialpref as sp

FOLDER = Path(__file__).parent
EVERYWHERE = ["logit", "ridge", "pairwise", "mixture:types=2", "bayes"]
SPECS = {
    "quoridor": [
        *EVERYWHERE,
        *("delta", "teams", "teams:size=2", "logit:pool=true", "logit:prior=none"),
        *("logit:utility=fehr-schmidt", "bayes:pool=true", "bayes:prior=selfish,depth=1"),
        "sides:sizes=1+3",
    ],
    "short": ["logit:depth=2", "bayes:depth=2", "bayes:drift=auto,depth=1"],
    "league": ["logit", "logit:prior=weak", "logit:prior=population", "bayes:depth=1"],
    "bridge": [
        *EVERYWHERE,
        *("delta", "teams:size=2", "logit:pool=true", "logit:view=player,mix=default"),
        "sides:sizes=2+2",
    ],
    "bridge-as-seen": ["logit", "teams:size=2", "sides", "sides:sizes=2+2/1+3"],
    "table": [
        *EVERYWHERE,
        *("logit:prior=population", "logit:prior=0.1", "logit:pool=true,utility=fehr-schmidt"),
        *("bayes:pool=true,utility=charness-rabin", "mixture:types=2,utility=fehr-schmidt"),
        *("pairwise:pool=true,classifier=logistic", "ridge:pool=true,prior=none"),
    ],
}
CASES = [f"{data} {spec}" for data, specs in SPECS.items() for spec in specs]


@cache
def choices_of(data):
    rng = np.random.default_rng(0)
    if data == "table":
        players = np.arange(24).repeat(25)
        thetas = rng.normal([0.4, 0.1], [0.05, 0.2], (24, 2))[players]
        values = rng.integers(0, 11, (len(players), 3, 2)) * [1, 2]
        utility = np.einsum("dom,dm->do", values, thetas) + rng.gumbel(size=values.shape[:2])
        columns = ["self", "other"]
        return sp.Choices.from_arrays(values, utility.argmax(1), players=players, columns=columns)
    if data.startswith("bridge"):
        view = "full" if data == "bridge" else "auto"
        return sp.Choices.from_logs(FOLDER / "bridge.jsonl", view=view)
    records = list(sp.read_logs(FOLDER / "quoridor.jsonl"))
    if data == "league":
        records = [
            replace(each, players=[f"p{at}" for at in rng.choice(12, 4, replace=False)])
            for each in records
        ]
    return sp.Choices.from_logs(records[:4] if data == "short" else records)


def figures(case):
    data, spec = case.split()
    if data != "table" and spec.startswith("logit"):  # The first release fitted no slips.
        spec += ",slip=none" if ":" in spec else ":slip=none"
    with warnings.catch_warnings(action="ignore", category=sp.SocialprefWarning):
        estimator = sp.make_estimator(spec).fit(choices_of(data))
    fit = estimator.result_
    found = {
        "matrix": fit.matrix,
        "low": fit.low,
        "high": fit.high,
        "evidence": fit.pairs.evidence,
        "parameters": [*fit.parameters.values()],
        "loglik": np.nan if fit.loglik is None else fit.loglik,
        "score": estimator.score(choices_of(data)),
        **fit.traits,
    }
    return {name: np.ravel(each).tolist() for name, each in found.items()}


if __name__ == "__main__":
    path = FOLDER / "fits.jsonl"
    lines = {json.loads(line)[0]: line for line in path.read_text(encoding="utf-8").splitlines()}
    for case in CASES:  # All of them, or those that hold one of the words given.
        if any(word in case for word in sys.argv[1:] or [""]):
            short = {k: [float(f"{x:.6g}") for x in each] for k, each in figures(case).items()}
            lines[case] = json.dumps([case, short], separators=(",", ":"))
    path.write_text("".join(f"{lines[case]}\n" for case in CASES), encoding="utf-8")

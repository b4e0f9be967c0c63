"""How often a table's 95% intervals hold the truth, and how often its tests reject a true null.

python -m benchmarks.table_coverage [STUDY [TRIALS [FIRST SEED]]]
"""

import sys
import warnings
from collections import defaultdict

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from socialpref import SocialprefWarning
from socialpref.inference import make_estimator, read_choices
from socialpref.inference.results.publishing import lines


def answered(table, lead, rng):
    return table.assign(choice=np.where(lead + rng.logistic(size=len(table)) > 0, "x", "y"))


def menus(count, rng):
    payoffs = rng.integers(0, 11, (count, 4))
    return pd.DataFrame(payoffs, columns=["self_x", "self_y", "other_x", "other_y"])


def correlated(sds, correlation, count, rng):
    covariance = np.outer(sds, sds) * np.array([[1, correlation], [correlation, 1]])
    return rng.multivariate_normal([0, 0], covariance, count)


def people(rng, count=80, each=30, effect=0.15):
    """Fehr and Schmidt's people, half of whom are treated. Gives choices, a spec and the truth."""
    treated, player = np.arange(count) % 2, np.arange(count).repeat(each)
    alpha, beta = (correlated([0.3, 0.2], 0.4, count, rng) + np.array([0.4, 0.2])).T
    beta, sigma = beta + effect * treated, 0.8 * np.exp(rng.normal(0, 0.4, count))
    table = menus(len(player), rng).assign(player=player, treated=treated[player])

    def utility(mine, theirs):
        return (
            mine - alpha[player] * (theirs - mine).clip(0) - beta[player] * (mine - theirs).clip(0)
        )

    lead = utility(table.self_x, table.other_x) - utility(table.self_y, table.other_y)
    truth = {"alpha": 0.4, "beta": 0.2, "sigma": 0.8, "alpha:treated": 0, "beta:treated": effect}
    truth |= {"sd(alpha)": 0.3, "sd(beta)": 0.2, "sd(log sigma)": 0.4, "cor(alpha, beta)": 0.4}
    own = {"alpha": alpha, "beta": beta}
    choices = read_choices(answered(table, sigma[player] * lead, rng), payoffs="self,other")
    return choices, "utility=fehr-schmidt,covariates=treated", truth, own


def alike(rng, count=80, each=10):
    """People who do not differ at all, so that the spreads lie at the edge of their range."""
    player = np.arange(count).repeat(each)
    table = menus(len(player), rng).assign(player=player)
    lead = 0.8 * (table.self_x - table.self_y) + 0.3 * (table.other_x - table.other_y)
    return (
        read_choices(answered(table, lead, rng)),
        "utility=linear",
        {"self": 0.8, "other": 0.3},
        {},
    )


def network(rng, count, scale):
    """Each pair's weight, less the mean; and the truth about its parts."""
    giver, receiver = np.nonzero(~np.eye(count, dtype=bool))
    effects = correlated([0.8 * scale, 0.6 * scale], 0.3, count, rng)
    sides = correlated([scale, scale], 0.5, count**2, rng)
    dyad = np.minimum(giver, receiver) * count + np.maximum(giver, receiver)
    weight = effects[giver, 0] + effects[receiver, 1] + sides[dyad, 1 * (giver > receiver)]
    kin = 1 * (rng.random(count**2) < 0.15)[dyad]
    truth = {"sd(giver)": 0.8 * scale, "sd(receiver)": 0.6 * scale, "sd(pair)": scale}
    truth |= {"cor(giver, receiver)": 0.3, "reciprocity": 0.5}
    pairs = pd.DataFrame({"player": giver, "to": receiver, "kin": kin})
    return pairs, weight, truth, {"giver": effects[:, 0], "receiver": effects[:, 1]}


def gifts(rng, count=40):
    """One yes or no for each pair, as in the village."""
    table, weight, truth, own = network(rng, count, 1.0)
    table["choice"] = 1 * (weight - 1.5 + 1.5 * table.kin + rng.logistic(size=len(table)) > 0)
    define = ["self=-action", "other=action"]
    choices = read_choices(table, columns={"partner": "to"}, actions=[0, 1], define=define)
    truth["cov(pair)"] = truth.pop("reciprocity") * truth.pop("sd(pair)") ** 2
    return choices, "covariates=kin", truth | {"other": -1.5, "other:kin": 1.5}, own


def splits(rng, count=24, each=5):
    """A few choices between splits for each pair."""
    pairs, weight, truth, own = network(rng, count, 0.2)
    rows = pairs.index.repeat(each)
    table = pd.concat([pairs.loc[rows].reset_index(drop=True), menus(len(rows), rng)], axis=1)
    on_self = rng.normal(0.6, 0.15, count)[table.player]
    on_other = 0.1 + 0.3 * table.kin + weight[rows]
    lead = on_self * (table.self_x - table.self_y) + on_other * (table.other_x - table.other_y)
    choices = read_choices(
        answered(table, lead, rng), columns={"partner": "to"}, payoffs="self,other"
    )
    truth |= {"self": 0.6, "sd(self)": 0.15, "other": 0.1, "other:kin": 0.3}
    return choices, "covariates=kin", truth, own


def covered(study, seed):
    """By figure, the share of one simulated study's intervals that hold the truth."""
    choices, spec, truth, own = study(np.random.default_rng(seed))
    fit = make_estimator(f"logit:prior=population,{spec}").fit(choices).estimate_
    hits = defaultdict(list)
    for line in lines(fit):
        if line.parameter in (own if line.player else truth):
            value = own[line.parameter][int(line.player)] if line.player else truth[line.parameter]
            name = f"each person's {line.parameter}" if line.player else line.parameter
            hits[name].append(line.low <= value <= line.high)
    return {name: np.mean(each) for name, each in hits.items()}


def rejected(seed):
    """People differ, and the treatment does nothing."""
    choices, spec, *_ = people(np.random.default_rng(seed), count=40, effect=0)
    full, plain, alone, unclustered = (
        make_estimator(f"logit:pool=true,{keys}{cluster}").fit(choices).result_
        for cluster in ("", ",cluster=none")
        for keys in (spec, "utility=fehr-schmidt")
    )
    return {
        "Wald": full.test("alpha:treated = 0, beta:treated = 0").p < 0.05,
        "likelihood ratio": full.likelihood_ratio(plain).p < 0.05,
        "likelihood ratio, cluster=none": alone.likelihood_ratio(unclustered).p < 0.05,
    }


def main():
    warnings.simplefilter("ignore", SocialprefWarning)
    studies = {"people": people, "alike": alike, "gifts": gifts, "splits": splits, "tests": None}
    trials, first = [*map(int, sys.argv[2:]), *(200, 1000)[len(sys.argv[2:]) :]]
    for title in sys.argv[1:2] or studies:
        study, seeds = studies[title], range(first, first + trials)
        found = pd.DataFrame([covered(study, seed) if study else rejected(seed) for seed in seeds])
        if study:
            found["the population's, together"] = found.filter(regex="^(?!each)").mean(axis=1)
        print(f"{title}: {'coverage' if study else 'false alarms at 5%'} in {trials} studies")
        for name, shares in found.astype(float).items():
            low, high = shares.mean() + np.array([-1.96, 1.96]) * shares.sem()
            if shares.isin([0, 1]).all():
                low, high = binomtest(int(shares.sum()), trials).proportion_ci(method="wilson")
            print(f"  {name:<32}{shares.mean():.1%} ({low:.1%} to {high:.1%})", flush=True)


if __name__ == "__main__":
    main()

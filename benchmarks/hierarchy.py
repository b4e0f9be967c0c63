"""``prior=population`` beside NumPyro's NUTS, on a village's gifts and on 160 people's splits.

The models are written here a second time, from the raw files, with the same priors. Each side is
timed in CPU seconds. The village gets Stan's usual four chains of 1,000 + 1,000 steps. The splits
get one chain, as it takes minutes.
"""

import importlib.util
import sys
import time
import warnings

import numpy as np
import pandas as pd

from benchmarks.harness import data_folder, report
from socialpref import SocialprefWarning
from socialpref.inference import make_estimator, read_choices

TIES = ["kin", "friend", "spouse", "ingroup"]
COVARIATES = "covariates=" + "+".join(TIES)


def read_village(table):
    columns = {"player": "giver", "partner": "recipient", "choice": "gave"}
    return read_choices(
        table, columns=columns, actions=[0, 1], define=["self=-action", "other=action"]
    )


def sample(model, chains, warm_up, count):
    """The draws, and the CPU seconds that they took, less those of compiling."""
    import jax
    from numpyro.infer import MCMC, NUTS

    def run(warm_up, draws):
        started = time.process_time()
        mcmc = MCMC(
            NUTS(model),
            num_warmup=warm_up,
            num_samples=draws,
            num_chains=chains,
            chain_method="sequential",
            progress_bar=False,
        )
        mcmc.run(jax.random.PRNGKey(0))
        found = {name: np.asarray(each) for name, each in mcmc.get_samples().items()}
        return found, time.process_time() - started

    compiling = run(1, 1)[1]
    draws, seconds = run(warm_up, count)
    return draws, seconds - compiling


def correlated(name, count, width, scale, deviations=None):
    """So many draws from a normal whose covariance is itself unknown."""
    import numpyro
    from numpyro.distributions import HalfNormal, LKJCholesky, Normal

    sd = numpyro.sample(f"{name} sd", HalfNormal(scale).expand([deviations or width]))
    root = numpyro.sample(f"{name} root", LKJCholesky(width, 2.0))
    return numpyro.sample(f"{name} z", Normal().expand([count, width])) @ root.T * sd


def village(table):
    import numpyro
    from numpyro.distributions import Bernoulli, Normal

    codes, names = pd.factorize(np.append(table.giver, table.recipient))
    giver, receiver = codes.reshape(2, -1)
    dyad = pd.factorize(np.minimum(giver, receiver) * len(names) + np.maximum(giver, receiver))[0]
    ties = np.column_stack([np.ones(len(table)), table[TIES]])
    units = np.array([np.median(each[each > 0]) for each in ties.T])

    def model():
        means = numpyro.sample("means", Normal(0, 5 / units))
        people = correlated("people", len(names), 2, 2.5)
        pairs = correlated("pairs", dyad.max() + 1, 2, 1.0, deviations=1)
        odds = ties @ means + people[giver, 0] + people[receiver, 1]
        odds += pairs[dyad, 1 * (giver > receiver)]
        numpyro.sample("gave", Bernoulli(logits=odds), obs=table.gave.to_numpy())

    draws, seconds = sample(model, 4, 1000, 1000)
    figures = dict(zip(["other", *(f"other:{tie}" for tie in TIES)], draws["means"].T, strict=True))
    figures |= dict(zip(["sd(giver)", "sd(receiver)"], draws["people sd"].T, strict=True))
    figures["cor(giver, receiver)"] = draws["people root"][:, 1, 0]
    figures["cov(pair)"] = draws["pairs root"][:, 1, 0] * draws["pairs sd"][:, 0] ** 2
    people = np.einsum("spj,sij,si->spi", *(draws[f"people {x}"] for x in ("z", "root", "sd")))
    own = {
        f"{name}: {role}": people[:, at, side]
        for at, name in enumerate(names)
        for side, role in enumerate(["giver", "receiver"])
    }
    return figures, own, seconds


def splits(table):
    import jax.numpy as jnp
    import numpyro
    from numpyro.distributions import Bernoulli, Normal

    player, names = pd.factorize(table.player)
    x, y = (table[f"other_{each}"] - table[f"self_{each}"] for each in "xy")
    gain = (table.self_x - table.self_y).to_numpy()
    features = [x.clip(0) - y.clip(0), x.clip(None, 0) - y.clip(None, 0)]
    features = np.column_stack([*features, table.kind * (x - y), table.unkind * (x - y)])
    unit, took_x = np.median(abs(gain[gain != 0])), (table.choice.str.lower() == "x").to_numpy()

    def model():
        means = numpyro.sample("means", Normal(0, 5).expand([5]))
        people = numpyro.deterministic("own", means + correlated("people", len(names), 5, 2.5))
        value = gain + jnp.sum(features * people[player, 1:], axis=1)
        odds = jnp.exp(people[player, 0]) * value / unit
        numpyro.sample("choice", Bernoulli(logits=odds), obs=took_x)

    draws, seconds = sample(model, 1, 500, 1500)
    greek = ["alpha", "beta", "gamma", "delta"]
    figures = dict(zip(greek, draws["means"].T[1:], strict=True))
    figures["sigma"] = np.exp(draws["means"][:, 0]) / unit
    figures |= {
        f"sd({n})": sd for n, sd in zip(["log sigma", *greek], draws["people sd"].T, strict=True)
    }
    figures["cor(alpha, beta)"] = np.sum(draws["people root"][:, 1] * draws["people root"][:, 2], 1)
    own = {
        f"{name}: {greek[k]}": draws["own"][:, at, 1 + k]
        for at, name in enumerate(names)
        for k in range(2)
    }
    return figures, own, seconds


def beside(title, spec, choices, sampled):
    from numpyro.diagnostics import effective_sample_size

    figures, own, theirs = sampled
    for _ in range(2):  # The first may compile.
        started = time.process_time()
        ours = make_estimator(spec).fit(choices).result_.parameters
        seconds = time.process_time() - started
    print(f"{title:<24}{'ours':>9}{'se':>9}{'NUTS':>9}{'sd':>9}{'effective draws':>17}")
    for name, draws in figures.items():
        cells = "".join(f"{each:>9.3f}" for each in (*ours[name], draws.mean(), draws.std()))
        print(f"{name:<24}{cells}{effective_sample_size(draws[None]):>17.0f}")
    means, errors = np.transpose([ours[name] for name in own])
    draws = np.array([*own.values()])
    print(
        f"People's own figures correlate {np.corrcoef(means, draws.mean(axis=1))[0, 1]:.4f}, "
        f"and their errors are {np.median(errors / draws.std(axis=1)):.2f} times NUTS's."
    )
    detail = f"{seconds:.1f} s against {theirs:.0f} s"
    report(f"{title}: speed against NUTS", theirs / seconds, at_least=20, detail=detail)


def held_out(table, folds=5):
    choices, specs = read_village(table), ("logit:pool=true", "logit:prior=population")
    by_giver = pd.factorize(table.giver)[0]
    rng = np.random.default_rng(0)
    by_pair, by_person = rng.permutation(len(table)), rng.permutation(by_giver.max() + 1)[by_giver]
    print("Mean log probability of a held-out decision, and the gain ± 95% by giver")
    for title, fold in ("pairs", by_pair % folds), ("whole givers", by_person % folds):
        scores = np.zeros((2, len(table)))
        for row, spec in zip(scores, specs, strict=True):
            for is_out in fold == np.arange(folds)[:, None]:
                model = make_estimator(f"{spec},{COVARIATES}").fit(choices[~is_out])
                row[is_out] = model.log_likelihood(choices[is_out])
        gains = pd.Series(scores[1] - scores[0]).groupby(by_giver).mean()
        print(
            f"{title:<14}pooled {scores[0].mean():.4f}, population {scores[1].mean():.4f}, "
            f"gain {gains.mean():.4f} ± {1.96 * gains.sem():.4f}"
        )


def main():
    warnings.simplefilter("ignore", SocialprefWarning)
    if not (folder := data_folder()):
        return
    parts = sys.argv[1:] or ["held-out", "village", "splits"]
    gifts = pd.read_csv(folder / "lab" / "village-pairs.csv")
    if "held-out" in parts:
        held_out(gifts)
    if not importlib.util.find_spec("numpyro"):
        print("skipped: pip install numpyro, for the comparison with MCMC")
        return
    spec = "logit:prior=population,"
    if "village" in parts:
        beside("village", spec + COVARIATES, read_village(gifts), village(gifts))
    if "splits" in parts:
        path = folder / "allocation" / "bruhin-1-wide.csv"
        beside(
            "splits", spec + "utility=charness-rabin", read_choices(path), splits(pd.read_csv(path))
        )


if __name__ == "__main__":
    main()

"""What a population adds, in a league of strangers and for people who chose in two sessions."""

import warnings

import numpy as np

from benchmarks.harness import data_folder
from socialpref import SocialprefWarning, compare
from socialpref.inference import make_estimator, read_choices
from tests.tables.leagues import HONEST_GAMES, PLAYERS, League

SPECS = ("logit:pool=true", "logit", "logit:prior=population", "mixture:types=3")
CHOICES_SEEN = (10, 117)


def league():
    games = League("soft", PLAYERS, seed=101).games(HONEST_GAMES)
    print(f"Degrees from the true rows of {PLAYERS} selfish players, from {len(games):,} games")
    for row in compare(games, ["logit", "logit:prior=population"], folds=2).estimators:
        print(f"{row.estimator:<26}" + "{:.0f} ({:.0f} to {:.0f})".format(*row.angle))


def people(folder):
    first, second = (read_choices(folder / "allocation" / f"bruhin-{n}.csv") for n in (1, 2))
    rng = np.random.default_rng(0)
    shuffled = [rng.permutation(decisions) for _, decisions in first.by_player()]
    print("Mean log probability of the second session's choices, ± 95% by person")
    print(f"{'choices seen':<26}" + "".join(f"{count:>17}" for count in CHOICES_SEEN))
    for spec in SPECS:
        cells = []
        for count in CHOICES_SEEN:
            seen = first[np.concatenate([decisions[:count] for decisions in shuffled])]
            model = make_estimator(spec, utility="charness-rabin").fit(seen)
            scores = model.log_proba(second)[second.taken]
            each = np.array([scores[decisions].mean() for _, decisions in second.by_player()])
            cells.append(f"{each.mean():.3f} ± {1.96 * each.std(ddof=1) / len(each) ** 0.5:.3f}")
        print(f"{spec:<26}" + "".join(f"{cell:>17}" for cell in cells), flush=True)


def main():
    warnings.simplefilter("ignore", SocialprefWarning)
    league()
    if folder := data_folder():
        people(folder)


if __name__ == "__main__":
    main()

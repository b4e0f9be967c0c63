"""What a population adds, in a league of strangers and for people who chose in two sessions."""

import warnings

import numpy as np

from benchmarks.harness import data_folder
from socialpref import SocialprefWarning
from socialpref.inference import make_estimator, read_choices
from socialpref.orientation import angle
from tests.tables.leagues import HONEST_GAMES, PLANTED, PLAYERS, League

SPECS = ("logit:pool=true", "logit", "logit:prior=population", "mixture:types=3")
CHOICES_SEEN = (10, 117)
GAMES_TOGETHER = 10


def league():
    """Rows are judged on the pairs that met. Then five allied pairs play a few more games."""
    league = League("soft", PLAYERS, seed=101)
    honest = league.games(HONEST_GAMES)
    allied = [game for pair in PLANTED for game in league.games(GAMES_TOGETHER, pair)]
    print(f"{PLAYERS} selfish players in {len(honest):,} games, ± 95% over players")
    for spec in "logit:prior=weak", "logit":
        fit = make_estimator(spec).fit(honest).estimate_
        is_own = np.eye(PLAYERS, dtype=bool)
        angles = angle(fit.matrix, is_own)
        covered = ((fit.low <= is_own) & (is_own <= fit.high))[~np.isnan(fit.matrix)]
        print(
            f"{spec:<18}{angles.mean():.1f}° ± {1.96 * angles.std() / PLAYERS**0.5:.1f} off; "
            f"intervals cover {covered.mean():.1%}"
        )
        fit = make_estimator(spec).fit(honest + allied).estimate_
        first, second = (
            fit.player_indices([f"p{at}" for at in each]) for each in zip(*PLANTED, strict=True)
        )
        movers, allies = np.append(first, second), np.append(second, first)
        ratios = fit.matrix[movers, allies] / fit.matrix[movers, movers]
        others = np.where(is_own, np.nan, fit.matrix)[movers]
        print(
            f"{'':<18}an ally weighs {ratios.min():.2f} to {ratios.max():.2f} of self, and most "
            f"in {np.sum(np.nanargmax(others, axis=1) == allies)} rows of {len(movers)}"
        )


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

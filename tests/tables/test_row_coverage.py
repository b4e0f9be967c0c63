"""The intervals of a row cover, however many noisy weights share its length."""

import numpy as np
import pandas as pd
import pytest

from socialpref.inference import ConditionalLogit, make_estimator, read_choices
from socialpref.orientation import unit

pytestmark = pytest.mark.filterwarnings("ignore::socialpref.base.errors.SocialprefWarning")

KINDS = {
    "selfish": lambda rng, count: np.zeros((count, count)),
    "one friend": lambda rng, count: np.roll(np.eye(count), 1, axis=1),
    "mild": lambda rng, count: rng.normal(0, 0.15, (count, count)),
    "varied": lambda rng, count: rng.normal(0, 0.5, (count, count)),
    "spiteful": lambda rng, count: np.full((count, count), -0.3),
}


def league(weights, rng, turns=200):
    """Each turn offers three moves, each of which pays the mover and one other player."""
    count = len(weights)
    movers = np.arange(count).repeat(turns)[:, None]
    targets = (movers + 1 + rng.random((len(movers), count - 1)).argsort()[:, :3]) % count
    mine, theirs = rng.integers(0, 5, targets.shape), rng.integers(-3, 4, targets.shape)
    utility = mine + theirs * weights[movers, targets] + rng.gumbel(size=targets.shape)
    table = {
        "decision": np.arange(len(movers)).repeat(3),
        "game": rng.integers(0, 40, len(movers)).repeat(3),
        "player": np.char.mod("P%d", movers.repeat(3)),
        "target": np.char.mod("P%d", targets.ravel()),
        "self": mine.ravel(),
        "other": theirs.ravel(),
        "chosen": 1 * (utility == utility.max(axis=1, keepdims=True)).ravel(),
    }
    return read_choices(pd.DataFrame(table), columns={"partner": "target"})


def coverage(kind, count, leagues, spec="logit"):
    """The shares of the intervals on self, and on others, that hold the truth."""
    rng, is_own, covered = np.random.default_rng(count), np.eye(count, dtype=bool), []
    for _ in range(leagues):
        weights = np.where(is_own, 1, KINDS[kind](rng, count))
        fitted = make_estimator(spec).fit(league(weights, rng))
        order = [int(name[1:]) for name in fitted.players_]
        truth, rows = unit(weights)[np.ix_(order, order)], fitted.orientation_
        assert np.nansum(rows**2, axis=1) == pytest.approx(1)
        assert not ((rows < fitted.low_) | (rows > fitted.high_)).any()
        covered.append((fitted.low_ <= truth) & (truth <= fitted.high_))
    shares = np.mean(covered, axis=0)
    return shares[is_own].mean(), shares[~is_own].mean()


@pytest.mark.parametrize("spec", ["logit", "logit:prior=weak"])
@pytest.mark.parametrize("kind", ["selfish", "one friend"])
def test_many_noisy_weights_do_not_push_the_true_ones_out_of_their_intervals(kind, spec):
    assert min(coverage(kind, 30, leagues=2, spec=spec)) >= 0.92


def test_draws_of_a_row_allow_for_their_noise_too():
    assert min(coverage("selfish", 8, leagues=5, spec="bayes:depth=1")) >= 0.92


def test_a_clear_weight_on_self_keeps_the_intervals_on_others_within_bounds():
    fitted = ConditionalLogit(prior="weak").fit(league(np.eye(30), np.random.default_rng(0)))
    assert np.median((fitted.high_ - fitted.low_)[~np.eye(30, dtype=bool)]) < 1.5


@pytest.mark.verify
@pytest.mark.parametrize(("count", "leagues"), [(4, 100), (12, 40), (30, 40)])
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("spec", ["logit", "logit:prior=weak"])
def test_intervals_on_self_and_on_others_cover(spec, kind, count, leagues):
    on_self, on_others = coverage(kind, count, leagues, spec)
    print(f"{spec}, {kind}, {count} players: self {on_self:.1%}, others {on_others:.1%}")
    assert min(on_self, on_others) >= 0.92

"""Learning how sides play, and which kinds of split occur, without knowing any game's split."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from socialpref.base.arrays import Floats, Ints
from socialpref.inference.model.priors import Normal
from socialpref.inference.model.shared_play import SharedPlay
from socialpref.inference.model.sides import SeatedGames, SidesModel
from socialpref.inference.model.split_designs import SplitDesigns
from socialpref.inference.model.splits import Kinds
from socialpref.inference.solvers.latent.classes import LatentClasses
from socialpref.inference.solvers.latent.reading_games import read_games
from socialpref.inference.solvers.newton import Optimum, maximise

_ROUGH_STEPS = 2  # of EM, before Newton's steps can be trusted
_CLOSE = 0.5  # in log posterior
_WEIGHINGS_TO_FIND_KINDS = 600_000  # splits times options
_CLEARLY_BETTER = np.log(20)
_ODDLY_PLAYED = 0.01  # About this share of real games pass for another kind than their own.


class Learned(NamedTuple):
    """A way of playing, and its fit. The ``covariance`` allows for the splits being unknown."""

    play: SharedPlay
    covariance: Floats
    loglik: float
    converged: bool


def learn(model: SidesModel, games: SeatedGames, last_gain: float = 0.0) -> Learned:
    """Fit the model, and weigh it by Laplace's approximation against two models without sides.

    In one, nobody has partners. In the other, each player seems to have some in each game, as a
    lasting misjudgement can make it look, but the leanings are not mutual.
    """
    batches = [batch for _, batch in model.batches(games)]
    classes = _as_classes(batches, model.split_kinds)
    odds = Normal.weak(len(model.kinds) - 1)
    prior = Normal(*map(np.append, model.prior, odds))

    unsplit = _as_classes([batch.without_sides() for batch in batches], model.split_kinds[:1])
    at_random = np.append(np.zeros(model.size - 1), model.prior.mean[-1])
    null = maximise(unsplit, model.prior, at_random)

    partners, own, others = model.on_default_mix
    start = np.append(null.theta, odds.mean)
    start[partners] = max(start[own] - start[others], 1.0)
    mode = classes.mode(prior, classes.em_steps(prior, start, _ROUGH_STEPS).theta, last_gain)

    apart = replace(classes, batches=[batch.each_for_themselves() for batch in batches])
    unrequited = apart.mode(prior, mode.theta, _CLOSE)
    best_rival = max(_log_evidence(null, model.prior), _log_evidence(unrequited, prior))
    chance = float(expit(_log_evidence(mode, prior) - best_rival))

    coefficients = np.s_[: model.size, : model.size]
    play = SharedPlay(
        model,
        mode.theta[: model.size],
        prior.posterior_precision(classes.expect(mode.theta).complete)[coefficients],
        softmax(classes.odds(mode.theta)[:, 0]),
        # Caring less for some than for the rest is structure too, but it is not sides.
        chance if mode.theta[partners] > 0 else 0.0,
    )
    covariance = np.linalg.inv(prior.posterior_precision(mode.at.informations[0]))
    return Learned(play, covariance[coefficients], mode.at.loglik, mode.converged)


def kinds_that_occur(model: SidesModel, games: SeatedGames) -> Kinds:
    """Of the model's kinds, drop those that a sample of the games seldom or hardly shows.

    The least even go first, so games that show nothing are left with the most even. The model
    should have no lone habits, since with them a player of unusual style can pass for a soloist.
    """
    if len(model.kinds) == 1:
        return model.kinds
    sample = games.sample(_WEIGHINGS_TO_FIND_KINDS // len(model.splits))
    play = learn(model, sample, _CLOSE).play
    read = np.vstack([read_games(batch, play, seen=True) for _, batch in model.batches(sample)])

    def logliks(kept: list[int]) -> Floats:
        """Return each game's log likelihood, up to a constant, were other kinds only oddities."""
        as_oddities = _ODDLY_PLAYED / np.maximum(play.shares[model.split_kinds], _ODDLY_PLAYED)
        factors = np.where(np.isin(model.split_kinds, kept), 1, as_oddities)
        return np.asarray(np.log(read @ factors / (play.at_start @ factors)))

    kept = [*range(len(model.kinds))]
    for kind in kept[::-1]:
        rest = [each for each in kept if each != kind]
        gains = logliks(kept) - logliks(rest)
        is_clear = gains.sum() - gains.max() > _CLEARLY_BETTER  # No one game may decide it.
        if rest and not (is_clear and play.shares[kind] >= 2 * _ODDLY_PLAYED):
            kept = rest
    return tuple(model.kinds[each] for each in kept)


def _as_classes(batches: Sequence[SplitDesigns], kinds: Ints) -> LatentClasses:
    """Make each split a class. They all share every coefficient."""
    slots = np.tile(np.arange(batches[0].design.size), (len(kinds), 1))
    return LatentClasses(batches, slots, kinds)


def _log_evidence(mode: Optimum, prior: Normal) -> float:
    scaled = mode.at.informations[0] * np.outer(prior.sd, prior.sd) + np.eye(len(prior.sd))
    return float(mode.at.loglik + prior.log_density(mode.theta) - np.linalg.slogdet(scaled)[1] / 2)

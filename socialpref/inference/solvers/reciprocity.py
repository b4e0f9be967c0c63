"""How strongly each player pays back, and for how long: a profile over the rates of forgetting."""

from collections import defaultdict
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from socialpref.base.arrays import Floats
from socialpref.base.confidence import Z_95
from socialpref.base.parallel import shared_map
from socialpref.inference.data.choices import Choices
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.model import Model
from socialpref.inference.model.priors import Prior
from socialpref.inference.model.reciprocity import SLOPE, Rates, Reciprocity, deeds
from socialpref.inference.results import section_notes
from socialpref.inference.results.estimates import Estimate
from socialpref.inference.results.report import Report
from socialpref.inference.results.sections import Payback, Sections
from socialpref.inference.solvers.mode import NewtonWithoutParticles
from socialpref.search.reactions import FAVOUR, NEUTRAL

# From tit for tat, through averages of ever more moves, to the grim trigger
_HARM_AND_FAVOUR = (1, 1), (0.6, 0.6), (0.3, 0.3), (0.1, 0.1), (1, 0.3), (1, 0)
_IDLE = 0, 0.15, 0.6
# The best of several memories flatters the strength. They are alike enough to count as three tests.
_WIDENING = 1.22


class Profile(NamedTuple):
    """``term`` has each player's likeliest rates; ``report`` has how they pay back."""

    term: Reciprocity
    report: Report


def profile_reciprocity(model: Model, choices: Choices) -> Profile:
    """Fit ``model`` and the slope as a logit, under each of a grid of rates."""
    idle = _idle_share(choices)
    grid = [
        (harm, rate, favour)
        for rate in _IDLE[: 3 if idle else 1]
        for harm, favour in _HARM_AND_FAVOUR
    ]
    rates = np.array(grid)
    memories = 1 - idle * rates[:, NEUTRAL] - (1 - idle) * rates[:, FAVOUR]
    terms = [model.terms, *((*model.terms, Reciprocity(each)) for each in grid)]
    matrices = (_matrix(replace(model, terms=each), choices) for each in terms)
    fits = shared_map(partial(_estimates, model.prior), matrices, len(terms))
    without = {estimate.layout.player: estimate.loglik or 0.0 for estimate in next(fits)}
    logliks, strengths = defaultdict(list), defaultdict(list)
    for estimate in chain.from_iterable(fits):
        player, loglik = estimate.layout.player, estimate.loglik or 0.0
        logliks[player].append(loglik)
        strengths[player].append(_strength(estimate, loglik - without[player]))

    likeliest: dict[str, Rates] = {}
    entries = []
    for player, logs in logliks.items():
        best = int(np.argmax(logs))
        likeliest[player], figures = grid[best], strengths[player][best]
        # Where nothing is paid back, nothing shows how long it is remembered.
        memory = softmax(logs) @ memories if figures[1] * figures[2] > 0 else np.nan
        strength, low, high = figures.tolist()
        entries.append(Payback(player, strength, low, high, float(memory)))
    term = Reciprocity(by_player=likeliest)
    if model.grouping == "everyone" and likeliest:
        term = Reciprocity(likeliest.popitem()[1])
    return Profile(
        term, Report([section_notes.reciprocity(entries)], Sections(reciprocity=entries))
    )


def _matrix(model: Model, choices: Choices) -> ModelMatrix:
    matrix = model.matrix(choices).replace(sources=())
    if SLOPE in matrix.columns:  # The slope is a weight on the same scores.
        matrix.units[matrix.columns.index(SLOPE)] = matrix.units[0]
    return matrix


def _estimates(prior: Prior, matrix: ModelMatrix) -> list[Estimate]:
    return [*NewtonWithoutParticles().solve(matrix, prior)]


def _idle_share(choices: Choices) -> float:
    """Of all that players do to others short of harm, the share that is no favour either."""
    if not (choices.among_players and len(choices)):
        return 0.0
    is_other = (choices.parties >= 0) & (choices.parties != choices.player[:, None])
    done = deeds(choices)[is_other]
    return float(np.sum(done == 0) / max(1, np.sum(done >= 0)))


def _strength(estimate: Estimate, gain: float) -> Floats:
    """The slope and its 95% interval, in units of the row's length; NaN if it was never tested.

    ``gain`` is what the slope adds to the log-likelihood.
    """
    assert estimate.covariance is not None
    at = estimate.layout.names.index(SLOPE)
    mean, known = estimate.mean, (estimate.evidence > 0) & estimate.in_row
    row = mean[known] - (mean[known].mean() if estimate.layout.centred and known.any() else 0)
    error = np.sqrt(estimate.covariance.diagonal()[at])
    # Wald's error grows as a rule is kept more strictly (Hauck and Donner). Unless errors are
    # clustered, the likelihood ratio gives a test-based one.
    if estimate.critical <= Z_95 and gain > 0:
        error = min(error, abs(mean[at]) / np.sqrt(2 * gain))
    margin = _WIDENING * estimate.critical * error
    # A row may have no length, as that of a player who only ever pays back.
    length = np.hypot(np.linalg.norm(row), margin) if estimate.evidence[at] else np.nan
    return np.asarray((mean[at] + np.array([0, -margin, margin])) / length)

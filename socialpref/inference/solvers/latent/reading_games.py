"""Reading each game's split from its moves, by a way of playing that has been learned.

A game that was ``seen`` in the learning is read by what the others showed, so none counts twice.
"""

import numpy as np
from scipy.special import expit, log_softmax, logsumexp, softmax

from socialpref.base.arrays import Floats
from socialpref.inference.model.objective import Derivatives
from socialpref.inference.model.shared_play import SharedPlay
from socialpref.inference.model.split_designs import SplitDesigns


def read_games(batch: SplitDesigns, play: SharedPlay, *, seen: bool) -> Floats:
    """Return the probability of each split of each game: ``(games, splits)``."""
    at = batch.derivatives(play.mean)
    return _probabilities(at, at, play, seen=seen)


def read_moves(game: SplitDesigns, play: SharedPlay, *, seen: bool) -> Floats:
    """Return the same for one game, after each of its decisions: ``(decisions, splits)``."""
    each = game.by_decision().derivatives(play.mean)
    so_far = Derivatives._make(part.cumsum(axis=0) for part in each)
    return _probabilities(so_far, Derivatives._make(part[-1:] for part in so_far), play, seen=seen)


def forecast_moves(batch: SplitDesigns, play: SharedPlay) -> Floats:
    """Return the log probability of a move of each option, given the game's earlier moves."""
    design = batch.design
    by_split = batch.log_proba(play.mean[:-1], expit(play.mean[-1]))
    made = by_split[design.matrix.taken]
    earlier = made.cumsum(axis=0) - made
    earlier -= earlier[design.cells[:-1]].repeat(design.cell_sizes, axis=0)
    weights = log_softmax(earlier + np.log(play.split_shares), axis=1)
    return np.asarray(logsumexp(by_split + weights.repeat(design.matrix.sizes, axis=0), axis=1))


def _probabilities(at: Derivatives, whole: Derivatives, play: SharedPlay, *, seen: bool) -> Floats:
    """Integrate the coefficients out of each split's likelihood, to second order.

    Args:
        at: The derivatives of the moves that are read.
        whole: Those of their whole games, which are first taken out of the posterior if ``seen``.
    """
    log_shares = np.log(play.split_shares)
    counted = softmax(whole.logliks + log_shares, axis=1) * seen
    slope = at.gradients - np.einsum("gs,gsp->gp", counted, whole.gradients)[:, None]
    of_others = play.information - np.einsum("gs,gspq->gpq", counted, whole.informations)
    information = at.informations + of_others[:, None]
    gain = np.vecdot(slope, np.linalg.solve(information, slope[..., None])[..., 0])
    log_evidence = at.logliks + (gain - np.linalg.slogdet(information)[1]) / 2
    return play.doubted(softmax(log_evidence + log_shares, axis=1))

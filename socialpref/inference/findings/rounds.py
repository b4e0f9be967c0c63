"""Votes in one round are not independent, since people agree on a target."""

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.inference.data.choices import Choices

CONSENSUS = "how the others voted in that round"


def has_rounds(choices: Choices) -> bool:
    return bool(choices.votes) and bool((choices.move >= 0).any())


def consensus(votes: Choices) -> Floats:
    """How much more often than by chance the round's other voters chose each party: ``(D, m)``.

    It is a log ratio, and so the first step toward each one's strength in that round.
    """
    won, expected = _won_and_expected(votes)
    entries = _entries(votes)
    own = _numbered(entries * len(votes.players) + votes.player[:, None])

    def by_others(figures: Floats) -> Floats:
        each = [np.bincount(labels.ravel(), figures.ravel())[labels] for labels in (entries, own)]
        return np.asarray(each[0] - each[1])

    return np.asarray(np.log((by_others(won) + 1) / (by_others(expected) + 1)), dtype=np.float32)


def errors_by_round(votes: Choices) -> Floats:
    """The standard error of each name's popularity, in log odds, if each round is one witness."""
    won, expected = _won_and_expected(votes)
    entries, parties = _entries(votes).ravel(), votes.parties.clip(0).ravel()
    surprise = (won - expected).ravel()
    variance = np.bincount(parties, surprise * np.bincount(entries, surprise)[entries])
    information = np.bincount(parties, (expected * (1 - expected)).ravel())
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(information > 0, np.sqrt(variance.clip(0)) / information, np.inf)


def _won_and_expected(votes: Choices) -> tuple[Floats, Floats]:
    is_named = votes.stored("values") != 0
    offered = np.add.reduceat(is_named, votes.starts[:-1], dtype=np.int16)
    return is_named[votes.taken] * 1.0, offered / votes.sizes[:, None]


def _entries(votes: Choices) -> Ints:
    """Number each party in each round: ``(D, m)``."""
    rounds = _numbered(votes.groups * (votes.move.max() + 2) + votes.move)
    return _numbered(rounds[:, None] * (len(votes.players) + 1) + votes.parties + 1)


def _numbered(labels: Ints) -> Ints:
    return np.unique(labels, return_inverse=True)[1].reshape(labels.shape)

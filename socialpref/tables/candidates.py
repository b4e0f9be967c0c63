"""Who could have been chosen in each vote of a table."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.base.errors import InputError, quote
from socialpref.base.hints import argument
from socialpref.base.limits import MAX_MADE_OPTIONS, MAX_SEATS
from socialpref.files.spelling import tidy
from socialpref.tables.table import Table

MOST_CANDIDATES = MAX_SEATS - 1


class Votes(NamedTuple):
    """A table's rows, with people and rounds by number.

    Attributes:
        numbers: Each name's number. More join it as lists of candidates are read.
        target: -1 for an abstention.
        ballot: Rows share a number if they are one ranked ballot.
        points: Those given; 1 for a plain vote.
    """

    table: Table
    numbers: dict[str, int]
    voter: Ints
    target: Ints
    round: Ints
    ballot: Ints
    points: Floats

    @property
    def firsts(self) -> Ints:
        """The first row of each ballot."""
        return np.unique(self.ballot, return_index=True)[1]


class Candidates(NamedTuple):
    """An entry for each candidate of each ballot, in order; and who they are, in words."""

    ballot: Ints
    person: Ints
    words: str


def as_listed(votes: Votes, at: int) -> Candidates:
    """A voter who is on every one of their own lists is there as themselves, and not as a copy."""
    table, lists, firsts = votes.table, votes.table.names(at), votes.firsts
    table.blame_cells((lists.codes < 0) & (votes.target >= 0), at, "a list of names")
    number = cache(lambda name: votes.numbers.setdefault(tidy(name), len(votes.numbers)))
    rosters = [[number(it) for it in each.split(";") if it.strip()] for each in lists.categories]
    roster = np.arange(len(rosters)).repeat([*map(len, rosters)])
    members = np.array([person for each in rosters for person in each], dtype=np.int64)
    ballot, person = _spread(votes, lists.codes[firsts], roster, members)
    is_own = _first_of(person == votes.voter[firsts][ballot], ballot)
    words = f"those listed under {quote(table.header[at])}"
    if is_own.sum() < len(np.unique(ballot)):
        return Candidates(ballot, person, words)
    return Candidates(ballot[~is_own], person[~is_own], f"{words}, but for the voter")


def of_the_round(votes: Votes, *, has_rounds: bool) -> Candidates:
    """Take whoever else votes or gets a vote. Voting for one's own name shows there are copies."""
    table, is_cast = votes.table, votes.target >= 0
    voters, targets = (votes.round * len(votes.numbers) + it for it in (votes.voter, votes.target))
    present, turns = np.unique(voters, return_counts=True)
    is_outsider = is_cast & ~np.isin(targets, present)
    has_copies = (turns[present.searchsorted(voters[voters == targets])] > 1).any()
    ask = f"name the column that lists them, as in {argument('columns', ('candidates', 'NAME'))}"
    if 2 * is_outsider.sum() > is_cast.sum():
        raise InputError(
            f"{table.place(int(is_outsider.argmax()))}: most votes, such as this, are on someone "
            f"who does not vote in that round, so it is not clear who the candidates were; {ask}"
        )
    if np.median(turns) > 1 and not has_rounds:
        raise InputError(
            f"{table.name}: people vote several times and there is no round, so it is not clear "
            f"who the candidates were; pass {argument('columns', ('round', 'NAME'))}, or {ask}"
        )
    seated = np.append(voters if has_copies else present, np.unique(targets[is_outsider]))
    ballot, person = _spread(votes, votes.round, *np.divmod(np.sort(seated), len(votes.numbers)))
    is_own = _first_of(person == votes.voter[ballot], ballot)
    words = "whoever else voted or got a vote in that round"
    return Candidates(ballot[~is_own], person[~is_own], words)


def of_ballots(votes: Votes) -> Candidates:
    """Take a ballot's own rows if it lists zeros, and else whoever got points in that round."""
    size, firsts, is_cast = len(votes.numbers), votes.firsts, votes.target >= 0
    has_zeros = np.bincount(votes.ballot, (votes.points == 0) & (votes.target != votes.voter)) > 0
    scorers = np.unique((votes.round * size + votes.target)[is_cast & (votes.points != 0)])
    rosters = np.where(has_zeros, -1, votes.round[firsts])
    ballot, person = _spread(votes, rosters, *np.divmod(scorers, size))
    listed = (votes.ballot * size + votes.target)[is_cast & has_zeros[votes.ballot]]
    ballot, person = np.divmod(np.union1d(ballot * size + person, listed), size)
    is_other = person != votes.voter[firsts][ballot]
    ways = {
        "those on the voter's ballot": has_zeros,
        "whoever else got points in that round": ~has_zeros,
    }
    words = " or, where it lists no zeros, ".join(way for way in ways if ways[way].any())
    return Candidates(ballot[is_other], person[is_other], words)


def spans(firsts: Ints, sizes: Ints, name: str) -> Ints:
    """Join the runs of indices that start at ``firsts`` and have these ``sizes``."""
    if sizes.sum() > MAX_MADE_OPTIONS:
        raise InputError(f"{name}: the votes have over {MAX_MADE_OPTIONS:,} candidates in all")
    return np.asarray(np.arange(sizes.sum()) + (firsts - sizes.cumsum() + sizes).repeat(sizes))


def check_sizes(votes: Votes, sizes: Ints, most: int = MOST_CANDIDATES) -> None:
    if (sizes > most).any():
        place = votes.table.place(int(votes.firsts[np.argmax(sizes > most)]))
        raise InputError(f"{place}: this vote has over {MOST_CANDIDATES} candidates, the limit")


def _spread(votes: Votes, wanted: Ints, roster: Ints, members: Ints) -> tuple[Ints, Ints]:
    """Give each ballot the ``members`` of the roster that it wants. The rosters are in order."""
    firsts = roster.searchsorted(wanted)
    sizes = roster.searchsorted(wanted, side="right") - firsts
    check_sizes(votes, sizes, MOST_CANDIDATES + 1)  # The voter may be among them.
    return np.arange(len(wanted)).repeat(sizes), members[spans(firsts, sizes, votes.table.name)]


def _first_of(is_match: Bools, ballot: Ints) -> Bools:
    """Keep only the first match of each ballot."""
    matches = np.flatnonzero(is_match)
    is_match[matches[pd.Index(ballot[matches]).duplicated()]] = False
    return is_match

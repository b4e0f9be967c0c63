"""Whose decisions are whose, and who sat at the table, where rows may change over time."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from socialpref.base.arrays import Ints
from socialpref.inference.model.matrix import ModelMatrix


class Persona(NamedTuple):
    """A player for as long as their row stays the same."""

    name: str
    era: int = 0


Lineup: TypeAlias = tuple[Persona, ...]


def by_persona(matrix: ModelMatrix, eras: Ints) -> Iterator[tuple[Persona, Ints]]:
    """Yield each persona's decisions. ``eras`` has each party's era at each decision."""
    for player, decisions in matrix.by_player():
        own = eras[decisions, matrix.own[decisions]]
        for some in np.split(decisions, np.flatnonzero(own[1:] != own[:-1]) + 1):
            yield Persona(matrix.players[player], int(eras[some[0], matrix.own[some[0]]])), some


def by_table(matrix: ModelMatrix, eras: Ints, decisions: Ints) -> Iterator[tuple[Lineup, slice]]:
    """Yield the runs of some decisions that one lineup made in one game."""
    keys = np.column_stack([matrix.parties[decisions], eras[decisions], matrix.game[decisions]])
    cuts = [0, *(np.flatnonzero((keys[1:] != keys[:-1]).any(axis=1)) + 1).tolist(), len(keys)]
    for first, last in pairwise(cuts):
        yield lineup(matrix, eras, decisions[first]), slice(first, last)


def lineup(matrix: ModelMatrix, eras: Ints, decision: int) -> Lineup:
    seated = zip(matrix.parties[decision].tolist(), eras[decision].tolist(), strict=True)
    return tuple(Persona(matrix.columns[party], era) for party, era in seated if party >= 0)

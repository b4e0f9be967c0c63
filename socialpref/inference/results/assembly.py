"""From each player's estimate to a Fit."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import compress
from typing import Any, NamedTuple, Self

import numpy as np

from socialpref.base.arrays import Ints
from socialpref.base.columns import GrowingColumns
from socialpref.base.limits import MAX_SEATS
from socialpref.display.wording import MOST_TO_LIST
from socialpref.inference.data.names import lookalikes
from socialpref.inference.data.roles import COPY
from socialpref.inference.model.curves import IDEAL, SIGMA
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.utilities import Family
from socialpref.inference.results import notices
from socialpref.inference.results.estimates import Estimate
from socialpref.inference.results.figures import PAIR_TYPES, Pairs
from socialpref.inference.results.fit import Fit
from socialpref.inference.results.notice import Notice, concerning
from socialpref.inference.results.parameters import Label, Parameter, Parameters
from socialpref.inference.results.rows import RowEstimate

_NO_PAIRS = Pairs._make(np.empty(0, kind) for kind in PAIR_TYPES)

NO_FIT = Fit(estimator="", players=(), columns=(), pairs=_NO_PAIRS)


class Remedy(NamedTuple):
    """What would identify a family's parameters, where some are unknown.

    Attributes:
        pooling_helps: Whether everyone's decisions together do.
        needs: What the options would have to offer.
        identified: The families that these options do identify.
    """

    pooling_helps: bool = False
    needs: str = ""
    identified: tuple[str, ...] = ()


class FittedPlayer(NamedTuple):
    """All that a fit keeps of one estimate. A league's covariances would fill the memory.

    Attributes:
        columns: The names of the row's weights, to which ``row`` and ``evidence`` belong.
        outside_row: The coefficients that are not in the row, by column.
        kept: As ``Estimate.kept``.
    """

    name: str
    columns: list[str]
    row: RowEstimate
    evidence: Ints
    traits: Mapping[str, float]
    parameters: Parameters
    outside_row: Mapping[str, float]
    loglik: float | None
    warnings: Sequence[Notice]
    kept: Any

    @classmethod
    def of(cls, estimate: Estimate, matrix: ModelMatrix, family: Family) -> Self:
        # Weights on the players of a game are in the matrix already, and would be too many to list.
        is_crowd = not matrix.is_table or len(matrix.players) > MAX_SEATS
        row = estimate.row()
        scale = {"precision": row.precision} if estimate.has_scale else {}
        return cls(
            estimate.layout.player,
            [*compress(estimate.layout.names, estimate.in_row)],
            row,
            estimate.evidence[estimate.in_row],
            {**scale, **estimate.traits},
            estimate.parameters(None if matrix.among_players and is_crowd else family),
            estimate.outside_row(),
            estimate.loglik,
            estimate.warnings,
            estimate.kept,
        )


def assemble(
    matrix: ModelMatrix,
    family: Family,
    fitted: Iterable[FittedPlayer],
    remedy: Callable[[], Remedy] = Remedy,
) -> Fit:
    """Make a fit from its players, who are in order.

    ``remedy`` says what would identify the family's parameters, if some prove unknown.
    """
    sources = {name: at for at, name in enumerate(_players(matrix))}
    targets = {name: at for at, name in enumerate(matrix.row_columns)}
    rows, logliks, warnings = GrowingColumns(PAIR_TYPES), [], _Warnings()
    traits: dict[str, Any] = defaultdict(lambda: np.full(len(sources), np.nan))
    parameters: dict[str, Parameters] = {}
    for player in fitted:
        source, columns = sources[player.name], np.array([targets[at] for at in player.columns])
        row = np.full(len(columns), source), columns, *player.row[:3], player.evidence
        order = np.argsort(columns)
        rows.extend(each[order] for each in row)
        for name, value in player.traits.items():
            traits[name][source] = value
        parameters[player.name] = player.parameters
        logliks.append(player.loglik)
        warnings.note(player, _family_warnings(family, player.parameters.table, matrix, remedy))
    is_shared = len(parameters) == 1
    owned = [each if is_shared else each.owned_by(player) for player, each in parameters.items()]
    return Fit(
        estimator="",
        players=(*sources,),
        columns=matrix.row_columns,
        roles=dict(zip(matrix.columns, matrix.roles, strict=True)),
        pairs=Pairs(*rows.arrays()),
        traits=dict(traits),
        games=matrix.games,
        decisions=int(matrix.is_free.sum()),
        scoring=matrix.scoring,
        view=matrix.view,
        centred=matrix.constant_sum,
        skipped=matrix.skipped,
        columns_used=matrix.columns_used,
        notices=(*warnings.gathered(matrix, fitted=parameters),),
        loglik=None if None in logliks or not logliks else float(np.sum(np.array(logliks))),
        parameter_table={label: each for own in owned for label, each in own.table.items()},
        covariance=tuple(block for own in owned for block in own.blocks),
    )


def _players(matrix: ModelMatrix) -> tuple[str, ...]:
    """The copies have a column, but no row."""
    return matrix.players[:-1] if matrix.players[-1:] == (COPY,) else matrix.players


def _family_warnings(
    family: Family,
    table: Mapping[Label, Parameter],
    matrix: ModelMatrix,
    remedy: Callable[[], Remedy],
) -> Iterator[Notice]:
    """Name the family's parameters that are unknown, or that a solver left out of their range."""
    if not family.ratios:
        return
    plain = {label.term: label for label in table if not label.covariate}
    values = {name: table[plain[name]].estimate for name in family.ratios.values() if name in plain}
    if IDEAL in values and table[plain[SIGMA]].estimate < 0:
        yield notices.no_peak()
    elif unknown := [name for name, value in values.items() if np.isnan(value)]:
        yield notices.unknown_parameters(unknown, *remedy())
    if matrix.standardiser:  # The figures are for covariates of 0, which may be far off.
        return
    for name, value in values.items():
        least, most = plain[name].scale.limits
        if value < least or value > most:
            yield notices.past_boundary(name)


class _Warnings:
    """Gives each warning once, with the names of all whom it concerns."""

    def __init__(self) -> None:
        self._concerned: dict[str, tuple[Notice, list[str]]] = {}
        self._untested = 0
        self._first_untested: list[tuple[str, str]] = []

    def note(self, fitted: FittedPlayer, further: Iterable[Notice]) -> None:
        player, warnings = fitted.name, [*fitted.warnings, *further]
        if not fitted.evidence.any():
            warnings = [notices.no_difference()]
        else:
            untested = np.flatnonzero(fitted.evidence == 0)
            self._untested += len(untested)
            named = untested[: MOST_TO_LIST - len(self._first_untested)]
            self._first_untested += [(player, fitted.columns[at]) for at in named]
        for warning in warnings:  # Figures that differ only past the digits shown count as one.
            self._concerned.setdefault(str(warning), (warning, []))[1].append(player)

    def gathered(self, matrix: ModelMatrix, fitted: Mapping[str, object]) -> Iterator[Notice]:
        yield from notices.from_reading([*matrix.warnings, *lookalikes(matrix.players)])
        if (scoring := matrix.scoring) and " + " in scoring:
            yield notices.mixed_scorings(scoring)
        yield from map(notices.twin_seats, matrix.twin_seats)
        if matrix.votes:  # Many are only voted on, and no vote bears on a voter's own score.
            yield notices.candidates(matrix.votes)
            return
        if idle := [name for name in _players(matrix) if name not in fitted]:
            yield concerning(notices.no_choice(), idle)
        if self._untested:
            yield notices.untested_weights(self._first_untested, self._untested)
        for warning, players in self._concerned.values():
            yield concerning(warning, players)

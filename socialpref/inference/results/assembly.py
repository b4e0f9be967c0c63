"""From each player's estimate to a Fit."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from socialpref.base.limits import MAX_SEATS
from socialpref.display.wording import some
from socialpref.inference.data.names import lookalikes
from socialpref.inference.model.curves import IDEAL, RANGES, SIGMA
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.utilities import Family
from socialpref.inference.results.estimates import Estimate, Parameters
from socialpref.inference.results.figures import Block, Pairs, Parameter
from socialpref.inference.results.fit import Fit

_NO_PAIRS = Pairs(*(np.empty(0, kind) for kind in (np.int64, np.int64, *[float] * 3, np.int64)))

NO_FIT = Fit(estimator="", players=(), columns=(), pairs=_NO_PAIRS)


def assemble(
    matrix: ModelMatrix,
    family: Family,
    spec: str,
    estimates: Iterable[Estimate],
    remedy: Callable[[], str] = str,
) -> Fit:
    """Takes the estimates one at a time, since a league's covariances would fill the memory.

    ``remedy`` says what would identify the family's parameters, if some prove unknown.
    """
    sources = {name: at for at, name in enumerate(matrix.players)}
    targets = {name: at for at, name in enumerate(matrix.row_columns)}
    # Weights on the players of a game are in the matrix already, and would be too many to list.
    is_crowd = not matrix.is_table or len(matrix.players) > MAX_SEATS
    listed = None if matrix.among_players and is_crowd else family
    rows, logliks, warnings = [_NO_PAIRS], [], _Warnings()
    traits: dict[str, Any] = defaultdict(lambda: np.full(len(sources), np.nan))
    parameters: dict[str, Parameters] = {}
    for estimate in estimates:
        player, row = estimate.layout.player, estimate.row()
        names = [name for name in estimate.layout.names if name in targets]
        columns = np.array([targets[name] for name in names])
        evidence = estimate.evidence[estimate.in_row]
        rows.append(Pairs(np.full(len(names), sources[player]), columns, *row[:3], evidence))
        scale = {"precision": row.precision} if estimate.has_scale else {}
        for name, value in {**scale, **estimate.traits}.items():
            traits[name][sources[player]] = value
        parameters[player] = estimate.parameters(listed)
        doubts = _family_warnings(family, parameters[player].named, estimate, remedy)
        estimate = replace(estimate, warnings=[*estimate.warnings, *doubts])
        logliks.append(estimate.loglik)
        warnings.note(estimate, names, rows[-1])
    pairs = Pairs(*map(np.concatenate, zip(*rows, strict=True)))
    return Fit(
        estimator=spec,
        players=matrix.players,
        columns=matrix.row_columns,
        roles=dict(zip(matrix.columns, matrix.roles, strict=True)),
        pairs=pairs,
        traits=dict(traits),
        games=matrix.games,
        decisions=int(matrix.is_free.sum()),
        scoring=matrix.scoring,
        centred=matrix.constant_sum,
        skipped=matrix.skipped,
        columns_used=matrix.columns_used,
        warnings=(*matrix.warnings, *warnings.sentences(matrix, fitted=parameters)),
        loglik=None if None in logliks or not logliks else float(np.sum(np.array(logliks))),
        **flat_parameters(parameters),
    )


def _family_warnings(
    family: Family, named: Mapping[str, Parameter], estimate: Estimate, remedy: Callable[[], str]
) -> Iterator[str]:
    """Name the family's parameters that are unknown, or that a solver left out of their range."""
    values = {name: named[name].estimate for name in family.ratios.values() if name in named}
    if IDEAL in values and named[SIGMA].estimate < 0:
        yield "for {}, ideal is unknown: the utility has no peak, as the extremes are preferred"
    elif unknown := [name for name, value in values.items() if np.isnan(value)]:
        verb = "is" if len(unknown) == 1 else "are"
        yield f"for {{}}, {some(unknown)} {verb} unknown: {remedy()}"
    if estimate.layout.standardiser:  # The figures are for covariates of 0, which may be far off.
        return
    for name, (least, most) in RANGES.items():
        if name in values and (values[name] < least or values[name] > most):
            yield f"for {{}}, {name} is past the boundary of its range; plain logit holds it there"


def flat_parameters(by_group: Mapping[str, Parameters]) -> dict[str, Any]:
    """A fit's ``parameters`` and ``covariance``. Among several, a name begins with its group's."""
    parameters: dict[str, Parameter] = {}
    blocks = []
    for group, (named, covariance) in by_group.items():
        names = tuple(f"{group}: {name}" if len(by_group) > 1 else name for name in named)
        parameters.update(zip(names, named.values(), strict=True))
        if covariance is not None:
            blocks.append(Block(names, covariance))
    return {"parameters": parameters, "covariance": tuple(blocks)}


def amended(fit: Fit, fields: Mapping[str, Any]) -> Fit:
    """With further ``warnings``, ``notes`` and ``details``. Any other field is replaced.

    ``shared`` holds parameters of all the players together, which go before their own.
    """
    fields = dict(fields)
    if shared := fields.pop("shared", None):
        fields["parameters"] = {**shared.named, **fit.parameters}
        fields["covariance"] = (Block((*shared.named,), shared.covariance), *fit.covariance)
    added = {
        "warnings": (*fit.warnings, *fields.get("warnings", ())),
        "notes": (*fit.notes, *fields.get("notes", ())),
        "details": {**fit.details, **fields.get("details", {})},
    }
    return replace(fit, **{**fields, **added})


class _Warnings:
    """Says each thing once, with the names of all whom it concerns."""

    def __init__(self) -> None:
        self._concerned: dict[str, list[str]] = defaultdict(list)
        self._untested: list[str] = []

    def note(self, estimate: Estimate, names: list[str], row: Pairs) -> None:
        player, warnings = estimate.layout.player, list(estimate.warnings)
        if not row.evidence.any():
            warnings = ["nothing is known of {}, whose options never differed"]
        else:
            untested = np.flatnonzero(row.evidence == 0)
            self._untested += [f"{player} on {names[at]}" for at in untested]
        for warning in warnings:
            self._concerned[warning].append(player)

    def sentences(self, matrix: ModelMatrix, fitted: Mapping[str, object]) -> Iterator[str]:
        yield from lookalikes(matrix.players)
        if (scoring := matrix.scoring) and " + " in scoring:
            yield f"the games are not scored alike ({scoring}), but are fitted as if they were"
        for seats in matrix.twin_seats:
            twins = some([*map(str, seats)])
            yield f"seats {twins} always score the same, so no move can show a partnership"
        if idle := [name for name in matrix.players if name not in fitted]:
            yield f"nothing is known of {some(idle)}, who made no choice"
        if untested := some(self._untested):
            yield f"unknown weights, as no decision's options differed in that score: {untested}"
        for warning, names in self._concerned.items():
            yield warning.replace("{}", some(names), 1)

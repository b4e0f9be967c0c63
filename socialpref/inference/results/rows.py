"""From estimates of each player's row to a Fit."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.base.confidence import ONE_SIDED_Z_95, Z_95
from socialpref.display.wording import some
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.names import lookalikes
from socialpref.inference.results.fit import Fit, Pairs, Parameter
from socialpref.inference.results.relations import clear_teams
from socialpref.orientation import unit

_THIN = 10  # decisions in which the options differed
_ONE_SIDED = ONE_SIDED_Z_95 / Z_95
_NEAR_AN_AXIS = 0.9
_WEISZFELD_STEPS = 4


class Covariance(Protocol):
    """All that an interval needs of a covariance matrix, which may be too large to hold."""

    def diagonal(self) -> Any: ...

    def __matmul__(self, vector: Floats, /) -> Any: ...


@dataclass(frozen=True)
class Row:
    """One player's weights on the columns (``targets``) that they met, at unit length.

    A weight without ``evidence`` is NaN. ``doubts`` are causes for a warning, each a sentence with
    ``{}`` where the names of the players whom it concerns will go.
    """

    player: int
    targets: Ints
    evidence: Ints
    weight: Floats
    low: Floats
    high: Floats
    traits: Mapping[str, float] = field(default_factory=dict)
    doubts: Sequence[str] = ()


def point_row(player: int, targets: Ints, evidence: Ints, weights: Floats, *, centre: bool) -> Row:
    """A row without intervals."""
    weight = unit(np.where(evidence > 0, weights, np.nan), centre=centre)
    return Row(player, targets, evidence, weight, np.nan * weight, np.nan * weight)


def normal_row(
    player: int,
    targets: Ints,
    evidence: Ints,
    mean: Floats,
    covariance: Covariance,
    *,
    centre: bool,
    critical: float = Z_95,
) -> Row:
    """A row from coefficients with normal errors. Their length is its ``precision``.

    A unit weight is a function of the ratio of its coefficient to the length of the others, so
    Fieller's interval for a ratio applies. It stays inside [-1, 1] however thin the data.
    """
    known = evidence > 0
    theta, variance = known_part(mean, covariance, known, centre=centre)
    pulled = _project(covariance @ theta, known, centre)
    rest = np.sqrt(np.maximum(theta @ theta - theta**2, 0))
    with np.errstate(all="ignore"):
        alone = rest <= 1e-7 * np.abs(theta)
        shared = np.where(alone, 0, (pulled - variance * theta) / rest)
        along = (theta @ pulled - 2 * theta * pulled + variance * theta**2) / rest**2
        typical = (variance.sum() - variance) / max(known.sum() - 1, 1)
        rest_variance = np.where(alone, typical, np.maximum(along, 0))
    margins = critical**2 * np.array([variance, shared, rest_variance])
    low, high = _fieller(theta, rest, *margins)
    if known.sum() - centre > 2 and (at_bound := (low <= -1) | (high >= 1)).any():
        # An end at ±1 cannot miss, so the other end takes the whole 5%.
        low, high = np.where(at_bound, _fieller(theta, rest, *margins * _ONE_SIDED**2), (low, high))
    most = np.sqrt(1 - centre / max(known.sum(), 1))
    weight = unit(theta)
    low, high = np.minimum(low.clip(-most), weight), np.maximum(high.clip(max=most), weight)
    weight, low, high = (np.where(known, figures, np.nan) for figures in (weight, low, high))
    precision = float(np.linalg.norm(theta)) if known.any() else np.nan
    return Row(player, targets, evidence, weight, low, high, {"precision": precision})


def sampled_row(player: int, targets: Ints, evidence: Ints, draws: Floats, *, centre: bool) -> Row:
    """A row from draws of its coefficients, ``(draws, targets)``."""
    known = evidence > 0
    weight, low, high = np.full((3, len(targets)), np.nan)
    if not known.any():
        return Row(player, targets, evidence, weight, low, high, {"precision": np.nan})
    thetas = draws[:, known] - centre * draws[:, known].mean(axis=1, keepdims=True)
    directions = unit(thetas)
    weight[known] = central_direction(directions)
    low[known], high[known] = np.quantile(directions, [0.025, 0.975], axis=0)
    # No draw lies exactly on an axis, though a selfish row does.
    spans_zero = ~known | ((low <= 0) & (high >= 0))
    on_axis = (spans_zero.sum() - spans_zero == len(targets) - 1) & (not centre)
    low = np.where(on_axis & (low < -_NEAR_AN_AXIS), -1, np.minimum(low, weight))
    high = np.where(on_axis & (high > _NEAR_AN_AXIS), 1, np.maximum(high, weight))
    precision = float(np.median(np.linalg.norm(thetas, axis=1)))
    return Row(player, targets, evidence, weight, low, high, {"precision": precision})


def central_direction(directions: Floats) -> Floats:
    """The unit row with the least mean angle to some others, by Weiszfeld's iteration."""
    centre = directions.sum(axis=0)
    for _ in range(_WEISZFELD_STEPS):
        cosines = directions @ centre / max(np.linalg.norm(centre), 1e-300)
        centre = (1 / np.sqrt(np.maximum(1 - cosines**2, 1e-12) + 0.1 * cosines.var())) @ directions
    return unit(centre)


def known_part(
    mean: Floats, covariance: Covariance, known: Any, *, centre: bool
) -> tuple[Floats, Floats]:
    """The coefficients that were tested and their variances, centred if asked; 0 for the rest."""
    variance = covariance.diagonal() * known
    if centre and known.any():
        share = known / known.sum()
        towards = covariance @ share
        variance = (variance - 2 * towards + share @ towards) * known
    return _project(mean, known, centre), np.maximum(variance, 0)


def assemble(choices: Choices, estimator: str, rows: Iterable[Row], **fields: Any) -> Fit:
    """Gather rows into a Fit, with its teams and warnings. ``fields`` set or override the rest."""
    rows = list(rows)
    pairs = _pairs(rows)
    names = dict.fromkeys(name for row in rows for name in row.traits)
    traits = {name: np.full(len(choices.players), np.nan) for name in names}
    for row in rows:
        for name, value in row.traits.items():
            traits[name][row.player] = value
    can_tell = choices.players == choices.columns and pairs.has_intervals
    teams = clear_teams(pairs) if can_tell and "teams" not in fields else []
    warnings = (*choices.warnings, *_warnings(choices, rows), *fields.pop("warnings", ()))
    found: dict[str, Any] = {
        "estimator": estimator,
        "players": choices.players,
        "columns": choices.columns,
        "pairs": pairs,
        "traits": traits,
        "teams": tuple(tuple(choices.players[member] for member in team) for team in teams),
        "games": choices.games,
        "decisions": int(choices.is_free.sum()),
        "scoring": choices.scoring,
        "centred": choices.constant_sum,
        "skipped": choices.skipped,
        "warnings": warnings,
    }
    return Fit(**(found | fields))


def flat_parameters(by_player: Mapping[str, Mapping[str, Parameter]]) -> dict[str, Parameter]:
    """Where there are several players, each name begins with its player's."""
    return {
        f"{player}: {name}" if len(by_player) > 1 else name: parameter
        for player, parameters in by_player.items()
        for name, parameter in parameters.items()
    }


def no_fit() -> Fit:
    """The fit of no data, which knows no one."""
    return Fit(estimator="", players=(), columns=(), pairs=_pairs([]))


def _pairs(rows: Sequence[Row]) -> Pairs:
    none, nothing = np.empty(0, dtype=np.int64), np.empty(0)
    return Pairs(
        np.concatenate([none, *(np.full(len(row.targets), row.player) for row in rows)]),
        np.concatenate([none, *(row.targets for row in rows)]),
        np.concatenate([nothing, *(row.weight for row in rows)]),
        np.concatenate([nothing, *(row.low for row in rows)]),
        np.concatenate([nothing, *(row.high for row in rows)]),
        np.concatenate([none, *(row.evidence for row in rows)]),
    )


def _project(vector: Floats, known: Any, centre: bool) -> Floats:
    offset = vector[known].mean() if centre and known.any() else 0.0
    return np.where(known, vector - offset, 0.0)


def _fieller(
    own: Floats, rest: Floats, own_margin: Floats, shared: Floats, rest_margin: Floats
) -> tuple[Floats, Floats]:
    """The cosines of the directions around (own, rest) that its error ellipse reaches.

    The margins are the ellipse's matrix: the covariance times the squared critical value.
    """
    # A direction φ is excluded where (own sin φ − rest cos φ)² exceeds its margin, that is, where
    # a + b cos 2φ + c sin 2φ > 0.
    sines, cosines = own**2 - own_margin, rest**2 - rest_margin
    a, b, c = (sines + cosines) / 2, (cosines - sines) / 2, shared - own * rest
    amplitude = np.hypot(b, c)
    bounded = a + amplitude > 0
    half = np.arccos(np.clip(a / np.where(amplitude > 0, amplitude, 1), -1, 1)) / 2
    estimate = np.arctan2(rest, own)
    middle = estimate + (np.arctan2(-c, -b) / 2 - estimate + np.pi / 2) % np.pi - np.pi / 2
    low, high = (np.cos(np.clip(middle + sign * half, 0, np.pi)) for sign in (1, -1))
    return np.where(bounded, low, -1.0), np.where(bounded, high, 1.0)


def _warnings(choices: Choices, rows: Sequence[Row]) -> Iterator[str]:
    yield from lookalikes(choices.players)
    if choices.scoring and " + " in choices.scoring:
        yield f"the games are not scored alike ({choices.scoring}), but are fitted as if they were"
    concerned: dict[str, list[str]] = {}
    untested = []
    for row in rows:
        name = choices.players[row.player]
        doubts = list(row.doubts)
        if not row.evidence.any():
            doubts = ["nothing is known of {}, whose options never differed"]
        else:
            untested += [
                f"{name} on {choices.columns[target]}" for target in row.targets[row.evidence == 0]
            ]
            if row.evidence.max() < _THIN and not np.isnan(row.low).all():
                doubts.append(f"thin data: the options of {{}} differed under {_THIN} times")
        for doubt in doubts:
            concerned.setdefault(doubt, []).append(name)
    fitted = {row.player for row in rows}
    if idle := [name for player, name in enumerate(choices.players) if player not in fitted]:
        yield f"nothing is known of {some(idle)}, who made no choice"
    if untested:
        yield f"unknown weights, as no decision's options differed in that score: {some(untested)}"
    for doubt, names in concerned.items():
        yield doubt.replace("{}", some(names), 1)

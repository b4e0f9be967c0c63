"""The parts that only some fits have. Each is a key of the saved fit."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, NamedTuple

from pydantic import ConfigDict, with_config

from socialpref.inference.results.groups import BetweenGroups, OwnGroup
from socialpref.inference.results.pair_ranking import TopPairs
from socialpref.inference.results.parameters import Parameter
from socialpref.inference.results.slider import SliderScore
from socialpref.inference.results.values import AsObject, Count, Finite, Number

Teams = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Clustering:
    """What errors are clustered by, if anything, and the fewest clusters of any player."""

    cluster: str | None
    clusters: Count


@dataclass(frozen=True)
class ModelSize:
    """The number of free parameters, and Takeuchi's count of them, for likelihood ratios."""

    parameters: Count
    effective: Number | None = None


@dataclass(frozen=True)
class Distribution:
    """How one coefficient is spread over a population."""

    mean: Number
    sd: Number


@dataclass(frozen=True)
class PlayerType:
    """One type of a mixture: its share of the players, and its parameters by their short names."""

    share: Number
    parameters: Mapping[str, Annotated[Parameter, AsObject()]]

    @classmethod
    def of(cls, parameters: Mapping[str, Parameter]) -> "PlayerType":
        """Make it from the type's parameters, of which its share is the first."""
        (_, share), *others = parameters.items()
        return cls(share.estimate, dict(others))


@dataclass(frozen=True)
class Split:
    teams: Teams
    probability: Finite


@dataclass(frozen=True)
class SplitHistory:
    """The probability of each of a game's ``splits`` after each of some ``moves``."""

    splits: Sequence[Teams]
    moves: Sequence[Count]
    probabilities: Sequence[Sequence[Finite]]


@dataclass(frozen=True)
class LikeliestSides:
    """The likeliest split of one game, by name and by seat."""

    source: str
    teams: Teams
    probability: Finite
    seats: Sequence[Sequence[Count]]
    by_move: SplitHistory | None = None


@dataclass(frozen=True)
class Moment:
    """A move of a game. Both count from 1, and a game in progress is game 0."""

    game: Count
    move: Count


@dataclass(frozen=True)
class RowChange:
    """When a player's row most likely changed, and the span within which it did."""

    player: str
    game: Count
    move: Count
    earliest: Moment
    latest: Moment
    probability: Finite


@dataclass(frozen=True)
class Era:
    """A player's row between two changes, by column."""

    player: str
    start: Moment
    end: Moment
    decisions: Count
    weight: Mapping[str, Number]
    low: Mapping[str, Number]
    high: Mapping[str, Number]


@dataclass(frozen=True)
class Payback:
    """How strongly a player pays back in kind, and how much they still remember a move later."""

    player: str
    estimate: Number
    low: Number
    high: Number
    memory: Number = float("nan")  # The earliest files have none.


class Hypothesis(NamedTuple):
    """A test and its outcome. NaN is a figure that does not apply.

    Attributes:
        method: ``Wald`` or ``likelihood ratio``.
        estimate, se: The left side less the right, if there is a single equation.
        statistic: χ², on ``df`` degrees of freedom.
        p: The two-sided p-value. With clustered errors, it comes from the F distribution.
    """

    hypothesis: str
    method: str
    estimate: Number
    se: Number
    statistic: Number
    df: int
    p: Number
    note: str = ""

    def __str__(self) -> str:
        figures = (
            [] if math.isnan(self.se) else [f"difference {self.estimate:.4g} (se {self.se:.3g})"]
        )
        if not math.isnan(self.p):
            p = "p < 0.0001" if self.p < 1e-4 else f"p = {self.p:.4f}"
            figures += [f"χ²({self.df}) = {self.statistic:.2f}", p]
        said = "; ".join(filter(None, [", ".join(figures), self.note]))
        return f"{self.method.capitalize()} test of {self.hypothesis}: {said}."


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True, kw_only=True)
class Sections:
    """A section that a fit does not have is None.

    Attributes:
        checksums: Of a table's choices and of each payoff. They tell one table from another.
        bic: The Bayesian information criterion of a mixture.
        probability: That of the fit's ``teams``.
        splits: The likeliest ways to split each table into teams.
        shared: What ``sides`` learned, which is all that it needs to read another game.
        tests: Those that were asked for with the fit.
        evidence: The moves that most support the weights, as a report lists them.
        source: Where the game is in its file, if it was fitted alone.
    """

    checksums: Mapping[str, Count] | None = None
    errors: Clustering | None = None
    size: ModelSize | None = None
    population: Mapping[str, Distribution] | None = None
    types: Sequence[PlayerType] | None = None
    bic: Finite | None = None
    probability: Finite | None = None
    splits: Sequence[Sequence[Split]] | None = None
    sides: Sequence[LikeliestSides] | None = None
    shared: Mapping[str, Any] | None = None
    changes: Sequence[RowChange] | None = None
    timeline: Sequence[Era] | None = None
    reciprocity: Sequence[Payback] | None = None
    slider: Mapping[str, Annotated[SliderScore, AsObject()]] | None = None
    tests: Sequence[Annotated[Hypothesis, AsObject()]] | None = None
    ranking: TopPairs | None = None
    own_group: Annotated[OwnGroup, AsObject()] | None = None
    groups: Sequence[Annotated[BetweenGroups, AsObject(giver="from", receiver="to")]] | None = None
    evidence: Sequence[Mapping[str, Any]] | None = None
    source: str | None = None

    def __or__(self, other: "Sections") -> "Sections":
        """Combine the sections of both. Where both have one, the second's is kept."""
        return replace(self, **{key: each for key, each in vars(other).items() if each is not None})

"""Every warning and note of a fit. A solver gives the figures, and only this file has the words.

Each function below words one notice. Its decorator makes it return a ``Notice``, whose code is the
function's name and whose figures are its arguments.
"""

import inspect
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Concatenate, Literal, ParamSpec, TypeAlias

from socialpref.display.wording import aligned, counted, some
from socialpref.files import json_ready
from socialpref.inference.results.pair_ranking import PairRanking
from socialpref.inference.results.parameters import Parameter
from socialpref.inference.results.sections import (
    Hypothesis,
    Moment,
    Payback,
    RowChange,
    Split,
    Teams,
)
from socialpref.inference.results.sides import GameSides
from socialpref.inference.results.slider import LABELS, SliderScore

Arguments = ParamSpec("Arguments")
Words: TypeAlias = str | Iterable[str]

SURE = 0.9  # a probability
_MOST_TO_SPELL = 8  # weights in a direction
_MOST_TO_TELL = 6  # changes, or tables
_MOST_TO_LIST = 12  # players, each on a line
_MOST_GAMES = 10


@dataclass(frozen=True)
class Notice:
    """A warning or a note.

    Attributes:
        code: What kind it is, such as ``separation``. A program should go by this.
        lines: Its words. A warning has one line.
        players: Those whom it concerns, if it is about some players' own estimates.
        figures: What the words were made from, unless that is a section of the fit.
    """

    code: str
    is_warning: bool
    lines: tuple[str, ...]
    players: tuple[str, ...] = ()
    figures: Mapping[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        return "\n".join(self.lines)


def lines_of(notices: Iterable[Notice], *, warnings: bool) -> tuple[str, ...]:
    """Collect the lines of the warnings, or else those of the notes."""
    return tuple(line for each in notices if each.is_warning == warnings for line in each.lines)


_ABOUT_PLAYERS: dict[str, Callable[..., str]] = {}


def concerning(notice: Notice, players: Sequence[str]) -> Notice:
    """Name the players of whom an estimate's warning is true."""
    line = _ABOUT_PLAYERS[notice.code](some(players), **notice.figures)
    return replace(notice, lines=(line,), players=(*players,))


def _notice(
    *, is_warning: bool, keeps_figures: bool = True
) -> Callable[[Callable[Arguments, Words]], Callable[Arguments, Notice]]:
    def decorate(words: Callable[Arguments, Words]) -> Callable[Arguments, Notice]:
        signature = inspect.signature(words)

        def notice(*arguments: Arguments.args, **keys: Arguments.kwargs) -> Notice:
            said = words(*arguments, **keys)
            lines = (said,) if isinstance(said, str) else (*said,)
            figures = signature.bind(*arguments, **keys).arguments if keeps_figures else {}
            return Notice(words.__name__, is_warning, lines, figures=json_ready(figures))

        return notice

    return decorate


_warning = _notice(is_warning=True)
_note = _notice(is_warning=False)
_section = _notice(is_warning=False, keeps_figures=False)


def _of_a_player(words: Callable[Concatenate[str, Arguments], str]) -> Callable[Arguments, Notice]:
    """Make a warning for ``Estimate.warnings``. Players who share it are later named together."""
    _ABOUT_PLAYERS[words.__name__] = words
    names = [*inspect.signature(words).parameters][1:]

    def notice(*arguments: Arguments.args, **keys: Arguments.kwargs) -> Notice:
        figures = json_ready(dict(zip(names, arguments, strict=False), **keys))
        return Notice(words.__name__, True, (words("a player", **figures),), figures=figures)  # type: ignore[call-arg]

    return notice


# The data


def from_reading(sentences: Iterable[str]) -> list[Notice]:
    """Pass on what the readers of the data warned of."""
    return [Notice("reading", True, (sentence,)) for sentence in sentences]


@_warning
def mixed_scorings(scoring: str) -> str:
    return f"the games are not scored alike ({scoring}), but are fitted as if they were"


@_warning
def twin_seats(seats: Sequence[int | str]) -> str:
    twins = some([*map(str, seats)])
    return f"seats {twins} always score the same, so no move can show a partnership"


@_of_a_player
def no_choice(who: str) -> str:
    return f"nothing is known of {who}, who made no choice"


@_of_a_player
def no_difference(who: str) -> str:
    return f"nothing is known of {who}, whose options never differed"


def untested_weights(pairs: Sequence[tuple[str, str]]) -> Notice:
    """The fit's pairs say which they all are, so only their number is kept."""
    listed = some([f"{player} on {column}" for player, column in pairs])
    line = f"unknown weights, as no decision's options differed in that score: {listed}"
    return Notice("untested_weights", True, (line,), figures={"count": len(pairs)})


@_warning
def weak_fit(explained: float) -> str:
    return (
        f"the scores explain little of this play ({max(explained, 0):.0%} of the surprise "
        "at held-out moves), so the weights say little, and a real friendship may be missed"
    )


# One player's estimate


@_of_a_player
def separation(who: str, terms: Sequence[str], are_weights: bool) -> str:
    what = ("the weight on " if are_weights else "") + some(terms)
    return (
        f"separation: the choices of {who} limit {what} on one side only, so the best fit is "
        "at a boundary, and the size shown comes from the prior"
    )


@_of_a_player
def at_boundary(who: str, term: str) -> str:
    return f"for {who}, {term} is at the boundary of its range"


@_of_a_player
def past_boundary(who: str, term: str) -> str:
    return f"for {who}, {term} is past the boundary of its range; plain logit holds it there"


@_of_a_player
def not_converged(who: str) -> str:
    return f"the search for the best fit did not converge for {who}"


@_of_a_player
def classifier_not_converged(who: str) -> str:
    return f"the classifier did not converge for {who}"


@_of_a_player
def mostly_slips(who: str) -> str:
    return f"no row explains most moves of {who}"


@_of_a_player
def unidentified(who: str, terms: Sequence[str], direction: Sequence[float]) -> str:
    what = "some mix of weights"
    if len(direction) <= _MOST_TO_SPELL:
        largest = max(map(abs, direction))
        unit = next(entry for entry in direction if abs(entry) > (1 - 1e-6) * largest)
        entries = ", ".join(f"{round(entry / unit, 6):z.3g}" for entry in direction)
        what = f"the direction ({entries}) of ({', '.join(terms)})"
    return f"for {who}, {what} is unidentified: no decision's options differed along it"


@_of_a_player
def no_peak(who: str) -> str:
    return f"for {who}, ideal is unknown: the utility has no peak, as the extremes are preferred"


@_of_a_player
def unknown_parameters(
    who: str, terms: Sequence[str], pooling_helps: bool, needs: str, identified: Sequence[str]
) -> str:
    verb = "is" if len(terms) == 1 else "are"
    return f"for {who}, {some(terms)} {verb} unknown: {advice(pooling_helps, needs, identified)}"


def advice(pooling_helps: bool, needs: str, identified: Sequence[str]) -> str:
    """Say what to do where a family's parameters are unknown, given a ``Remedy``."""
    if pooling_helps:
        return "everyone's decisions together identify them, so try pool=true or prior=population"
    families = some([f"utility={name}" for name in identified])
    return f"that takes {needs}" + (f"; these options do identify {families}" if families else "")


# Errors


@_of_a_player
def few_clusters(who: str, by: str, are_used: bool) -> str:
    what = f"{by}s" if by in ("game", "player") else f"values of {by}"
    outcome = "rough" if are_used else "not clustered"
    return f"too few {what} to cluster by: errors for {who} are {outcome}"


@_note
def model_errors() -> str:
    return "Errors are the model's, which takes every decision to be independent."


@_note
def clustered_errors(by: str, fewest: int, most: int, is_jackknife: bool, unclustered: int) -> str:
    many = f"{fewest:,}" if fewest == most else f"{fewest:,} to {most:,}"
    how = ", by the jackknife" if is_jackknife else ""
    others = f" Those of {unclustered:,} of the players are the model's." if unclustered else ""
    return f"Errors are clustered by {by} ({many} clusters{how}).{others}"


@_note
def few_decisions_each() -> str:
    return (
        "Each player is fitted alone, from few decisions. "
        "logit:pool=true or logit:prior=population uses them together."
    )


@_note
def least_squares_bias() -> str:
    return "Least squares is biased where players choose sharply; its intervals leave that out."


# Populations


@_warning
def no_population(fewest: int) -> str:
    return f"under {fewest} players make no population, so none is shrunk"


@_warning
def population_not_converged() -> str:
    return "the population's figures did not converge"


@_note
def shrunk(players: int, learned_from: int) -> str:
    sample = f", learned from {learned_from:,} of them drawn at random" * (learned_from < players)
    return (
        f"The {players:,} players are shrunk toward their population{sample}. "
        "Errors include the doubt about it."
    )


@_note
def shrunk_rows(hides_own: bool) -> Iterator[str]:
    yield "Weights are shrunk toward the league's, unless a player's choices clearly differ."
    yield "logit:prior=weak fits each player alone."
    if hides_own:
        yield "These choices cannot tell the weight on self, so the others are net of any cost."


@_note
def social_relations(has_own: bool) -> str:
    parts = "A weight on another is the mean (other), plus the effects of giver, receiver and pair."
    net = " These choices cannot tell it from the weight on self, so it is net of any cost."
    return parts if has_own else parts + net


@_note
def one_answer_each() -> str:
    return (
        "One yes or no a pair cannot tell a pair's effect from chance, so sd(pair) and reciprocity "
        "are unknown. cov(pair), the covariance of a pair's two effects, has the sign of "
        "reciprocity."
    )


# Types


@_warning
def too_few_for_types(asked: int, fitted: int) -> str:
    return f"too few players for {asked} types, so {fitted} are fitted"


@_warning
def types_not_converged() -> str:
    return "the search for types did not converge; there may be fewer than were asked for"


@_warning
def small_type(number: int) -> str:
    return f"type {number} has fewer than two players; there may be fewer types"


@_warning
def separated_type(number: int) -> str:
    return (
        f"separation: the choices of type {number} limit some of its weights on one "
        "side only, so the prior sets their size"
    )


@_section
def types(by_type: Sequence[Mapping[str, Parameter]]) -> list[str]:
    def cell(value: Parameter) -> str:
        return "unknown" if math.isnan(value.estimate) else f"{value.estimate:.3g} ({value.se:.2g})"

    names = [*by_type[-1]]
    rows = [
        [str(number), *(cell(each[name]) if name in each else "" for name in names)]
        for number, each in enumerate(by_type, 1)
    ]
    return ["Types, with standard errors:", *aligned([["type", *names], *rows])]


@_note
def fit_of_types(loglik: float, bic: float, sure: int, players: int) -> str:
    return (
        f"Log likelihood {loglik:.2f}, BIC {bic:.1f}. {sure:,} of {players:,} "
        f"players belong to one type with probability {SURE:g} or more."
    )


# Teams and sides


@_section
def splits(likeliest: Sequence[Split]) -> Iterator[str]:
    for split in likeliest[:_MOST_TO_TELL]:
        teams, figure = split_in_words(split.teams), _probability(split.probability)
        yield f"The likeliest split is {teams}, with probability {figure}."


@_section
def sides(games: Sequence[GameSides], *, follows_a_note: bool = False) -> Iterator[str]:
    yield from [""] * follows_a_note
    shown, claimed = games[:_MOST_GAMES], [game.probability for game in games]
    rows = [[it.source, split_in_words(it.teams), _probability(it.probability)] for it in shown]
    yield from aligned([["game", "likeliest sides", "probability"], *rows], labels=2)
    if len(games) > len(shown):
        mean, guess = sum(claimed) / len(games), games[0].at_start.max()
        sure = sum(each > SURE for each in claimed) / len(games)
        yield f"And {counted(len(games) - len(shown), 'more game')}, which --json lists."
        yield (
            f"The mean probability is {mean:.2f}, where a guess has {guess:.2f}. "
            f"It is above {SURE} in {sure:.0%} of the games."
        )
    if len(games) == 1 and (game := games[0]).moves is not None and game.by_move is not None:
        steps = [
            [str(move), split_in_words(game.named(int(odds.argmax()))), _probability(odds.max())]
            for move, odds in zip(game.moves, game.by_move, strict=True)
        ]
        yield ""
        yield from aligned([["after move", "likeliest sides", "probability"], *steps], labels=2)


@_note
def kinds_of_split(shares: Mapping[str, float]) -> str:
    listed = ", ".join(f"{kind} in {share:.0%}" for kind, share in shares.items())
    return f"The games that were learned from have several kinds of split: {listed}."


@_note
def no_sign_of_sides(probability: float) -> str:
    return (
        f"These games show little or no sign of sides (probability {probability:.2g}), "
        "so every split is taken to be about as likely as another."
    )


@_warning
def sides_not_converged() -> str:
    return "Newton's method did not converge"


def split_in_words(teams: Teams) -> str:
    return " | ".join(map(", ".join, teams))


def _probability(probability: float) -> str:
    return "above 0.999" if probability > 0.999 else f"{probability:.3f}"


# The mix of measures

_WHY_NO_MIX = {
    "no measures": "this game offers no measures to mix",
    "no variation": "the measures differ too seldom here, or only together",
    "few games": "there are too few games to tell one mix from another",
}


@_warning
def mix_not_learned(cause: Literal["no measures", "no variation", "few games"]) -> str:
    return f"{_WHY_NO_MIX[cause]}, so the default mix is kept"


@_note
def default_mix_kept() -> str:
    return "No mix of the measures is clearly better than the default, so it is kept."


@_warning
def mix_not_converged() -> str:
    return "Newton's method did not converge on a mix"


@_note
def mix(wanted: Sequence[str], shunned: Sequence[str], tied: Sequence[str]) -> Iterator[str]:
    if wanted:
        rest = f", and then by {some(wanted[1:])}" if wanted[1:] else ""
        yield f"These players seem to go mostly by {wanted[0]}{rest}."
    if shunned:
        yield f"With the other measures equal, they seem to count {some(shunned)} against a seat."
    if not (wanted or shunned):
        yield "No one measure is clearly what these players go by."
    if tied:
        yield f"{some(tied)} move together here, so only their combined effect is known."


# Change over time


@_section
def changes(found: Sequence[RowChange]) -> Iterator[str]:
    def when(moment: Moment | RowChange) -> str:
        return f"game {moment.game}, " * bool(moment.game) + f"move {moment.move}"

    if len(found) > _MOST_TO_TELL:
        yield f"Rows changed {len(found):,} times. The latest changes:"
    for change in found[-_MOST_TO_TELL:]:
        span = f"between {when(change.earliest)} and {when(change.latest)}"
        yield f"{change.player} changed at about {when(change)} ({span})."
    yield "The matrix has the latest rows." if found else "No row seems to change."


@_of_a_player
def changes_not_followed(who: str, most_met: int) -> str:
    return f"changes are not followed for {who}, who met more than {most_met} others"


@_section
def reciprocity(paybacks: Sequence[Payback]) -> Iterator[str]:
    named = [
        f"{each.player} ({'long' if each.memory > 0.5 else 'short'} memory)"
        for each in paybacks
        if each.low > 0
    ]
    if named:
        yield f"Favours and harms are paid back in kind by {some(named)}."


# Analyses of a fit


@_section
def slider(scores: Mapping[str, SliderScore]) -> list[str]:
    """Give each player's score, or how many have each label if they are many."""
    if len(scores) <= _MOST_TO_LIST:
        rows = [[name, score.label, f"{score.angle:.2f}°"] for name, score in scores.items()]
    else:
        labels = [score.label for score in scores.values()]
        rows = [["", label, f"{labels.count(label):,}"] for label in LABELS]
    return ["SVO slider:", *aligned(rows, labels=2)]


@_section
def tests(outcomes: Sequence[Hypothesis]) -> list[str]:
    return [*map(str, outcomes)]


@_section
def ranking(ranked: PairRanking) -> list[str]:
    return ranked.summary().split("\n")

"""The wording of every warning and note of a fit. A solver gives only the figures.

Each decorated function returns a ``Notice``. The notes on sections are in ``section_notes``.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal

from socialpref.display.wording import counted, some
from socialpref.inference.results.notice import Notice, note, player_warning, warning

SURE = 0.9  # a probability
_MOST_TO_SPELL = 8  # weights in a direction


# The data


def from_reading(sentences: Iterable[str]) -> list[Notice]:
    """Pass on what the readers of the data warned of."""
    return [Notice("reading", True, (sentence,)) for sentence in sentences]


@note
def candidates(who: str) -> str:
    return f"The candidates in each vote were taken to be {who}."


@warning
def mixed_scorings(scoring: str) -> str:
    return f"the games are not scored alike ({scoring}), but are fitted as if they were"


@warning
def twin_seats(seats: Sequence[int | str]) -> str:
    twins = some([*map(str, seats)])
    return f"seats {twins} always score the same, so no move can show a partnership"


@player_warning
def no_choice(who: str) -> str:
    return f"nothing is known of {who}, who made no choice"


@player_warning
def no_difference(who: str) -> str:
    return f"nothing is known of {who}, whose options never differed"


def untested_weights(first: Sequence[tuple[str, str]], count: int) -> Notice:
    """The fit's pairs say which they all are, so only their number is kept."""
    listed = some([f"{player} on {column}" for player, column in first], count)
    line = f"unknown weights, as no decision's options differed in that score: {listed}"
    return Notice("untested_weights", True, (line,), figures={"count": count})


@warning
def weak_fit(explained: float) -> str:
    return (
        f"the scores explain little of this play ({max(explained, 0):.0%} of the surprise "
        "at held-out moves), so the weights say little, and a real friendship may be missed"
    )


# One player's estimate


@player_warning
def separation(who: str, terms: Sequence[str], are_weights: bool) -> str:
    what = ("the weight on " if are_weights else "") + some(terms)
    return (
        f"separation: the choices of {who} limit {what} on one side only, so the best fit is "
        "at a boundary, and the size shown comes from the prior"
    )


@player_warning
def at_boundary(who: str, term: str) -> str:
    return f"for {who}, {term} is at the boundary of its range"


@player_warning
def past_boundary(who: str, term: str) -> str:
    return f"for {who}, {term} is past the boundary of its range; plain logit holds it there"


@player_warning
def not_converged(who: str) -> str:
    return f"the search for the best fit did not converge for {who}"


@player_warning
def classifier_not_converged(who: str) -> str:
    return f"the classifier did not converge for {who}"


@player_warning
def mostly_slips(who: str) -> str:
    return f"no row explains most moves of {who}"


@player_warning
def unidentified(who: str, terms: Sequence[str], direction: Sequence[float]) -> str:
    what = "some mix of weights"
    if len(direction) <= _MOST_TO_SPELL:
        largest = max(map(abs, direction))
        unit = next(entry for entry in direction if abs(entry) > (1 - 1e-6) * largest)
        entries = ", ".join(f"{round(entry / unit, 6):z.3g}" for entry in direction)
        what = f"the direction ({entries}) of ({', '.join(terms)})"
    return f"for {who}, {what} is unidentified: no decision's options differed along it"


@player_warning
def no_peak(who: str) -> str:
    return f"for {who}, ideal is unknown: the utility has no peak, as the extremes are preferred"


@player_warning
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


@player_warning
def few_clusters(who: str, by: str, are_used: bool) -> str:
    what = f"{by}s" if by in ("game", "player") else f"values of {by}"
    outcome = "rough" if are_used else "not clustered"
    return f"too few {what} to cluster by: errors for {who} are {outcome}"


@note
def model_errors() -> str:
    return "Errors are the model's, which takes every decision to be independent."


@note
def clustered_errors(by: str, fewest: int, most: int, is_jackknife: bool, unclustered: int) -> str:
    many = f"{fewest:,}" if fewest == most else f"{fewest:,} to {most:,}"
    how = ", by the jackknife" if is_jackknife else ""
    others = f" Those of {unclustered:,} of the players are the model's." if unclustered else ""
    return f"Errors are clustered by {by} ({many} clusters{how}).{others}"


@note
def few_decisions_each() -> str:
    return (
        "Each player is fitted alone, from few decisions. "
        "logit:pool=true or logit:prior=population uses them together."
    )


@note
def least_squares_bias() -> str:
    return "Least squares is biased where players choose sharply; its intervals leave that out."


@note
def moves_used(window: int | None) -> str:
    if window is None:
        return "Each row is the mean effect of all that player's moves, with no interval."
    return (
        f"Each row rests only on that player's last {counted(window, 'move')}; "
        "delta:window=all uses every move."
    )


# Populations


@warning
def no_population(fewest: int) -> str:
    return f"under {fewest} players make no population, so none is shrunk"


@warning
def population_not_converged() -> str:
    return "the population's figures did not converge"


@note
def shrunk(players: int, learned_from: int) -> str:
    sample = f", learned from {learned_from:,} of them drawn at random" * (learned_from < players)
    return (
        f"The {players:,} players are shrunk toward their population{sample}. "
        "Errors include the doubt about it."
    )


@note
def shrunk_rows(hides_own: bool) -> Iterator[str]:
    yield "Weights are shrunk toward the league's, unless a player's choices clearly differ."
    yield "logit:prior=weak fits each player alone."
    if hides_own:
        yield "These choices cannot tell the weight on self, so the others are net of any cost."


@note
def social_relations(has_own: bool) -> str:
    parts = "A weight on another is the mean (other), plus the effects of giver, receiver and pair."
    net = " These choices cannot tell it from the weight on self, so it is net of any cost."
    return parts if has_own else parts + net


@note
def one_answer_each() -> str:
    return (
        "One yes or no a pair cannot tell a pair's effect from chance, so sd(pair) and reciprocity "
        "are unknown. cov(pair), the covariance of a pair's two effects, has the sign of "
        "reciprocity."
    )


# Types


@warning
def too_few_for_types(asked: int, fitted: int) -> str:
    return f"too few players for {asked} types, so {fitted} are fitted"


@warning
def types_not_converged() -> str:
    return "the search for types did not converge; there may be fewer than were asked for"


@warning
def small_type(number: int) -> str:
    return f"type {number} has fewer than two players; there may be fewer types"


@warning
def separated_type(number: int) -> str:
    return (
        f"separation: the choices of type {number} limit some of its weights on one "
        "side only, so the prior sets their size"
    )


@note
def fit_of_types(loglik: float, bic: float, sure: int, players: int) -> str:
    return (
        f"Log likelihood {loglik:.2f}, BIC {bic:.1f}. {sure:,} of {players:,} "
        f"players belong to one type with probability {SURE:g} or more."
    )


# Sides


@note
def kinds_of_split(shares: Mapping[str, float]) -> str:
    listed = ", ".join(f"{kind} in {share:.0%}" for kind, share in shares.items())
    return f"The games that were learned from have several kinds of split: {listed}."


@note
def no_sign_of_sides(probability: float) -> str:
    return (
        f"These games show little or no sign of sides (probability {probability:.2g}), "
        "so every split is taken to be about as likely as another."
    )


@warning
def sides_not_converged() -> str:
    return "Newton's method did not converge"


# The mix of measures

_WHY_NO_MIX = {
    "no measures": "this game offers no measures to mix",
    "no variation": "the measures differ too seldom here, or only together",
    "few games": "there are too few games to tell one mix from another",
}


@warning
def mix_not_learned(cause: Literal["no measures", "no variation", "few games"]) -> str:
    return f"{_WHY_NO_MIX[cause]}, so the default mix is kept"


@note
def default_mix_kept() -> str:
    return "No mix of the measures is clearly better than the default, so it is kept."


@warning
def mix_not_converged() -> str:
    return "Newton's method did not converge on a mix"


@note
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


@player_warning
def changes_not_followed(who: str, most_met: int) -> str:
    return f"changes are not followed for {who}, who met more than {most_met} others"

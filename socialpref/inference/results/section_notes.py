"""The lines that a fit's sections add to its summary, such as the table of a mixture's types."""

import math
from collections.abc import Iterator, Mapping, Sequence

from socialpref.display.wording import aligned, counted, some
from socialpref.inference.results.groups import GroupBias
from socialpref.inference.results.notice import section_note
from socialpref.inference.results.notices import SURE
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

_MOST_TO_TELL = 6  # changes, or tables
_MOST_TO_LIST = 12  # players, each on a line
_MOST_GAMES = 10


@section_note
def types(by_type: Sequence[Mapping[str, Parameter]]) -> list[str]:
    def cell(value: Parameter) -> str:
        return "unknown" if math.isnan(value.estimate) else f"{value.estimate:.3g} ({value.se:.2g})"

    names = [*by_type[-1]]
    rows = [
        [str(number), *(cell(each[name]) if name in each else "" for name in names)]
        for number, each in enumerate(by_type, 1)
    ]
    return ["Types, with standard errors:", *aligned([["type", *names], *rows])]


@section_note
def splits(likeliest: Sequence[Split]) -> Iterator[str]:
    for split in likeliest[:_MOST_TO_TELL]:
        teams, figure = split_in_words(split.teams), _probability(split.probability)
        yield f"The likeliest split is {teams}, with probability {figure}."


@section_note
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


@section_note
def changes(found: Sequence[RowChange]) -> Iterator[str]:
    def when(moment: Moment | RowChange) -> str:
        return f"game {moment.game}, " * bool(moment.game) + f"move {moment.move}"

    if len(found) > _MOST_TO_TELL:
        yield f"Rows changed {len(found):,} times. The latest changes:"
    for change in found[-_MOST_TO_TELL:]:
        span = f"between {when(change.earliest)} and {when(change.latest)}"
        yield f"{change.player} changed at about {when(change)} ({span})."
    yield "The matrix has the latest rows." if found else "No row seems to change."


@section_note
def reciprocity(paybacks: Sequence[Payback]) -> Iterator[str]:
    named = [
        f"{each.player} ({'long' if each.memory > 0.5 else 'short'} memory)"
        for each in paybacks
        if each.low > 0
    ]
    if named:
        yield f"Favours and harms are paid back in kind by {some(named)}."


@section_note
def slider(scores: Mapping[str, SliderScore]) -> list[str]:
    """Give each player's score, or how many have each label if they are many."""
    if len(scores) <= _MOST_TO_LIST:
        rows = [[name, score.label, f"{score.angle:.2f}°"] for name, score in scores.items()]
    else:
        labels = [score.label for score in scores.values()]
        rows = [["", label, f"{labels.count(label):,}"] for label in LABELS]
    return ["SVO slider:", *aligned(rows, labels=2)]


@section_note
def tests(outcomes: Sequence[Hypothesis]) -> list[str]:
    return [*map(str, outcomes)]


@section_note
def ranking(ranked: PairRanking) -> list[str]:
    return ranked.summary().split("\n")


@section_note
def groups(bias: GroupBias) -> list[str]:
    return bias.matrix_lines()


def split_in_words(teams: Teams) -> str:
    return " | ".join(map(", ".join, teams))


def _probability(probability: float) -> str:
    return "above 0.999" if probability > 0.999 else f"{probability:.3f}"

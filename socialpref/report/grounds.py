"""The sections that say what was found of named players, and what that rests on."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from socialpref.display.labels import short
from socialpref.display.wording import counted, figure, p_value
from socialpref.inference import Fit
from socialpref.inference.results import reading
from socialpref.inference.results.effect_words import EFFECT_WORDS
from socialpref.inference.results.figures import MOST_IN_A_GRID
from socialpref.inference.results.findings import Effect, effect
from socialpref.inference.results.game_words import labels
from socialpref.report.intervals import Line, interval_chart
from socialpref.report.page import Section, without_folder
from socialpref.report.relations import by_pair, in_order, is_flagged

_FIGURES = (
    " Each has its 95% interval. z is the evidence in standard errors, and p allows for the number"
    " of tests."
)
_FLAGGED = " In a flagged pair, p may be that of the pair as a whole."
_OVERSIZED = (
    " An extra weight above 1 means that the rival's score counts for more than the player's own,"
    " or that the scores explain little else of their moves."
)
_POPULARITY = (
    "How the others as a whole treat one player, beyond that player's situation. It is a fact about"
    " that player and about no pair, so findings allow for it. "
)
_FINDINGS_SHOWN, _MOST_FINDINGS, _MOST_SKIPPED = 12, 1_000, 20
_ADJUSTED = (
    "Honest players treat rivals unequally: they block the leader, or the nearest. So a finding"
    " needs a rival's name to matter once all these are known. What is not listed could still"
    " explain it."
)
_MISSED = "What could have been missed"
_SELDOM_MET = "That is for a typical pair. Where two players seldom met, more could be missed."
_UNSEEN = (
    "Help that does not show in the scores, such as a signal or a shared secret, is not tested. So"
    " the lack of a finding clears no one."
)
_STANCES = (
    "A player's weight on every rival alike, whoever it is. Holding rivals back can be how one"
    " wins, so a stance is neither friendship nor enmity."
)
_ACCOUNTS = {
    "chance": "Every legal move is as likely",
    "selfish": "Only one's own score counts",
    "weights": "A weight on each player's score",
    "name_blind": "Rivals count by situation, not by name",
}


def about_effects(fit: Fit, effects: Iterable[Effect], *, flagged: bool) -> str:
    """How to read some effects, with only the caveats that apply to them."""
    is_oversized = fit.effect_unit == "weight" and any(abs(it.effect) > 1 for it in effects)
    meaning = EFFECT_WORDS[fit.effect_unit].meaning
    return meaning + _FIGURES + _FLAGGED * flagged + _OVERSIZED * is_oversized


def findings_table(fit: Fit) -> Section:
    shown = in_order(fit.findings)[:_MOST_FINDINGS]
    rows = [
        [it.claim, figure(*effect(it)), f"{it.z:+.1f}", p_value(it.p), it.caveat or ""]
        for it in shown
    ]
    table = [["finding", EFFECT_WORDS[fit.effect_unit].label, "z", "p", "caveat"], *rows]
    about = about_effects(fit, shown, flagged=any(map(is_flagged, by_pair(shown))))
    if len(shown) < len(fit.findings):
        about += f" These are the first {len(shown):,} of {len(fit.findings):,}."
    if not any(it.caveat for it in shown):
        table = [row[:-1] for row in table]
    return Section("The findings", about, table=table, rows_shown=_FINDINGS_SHOWN)


def popularity(fit: Fit) -> Section:
    words = EFFECT_WORDS[fit.effect_unit]
    rows = [
        [it.player, figure(it.effect, it.low, it.high), p_value(it.p)]
        for it in sorted(fit.popularity, key=lambda it: it.p)[:_MOST_FINDINGS]
    ]
    table = [["player", f"{words.label}, with 95% interval", "p"], *rows]
    about = _POPULARITY + words.meaning
    return Section("Popularity", about, table=table, rows_shown=_FINDINGS_SHOWN)


def adjusted_for(fit: Fit) -> Section:
    return Section("What was adjusted for", _ADJUSTED, tags=labels(fit.scoring, fit.adjusted_for))


def missed(fit: Fit) -> Section:
    if fit.detectable is None:
        return Section(_MISSED)
    size = reading.missed(fit, fit.detectable)
    return Section(_MISSED, points=[size, _SELDOM_MET, _UNSEEN])


def stances(fit: Fit) -> Section:
    """Of many players, those at each end."""
    ranked = sorted(fit.stances.items(), key=lambda it: -it[1].weight)
    about, half = _STANCES, MOST_IN_A_GRID // 2
    if len(ranked) > MOST_IN_A_GRID:
        about += f" These are the {half} at each end, of {len(ranked):,}."
        ranked = [*ranked[:half], *ranked[-half:]]
    lines = [Line(short(name), *stance) for name, stance in ranked]
    label = "weight on each rival, with 95% interval"
    return Section("Stances", about, [interval_chart("Stances", label, lines)] if lines else ())


def model_check(fit: Fit) -> Section:
    title = "A check of the model"
    if (check := fit.check) is None:
        too_few = ["There are too few moves to hold any out, so the model is unchecked."]
        return Section(title, points=too_few if fit.adjusted_for else ())
    about = (
        f"How well each account of the players predicts {counted(check.moves, 'held-out move')}."
        " Nearer to 0 is better."
    )
    rows = [[account, f"{getattr(check, key):.2f}"] for key, account in _ACCOUNTS.items()]
    table = [["account", "log probability per move"], *rows]
    return Section(title, about, table=table, points=reading.doubts(fit))


def warnings(fit: Fit) -> Section:
    skipped = [
        f"Skipped {replace(entry, place=without_folder(entry.place))}"
        for entry in fit.skipped[:_MOST_SKIPPED]
    ]
    if len(fit.skipped) > _MOST_SKIPPED:
        skipped.append(f"Skipped {len(fit.skipped) - _MOST_SKIPPED:,} more.")
    unsaid = [str(each) for each in fit.notices if each.is_warning and each.code != "weak_fit"]
    return Section("Warnings", points=[*unsaid, *skipped])


def grounds(fit: Fit) -> Iterator[Section]:
    yield from (popularity(fit), adjusted_for(fit), missed(fit), model_check(fit), stances(fit))

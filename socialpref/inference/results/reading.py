"""The findings in words. No other figure of a fit is ever put as friendship or enmity."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from socialpref.display.order import in_natural_order
from socialpref.display.wording import counted, some
from socialpref.inference.results import groups, notices
from socialpref.inference.results.effect_words import EFFECT_WORDS
from socialpref.inference.results.figures import Figures, among_players
from socialpref.inference.results.findings import WEAK_FIT, EffectUnit, Finding, ModelCheck
from socialpref.inference.results.game_words import labels, score_unit
from socialpref.inference.results.notice import Notice

_MOST_SENTENCES = 15
_SEATING = "may be an effect of the seats: those players always sit in the same places."
_UNTESTED = "This fit holds no tests of who favours whom. Fit the games again to get them."


def reading(fit: Figures) -> list[str]:
    """Say who favours or opposes whom, or how much could have been missed, and who is popular."""
    if not among_players(fit):
        return []
    if fit.findings:
        return [*own_group(fit), *_in_words(fit.findings, fit.teams), *popularity(fit)]
    if not fit.adjusted_for:
        return [_UNTESTED]
    return [*own_group(fit), *popularity(fit), *_nothing_found(fit)]


def own_group(fit: Figures) -> list[str]:
    own = fit.sections.own_group
    return [groups.conclusion(own, fit.effect_unit)] if own else []


def beside_a_ranking(fit: Figures) -> list[str]:
    """Say what the tests show that a ranking of mutual pairs does not."""
    favours = _favours(fit.findings)
    mutual = favours & {(toward, player) for player, toward in favours}
    one_way = [finding for finding in fit.findings if finding[:2] not in mutual]
    lines = _in_words(one_way, teams=()) if one_way else []
    heading = ["Findings that are no mutual favour:"] if lines else []
    return [*heading, *(f"  {line}" for line in lines), *popularity(fit), *doubts(fit)]


def popularity(fit: Figures, among: Iterable[str] | None = None) -> list[str]:
    """Say whom everyone treats better or worse. ``among`` limits whom to speak of."""
    wanted = {*(fit.players if among is None else among)}
    listed = [each for each in fit.popularity if each.player in wanted]
    treated = {
        "better": [each.player for each in listed if each.effect > 0],
        "worse": [each.player for each in listed if each.effect < 0],
    }
    clauses = [f"{some(names)} {how} than the rest" for how, names in treated.items() if names]
    return [f"The players as a whole treat {', and '.join(clauses)}."] if clauses else []


def adjustment(fit: Figures) -> str:
    situations = "; ".join(labels(fit.scoring, fit.adjusted_for))
    return f"Each rival is compared with the rest, allowing for: {situations}."


def missed(fit: Figures, detectable: float) -> str:
    """Say what a test could have missed, given the effect that it finds four times in five."""
    if not detectable < EFFECT_WORDS[fit.effect_unit].largest:
        return "There is so little to go on that any favour could have been missed."
    if fit.effect_unit == "log odds":
        factor = f"{math.exp(detectable):.{2 if detectable < 0.5 else 1}f}"
        favour = f"A liking that changes the odds of a choice by less than a factor of {factor}"
    elif detectable >= 1:
        favour = "Even a player who puts a friend's score before their own"
    else:
        cost = max(round(10 * detectable), 1)
        gain = 10 if cost > 1 else round(1 / detectable)
        price = counted(cost, score_unit(fit).removesuffix("s"))
        favour = f"A player who would give up less than about {price} to gain a friend {gain:,}"
    return f"{favour} could well have been missed."


def check_in_words(check: ModelCheck) -> str:
    return (
        f"Model check, as log probability per move on {counted(check.moves, 'held-out move')}: "
        f"chance {check.chance:.2f}, selfish {check.selfish:.2f}, "
        f"a weight on each score {check.weights:.2f}, name-blind {check.name_blind:.2f}."
    )


def doubts(fit: Figures) -> list[str]:
    return [f"Beware: {warning}." for warning in check_warnings(fit.check, fit.effect_unit)]


def check_warnings(check: ModelCheck | None, unit: EffectUnit) -> list[Notice]:
    """Warn if the scores seem to miss what the players aim for.

    Where no choice costs the chooser anything, the scores do not pretend to say what that is. A
    low share explained then only means that the players care little whom they choose.
    """
    if check is None or unit == "log odds" or check.explained >= WEAK_FIT:
        return []
    return [notices.weak_fit(check.explained)]


def _in_words(findings: Sequence[Finding], teams: Iterable[tuple[str, ...]]) -> list[str]:
    lines = [*_claims(findings, teams)]
    if len(lines) > _MOST_SENTENCES:
        lines[_MOST_SENTENCES:] = [f"And {len(lines) - _MOST_SENTENCES:,} more."]
    seated = [finding for finding in findings if finding.caveat]
    if len(seated) == len(findings):
        lines.append(f"This {_SEATING}")
    elif seated:
        whose = some([f"{finding.player} on {finding.toward}" for finding in seated])
        lines.append(f"What is said of {whose} {_SEATING}")
    return lines


def _favours(findings: Iterable[Finding]) -> set[tuple[str, str]]:
    return {(each.player, each.toward) for each in findings if each.kind == "favours"}


def _claims(findings: Sequence[Finding], teams: Iterable[tuple[str, ...]]) -> Iterator[str]:
    favours = _favours(findings)
    said: set[tuple[str, str]] = set()
    for team in teams:
        ties = {(one, other) for one in team for other in team if one != other}
        if ties and ties <= favours:
            said |= ties
            yield f"{some(in_natural_order(team))} favour each other."
    feelings: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for finding in findings:
        if finding.player == finding.toward:
            yield f"{finding.claim}."
        elif (finding.player, finding.toward) not in said:
            feelings[finding.player][finding.kind].append(finding.toward)
    for player, by_kind in feelings.items():
        clauses = (f"{kind} {some(whom)}" for kind, whom in sorted(by_kind.items()))
        yield f"{player} {', and '.join(clauses)}."


def _nothing_found(fit: Figures) -> Iterator[str]:
    if fit.detectable is None:
        yield "Nobody's options set one rival against another, so no favour could be tested."
        return
    no_one = "Beyond that, no one" if fit.popularity or fit.sections.own_group else "No one"
    yield f"{no_one} clearly favours or opposes anyone."
    yield missed(fit, fit.detectable)

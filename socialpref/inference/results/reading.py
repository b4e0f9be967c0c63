"""The findings in words. No other figure of a fit is ever put as friendship or enmity."""

from collections import defaultdict
from collections.abc import Iterator

from socialpref.display.wording import counted, some
from socialpref.inference.results.figures import Figures, among_players
from socialpref.inference.results.findings import WEAK_FIT, ModelCheck

_MOST_SENTENCES = 15
_SEATING = "may be an effect of the seats: those players always sit in the same places."
_UNTESTED = "This fit holds no tests of who favours whom. Fit the games again to get them."


def reading(fit: Figures) -> list[str]:
    """Who favours or opposes whom; or, if nobody, how much could have been missed."""
    if not among_players(fit):
        return []
    if not fit.findings:
        return [*_nothing_found(fit)] if fit.adjusted_for else [_UNTESTED]
    lines = [*_claims(fit)]
    if len(lines) > _MOST_SENTENCES:
        lines[_MOST_SENTENCES:] = [f"And {len(lines) - _MOST_SENTENCES:,} more, in findings."]
    seated = [finding for finding in fit.findings if finding.caveat]
    if len(seated) == len(fit.findings):
        lines.append(f"This {_SEATING}")
    elif seated:
        whose = some([f"{finding.player} on {finding.toward}" for finding in seated])
        lines.append(f"What is said of {whose} {_SEATING}")
    return lines


def adjustment(fit: Figures) -> str:
    return f"Each rival is compared with the rest, allowing for: {'; '.join(fit.adjusted_for)}."


def check_in_words(check: ModelCheck) -> str:
    return (
        f"Model check, as log probability per move on {counted(check.moves, 'held-out move')}: "
        f"chance {check.chance:.2f}, selfish {check.selfish:.2f}, "
        f"a weight on each score {check.weights:.2f}, name-blind {check.name_blind:.2f}."
    )


def check_warnings(check: ModelCheck | None) -> list[str]:
    if check is None or check.explained >= WEAK_FIT:
        return []
    return [
        f"the scores explain little of this play ({max(check.explained, 0):.0%} of the surprise "
        "at held-out moves), so the weights say little, and a real friendship may be missed"
    ]


def _claims(fit: Figures) -> Iterator[str]:
    favours = {(f.player, f.toward) for f in fit.findings if f.kind == "favours"}
    said: set[tuple[str, str]] = set()
    for team in fit.teams:
        ties = {(one, other) for one in team for other in team if one != other}
        if ties and ties <= favours:
            said |= ties
            yield f"{some(team)} favour each other."
    feelings: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for finding in fit.findings:
        if (finding.player, finding.toward) not in said:
            feelings[finding.player][finding.kind].append(finding.toward)
    for player, by_kind in feelings.items():
        clauses = (f"{kind} {some(whom)}" for kind, whom in sorted(by_kind.items()))
        yield f"{player} {', and '.join(clauses)}."


def _nothing_found(fit: Figures) -> Iterator[str]:
    if fit.detectable is None:
        yield "Nobody's options set one rival against another, so no favour could be tested."
        return
    yield "No one clearly favours or opposes anyone."
    if fit.detectable < 2:  # the widest gap within a row of unit length
        yield f"An extra weight of under {fit.detectable:.2f} could well have been missed."
    else:
        yield "But there is so little to go on that any favour could have been missed."

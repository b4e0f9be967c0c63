"""What a page says first."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from socialpref.arena.experiments.lab import ExperimentResult, WinRate
from socialpref.arena.standings import Tournament
from socialpref.display.wording import counted, percent, some
from socialpref.inference import Fit
from socialpref.inference.results.conclusion import conclusion
from socialpref.inference.results.figures import MOST_IN_A_GRID
from socialpref.inference.results.reading import own_group, popularity
from socialpref.report.relations import by_pair, tally, verdict
from socialpref.report.study import Study

_SUREST_PAIRS = 5


def of_fit(fit: Fit) -> list[str]:
    """The fit's own conclusion; or, of many findings, how many there are and the surest."""
    pairs = by_pair(fit.findings)
    if len(pairs) <= MOST_IN_A_GRID:
        return conclusion(fit)
    lines = [f"Among {len(fit.players):,} players: {tally(pairs)}. The surest come first."]
    lines += [f"{verdict(ways)}." for ways in pairs[:_SUREST_PAIRS]]
    if seated := sum(any(it.caveat for it in ways) for ways in pairs):
        share = "all" if seated == len(pairs) else f"{seated:,} of the"
        lines.append(
            f"In {share} {len(pairs):,} pairs it may be an effect of the seats: the two nearly "
            "always sit in the same places."
        )
    return [*own_group(fit), *lines, *popularity(fit)]


def of_partners(study: Study) -> Iterator[str]:
    """Say which findings are between players whom the rules make partners, as in bridge."""
    pairs = by_pair(study.fit.findings)
    if not pairs or (partners := study.partners_by_rule(pairs)) is None:
        return
    others = [ways for ways in pairs if frozenset(ways[0][:2]) not in partners]
    if allied := len(pairs) - len(others):
        share = f"{allied:,} of these {len(pairs):,} pairs" if others else "All of these pairs"
        yield f"{share} are partners by the rules, so favour between them is no sign of cheating."
    between = some([verdict(ways) for ways in others])
    yield f"Between opponents: {between}." if others else "No finding is between opponents."


def left_out(fit: Fit) -> Iterator[str]:
    if fit.skipped:
        reason, count = Counter(entry.reason for entry in fit.skipped).most_common(1)[0]
        commonest = f"The commonest reason, in {count:,}: {reason}."
        yield f"{counted(len(fit.skipped), 'record')} could not be used. {commonest}"


def of_experiment(result: ExperimentResult) -> Iterator[str]:
    """The best and the worst of each group, and whether chance could explain the gap."""
    for group, members in groupby(result.rows, lambda row: row.group):
        ranked = sorted(members, key=lambda row: -row.rate)
        best, worst = ranked[0], ranked[-1]
        if best is worst:
            yield f"{group}: {_wins(best)}."
        elif max(row.low for row in ranked) > min(row.high for row in ranked):
            yield f"{group}: the win rate runs from {_wins(worst)} to {_wins(best)}."
        else:
            rates = " to ".join(dict.fromkeys(percent(row.rate) for row in (worst, best)))
            yield f"{group}: win rates of {rates}, with intervals that all overlap."


def of_tournament(result: Tournament) -> Iterator[str]:
    if played := [row for row in result.standings if row.games]:
        best = max(played, key=lambda row: row.rate)
        interval = f"{percent(best.low)} to {percent(best.high)}"
        yield f"The highest win rate is that of {best.agent}: {percent(best.rate)} ({interval})."
        yield from _ties(result, best.agent, [row.agent for row in played])


def _ties(result: Tournament, best: str, everyone: list[str]) -> Iterator[str]:
    """Whom the best does not clearly lead, by the paired 95% intervals of their differences."""
    clear = [{it.agent, it.other} for it in result.differences if it.low > 0 or it.high < 0]
    if level := [name for name in everyone if name != best and {best, name} not in clear]:
        yield f"Its lead over {some(level)} could be chance."
    elif len(everyone) > 1:
        yield "Its lead over each of the others is clear."


def _wins(row: WinRate) -> str:
    return f"{percent(row.rate)} for {row.label}"

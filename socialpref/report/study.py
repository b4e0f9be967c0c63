"""A fit together with the estimator that still holds its moves."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, combinations

from socialpref.inference import Estimator, Fit
from socialpref.inference.data.disk.league import LoggedGames
from socialpref.inference.data.from_games import LoggedGame
from socialpref.inference.results.figures import Pairs
from socialpref.inference.results.findings import Finding
from socialpref.inference.results.leanings import leanings
from socialpref.inference.results.report import Report, amended
from socialpref.inference.results.sections import Sections
from socialpref.report.evidence import explain
from socialpref.report.exhibits import Evidence

_NO_FINDING = "There is no finding, so there are no moves to show."
_NO_MOVE = "No single move turned on a weight for or against anyone."


@dataclass(frozen=True)
class Study:
    fit: Fit
    estimator: Estimator | None = None

    @cached_property
    def files(self) -> list[str]:
        """Those that the games came from."""
        if isinstance(self._sources, LoggedGames):
            return self._sources.files
        places = (it.record.place for it in self._sources if isinstance(it, LoggedGame))
        return list(dict.fromkeys(place[0] for place in places if place))

    @cached_property
    def leanings(self) -> Pairs:
        return leanings(self.fit)

    @cached_property
    def evidence(self) -> list[Evidence]:
        return [] if self.estimator is None else explain(self.estimator)

    def partners_by_rule(self, pairs: Sequence[Sequence[Finding]]) -> set[frozenset[str]] | None:
        """Pick the pairs who sat as partners in most of their games; None if the rules fix none."""
        games = (it for it in self._sources if isinstance(it, LoggedGame))
        if (first := next(games, None)) is None or not first.game._partners_by_rule:
            return None
        balance = dict.fromkeys((frozenset(ways[0][:2]) for ways in pairs), 0)
        is_by_seat = {*self.fit.players} <= {*first.game.seat_names}
        for logged in chain([first], games):
            names = first.game.seat_names if is_by_seat else logged.record.players or ()
            for seats in combinations(range(len(names)), 2):
                if (pair := frozenset(names[seat] for seat in seats)) in balance:
                    balance[pair] += 1 if seats in logged.game._partners_by_rule else -1
        return {pair for pair, lead in balance.items() if lead > 0}

    def explained(self) -> Fit:
        """The fit, with the evidence among the keys of its JSON."""
        evidence = [each.to_json() for each in self.evidence]
        return amended(self.fit, Report(sections=Sections(evidence=evidence)))

    def explanation(self) -> str:
        nothing = _NO_FINDING if self.fit.adjusted_for else _NO_MOVE
        return "\n" + ("\n\n".join(map(str, self.evidence)) or nothing)

    @property
    def _sources(self) -> Sequence[Hashable]:
        return self.estimator.fitting_.problem.data.sample.sources if self.estimator else ()

"""A fit together with the estimator that still holds its moves."""

from dataclasses import dataclass
from functools import cached_property

from socialpref.inference import Estimator, Fit
from socialpref.inference.data.disk.league import LoggedGames
from socialpref.inference.data.from_games import LoggedGame
from socialpref.inference.results.figures import Pairs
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
        sources = self.estimator.fitting_.problem.data.sample.sources if self.estimator else ()
        if isinstance(sources, LoggedGames):
            return sources.files
        places = (it.record.place for it in sources if isinstance(it, LoggedGame))
        return list(dict.fromkeys(place[0] for place in places if place))

    @cached_property
    def leanings(self) -> Pairs:
        return leanings(self.fit)

    @cached_property
    def evidence(self) -> list[Evidence]:
        return [] if self.estimator is None else explain(self.estimator)

    def explained(self) -> Fit:
        """The fit, with the evidence among the keys of its JSON."""
        evidence = [each.to_json() for each in self.evidence]
        return amended(self.fit, Report(sections=Sections(evidence=evidence)))

    def explanation(self) -> str:
        nothing = _NO_FINDING if self.fit.adjusted_for else _NO_MOVE
        return "\n" + ("\n\n".join(map(str, self.evidence)) or nothing)

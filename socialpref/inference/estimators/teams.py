"""A posterior over the ways to split a table into teams."""

from dataclasses import dataclass
from functools import partial

from socialpref.base.limits import MAX_SEATS
from socialpref.base.specs import check_range
from socialpref.inference.data.listing import View
from socialpref.inference.estimators.estimator import Estimator
from socialpref.inference.estimators.stages import stages_for
from socialpref.inference.findings.team_support import TeamSupport
from socialpref.inference.fitting.fitting import Fitting
from socialpref.inference.fitting.mix import Mix
from socialpref.inference.model.model import Model
from socialpref.inference.model.utilities import LINEAR
from socialpref.inference.solvers.latent.teams import SplitGrid


@dataclass(kw_only=True, eq=False, repr=False)
class Teams(Estimator):
    """Everyone weighs their own team's scores above the outsiders'.

    Each set of players that sat together is split on its own evidence. Every split is weighed
    against there being no teams, whatever the players' styles and skill.

    Attributes:
        size: Players in a team; by default any number, so that some may be alone.
        controls: Fitted beside the row, as for ``ConditionalLogit``.
        mix: As for ``ConditionalLogit``.
    """

    name = "teams"

    size: int | None = None
    controls: str | None = None
    view: View = "auto"
    mix: Mix = "auto"

    def plan(self) -> Fitting:
        check_range("teams: size", self.size, 1, MAX_SEATS)
        model, solver = Model.of(LINEAR, self.controls, self.terms()), SplitGrid(self.size)
        fitting = Fitting(model, solver, stages_for(self.name, self.mix))
        solver.support = partial(_support, fitting)
        return fitting


def _support(fitting: Fitting) -> TeamSupport:
    return TeamSupport(fitting.screening)

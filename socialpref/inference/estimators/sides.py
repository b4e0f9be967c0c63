"""Hidden partners, in games whose teams are drawn afresh each time."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from socialpref.base.arrays import Ints
from socialpref.base.errors import InputError, SpecError, quote
from socialpref.base.parallel import one_thread
from socialpref.inference.data.listing import View
from socialpref.inference.data.sources import as_choices
from socialpref.inference.estimators.estimator import Estimator, entry_point
from socialpref.inference.fitting.fitting import Fitting
from socialpref.inference.model.model import Model
from socialpref.inference.model.shared_play import SharedPlay
from socialpref.inference.model.splits import parse_kinds
from socialpref.inference.model.utilities import LINEAR
from socialpref.inference.results.fit import Fit, load_fit
from socialpref.inference.results.sides import GameSides
from socialpref.inference.solvers.latent.sides import HiddenSides
from socialpref.rules.evaluated import SCORE


@dataclass(kw_only=True, eq=False, repr=False)
class Sides(Estimator):
    """Learns from all the games how partners treat each other, and gives each game its own split.

    No game's teams need be known. It also learns how common each kind of split is.

    Attributes:
        sizes: The kinds of split, such as ``2+2``, ``1+3`` or both: ``2+2/1+3``. By default, those
            with two sides that the games show.
        mix: ``learn`` weighs each of the game's measures; ``default`` goes by its scores alone.
        controls: As for ``ConditionalLogit``. ``auto`` is all of a game's own.
        prior: An earlier fit of ``sides``, or its file. Games are then read by what it learned.
        by_move: Also give each split's probability after every decision.
    """

    name = "sides"

    sizes: str | None = None
    mix: Literal["default", "learn"] = "learn"
    controls: str | None = "auto"
    prior: str | Fit | None = None
    by_move: bool = False
    view: View = "auto"

    @entry_point
    def read(self, data: Any = None, *, by_move: bool = False) -> list[GameSides]:
        """Read the sides of each game of ``data``, learning nothing from it; or of those fitted."""
        if data is None:
            return self.read_fitted(by_move=by_move)
        fitting = self.fitting_ if self.prior is None else self._current()
        solver = fitting.solution.solver if self.prior is None else fitting.solver
        assert isinstance(solver, HiddenSides)
        with one_thread():
            choices = as_choices(data, fitting.view, measures=fitting.needs_measures)
            return solver.read(choices, by_move=by_move)

    @entry_point
    def read_fitted(self, games: Ints | None = None, *, by_move: bool = True) -> list[GameSides]:
        """Read some or all of the fitted games, each by what the others showed."""
        solver, choices = self.fitting_.solution.solver, self.fitting_.choices
        assert isinstance(solver, HiddenSides)
        with one_thread():
            choices = choices if games is None else choices[np.isin(choices.game, games)]
            return solver.read(choices, by_move=by_move, were_fitted=True)

    def plan(self) -> Fitting:
        kinds = None if self.sizes is None else parse_kinds(self.sizes)
        view, learns_mix, controls = self.view, self.mix == "learn", self.controls
        earlier, play = None, None
        if self.prior is not None:
            earlier, play = _opened(self.prior)
            known = play.model
            if kinds not in (None, known.kinds) or (self.mix, controls) != ("learn", "auto"):
                raise SpecError("sides: a prior brings its own sizes, mix and controls")
            if view not in ("auto", known.view):
                raise SpecError(
                    f"sides: the prior was fitted with view={known.view}, and brings that too"
                )
            kinds, view, learns_mix = known.kinds, known.view, known.measures != (SCORE,)
            controls = "auto" if known.scoring and self.terms() else "+".join(known.controls)
        model = Model.of(LINEAR, None if controls == "auto" else controls, self.terms())
        solver = HiddenSides(
            model=model,
            view=view,
            needs_measures=learns_mix,
            all_controls=controls == "auto",
            kinds=kinds,
            by_move=self.by_move,
            earlier=earlier,
            play=play,
        )
        return Fitting(model, solver, view=view)


def _opened(prior: str | Fit) -> tuple[Fit, SharedPlay]:
    """Return the fit that the key ``prior`` gives, and the way of playing that it learned."""
    try:
        fit = prior if isinstance(prior, Fit) else load_fit(prior)
        if fit.sections.shared is None:
            raise InputError(f"it was fitted by {quote(fit.estimator)}, and not by sides")
        return fit, SharedPlay.from_json(fit.sections.shared, fit.scoring)
    except (InputError, TypeError) as error:
        raise SpecError(f"sides: prior must be a fit of sides or its file: {error}") from None

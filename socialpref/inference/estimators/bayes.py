"""An online posterior over each player's row, noise and depth."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import Literal

from socialpref.base.arrays import Floats
from socialpref.base.errors import InputError, SpecError
from socialpref.base.specs import check_range
from socialpref.inference.data.listing import View
from socialpref.inference.estimators.estimator import Estimator
from socialpref.inference.estimators.stages import stages_for
from socialpref.inference.fitting.fitting import Fitting
from socialpref.inference.fitting.mix import KeepMix, Mix
from socialpref.inference.model.model import Model
from socialpref.inference.model.priors import SELFISH_SD, Directions
from socialpref.inference.model.utilities import LINEAR, Utility
from socialpref.inference.results.figures import weights_at
from socialpref.inference.results.fit import Fit, load_fit
from socialpref.inference.solvers.particles.sampler import SequentialMonteCarlo


@dataclass(kw_only=True, eq=False, repr=False)
class Bayes(Estimator):
    """A player slips to a random move at some rate, and otherwise chooses as in the logit.

    Attributes:
        prior: ``uniform`` over directions; ``selfish``, or a standard deviation, for rows near the
            selfish one; or an earlier fit, or its file.
        pool: Learn one row for everyone, as the logit does.
        utility: What is weighed, as in the logit.
        depth: Plies that the players look ahead. ``auto`` weighs 1 against 2 for each.
        drift: ``auto`` finds where each row changed, and reports the latest rows.
        seed: For the particles.
        controls: Fitted beside the row, as for ``ConditionalLogit``.
        covariates: What the weights vary with, likewise.
        mix: As for ``ConditionalLogit``.
    """

    name = "bayes"

    prior: Literal["uniform", "selfish"] | float | str | Fit = "uniform"
    pool: bool = False
    utility: Utility = LINEAR
    controls: str | None = None
    covariates: str | None = None
    depth: int | Literal["auto"] = "auto"
    drift: Literal["auto", "none"] | None = "none"
    view: View = "auto"
    mix: Mix = "auto"
    seed: int = 0

    def plan(self) -> Fitting:
        depth = None if self.depth == "auto" else self.depth
        check_range("bayes: seed", self.seed, 0)
        prior, earlier = self._prior()
        model = Model.of(
            self.utility, self.controls, self.terms(), self.pool, prior, None, self.covariates
        )
        # The particles search for themselves where they are plain rows, one for each player.
        if model.is_plain and not self.pool:
            stages = stages_for(self.name, self.mix, depth=depth, solver_searches=True)
        else:
            stages = stages_for(self.name, self.mix, depth=1 if depth is None else depth)
            depth = 1
        solver = SequentialMonteCarlo(model, depth, self.seed, earlier, drifts=self.drift == "auto")
        if earlier is None:
            return Fitting(model, solver, stages)
        # An earlier fit's rows are weights on its own scores, so it brings its mix and its view.
        if self.mix == "auto":
            stages[0] = KeepMix(earlier)
        is_face_up = self.view == "auto" and earlier.view == "full"
        return Fitting(model, solver, stages, view="full" if is_face_up else "auto")

    def _prior(self) -> tuple[Directions, Fit | None]:
        prior = SELFISH_SD if self.prior == "selfish" else self.prior
        if prior == "uniform":
            return Directions(), None
        if isinstance(prior, int | float):
            check_range("bayes: prior", prior, 0.001)
            return Directions(selfish_sd=prior), None
        try:
            earlier = prior if isinstance(prior, Fit) else load_fit(prior)
        except (InputError, TypeError) as error:
            expected = "uniform, selfish, a number, a fit or its file"
            raise SpecError(f"bayes: prior must be {expected}: {error}") from None
        return Directions(earlier=_EarlierWeights(earlier)), earlier


class _EarlierWeights:
    """Looks up a fit's rows. A memory goes by a model's ``repr``, so that has a digest of them."""

    def __init__(self, fit: Fit) -> None:
        self._fit = fit

    def __call__(self, player: str, columns: Sequence[str]) -> Floats:
        fit = self._fit
        return weights_at(fit, fit.player_indices([player]), fit.column_indices(columns))

    def __repr__(self) -> str:
        digest = blake2b(ascii((self._fit.players, self._fit.columns)).encode(), digest_size=16)
        for figures in self._fit.pairs:
            digest.update(figures.tobytes())
        return f"<weights {digest.hexdigest()}>"

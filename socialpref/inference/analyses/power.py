"""A check of an experiment's design before any data exist: what it identifies, and its power."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.base.errors import SpecError, quote
from socialpref.base.hints import argument
from socialpref.base.limits import MAX_POPULATION_OPTIONS, MAX_STUDIES
from socialpref.base.specs import check_range
from socialpref.display.wording import aligned, counted, some
from socialpref.files.json_text import json_ready
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.from_tables import read_design
from socialpref.inference.estimators.logit import ConditionalLogit
from socialpref.inference.estimators.registry import make_estimator
from socialpref.inference.model.design import Design, option_logs
from socialpref.inference.model.utilities import FAMILIES
from socialpref.inference.results import notices
from socialpref.inference.results.estimates import Estimate
from socialpref.inference.results.fit import Fit
from socialpref.inference.results.hypotheses import wald
from socialpref.inference.solvers.clusters import FEWEST_TO_TRUST
from socialpref.inference.solvers.identification import identifies, involved, remedy, unidentified

_LEVEL = 0.05


class Power(NamedTuple):
    """How one test fared in simulated studies of one size.

    Attributes:
        power, low, high: The share that rejected at 5%, with Wilson's 95% interval.
        estimate, se: The medians of a single contrast and of its standard error.
    """

    hypothesis: str
    people: int
    power: float
    low: float
    high: float
    estimate: float
    se: float


@dataclass(frozen=True)
class DesignCheck:
    """What some menus can show.

    Attributes:
        families: By utility family, whether all the menus together identify it.
        parameters: Likewise, by parameter of the ``estimator``.
        advice: What would identify those that are not.
    """

    estimator: str
    menus: int
    versions: int
    families: Mapping[str, bool]
    parameters: Mapping[str, bool]
    advice: str
    trials: int
    power: tuple[Power, ...]

    def to_json(self) -> dict[str, Any]:
        return dict(json_ready(vars(self) | {"power": [each._asdict() for each in self.power]}))

    def summary(self) -> str:
        versions = f" in {self.versions:,} versions" if self.versions > 1 else ""
        lines = [f"{self.estimator}: {counted(self.menus, 'menu')}{versions}"]
        for title, found in ("Families", self.families), ("Parameters", self.parameters):
            yes, no = ([name for name in found if found[name] == side] for side in (True, False))
            rest = f" Not identified: {', '.join(no)}." if no else ""
            lines.append(f"{title} identified: {', '.join(yes) or 'none'}.{rest}")
        lines += [f"Note: {self.advice}."] if self.advice else []
        if not self.power:
            return "\n".join([*lines, f"For power, give true values with {argument('assume')}."])
        rows = [
            [each.hypothesis, f"{each.people:,}", "{:.0%} ({:.0%} to {:.0%})".format(*each[2:5])]
            + ["" if np.isnan(figure) else f"{figure:.3g}" for figure in each[5:]]
            for each in self.power
        ]
        lines += ["", f"Power at 5%, from {self.trials:,} simulated studies of each size:"]
        head = ["test", "people", "power (95% interval)", "median estimate", "median se"]
        return "\n".join([*lines, *aligned([head, *rows])])

    def __str__(self) -> str:
        return self.summary()


def check_design(
    menus: Any,
    estimator: str | ConditionalLogit = "logit",
    *,
    assume: Mapping[str, float] | None = None,
    spread: Mapping[str, float] | None = None,
    people: Sequence[int] = (50,),
    tests: Sequence[str] = (),
    trials: int = 200,
    seed: int = 0,
    progress: Callable[[int], object] | None = None,
    **reading: Any,
) -> DesignCheck:
    """Check the menus that one person will face. A ``player`` column tells versions apart.

    Args:
        menus: A table as ``read_choices`` takes it, with its keywords; it needs no answers.
        estimator: The planned ``logit``. It is pooled, unless it has ``prior=population``.
        assume: The true parameters. A slope or a control that is left out is 0.
        spread: Their standard deviations between people.
        people: The sizes of study to try. People take the versions in turn.
        tests: As ``Fit.test`` takes them. By default, each parameter against 0.
    """
    planned = make_estimator(estimator)
    if not isinstance(planned, ConditionalLogit):
        raise SpecError(f"a design is checked for logit, not for {planned.name}")
    planned = replace(planned, pool=planned.prior != "population")
    choices = menus if isinstance(menus, Choices) else read_design(menus, **reading)
    versions, player = np.unique(choices.player, return_inverse=True)
    choices = choices.pooled().replace(players=(*map(str, versions),), player=player)
    model = replace(planned.new_fitting().model, grouping="everyone", own_scale=True)
    design = Design.of(model.matrix(choices))
    blind = unidentified(design)
    centre = Estimate(design.layout, design.evidence, np.ones(len(design.targets)), blind=blind)
    labels, values, _ = centre.reparameterised(model.family)
    names = [label.name for label in labels]
    # Plain weights along a blind direction keep their values in a fit, but mean nothing.
    is_blind = False if design.matrix.curve else involved(blind)
    parameters = dict(zip(names, (~(np.isnan(values) | is_blind)).tolist(), strict=True))
    power: list[Power] = []
    if assume:
        check_range("trials", trials, 1, MAX_STUDIES)
        truth = _Truth.of(design, assume, spread or {})
        testable = [label.name for label in labels if label.scale.can_be_zero]
        tests = tests or [f"{name} = 0" for name in testable if parameters[name]]
        tests = tests or [f"{name} = 0.5" for name in names[:1] if parameters[name]]
        for count in people:
            most = MAX_POPULATION_OPTIONS * len(choices.players) // len(choices.values)
            check_range("people", count, max(FEWEST_TO_TRUST, len(choices.players)), most)
        for count in people:
            rng = np.random.default_rng([seed, count])
            fits = (_fitted(planned, each) for each in truth.studies(choices, count, trials, rng))
            power += _power(fits, tests, count, progress)
    elif spread or tests:
        raise SpecError(f"power needs the true values: give {argument('assume')}")
    is_short = bool(model.family.needs) and not identifies(model.family, choices)
    advice = notices.advice(*remedy(model.family, choices)) if is_short else ""
    if design.matrix.constant_sum:
        advice = "only differences of weights count, unless options differ in their total"
    return DesignCheck(
        planned.spec,
        len(choices),
        len(versions),
        {name: identifies(family, choices) for name, family in FAMILIES.items()},
        parameters,
        advice,
        trials if power else 0,
        (*power,),
    )


class _Truth(NamedTuple):
    """The population's mean and deviations, as coefficients in the design's standard units."""

    design: Design
    mean: Floats
    sd: Floats

    @classmethod
    def of(
        cls, design: Design, assume: Mapping[str, float], spread: Mapping[str, float]
    ) -> "_Truth":
        matrix, units = design.matrix, design.units[: len(design.targets)]
        names, curve = [*matrix.columns], matrix.curve
        if curve:
            names = curve.parameters(names, 0 * units, units)[0]
        for given, values in ("assume", assume), ("spread", spread):
            for name, value in values.items():
                if name not in names or not np.isfinite(value):
                    listed = ", ".join(names)
                    raise SpecError(
                        f"{argument(given)} gives numbers to {listed}; not {quote(name)}"
                    )
        needed = names[: 1 + len(curve.names)] if curve else matrix.row_columns
        if missing := [name for name in needed if name not in assume]:
            raise SpecError(f"{argument('assume')} also needs {some(missing)}")
        mean, sd = (np.array([each.get(n, 0.0) for n in names], float) for each in (assume, spread))
        if not curve:
            return cls(design, mean * units, sd * units)
        if not np.isfinite(theta := curve.coefficients(names, mean, units)).all():
            raise SpecError(f"{argument('assume')}: sigma is above 0, and a share between 0 and 1")
        return cls(design, theta, sd / curve.parameters(names, theta, units)[2])

    def studies(
        self, menus: Choices, people: int, trials: int, rng: np.random.Generator
    ) -> Iterator[Choices]:
        versions = [decisions for _, decisions in menus.by_player()]
        each = [versions[person % len(versions)] for person in range(people)]
        picked, player = np.concatenate(each), np.arange(people).repeat([*map(len, each)])
        names = tuple(f"person {at + 1}" for at in range(people))
        study = menus[picked].replace(players=names, player=player)
        matrix = self.design.matrix[picked]
        for _ in range(trials):
            drawn = rng.normal(self.mean, self.sd, (people, len(self.mean)))
            standard = np.linalg.solve(self.design.layout.to_users_terms(), drawn.T).T
            thetas = standard[player].astype(np.float64)
            logs = option_logs(matrix, thetas, self.design.units[: len(self.mean)])
            keys = logs + rng.gumbel(size=len(logs))
            firsts = study.starts[:-1]
            is_best = keys == np.maximum.reduceat(keys, firsts).repeat(study.sizes)
            yield study.replace(chosen=np.flatnonzero(is_best) - firsts)


def _fitted(planned: ConditionalLogit, study: Choices) -> Fit:
    return replace(planned).partial_fit(study).estimate_


def _power(
    fits: Iterator[Fit], tests: Sequence[str], people: int, progress: Callable[[int], object] | None
) -> Iterator[Power]:
    from scipy.stats import binomtest

    outcomes = []
    for fit in fits:
        outcomes.append(
            [(test.p, test.estimate, test.se) for test in (wald(fit, t) for t in tests)]
        )
        if progress:
            progress(1)
    for test, (p, *figures) in zip(tests, np.transpose(outcomes, (1, 2, 0)), strict=True):
        found = binomtest(int((p < _LEVEL).sum()), len(p))
        low, high = map(float, found.proportion_ci(method="wilson"))
        yield Power(
            test, people, float(found.statistic), low, high, *np.median(figures, axis=1).tolist()
        )

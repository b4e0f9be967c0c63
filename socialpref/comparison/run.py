"""Setting up a comparison and running it."""

from collections.abc import Callable, Sequence
from typing import Any

from socialpref.base.errors import SpecError, quote, warn
from socialpref.base.specs import check_range, convert
from socialpref.comparison.baselines import Selfish, Uniform
from socialpref.comparison.honest.audit import AUDITS, Audit
from socialpref.comparison.partners import specialists
from socialpref.comparison.recorded import Recording, Split, read
from socialpref.comparison.result import Comparison
from socialpref.comparison.scenarios import SCENARIOS
from socialpref.comparison.simulated import Simulation
from socialpref.comparison.tally import tally
from socialpref.comparison.trial import Outcome, reporting
from socialpref.inference import Estimator, make_estimator
from socialpref.inference.data.decisions import By
from socialpref.logs import Skipped

_FOR_LOGS = ("delta", "ridge", "pairwise", "logit", "bayes")
_FOR_TABLES = ("ridge", "logit", "logit:pool=true", "mixture", "bayes")
_FOLDS = 5
_GAMES_TO_FIT_ALONE = 40


def compare(
    data: Any = None,
    estimators: Sequence[Any] = (),
    *,
    scenario: str | None = None,
    game: Any = None,
    games: int | None = None,
    trials: int | None = None,
    by: By = "name",
    folds: int | None = None,
    split: Split = "random",
    strict: bool = False,
    seed: int = 0,
    jobs: int | None = 1,
    scheduler: str | None = None,
    progress: Callable[[int], object] | None = None,
) -> Comparison:
    """Try estimators on the same moves. Times apart, the result depends on ``seed``, not ``jobs``.

    Args:
        data: Paths, ``Logs``, records, a frame or ``Choices``. Without any, players are simulated.
        estimators: Estimators or their specs. By default, those that suit the data.
        scenario: What the simulated players are like; by default ``greedy``. ``honest`` and
            ``allied`` count claims of friendship, false and true, instead of judging rows.
        game: The game to simulate; or the game of logs that do not or may not name it.
        games: How many games of each simulated table the estimators see.
        trials: How many tables to simulate. For logs whose true rows are new in each game, how
            many games to fit one by one.
        by: Whether a player in the logs is a ``name`` or a ``seat``.
        folds: How many parts of the data are held out in turn; by default 5.
        split: Deal the games into folds at ``random``; or go ``forward``, predicting each run of
            games from the earlier ones, which is the fair test where players change.
        strict: Raise ``InputError`` at a broken record, instead of skipping it.
        jobs: Processes to use; None for every core.
        scheduler: The address of a Dask scheduler to use instead.
        progress: Called with the percent of the work that was just done.
    """
    by, split = convert(by, By, "by"), convert(split, Split, "split")
    games, trials = _count("games", games, 1), _count("trials", trials, 1)
    folds, seed = _count("folds", folds, 2), _count("seed", seed, 0) or 0
    listed = [estimators] if isinstance(estimators, str | Estimator) else estimators
    entered = [make_estimator(estimator) for estimator in listed]

    workers = {"jobs": jobs, "scheduler": scheduler}

    study: Recording | Simulation
    skipped: tuple[Skipped, ...] = ()
    baselines: list[Estimator] = [Uniform(), Selfish()]
    if data is None:
        if (by, folds, split, strict) != ("name", None, "random", False):
            raise SpecError("by, folds, split and strict are for your own data, not a simulation")
        name = _scenario(scenario)
        if name in AUDITS:
            audit = Audit.of(name, game, games, trials, seed)
            entered = _distinct(entered or [make_estimator("logit")])
            return _warning_of_failures(audit.run(entered, progress, **workers))
        study = Simulation.of(name, game, games, trials, seed)
        usual, notes = (*_FOR_LOGS, *study.scenario.specialists), [*study.notes()]
    else:
        if scenario is not None or games is not None:
            raise SpecError("scenario and games are for a simulation, so they go with no data")
        choices, truth, teams = read(data, by, game, strict=strict)
        study = Recording(
            choices, truth, teams, folds or _FOLDS, split, trials or _GAMES_TO_FIT_ALONE, seed
        )
        usual = _FOR_TABLES if choices.is_table else (*_FOR_LOGS, *specialists(teams))
        skipped, notes = choices.skipped, [*study.notes()]
        if skipped:
            warn(f"skipped {len(skipped):,} of the records, first {skipped[0]}")
        for message in choices.warnings:
            warn(message)
        if (choices.own < 0).any():
            baselines.pop()
            notes.append("There is no selfish baseline, as no payoff column is called self.")

    entered = entered or [make_estimator(spec) for spec in usual]
    all_estimators = _distinct([*entered, *baselines])
    names = [estimator.spec for estimator in all_estimators]
    outcomes = _run(study, all_estimators, progress, **workers)
    rows, differences = tally(dict(zip(names, outcomes, strict=True)))
    result = Comparison(
        description=study.description,
        scenario=study.name if isinstance(study, Simulation) else None,
        seed=seed,
        games=study.games,
        decisions=sum(len(outcome.predictions) for outcome in outcomes[len(entered)]),
        estimators=tuple(rows[: len(entered)]),
        baselines=tuple(rows[len(entered) :]),
        differences=differences,
        notes=tuple(notes),
        skipped=skipped,
    )
    return _warning_of_failures(result)


def _scenario(given: str | None) -> str:
    name, valid = "greedy" if given is None else str(given).strip().lower(), [*SCENARIOS, *AUDITS]
    if name not in valid:
        raise SpecError(f"unknown scenario {quote(given)}; valid: {', '.join(valid)}")
    return name


def _distinct(estimators: list[Estimator]) -> list[Estimator]:
    names = [estimator.spec for estimator in estimators]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise SpecError(f"{quote(repeated[0])} is given twice")
    return estimators


def _warning_of_failures(result: Comparison) -> Comparison:
    for row in result.rows:
        if row.error:
            warn(f"{row.estimator} failed: {row.error}")
    return result


def _count(label: str, value: object, least: int) -> int | None:
    count: int | None = convert(value, int | None, label)
    check_range(label, count, least)
    return count


def _run(
    study: Recording | Simulation,
    estimators: Sequence[Estimator],
    progress: Callable[[int], object] | None,
    **workers: Any,
) -> list[list[Outcome]]:
    """For each estimator, its outcome in every trial."""
    outcomes: list[list[Outcome]] = [[] for _ in estimators]
    steps = study.steps(estimators)
    for finished in reporting(study.run(estimators, **workers), steps, progress):
        for number, outcome in finished.items():
            outcomes[number].append(outcome)
    return outcomes

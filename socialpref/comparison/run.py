"""Setting up a comparison and running it."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from socialpref.base.errors import SpecError, quote, warn
from socialpref.base.parallel import Workers, ordered_map
from socialpref.base.specs import check_range, convert
from socialpref.comparison.folds import Folds, Split
from socialpref.comparison.honest.audit import AUDITS, Audit
from socialpref.comparison.recorded import Recording, read
from socialpref.comparison.result import Comparison
from socialpref.comparison.scenarios import SCENARIOS
from socialpref.comparison.simulated import Simulation
from socialpref.comparison.summary import failures
from socialpref.comparison.tally import Tally, tally
from socialpref.comparison.testbed import Testbed
from socialpref.comparison.trial import Outcome
from socialpref.files import PathLike
from socialpref.inference import Estimator, make_estimator
from socialpref.inference.data.from_games import By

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
    cache: PathLike | None = None,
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
        cache: A folder that keeps the replayed games of logs. The fits are timed, so never kept.
        progress: Called with the percent of the work that was just done.
    """
    by, split = convert(by, By, "by"), convert(split, Split, "split")
    games, trials = _count("games", games, 1), _count("trials", trials, 1)
    folds, seed = _count("folds", folds, 2), _count("seed", seed, 0) or 0
    listed = [estimators] if isinstance(estimators, str | Estimator) else estimators
    entered = [make_estimator(estimator) for estimator in listed]
    workers = Workers(jobs, scheduler)

    testbed: Testbed
    if data is None:
        if (by, folds, split, strict, cache) != ("name", None, "random", False, None):
            raise SpecError(
                "cache, by, folds, split and strict are for your own data, not a simulation"
            )
        scenario = _scenario(scenario)
        simulate = Audit.of if scenario in AUDITS else Simulation.of
        testbed = simulate(scenario, game, games, trials, seed)
    else:
        if scenario is not None or games is not None:
            raise SpecError("scenario and games are for a simulation, so they go with no data")
        shards, truth, teams = read(data, by, game, workers, strict=strict, cache=cache)
        parted = Folds(shards, folds or _FOLDS, split, seed)
        testbed = Recording(parted, truth, teams, trials or _GAMES_TO_FIT_ALONE)

    entered = entered or [make_estimator(spec) for spec in testbed.default_estimators]
    with_baselines = _distinct([*entered, *testbed.baselines])
    totals = _run(testbed, with_baselines, workers, progress)
    rows = totals.performances[: len(with_baselines)]
    other_sources = totals.performances[len(with_baselines) :]
    for failure in failures(rows):
        warn(failure)
    return Comparison(
        description=testbed.description,
        scenario=scenario,
        seed=seed,
        games=testbed.games,
        decisions=totals.decisions,
        estimators=rows[: len(entered)],
        baselines=rows[len(entered) :],
        differences=totals.differences,
        claims=totals.claims,
        notes=(*testbed.notes(), *failures(other_sources)),
        skipped=testbed.skipped,
    )


def _run(
    testbed: Testbed,
    estimators: Sequence[Estimator],
    workers: Workers,
    progress: Callable[[int], object] | None,
) -> Tally:
    """Do all of a testbed's tasks, and sum up their outcomes."""
    names = [*(estimator.spec for estimator in estimators), *testbed.other_sources]
    outcomes: list[list[Outcome]] = [[] for _ in names]
    count = testbed.count_tasks(estimators)
    of_fits, of_tasks = (workers, Workers()) if testbed.shares_each_fit else (Workers(), workers)
    with of_fits.in_use():
        finished = ordered_map(operator.call, testbed.tasks(estimators), **of_tasks._asdict())
        for done, by_index in enumerate(finished):
            for index, outcome in by_index.items():
                outcomes[index].append(outcome)
            if progress:
                progress(100 * (done + 1) // count - 100 * done // count)
    return tally(names, outcomes)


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


def _count(label: str, value: object, least: int) -> int | None:
    count: int | None = convert(value, int | None, label)
    check_range(label, count, least)
    return count

"""Running a match: on many cores, into a log, from where it left off."""

import itertools
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from typing import Any

from socialpref.agents import Agent
from socialpref.arena.match import Match
from socialpref.arena.resume import finished_games
from socialpref.arena.standings import Tournament
from socialpref.arena.tally import Tally
from socialpref.base.errors import SpecError, warn
from socialpref.base.parallel import ordered_map
from socialpref.base.statistics import SequentialTest
from socialpref.files import PathLike, check_can_write
from socialpref.logs import GameRecord
from socialpref.logs.writing import LogAppender
from socialpref.rules import Game
from socialpref.rules.registry import can_be_named_by_file
from socialpref.rules.rescored import RescoredGame

_FAILURES_TO_WARN_OF = 5


def play(
    game: Any,
    agents: Sequence[Any],
    games: int = 100,
    *,
    seed: int = 0,
    instead: Sequence[Any] = (),
    stop_early: bool = False,
    out: PathLike | None = None,
    overwrite: bool = False,
    resume: bool = False,
    jobs: int | None = 1,
    scheduler: str | None = None,
    progress: Callable[[int], None] | None = None,
) -> Tournament:
    """Play a tournament, with seats rotated. The result depends on ``seed``, never on ``jobs``.

    Args:
        game: A game or its spec.
        agents: Agents or their specs, one for each seat. With more, each round draws its players.
        games: How many games the line-up plays.
        instead: Stand-ins, each of which plays the same games again in the first agent's place.
        stop_early: Stop once the first agent clearly differs from its first stand-in, or else
            from the second agent.
        out: A log to write each game to as it ends, in place of keeping it in ``records``.
        resume: Go on with the match in ``out``, to the result of an unbroken run.
        jobs: Processes to use; None for every core.
        scheduler: The address of a Dask scheduler to use instead.
        progress: Called with 1 after each game.
    """
    match = Match.between(game, agents, instead, games, seed)
    if resume and (out is None or overwrite):
        raise SpecError("resume needs the log in out, and does not go with overwrite")
    if out is not None:
        check_can_write(out, overwrite=overwrite or resume)
    match.check_agents()

    tally, test = Tally(match), SequentialTest()
    rival = len(agents) if instead else min(1, len(agents) - 1)
    records: list[GameRecord] = []
    earlier: list[GameRecord] = []
    stopped = False
    with ExitStack() as stack:
        keep = records.append
        if out is not None:
            log = stack.enter_context(LogAppender(out, may_exist=overwrite or resume))
            earlier, size = finished_games(log, out, match) if resume else ([], 0)
            log.keep(size)
            keep = log.append
        later = stack.enter_context(closing(_remaining_games(match, earlier, jobs, scheduler)))
        for fixture, record in zip(match.schedule(), itertools.chain(earlier, later), strict=True):
            if tally.games >= len(earlier):
                keep(record)
            tally.add(fixture, record)
            if progress:
                progress(1)
            rounds, begun = divmod(tally.games, match.games_per_round)
            if stop_early and not begun and test.add(tally.difference(0, rival, rounds - 1)):
                stopped = tally.games < match.total_games
                break
    result = tally.result(_with_rules(records, match.game), stopped_early=stopped)
    for failure in result.failures[:_FAILURES_TO_WARN_OF]:
        warn(f"game {failure.game}, move {failure.move}: {failure.agent}: {failure.message}")
    return result


def _with_rules(records: list[GameRecord], game: Game) -> list[GameRecord]:
    """Let records that stay in this process be replayed, though no log could name their game."""
    while isinstance(game, RescoredGame):
        game = game.base
    return records if can_be_named_by_file(game) else [replace(it, rules=game) for it in records]


def _remaining_games(
    match: Match, earlier: list[GameRecord], jobs: int | None, scheduler: str | None
) -> Generator[GameRecord, None, None]:
    if match.carries_over:
        yield from _one_after_another(match, earlier)
        return
    if len(earlier) == match.total_games:
        return
    first_round, already = divmod(len(earlier), match.games_per_round)
    rounds = range(first_round, match.rounds)
    if jobs == 1 and scheduler is None:
        batches: Iterator[Any] = map(match.play_round, rounds)
    else:
        batches = ordered_map(partial(_whole_round, match), rounds, jobs=jobs, scheduler=scheduler)
    yield from itertools.islice(itertools.chain.from_iterable(batches), already, None)


def _whole_round(match: Match, round_: int) -> list[GameRecord]:
    return list(match.play_round(round_))


def _one_after_another(match: Match, earlier: list[GameRecord]) -> Iterator[GameRecord]:
    """For agents that remember: they watch the logged games again, and then play on."""
    seated: dict[int, Agent] = {}
    for fixture, logged in itertools.zip_longest(match.schedule(), earlier):
        if logged is None:
            yield match.play(fixture, seated)
        else:
            match.play(fixture, seated, script=None if "error" in logged.extra else logged.moves)

"""A person's game against agents. Its record says everything, so a restart loses nothing."""

import secrets
from collections.abc import Sequence
from dataclasses import replace

from socialpref.agents import Agent
from socialpref.base.arrays import Floats
from socialpref.base.errors import InputError, quote
from socialpref.base.hints import in_browser
from socialpref.base.text import printable
from socialpref.inference import make_estimator
from socialpref.logs import GameRecord
from socialpref.logs.replay import Replay, replay
from socialpref.rules import make_game
from socialpref.web.opponents import FIRST_CHOICE, MENU, PERSON, Opponent

GAME = "quoridor"
UNNAMED = "Human"


def new_record(name: str, opponents: Sequence[str]) -> GameRecord:
    seats = make_game(GAME).players
    if len(opponents) != seats - 1 or not MENU.keys() >= set(opponents):
        raise InputError(f"choose {seats - 1} of {', '.join(MENU)}; not {quote(opponents)}")
    seed = secrets.randbits(32)
    players = [printable(name.strip()) or UNNAMED]
    for label in (MENU[key].label for key in opponents):
        names = [label, *(f"{label} #{repeat}" for repeat in range(2, seats + 1))]
        players.append(next(name for name in names if name not in players))
    extra = {"opponents": list(opponents), "seed": seed}
    return GameRecord(GAME, [], players=players, extra=extra)


def opponents_in(played: Replay) -> dict[int, Opponent]:
    """By seat; none if the record is not one of ours, or has been edited out of shape."""
    keys, seed = played.record.extra.get("opponents"), played.record.extra.get("seed")
    is_ours = (
        str(played.game) == GAME
        and isinstance(keys, list)
        and len(keys) == played.game.players - 1
        and all(isinstance(key, str) and key in MENU for key in keys)
        and isinstance(seed, int)
        and seed >= 0
    )
    return {seat: MENU[key] for seat, key in enumerate(keys or (), 1)} if is_ours else {}


def true_rows(played: Replay) -> dict[int, Floats]:
    """What each agent really wants by now, by seat."""
    rows = {seat: _seated(played, seat, "selfish", 0).orientation for seat in opponents_in(played)}
    return {seat: row for seat, row in rows.items() if row is not None}


def after_persons_move(played: Replay, move: str) -> GameRecord:
    if _mover(played) != PERSON:
        raise InputError("it is not your turn")
    with in_browser():
        return _after(played, move)


def after_agents_move(played: Replay, estimator: str, seconds: float) -> GameRecord:
    seat = _mover(played)
    if seat == PERSON:
        raise InputError("it is your turn")
    agent = _seated(played, seat, estimator, seconds)
    return _after(played, agent.choose(played.state(len(played.codes))))


def rehearse(estimator: str) -> None:
    """Play a round unseen, so that a bad estimator fails, and kernels compile, before a game."""
    make_estimator(estimator)
    record = after_persons_move(replay(new_record("", FIRST_CHOICE)), "e2")
    for _ in FIRST_CHOICE:
        record = after_agents_move(replay(record), estimator, seconds=0.01)


def _seated(played: Replay, seat: int, belief: str, seconds: float) -> Agent:
    """A new agent for a seat, which has been shown the game so far."""
    opponent, seed = opponents_in(played)[seat], played.record.extra["seed"]
    agent = opponent.agent(opponent.row(seat, played.game.players, seed), belief, seconds)
    agent.begin(played.game, seat, played.players, [seed, len(played.codes)])
    for index, move in enumerate(played.record.moves):
        agent.observe(played.state(index), move)
    return agent


def _mover(played: Replay) -> int:
    state = played.state(len(played.codes))
    if not opponents_in(played):
        raise InputError("this game was not begun here, so it can only be watched")
    if state.is_over:
        raise InputError("the game is over")
    return state.mover


def _after(played: Replay, move: str) -> GameRecord:
    record, state = played.record, played.state(len(played.codes))
    move = played.game.move_name(state.code(move))
    following = state.play(move)
    ending = {"winners": following.winners()} if following.is_over else {}
    return replace(record, moves=[*record.moves, move], extra={**record.extra, **ending})

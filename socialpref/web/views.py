"""What the page is told about a game, as plain JSON values."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from socialpref.base.text import printable
from socialpref.comparison.partners import parts_the_seats
from socialpref.display.heat_map import SCALE, colour, is_open
from socialpref.inference import Choices, Fit, make_estimator
from socialpref.inference.data.names import one_name_a_seat
from socialpref.inference.results.reading import reading
from socialpref.logs.replay import Replay
from socialpref.orientation import unit
from socialpref.report.position import draw_replay
from socialpref.report.relations import by_pair, verdict
from socialpref.web import changes
from socialpref.web.catalogue import listing_of, pair_address
from socialpref.web.opponents import PERSON
from socialpref.web.playing import GAME, opponents_in, true_rows

_TOO_LITTLE = "One game is seldom enough to tell a grudge or a liking from tactics."


def listing(played: Replay) -> dict[str, Any]:
    listed, last = listing_of(played), played.state(len(played.codes))
    words = ("game", "place", "title", "contract", "result", "remark")
    return {
        **{key: printable(getattr(listed, key)) for key in words},
        "players": _names(played),
        "moves": listed.moves,
        "over": last.is_over,
        "winners": last.winners(),
    }


def position(played: Replay, at: int, *, is_saved: bool, instead: str | None) -> dict[str, Any]:
    """The game after ``at`` moves. ``turn`` says whose move the page should ask for.

    Args:
        instead: A move to point out beside the one that came next.
    """
    state, game = played.state(at), played.game
    is_live = is_saved and bool(opponents_in(played))
    turn = None
    if is_live and at == len(played.codes) and not state.is_over:
        turn = "person" if state.mover == PERSON else "agent"
    legal = state.moves() if turn == "person" else []
    marks = dict.fromkeys(legal, "legal")
    changed = changes.of_last_round(played, at, _names(played))
    if instead is not None and at < len(played.codes) and instead in state.moves():
        made = game.move_name(int(played.codes[at]))
        marks = {instead: "instead", made: "made"}
        changed = changes.of_alternatives(state, made, instead, _names(played))
    board = getattr(game, "board", None) if game.name == GAME else None
    return {
        "game": printable(str(game)),
        "listing": listing(played),
        "players": _names(played),
        "seats": [printable(seat.split()[-1]) for seat in game.seat_names],
        "moves": [printable(game.move_name(code)) for code in played.codes.tolist()],
        "movers": played.movers.tolist(),
        "at": at,
        "mover": state.mover,
        "chooser": game._chooser(state),
        "stakes_vary": bool((game.stakes(played.states[:1]) != 1).any()),
        "true_sides": _true_sides(played),
        "over": state.is_over,
        "winners": state.winners(),
        "person": PERSON if is_live else None,
        "turn": turn,
        "legal": legal,
        "instead": printable(instead) if instead and "made" in marks.values() else None,
        "changes": [*changed],
        "walls": board(state).walls_left if board else None,
        **draw_replay(played, at, marks, _names(played))._asdict(),
    }


def matrix(played: Replay, at: int, estimator: str, *, is_saved: bool) -> dict[str, Any]:
    """What the estimator makes of the first ``at`` moves. True rows stay secret until the end."""
    names = _names(played)
    learner = make_estimator(estimator)
    for index in range(at):
        state, move = played.state(index), played.game.move_name(played.codes[index])
        if state.mover >= 0 and len(seen := Choices.from_move(state, move, names)):
            learner.partial_fit(seen)
    figures = np.full((len(names), len(names), 3), np.nan)
    lines, tally = ["No moves yet, so nothing is known."], changes.Tally.of(played, 0)
    is_spared = np.zeros((len(names), len(names)), np.bool_)
    if learner.__sklearn_is_fitted__():
        fit = learner.result_
        by_weight = fit.pairs.weight, fit.pairs.low, fit.pairs.high
        figures = np.stack([fit.grid(names, each) for each in by_weight], axis=-1)
        lines = reading(fit) if fit.findings else [_TOO_LITTLE]
        if not fit.centred:  # Where the scores have a constant sum, every gain sets someone back.
            tally = changes.Tally.of(played, at)
            is_spared = (figures[..., 0] > 0) & (tally.given + tally.taken == 0)
            np.fill_diagonal(is_spared, val=False)
    truth = true_rows(played) if is_saved and played.state(at).is_over else {}
    facts = (
        figures.tolist(),
        is_spared.tolist(),
        tally.setbacks.tolist(),
        tally.is_singled_out.tolist(),
    )
    return {
        "estimator": printable(learner.spec),
        "scoring": played.game._score_in_words,
        "cells": [[*map(_cell, *row)] for row in zip(*facts, strict=True)],
        "reading": list(map(printable, lines)),
        "setbacks": [*tally.in_words(names, played.game.score_unit)],
        "truth": {seat: unit(row).tolist() for seat, row in truth.items()},
    }


def in_the_league(names: Sequence[str], fit: Fit | None) -> list[dict[str, str]] | None:
    """List what all the logs show of the pairs at one table; None until they are fitted."""
    if fit is None:
        return None
    pairs = by_pair(finding for finding in fit.findings if {*finding[:2]} <= {*names})
    return [{"verdict": printable(verdict(it)), "case": pair_address(*it[0][:2])} for it in pairs]


def _cell(
    figures: Sequence[float], is_spared: bool, setback: float, is_singled_out: bool
) -> dict[str, Any]:
    """A rival whom no move touched is ``spared``: their weight is no sign of any kindness."""
    weight, low, high = figures
    named = {"weight": weight, "low": low, "high": high}
    known = {key: value if math.isfinite(value) else None for key, value in named.items()}
    is_singled_out = is_singled_out and not weight > 0
    paint = SCALE[0] if is_singled_out else colour(0 if is_spared else weight, low, high)
    facts = {"spared": is_spared, "setback": setback, "singled_out": is_singled_out}
    return {**known, **facts, "colour": paint, "open": is_open(low, high)}


def _true_sides(played: Replay) -> dict[str, Any] | None:
    teams, seats = played.record.extra.get("teams"), played.game.players
    if parts_the_seats(teams, seats):
        return {"sides": teams, "source": "the log"}
    by_rule = played.game._partners_by_rule
    return {"sides": by_rule, "source": "the rules"} if by_rule else None


def _names(played: Replay) -> list[str]:
    return list(map(printable, one_name_a_seat(played.players, played.game.seat_names)))

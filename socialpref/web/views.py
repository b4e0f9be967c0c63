"""What the page is told about a game, as plain JSON values."""

import math
from typing import Any

import numpy as np

from socialpref.base.text import printable
from socialpref.display.heat_map import colour, is_open
from socialpref.inference import Choices, make_estimator
from socialpref.inference.data.names import one_name_a_seat
from socialpref.inference.results.reading import reading
from socialpref.logs.replay import Replay
from socialpref.orientation import unit
from socialpref.report.position import draw_replay
from socialpref.web import changes
from socialpref.web.catalogue import listing_of
from socialpref.web.opponents import PERSON
from socialpref.web.playing import GAME, opponents_in, true_rows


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
    lines = ["No moves yet, so nothing is known."]
    setbacks = []
    if learner.__sklearn_is_fitted__():
        fit = learner.result_
        by_pair = fit.pairs.weight, fit.pairs.low, fit.pairs.high
        figures = np.stack([fit.grid(names, each) for each in by_pair], axis=-1)
        lines = reading(fit)
        # Where the scores have a constant sum, every gain sets someone back.
        setbacks = [] if fit.centred else [*changes.setbacks(played, at, names)]
    truth = true_rows(played) if is_saved and played.state(at).is_over else {}
    return {
        "estimator": printable(learner.spec),
        "scoring": played.game._score_in_words,
        "cells": [[_cell(*cell) for cell in row] for row in figures.tolist()],
        "reading": list(map(printable, lines)),
        "setbacks": setbacks,
        "hunches": [],  # Only findings are put in words. The key stays for whoever reads it.
        "truth": {seat: unit(row).tolist() for seat, row in truth.items()},
    }


def _cell(weight: float, low: float, high: float) -> dict[str, Any]:
    figures = {"weight": weight, "low": low, "high": high}
    known = {key: value if math.isfinite(value) else None for key, value in figures.items()}
    return {**known, "colour": colour(weight, low, high), "open": is_open(low, high)}


def _names(played: Replay) -> list[str]:
    return list(map(printable, one_name_a_seat(played.players, played.game.seat_names)))

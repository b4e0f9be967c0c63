"""What the page is told about a game, as plain JSON values."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from socialpref.base.text import printable
from socialpref.display.heat_map import colour
from socialpref.display.wording import some
from socialpref.inference import Choices, Fit, make_estimator
from socialpref.inference.data.names import one_name_a_seat
from socialpref.inference.results.reading import reading
from socialpref.inference.results.shown import as_shown
from socialpref.logs.replay import Replay
from socialpref.orientation import unit
from socialpref.report.position import draw_replay
from socialpref.web.catalogue import listing_of
from socialpref.web.opponents import PERSON
from socialpref.web.playing import GAME, opponents_in, true_rows

# The weights from which a leaning is worth a mention. Merely harming no one reads as mild favour.
_FAVOUR, _SPITE = 0.5, -0.3
_MOSTLY = 0.75  # The share of its interval that must lie on its side of 0.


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
    if instead is not None and at < len(played.codes) and instead in state.moves():
        marks = {instead: "instead", game.move_name(int(played.codes[at])): "made"}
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
    hunches = []
    if learner.__sklearn_is_fitted__():
        fit = as_shown(learner.result_)
        by_pair = fit.pairs.weight, fit.pairs.low, fit.pairs.high
        figures = np.stack([fit._among(names, each) for each in by_pair], axis=-1)
        lines, hunches = reading(fit), list(_hunches(fit))
    truth = true_rows(played) if is_saved and played.state(at).is_over else {}
    return {
        "estimator": printable(learner.spec),
        "scoring": played.game._score_in_words,
        "cells": [[_cell(*cell) for cell in row] for row in figures.tolist()],
        "reading": list(map(printable, lines)),
        "hunches": list(map(printable, hunches)),
        "truth": {seat: unit(row).tolist() for seat, row in truth.items()},
    }


def _hunches(fit: Fit) -> Iterator[str]:
    """The leanings that the intervals do not yet bear out."""
    if fit.players != fit.columns:
        return
    with np.errstate(invalid="ignore", divide="ignore"):
        share = np.maximum(fit.high, -fit.low) / (fit.high - fit.low)
    # Over 1, the interval excludes 0 and the reading has spoken. NaN is a weight without one.
    unsure = ~((share > 1) | (share < _MOSTLY)) & ~np.eye(len(fit.players), dtype=np.bool_)
    names = np.array(fit.players, dtype=object)
    for name, row in zip(fit.players, np.where(unsure, fit.matrix, 0), strict=True):
        leanings = {"favour": names[row > _FAVOUR], "oppose": names[row < _SPITE]}
        if clauses := [
            f"{verb} {some(list(whom))}" for verb, whom in leanings.items() if len(whom)
        ]:
            yield f"{name} may {', and '.join(clauses)}."


def _cell(weight: float, low: float, high: float) -> dict[str, Any]:
    figures = {"weight": weight, "low": low, "high": high}
    known = {key: value if math.isfinite(value) else None for key, value in figures.items()}
    return {**known, "colour": colour(weight, low, high)}


def _names(played: Replay) -> list[str]:
    return list(map(printable, one_name_a_seat(played.players, played.game.seat_names)[0]))

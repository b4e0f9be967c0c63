"""Editing real poker hands so that two players go easy on each other, and writing them as PHH."""

from collections import Counter
from dataclasses import replace
from itertools import combinations

from pokerkit import StandardHighHand

from socialpref.games.poker.table import Table
from socialpref.logs.replay import replay_again


def shared_hands(records):
    return Counter(pair for each in records for pair in combinations(sorted(each.players), 2))


def checked_down(record, game, pair, rng, share=1.0):
    """In this ``share`` of the pots where the pair are alone after the flop, neither bets."""
    if {*pair} <= {*record.players} and rng.random() < share:
        for made, state in _alone(record, game, pair):
            if "check" in state.moves():
                return _passively_from(record, made, state, rng)
    return record


def dumped(record, game, pair, rng):
    """Alone with the second, the first folds to a bet if ahead, and calls it if behind."""
    if not {*pair} <= {*record.players}:
        return record
    seats = [record.players.index(name) for name in pair]
    for made, state in _alone(record, game, pair):
        if state.mover == seats[0] and "call" in state.moves():
            board = "".join(map(game.move_name, Table.of(state).board))
            holes = (record.setup["cards"][seat] for seat in seats)
            mine, theirs = (StandardHighHand.from_game(hole, board) for hole in holes)
            move = "fold" if mine > theirs else "call"
            if move != record.moves[made]:
                edited = replace(record, moves=[*record.moves[:made], move])
                return _passively_from(edited, made + 1, state.play(move), rng)
    return record


def with_shown_cards_only(record, game):
    seats = Table.of(replay_again(record, game).state(len(record.moves))).seats
    is_showdown = sum(seat.is_live for seat in seats) > 1
    cards = zip(record.setup["cards"], seats, strict=True)
    shown = [hole if is_showdown and seat.is_live else None for hole, seat in cards]
    return replace(record, setup={"shown": shown})


def as_phh(record, game):
    """A hand with the game's own stacks and blinds."""
    played, seats = replay_again(record, game), range(game.players)
    holes = record.setup.get("cards", [None] * game.players)
    actions = [f"d dh p{seat + 1} {holes[seat] or '????'}" for seat in seats]
    for code, seat in zip(played.codes.tolist(), played.movers.tolist(), strict=True):
        move = game.move_name(code)
        if seat >= 0:
            action = {"fold": "f", "check": "cc", "call": "cc"}.get(move, f"cbr {move.split()[-1]}")
            actions.append(f"p{seat + 1} {action}")
        elif actions[-1].startswith("d db") and len(actions[-1]) < 11 and _is_first(actions):
            actions[-1] += move
        else:
            actions.append(f"d db {move}")
    end = Table.of(played.state(len(record.moves)))
    live = [seat for seat in seats if end.seats[seat].is_live]
    shown = record.setup.get("shown", holes)
    shows = [f"p{seat + 1} sm {shown[seat]}" for seat in live if live[1:]]
    last_bet = max(at for at, action in enumerate(actions) if action[0] == "p")
    actions[last_bet + 1 : last_bet + 1] = shows
    fields = {
        "variant": "NT",
        "antes": [0] * game.players,
        "blinds_or_straddles": [game.small_blind, game.big_blind] + [0] * (game.players - 2),
        "min_bet": game.big_blind,
        "starting_stacks": [game.stack] * game.players,
        "actions": actions,
        "players": [*record.players],
    }
    return "".join(f"{key} = {value!r}\n" for key, value in fields.items())


def _is_first(actions):
    return sum(action.startswith("d db") for action in actions) == 1


def _alone(record, game, pair):
    played = replay_again(record, game)
    for made in range(len(record.moves)):
        table = Table.of(state := played.state(made))
        live = {
            name for name, seat in zip(record.players, table.seats, strict=True) if seat.is_live
        }
        if table.street and state.mover >= 0 and live == {*pair}:
            yield made, state


def _passively_from(record, made, state, rng):
    """Check to the end. The logged board is kept as far as it goes."""
    moves = [*record.moves[:made]]
    board = [move for move in record.moves[made:] if len(move) == 2]
    while not state.is_over:
        card = board.pop(0) if state.is_chance and board else None
        moves.append(card or (state.random_move(rng) if state.is_chance else "check"))
        state = state.play(moves[-1])
    return replace(record, moves=moves)

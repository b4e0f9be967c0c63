import socialpref as sp
from socialpref.inference import Bayes, Choices
from socialpref.orientation import angle
from tests.inference.simulations import NAMES, ROWS, angles, league, planted

NOISY = "depth=1,noise=0.1"
SWAPPED = ROWS[[1, 0, 2, 3]]


def test_a_change_between_games_is_found_and_dated():
    records = planted(ROWS, 10, NOISY) + planted(SWAPPED, 6, NOISY, seed=1)
    bayes = Bayes(drift="auto", depth=1).fit(records)
    fit = bayes.result_
    assert sorted(change["player"] for change in fit.details["changes"]) == ["Ann", "Ben"]
    assert all(change["game"] in (10, 11) for change in fit.details["changes"])
    assert (
        angles(fit, SWAPPED).mean()
        < 13
        < angles(Bayes(depth=1).fit(records).result_, SWAPPED).mean()
    )
    eras = [era for era in fit.details["timeline"] if era["player"] == "Ann"]
    rows = [[era["weight"][name] for name in NAMES] for era in eras]
    assert angle(rows, [ROWS[0], SWAPPED[0]]).max() < 20
    assert "Ann changed at about game 1" in bayes.summary()


def test_steady_players_are_left_alone():
    fit = Bayes(drift="auto", depth=1).fit(league()[:1500]).result_
    assert fit.details["changes"] == []
    assert len(fit.details["timeline"]) == 4


def test_a_change_within_a_game_is_followed_move_by_move():
    game = sp.make_game("quoridor:walls=20,max_moves=120")
    agents = [f"sos:{NOISY},name={name},row=(self=1,others=0.1)" for name in NAMES[1:]]
    switcher = "switcher:depth=1,name=Ann,row=(self=-1,others=-0.1),then=(self=1),after_moves=40"
    [record] = sp.play(
        game, [switcher, *[each.replace("self=1", "self=-1") for each in agents]], games=1
    ).records
    bayes, state, own = Bayes(drift="auto", depth=1), game.start(), []
    seat = record.players.index("Ann")
    for count, move in enumerate(record.moves):
        bayes.partial_fit(Choices.from_move(state, move, record.players))
        state = state.play(move)
        if count % 12 == 11 or state.is_over:
            own.append(bayes.rows(record.players)[seat, seat])
    assert own[2] < -0.3 < 0.3 < own[-1]
    [change] = [each for each in bayes.result_.details["changes"] if each["player"] == "Ann"]
    assert abs(change["move"] - 41) <= 8

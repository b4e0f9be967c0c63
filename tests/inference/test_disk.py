"""Decisions on disk must be those in memory, whatever has happened to the logs or the folder."""

import dataclasses
import errno
import gc
import os
import pickle
import signal
import sqlite3
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cache, partial
from pathlib import Path

import numpy as np
import pytest

import socialpref as sp
from socialpref.base.errors import InputError
from socialpref.base.parallel import Workers
from socialpref.inference import Choices, ConditionalLogit
from socialpref.inference.data import from_games, sources
from socialpref.inference.data.disk import folder as folders, replaying, upkeep
from socialpref.inference.data.disk.folder import Folder
from socialpref.inference.data.disk.league import OnDisk
from socialpref.inference.data.disk.shelf import DiskShelf
from socialpref.inference.data.measures import scored_by
from socialpref.inference.data.options import measured
from socialpref.inference.data.roles import Role
from socialpref.inference.data.shards import InMemory
from socialpref.inference.data.sources import shards_of_logs
from socialpref.inference.results.figures import Pairs
from socialpref.logs import GameRecord, Logs, read_logs
from socialpref.logs.json_lines import to_line
from socialpref.rules.evaluated import MixedGame

QUORIDOR = "quoridor:max_moves=24"


@cache
def played(count=30, spec=QUORIDOR, seed=0):
    """Random games among nine players."""
    game, rng, records = sp.make_game(spec), np.random.default_rng(seed), []
    for _ in range(count):
        setup = game.draw_setup(rng)
        state, moves = game.start(setup), []
        while not state.is_over and len(moves) < 24:
            moves.append(state.random_move(rng))
            state = state.play(moves[-1])
        names = [f"p{at}" for at in rng.permutation(9)[: game.players]]
        records.append(GameRecord(game.name, moves, game.options, names, setup or None))
    return tuple(records)


def write(path, entries):
    path.write_text("".join(each if isinstance(each, str) else to_line(each) for each in entries))
    return path


def plain(value):
    """Turn ``Choices`` into lists, in which order counts and types of number do not."""
    if isinstance(value, from_games.LoggedGame):
        return str(value.game), to_line(value.record), value.record.place
    if dataclasses.is_dataclass(value):
        return {each.name: plain(getattr(value, each.name)) for each in dataclasses.fields(value)}
    if isinstance(value, np.ndarray):
        return value.shape, len(value) if value.dtype == object else value.astype(float).tobytes()
    if isinstance(value, dict):
        return [(key, plain(each)) for key, each in value.items()]
    return [*map(plain, value)] if hasattr(value, "index") and not isinstance(value, str) else value


def assert_as_fresh(logs, folder, **keys):
    there = shards_of_logs(logs, cache=folder, **keys)
    assert plain(there.whole()) == plain(Choices.from_logs(logs, **keys))
    return there


@pytest.fixture(autouse=True)
def spilled(tmp_path, monkeypatch):
    """Make batches small, and give a function that lists the temporary folders."""
    monkeypatch.setattr(folders, "user_cache_path", lambda *_, **__: tmp_path / "home")
    monkeypatch.setattr(replaying, "RECORDS_PER_BATCH", 7)
    return lambda: [*tmp_path.glob("home/spilled/fit-*")]


@pytest.fixture
def spills(monkeypatch):
    monkeypatch.setattr(sources, "MOST_GAMES_IN_MEMORY", 10)


@pytest.fixture
def replayed(monkeypatch):
    """Give a function that says how many records went to disk since it was last called."""
    counts, replay = [], replaying._replay

    def counting(replayer, save, batch):
        counts.append(len(batch))
        return replay(replayer, save, batch)

    monkeypatch.setattr(replaying, "_replay", counting)
    return lambda: sum(counts.pop() for _ in [*counts])


def by_first_measure(choices):
    choices = measured(choices)
    return scored_by(choices, choices.context.outcomes.names[:1], np.array([0.3]))


LEAGUES = {
    "quoridor": lambda: played(),
    "two sizes": lambda: [*played(5, "quoridor:players=2"), *played(9), *played(3, "pig")],
    "cards": lambda: played(8, "hearts"),
    "unfinished": lambda: [dataclasses.replace(each, moves=each.moves[:2]) for each in played()],
}


@pytest.mark.parametrize("league", LEAGUES)
def test_every_part_is_the_same_on_disk(league, tmp_path):
    records = LEAGUES[league]()
    there, here = assert_as_fresh(records, tmp_path), InMemory(Choices.from_logs(records))
    for name in "players", "decisions", "games", "free", "movers":
        assert plain(getattr(there, name)) == plain(getattr(here, name))
    some, shares = here.movers[::2], np.linspace(0.2, 1, len(here.players))
    for keys in {}, {"standings": True}, {"shares": shares}, {"games": np.array([1, 2, 6])}:
        assert plain(there.load(some, **keys)) == plain(here.load(some, **keys))
    assert plain(there.load(some[:0])) == plain(here.load(some[:0]))
    assert plain(there.visits(some)) == plain(here.visits(some))
    sent = [pickle.loads(pickle.dumps(each.loader(some)))() for each in (there, here)]
    assert plain(sent[0]) == plain(sent[1].replace(warnings=()))
    whole = here.choices
    pairs = whole.player, np.where(whole.own == 0, whole.parties[:, 1], whole.parties[:, 0])
    assert plain(there.shared_games(*pairs)) == plain(here.shared_games(*pairs))


def test_a_worker_is_sent_where_the_decisions_are(tmp_path):
    there = shards_of_logs(played(), cache=tmp_path)
    loader = there.loader(there.movers)
    assert len(pickle.dumps(loader)) < len(pickle.dumps(loader())) / 5
    assert pickle.dumps(loader).count(b"history 5") == 1


def test_scores_by_a_mix_are_the_same_and_are_kept(tmp_path, monkeypatch):
    here = InMemory(Choices.from_logs(played())).rescored(by_first_measure)
    shards_of_logs(played()[:20], cache=tmp_path).rescored(by_first_measure)
    sizes, rescore = [], measured
    monkeypatch.setitem(globals(), "measured", lambda it: sizes.append(it.games) or rescore(it))
    there = shards_of_logs(played(), cache=tmp_path).rescored(by_first_measure)
    assert sizes == [10]
    assert plain(there.drawn(10**6, standings=True)) == plain(here.drawn(10**6, standings=True))


@pytest.mark.usefixtures("spills")
@pytest.mark.parametrize("jobs", [1, 2])
def test_a_fit_is_the_same_in_memory_spilled_and_cached(tmp_path, jobs):
    path = write(tmp_path / "a.jsonl", [*played(), "broken\n"])
    expected = ConditionalLogit().fit(Choices.from_logs(path)).result_.to_json()
    for folder in None, tmp_path, tmp_path:
        model = ConditionalLogit().fit(path, cache=folder, jobs=jobs)
        assert isinstance(model.fitting_.logged.data, OnDisk)
        assert model.result_.to_json() == expected


def test_a_short_log_stays_in_memory(spilled):
    assert isinstance(shards_of_logs(played()), InMemory)
    assert not spilled()


@pytest.mark.usefixtures("spills")
@pytest.mark.parametrize("is_cached", [False, True])
def test_a_pickled_estimator_needs_no_folder(tmp_path, spilled, is_cached):
    model = ConditionalLogit().fit(played(), cache=tmp_path / "cache" if is_cached else None)
    data, expected = pickle.dumps(model), model.result_.to_json()
    del model
    gc.collect()
    for run in tmp_path.rglob("*.run"):
        run.unlink()
    assert not spilled()
    again = pickle.loads(data)
    assert again.result_.to_json() == expected
    assert again.partial_fit(played(2, seed=1)).result_.games == 32


@pytest.mark.usefixtures("spills")
@pytest.mark.parametrize("as_given", [list, Choices.from_logs])
def test_games_can_be_added_to_a_spilled_fit(as_given, spilled):
    more = [*played(3, "quoridor:players=2", seed=1), played()[0]]
    model = ConditionalLogit().partial_fit(played()).partial_fit(as_given(more))
    data = model.fitting_.logged.data
    assert plain(data.whole()) == plain(Choices.from_logs([*played(), *more]))
    assert isinstance(data, OnDisk) == (as_given is list)
    assert len(spilled()) <= 2  # the games, and the results


def test_only_unseen_games_are_replayed_and_nothing_is_stale(tmp_path, replayed):
    logs, games = tmp_path / "logs", played()
    logs.mkdir()

    def check(replays):
        assert_as_fresh(logs, tmp_path)
        assert replayed() == replays

    write(logs / "m.jsonl", games[:20])
    check(20)
    check(0)
    write(logs / "a.jsonl", games[15:25])  # It sorts first, and overlaps.
    check(5)
    (logs / "a.jsonl").rename(logs / "z.jsonl")
    check(0)
    write(logs / "m.jsonl", ["\n", *games[19::-1], games[3], games[3]])
    check(0)
    twins = dataclasses.replace(games[0], players=["x", "x", "y", "z"])
    illegal = dataclasses.replace(games[1], moves=["a1", "a1"])
    write(logs / "m.jsonl", [twins, illegal, "{\n", *games[2:20], illegal])
    check(2)
    check(0)
    write(logs / "m.jsonl", games[2:20])
    check(0)
    (logs / "m.jsonl").unlink()
    check(0)


def test_an_edit_that_keeps_the_size_and_the_time_is_seen(tmp_path):
    path = write(tmp_path / "a.jsonl", played())
    assert_as_fresh(path, tmp_path)
    status = path.stat()
    path.write_text(path.read_text().replace("p1", "q1", 1))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert "q1" in assert_as_fresh(path, tmp_path).players


def test_an_unchanged_file_is_not_parsed_and_still_reports_its_faults(tmp_path, monkeypatch):
    path = write(tmp_path / "a.jsonl", [*played(), dataclasses.replace(played()[0], moves=["?"])])
    expected = plain(assert_as_fresh(path, tmp_path).whole())
    monkeypatch.setattr(Logs, "read", None)
    assert plain(shards_of_logs(path, cache=tmp_path).whole()) == expected
    with pytest.raises(InputError, match="line 31, move 1"):
        shards_of_logs(read_logs(path, strict=True), cache=tmp_path)


def test_another_way_of_replaying_is_never_served_the_old_one(tmp_path, replayed, monkeypatch):
    path, game = write(tmp_path / "a.jsonl", played(4)), sp.make_game(QUORIDOR)
    mixes = [MixedGame(game, {game.measure_names[0]: weight}) for weight in (1, 1 + 1e-9)]
    scorers = [sp.with_evaluation(game, partial(scaled, factor)) for factor in (1, 2)]
    games = [{"game": each} for each in (*mixes, *scorers, "quoridor:max_moves=30")]
    for keys in {}, {"by": "seat"}, {"measures": True}, *games:
        assert_as_fresh(path, tmp_path, **keys)
        assert replayed() == 4
    monkeypatch.setattr(replaying, "library_digest", lambda: "the next version")
    assert_as_fresh(path, tmp_path, **keys)
    assert replayed() == 4
    assert len([*tmp_path.glob("*/games-*")]) == 1


def scaled(factor, state):
    return factor * np.array(state.scores())


def run_python(code, *arguments, home):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    environment = os.environ | {"XDG_CACHE_HOME": str(home), "PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


def test_an_edit_of_a_users_own_code_is_seen(tmp_path):
    path, source = write(tmp_path / "a.jsonl", played(2)), tmp_path / "own.py"
    code = """if True:
        import sys
        from socialpref.inference.data.sources import shards_of_logs
        print(shards_of_logs(sys.argv[1], game=sys.argv[2], cache=sys.argv[3]).whole().values.max())
    """
    for score in 1.0, 2.0:
        source.write_text(f"def score(state):\n    return [{score}] * 4\n")
        game = f"{QUORIDOR},evaluate={source}.score"
        assert run_python(code, path, game, tmp_path, home=tmp_path).stdout == f"{score}\n"


def test_fingerprints_follow_each_players_own_games_in_order(tmp_path):
    def fingerprints(records):
        there = shards_of_logs(records, cache=tmp_path)
        assert len(set(there.marks)) == len(records)
        return dict(zip(there.players, there.fingerprints, strict=True))

    games, before = played(), fingerprints(played())
    for records, touched in (
        ([games[5], *games], {*games[5].players}),
        (games[:-1], {*games[-1].players}),
        ([games[1], games[0], *games[2:]], {*games[0].players} & {*games[1].players}),
    ):
        assert {name for name, it in fingerprints(records).items() if it != before[name]} == touched


@pytest.mark.parametrize("pattern", ["*.run", "*.listing", "*.sqlite", "checked"])
@pytest.mark.parametrize("damage", ["emptied", "cut", "overwritten", "removed"])
def test_a_damaged_file_is_made_again(tmp_path, pattern, damage):
    path = write(tmp_path / "a.jsonl", played(9))
    expected = ConditionalLogit().fit(path, cache=tmp_path).estimate_.to_json()
    file = next(tmp_path.rglob(pattern))
    data = file.read_bytes()
    half = data[: len(data) // 2]
    file.unlink()
    if damage != "removed":
        left = {"emptied": b"", "cut": half, "overwritten": half.ljust(len(data), b"\x7f")}
        file.write_bytes(left[damage])
    assert ConditionalLogit().fit(path, cache=tmp_path).estimate_.to_json() == expected


def test_unused_runs_go_but_not_from_under_another_fit_nor_the_users_files(tmp_path):
    own = [write(tmp_path / name, ["mine"]) for name in ("notes.run", "results.sqlite", "x.draft")]
    desk = shards_of_logs(played(), cache=tmp_path)
    desk.shelf.update({"key": 1})
    night = shards_of_logs(played()[:7], cache=tmp_path)
    night.shelf.clear()
    assert night.shelf.get("key") == 1
    assert plain(desk.whole()) == plain(Choices.from_logs(played()))
    del desk, night
    alone = assert_as_fresh(played()[:2], tmp_path)
    alone.shelf.clear()
    assert alone.shelf.get("key") is None
    assert len([*alone.path.glob("*.run")]) == 1
    assert [path.read_text() for path in own] == ["mine"] * 3
    assert os.name == "nt" or alone.folder.path.stat().st_mode & 0o077 == 0


def test_many_small_nights_are_merged_without_a_replay(tmp_path, replayed, monkeypatch):
    monkeypatch.setattr(upkeep, "_MOST_SMALL_RUNS", 3)
    games = [dataclasses.replace(played()[-1], players=["x"] * 4), *played()]
    for night in range(1, 13):
        assert_as_fresh(games[:night], tmp_path)
        assert replayed() == 1
        assert len([*tmp_path.rglob("*.run")]) <= 3


def test_fits_that_start_together_agree(tmp_path):
    def fit(count):
        return ConditionalLogit().fit(played()[:count], cache=tmp_path).estimate_.to_json()

    counts = [30, 12, 30, 20]
    expected = [ConditionalLogit().fit(played()[:count]).estimate_.to_json() for count in counts]
    with ThreadPoolExecutor(4) as pool:
        assert [*pool.map(fit, counts)] == expected


def test_an_interrupted_fit_loses_only_the_batch_in_hand(tmp_path, replayed):
    def interrupted():
        yield from played()[:17]
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        shards_of_logs(interrupted(), cache=tmp_path)
    assert replayed() == 14
    assert_as_fresh(played(), tmp_path)
    assert replayed() == 16


@pytest.mark.usefixtures("spills")
def test_a_full_disk_gets_one_line_and_leaves_nothing(tmp_path, cli, spilled, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = write(tmp_path / "a.jsonl", played())
    monkeypatch.setattr(Path, "write_bytes", full)
    code, _, err = cli("fit", path, "--jobs", 1)
    assert (code, err.count("\n")) == (1, 1)
    assert "No space left on device; make room there, or name another folder with --cache" in err
    assert not spilled()


def test_the_command_takes_a_cache(tmp_path, cli):
    path = write(tmp_path / "a.jsonl", played(9))
    expected = cli("fit", path, "--json").json
    assert cli("fit", tmp_path, "--json", "--cache", tmp_path).json == expected
    assert cli("fit", tmp_path, "--json", "--cache", tmp_path).json == expected
    code, _, err = cli("fit", path, "--cache", path)
    assert (code, err.count("\n")) == (1, 1)


@pytest.mark.skipif(sys.platform != "linux", reason="it sends signals, and sets XDG_CACHE_HOME")
def test_a_temporary_folder_goes_however_its_process_ends(tmp_path):
    code = """if True:
        import signal, sys
        from socialpref.inference.data.disk.folder import Folder
        signal.signal(signal.SIGINT, signal.default_int_handler)
        folder = Folder.temporary()
        (folder.path / "some.run").touch()
        signal.raise_signal(int(sys.argv[1]))
    """
    for number in signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, signal.SIGINT:
        assert run_python(code, number.value, home=tmp_path).returncode == -number
        assert len([*tmp_path.rglob("some.run")]) == (number == signal.SIGKILL)


def test_a_temporary_folder_in_use_is_no_leftover():
    first, second = Folder.temporary(), Folder.temporary()
    assert first.path.is_dir() and second.path.is_dir()  # noqa: PT018


def test_the_shelf_gives_back_our_own_records_and_nothing_else(tmp_path):
    folder, path = Folder.cache(tmp_path), tmp_path / "results.sqlite"
    ours = {"a": [Role.OWN, np.float32(2), {1}], "b": Pairs(*np.arange(12).reshape(6, 2))}
    DiskShelf(folder, tmp_path).update(
        ours | {"function": len, "path": tmp_path, "local": lambda: 0}
    )

    class Call:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "called"),)

    with closing(sqlite3.connect(path)) as database, database:
        data = pickle.dumps(Call())
        database.execute(
            "INSERT INTO shelf VALUES (?, ?, ?)", (b"c", data, zlib.crc32(b"c" + data))
        )
    shelf = DiskShelf(folder, tmp_path)
    assert repr({key: shelf.get(key) for key in ours}) == repr(ours)
    assert [*map(shelf.get, ["function", "path", "local", "c"])] == [None] * 4
    assert not (tmp_path / "called").exists()


@pytest.mark.parametrize("spec", ["logit", "bayes", "logit:pool=true"])
def test_a_second_fit_finds_every_result_on_the_shelf(tmp_path, monkeypatch, spec):
    def fit():
        return sp.make_estimator(spec).fit(played(), cache=tmp_path).result_.to_json()

    expected, written, update = fit(), [], DiskShelf.update
    monkeypatch.setattr(DiskShelf, "update", lambda it, new: written.extend(new) or update(it, new))
    assert fit() == expected
    assert written == ["epoch"]


def save_but_die_once(marker, save, data):
    if not marker.exists():
        marker.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return save(data)


@pytest.fixture(scope="module")
def scheduler():
    distributed = pytest.importorskip("distributed")
    settings = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with distributed.LocalCluster(host="127.0.0.1", **settings) as cluster:
        yield cluster.scheduler_address


@pytest.mark.usefixtures("spills")
@pytest.mark.parametrize("is_cached", [False, True])
def test_a_cluster_gives_the_same_fit(scheduler, tmp_path, monkeypatch, is_cached):
    expected = ConditionalLogit().fit(Choices.from_logs(played())).result_.to_json()
    monkeypatch.setattr("socialpref.inference.model.sharded.SAMPLE_SIZE", 100)
    marker, save = tmp_path / "died", replaying.Store.saver
    if is_cached:  # A worker is killed with a batch in hand.
        dying = lambda *given: partial(save_but_die_once, marker, save(*given))  # noqa: E731
        monkeypatch.setattr(replaying.Store, "saver", dying)
    there = shards_of_logs(played(), scheduler=scheduler, cache=tmp_path if is_cached else None)
    there.shard_size = 300
    assert ConditionalLogit().fit(there, scheduler=scheduler).result_.to_json() == expected
    assert marker.exists() == is_cached


@pytest.mark.usefixtures("spills")
def test_a_cluster_needs_no_temporary_folder():
    there = shards_of_logs(played())
    with Workers(scheduler="anywhere").in_use():
        loader = pickle.dumps(there.loader(there.movers))
    there.folder.close()
    assert len(pickle.loads(loader)()) == len(there)


def test_workers_that_cannot_reach_the_cache_get_a_clear_error(scheduler, tmp_path):
    def records():
        (tmp_path / "cache").rename(tmp_path / "elsewhere")
        yield from played()

    with pytest.raises(InputError, match="every Dask worker must reach it at the same path"):
        shards_of_logs(records(), scheduler=scheduler, cache=tmp_path / "cache")


def figures(comparison):
    rows = [*comparison.estimators, *comparison.baselines]
    assert not any(row.error for row in rows)
    return [comparison.decisions, *(each for row in rows for each in (*row.loglik, *row.accuracy))]


@pytest.mark.parametrize(
    ("game", "specs", "split"),
    [
        (QUORIDOR, ["logit", "delta", "logit:pool=true"], "random"),
        ("hearts", ["ridge", "ridge:view=full"], "forward"),
    ],
)
def test_a_comparison_is_the_same_on_disk(tmp_path, monkeypatch, game, specs, split):
    compare = partial(sp.compare, played(12, game), specs, folds=2, split=split)
    expected = figures(compare())
    assert figures(compare(cache=tmp_path)) == expected
    monkeypatch.setattr(sources, "MOST_GAMES_IN_MEMORY", 10)
    assert figures(compare()) == pytest.approx(expected)


@pytest.mark.usefixtures("spills")
def test_true_rows_are_found_on_disk():
    rows = np.eye(4).tolist()
    records = [dataclasses.replace(each, orientations=rows) for each in played(12)]
    on_disk = sp.compare(records, ["ridge"], folds=2).estimators[0]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sources, "MOST_GAMES_IN_MEMORY", 100)
        assert sp.compare(records, ["ridge"], folds=2).estimators[0].curve == on_disk.curve


def test_runs_and_spans_cover_the_same_decisions(tmp_path):
    there, whole = shards_of_logs(played(), cache=tmp_path), Choices.from_logs(played())
    there.piece_size = 100
    runs = [*there.in_runs()]
    assert len(runs) > 5
    assert plain(Choices.concatenate(runs).values) == plain(whole.values)
    assert plain(there.span(range(30, 77)).whole()) == plain(whole[30:77])
    is_odd = np.arange(there.games) % 2 == 1
    assert plain(there.of_games(is_odd).whole()) == plain(whole[is_odd[whole.game]])


@pytest.mark.usefixtures("spills")
@pytest.mark.parametrize(
    "line",
    [
        "fit --pairs",
        "fit --estimator logit:pool=true",
        "fit --estimator delta",
        "fit --explain --report page.html",
        "compare --estimator logit --folds 2",
    ],
)
def test_no_command_loads_a_large_league_whole(tmp_path, cli, monkeypatch, line):
    for module in "data.shards", "data.disk.league", "model.sharded":
        monkeypatch.setattr(f"socialpref.inference.{module}.SAMPLE_SIZE", 200)
    monkeypatch.setattr(OnDisk, "whole", None)
    monkeypatch.chdir(tmp_path)
    done = cli(*line.split(), write(tmp_path / "games.jsonl", played()), "--jobs", "1")
    assert done.code == 0
    assert "failed" not in done.out + done.err

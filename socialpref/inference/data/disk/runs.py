"""The file of a *run*: some whole games, written once and named by its digest.

It is a series of ``.npy`` arrays: a header in JSON, an index of the games, three tables with a row
for each decision, option and variant, and the games' records. A *visit* is one player's part in one
game. Its rows are together in each table, so reading it costs the same in a league of any size.
"""

import hashlib
import io
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from socialpref.base.arrays import Ints
from socialpref.base.errors import InputError
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.context import Context, Measures
from socialpref.inference.data.disk.folder import write_whole
from socialpref.inference.data.drawing import name_keys
from socialpref.inference.data.history import standings_at
from socialpref.inference.data.ragged import starts_of
from socialpref.inference.data.renumbering import NOBODY
from socialpref.inference.data.storage import narrowest

Table: TypeAlias = NDArray[np.void]

SUFFIX = ".run"

_SHARED = ("scoring", "mix", "constant_sum", "stakes_vary", "hidden", "view")
_HISTORY = "history: "  # A standing with this prefix is joined and picked among the measures.


class Layout(NamedTuple):
    """What the rows of a run look like.

    Attributes:
        kind: As :func:`kind_of`.
        history: The names of the standings that look back over a game.
    """

    kind: str
    history: tuple[str, ...]
    dtypes: tuple[np.dtype[np.void], ...]


class Run(NamedTuple):
    """``offsets`` says where the three tables and the records start in the file."""

    path: str
    layout: Layout
    offsets: tuple[int, ...]


class Contents(NamedTuple):
    """The games of a run.

    Attributes:
        games: A row of :func:`index_dtype` for each. Its ``seats`` are indices into ``names``.
    """

    run: Run
    games: Table
    names: list[str]


def index_dtype(width: int) -> np.dtype[np.void]:
    """``first`` and ``count`` give each seat's rows in the tables; ``record`` spans bytes."""
    return np.dtype(
        [
            ("digest", "<i8"),
            ("record", "<i8", 2),
            ("free", "<i4"),
            ("seats", "<i4", (width,)),
            ("first", "<i4", (width, 3)),
            ("count", "<i4", (width, 3)),
        ]
    )


def kind_of(choices: Choices) -> str:
    """Describe, in JSON, all that games must have in common to share a run."""
    context = choices.context
    assert context is not None
    outcomes = context.outcomes
    return json.dumps(
        {name: getattr(choices, name) for name in _SHARED}
        | {"width": choices.width, "controls": [*context.controls], "measures": [*context.measures]}
        | {"outcomes": outcomes and [outcomes.names, outcomes.default_mix]}
    )


def packed(choices: Choices, digests: Ints, records: Sequence[bytes]) -> bytes:
    """Make a run of whole games, which are in order and numbered from 0."""
    context, width = choices.context, choices.width
    assert context is not None
    standings = standings_at(choices, np.arange(len(choices)))
    history = {name: each for name, each in standings.items() if name not in context.measures}

    index = np.zeros(len(digests), index_dtype(width))
    index["digest"], index["free"] = digests, np.bincount(choices.game, choices.is_free)
    ends = starts_of([*map(len, records)])
    index["record"] = np.column_stack([ends[:-1], ends[1:]])
    index["seats"][choices.game] = choices.parties

    # Shards are cut in the order of the names' keys, so a shard's visits are next to one another.
    visits = choices.game * width + choices.own
    visit_order = np.argsort(name_keys(choices.players)[index["seats"].ravel()], kind="stable")
    rows = None, choices.sizes, np.diff(context.starts)
    counts = np.column_stack([np.bincount(visits, each, len(visit_order)) for each in rows])
    firsts = np.empty_like(counts)
    firsts[visit_order] = counts[visit_order].cumsum(axis=0) - counts[visit_order]
    index["first"], index["count"] = (each.reshape(-1, width, 3) for each in (firsts, counts))
    order = np.argsort(firsts[visits, 0], kind="stable")

    header = {
        "kind": kind_of(choices),
        "history": [*history],
        "names": choices.players,
    }
    tables = _tables(choices.replace(standings=history)[order])
    file = io.BytesIO()
    for array in _of_bytes(json.dumps(header).encode()), index, *tables, _of_bytes(*records):
        np.save(file, array, allow_pickle=False)
    return file.getvalue()


def save_run(folder: Path, data: bytes) -> Path:
    path = folder / f"{hashlib.sha256(data).hexdigest()}{SUFFIX}"
    write_whole(path, data)
    return path


def is_intact(path: Path) -> bool:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == path.stem


def read_contents(path: Path) -> Contents:
    with path.open("rb") as file:
        header, games = json.loads(np.load(file).tobytes()), np.load(file)
        dtypes, offsets = zip(*(_skip_array(file) for _ in range(4)), strict=True)
    layout = _shared(Layout(header["kind"], tuple(header["history"]), dtypes[:3]))
    run = Run(str(path), layout, offsets)
    return Contents(run, games, header["names"])


@lru_cache(maxsize=256)
def _shared(layout: Layout) -> Layout:
    """Let equal layouts be one object, since a task that names many runs then pickles only one."""
    return layout


def read_record(run: Run, span: Sequence[int]) -> bytes:
    record = bytearray(span[1] - span[0])
    _read_into(run.path, [(run.offsets[3] + span[0], memoryview(record))])
    return bytes(record)


@dataclass(frozen=True, eq=False)
class Extract:
    """Where to read N visits. It is small, so it is what a worker is sent.

    Attributes:
        layouts: Those of the whole league, whose columns every part has.
        run: A key of ``runs``: ``(N,)``.
        first, count: Each visit's rows in its run's tables: ``(N, 3)``.
        parties: The players of each visit's game: ``(N, m)``.
    """

    layouts: Sequence[Layout]
    runs: Mapping[int, Run]
    run: Ints
    first: Ints
    count: Ints
    game: Ints
    seat: Ints
    parties: Ints
    players: tuple[str, ...]
    games: int

    def load(self, *, standings: bool = False) -> Choices:
        """Read the decisions, in order of time."""
        numbers = {layout: number for number, layout in enumerate(self.layouts)}
        of_run = {key: numbers[run.layout] for key, run in self.runs.items()}
        layout = np.array([of_run[key] for key in self.run.tolist()], dtype=np.int64)
        order = np.lexsort((self.first[:, 0], self.run, layout))
        parts = [
            _choices(each, self._rows(each, order[layout[order] == number]), standings)
            for each, number in numbers.items()
        ]
        joined = Choices.concatenate(parts)
        visit = order.repeat(self.count[order, 0])
        in_time = np.lexsort((joined.stored("move"), self.game[visit]))
        choices, visit = joined[in_time], visit[in_time]
        context, history = _without_history(choices.context)
        return choices.replace(
            player=self.parties[visit, self.seat[visit]],
            own=self.seat[visit],
            parties=self.parties[visit],
            game=self.game[visit],
            players=self.players,
            columns=self.players,
            sources=range(self.games),
            context=context,
            standings={**context.measures, **history} if standings else {},
        )

    def _rows(self, layout: Layout, visits: Ints) -> list[Table]:
        """Read the tables of some visits, with one read for each stretch of neighbours."""
        run, first, count = self.run[visits], self.first[visits], self.count[visits]
        follows = (run[1:] == run[:-1]) & (first[1:, 0] == first[:-1, 0] + count[:-1, 0])
        heads = np.flatnonzero(np.append(True, ~follows)[: len(visits)])
        row_sizes = np.array([dtype.itemsize for dtype in layout.dtypes])
        bounds = np.vstack([[0, 0, 0], count.cumsum(axis=0)])[[*heads, -1]] * row_sizes
        buffers = [np.empty(size, np.uint8) for size in bounds[-1]]
        views, ends = [each.data for each in buffers], bounds.tolist()
        keys, starts = run[heads].tolist(), (first[heads] * row_sizes).tolist()
        for key, stretches in groupby(range(len(heads)), keys.__getitem__):
            path, _, offsets = self.runs[key]
            reads = [
                (offsets[table] + starts[at][table], view[ends[at][table] : ends[at + 1][table]])
                for at in stretches
                for table, view in enumerate(views)
            ]
            _read_into(path, reads)
        return [each.view(dtype) for each, dtype in zip(buffers, layout.dtypes, strict=True)]


def out_of_reach(path: object) -> InputError:
    return InputError(
        f"{path} is missing or cut short; a cache must stay in place while it is used, "
        "and every Dask worker must reach it at the same path"
    )


def _read_into(path: str, reads: Sequence[tuple[int, memoryview]]) -> None:
    """The files are not mapped, since mapped pages would count as the process's memory."""
    try:
        with io.FileIO(path) as file:
            for start, target in reads:
                file.seek(start)
                if file.readinto(target) != len(target):
                    raise out_of_reach(path)
    except OSError:
        raise out_of_reach(path) from None


def _tables(choices: Choices) -> Iterator[Table]:
    context = choices.context
    assert context is not None
    outcomes = context.outcomes
    yield _table(
        {name: choices.stored(name) for name in ("chosen", "before", "move", "code")}
        | {"options": choices.sizes, "variants": np.diff(context.starts), "taken": context.chosen}
        | {f"measure {at}": each for at, each in enumerate(context.measures.values())}
        | {f"history {at}": each for at, each in enumerate(choices.standings.values())}
        | ({"outcomes": outcomes.before} if outcomes else {})
    )
    yield _table({name: choices.stored(name) for name in ("values", "counts")})
    yield _table(
        {"options": context.options, "counts": context.counts}
        | {f"control {at}": each for at, each in enumerate(context.controls.values())}
        | ({"outcomes": outcomes.after} if outcomes else {})
    )


def _table(columns: dict[str, NDArray[Any]]) -> Table:
    for name in columns.keys() & {"options", "variants", "taken", "chosen", "move", "code"}:
        columns[name] = narrowest(columns[name])
    dtype = [(name, each.dtype, each.shape[1:]) for name, each in columns.items()]
    table = np.empty(len(next(iter(columns.values()))), dtype)
    for name, column in columns.items():
        table[name] = column
    return table


def _choices(layout: Layout, tables: Sequence[Table], with_history: bool) -> Choices:
    """Undo :func:`_tables`. Nobody is seated yet, so joining these renumbers nothing."""
    (decisions, options, variants), kind = tables, json.loads(layout.kind)
    measures = {name: decisions[f"measure {at}"] for at, name in enumerate(kind["measures"])}
    for at, name in enumerate(layout.history if with_history else ()):
        measures[_HISTORY + name] = decisions[f"history {at}"]
    outcomes = None
    if kind["outcomes"]:
        names, mix = kind["outcomes"]
        around = variants["outcomes"], decisions["outcomes"]
        outcomes = Measures(tuple(names), *around, mix and tuple(mix))
    context = Context(
        starts_of(decisions["variants"]),
        variants["options"],
        variants["counts"],
        decisions["taken"].astype(np.int64),
        {name: variants[f"control {at}"] for at, name in enumerate(kind["controls"])},
        measures,
        outcomes,
    )
    nobody: Any = np.full(decisions["before"].shape, NOBODY, np.int8)
    fields: dict[str, Any] = {
        **{name: kind[name] for name in _SHARED},
        **{name: decisions[name] for name in ("chosen", "before", "move", "code")},
        **{name: options[name] for name in ("values", "counts")},
        **dict.fromkeys(("player", "own", "game"), nobody[:, 0]),
    }
    return Choices(
        **fields,
        starts=starts_of(decisions["options"]),
        parties=nobody,
        positions=np.empty(len(decisions), dtype=object),
        players=(),
        columns=(),
        context=context,
    )


def _without_history(context: Context | None) -> tuple[Context, dict[str, NDArray[Any]]]:
    assert context is not None
    measures = dict(context.measures)
    names = [name for name in measures if name.startswith(_HISTORY)]
    history = {name.removeprefix(_HISTORY): measures.pop(name) for name in names}
    return replace(context, measures=measures), history


def _of_bytes(*parts: bytes) -> NDArray[np.uint8]:
    return np.frombuffer(b"".join(parts), np.uint8)


def _skip_array(file: IO[bytes]) -> tuple[np.dtype[Any], int]:
    """Return the type of the next array, and where its rows start."""
    np.lib.format.read_magic(file)
    (rows,), _, dtype = np.lib.format.read_array_header_1_0(file)
    start = file.tell()
    file.seek(start + rows * dtype.itemsize)
    return dtype, start

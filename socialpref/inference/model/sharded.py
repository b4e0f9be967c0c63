"""A model's matrix, a shard of players at a time."""

import copy
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from socialpref.base.arrays import Floats, Ints
from socialpref.base.parallel import shared_map
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.memory import Memory
from socialpref.inference.data.shards import SAMPLE_SIZE, InMemory, Shards
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.model import Model
from socialpref.inference.model.pieces import Giant, Pieces

Result = TypeVar("Result")

_MOST_AT_ONCE = 2  # pieces


@dataclass(frozen=True, eq=False)
class ShardedMatrix:
    """Each shard's matrix is built where it is used, in the units of a sample.

    A table's is built whole and then cut, and so is that of a model which looks across decisions.

    Attributes:
        standings: Whether the matrices have ``Choices.standings``.
    """

    data: Shards
    model: Model
    memory: Memory
    standings: bool = False

    @cached_property
    def whole(self) -> ModelMatrix | None:
        """The matrix of all the data, if it is built at once."""
        data = self.data
        if len(data) > SAMPLE_SIZE and self.model.is_local and not data.sample.is_table:
            return None
        return self.model.matrix(data.drawn(len(data), standings=self.standings))

    @cached_property
    def shards(self) -> Shards:
        """What is cut into shards. Its players have the numbers of the model's groups, if any."""
        return self.data if self.whole is None else InMemory(self.whole, self.data.shard_size)

    @cached_property
    def movers(self) -> Ints:
        """The model's groups that made a decision."""
        return np.flatnonzero(self._by_group(self.shards.decisions))

    @cached_property
    def outline(self) -> ModelMatrix:
        """The whole matrix or else a sample's, with the names, the columns and the units of all."""
        matrix = self._drawn(SAMPLE_SIZE) if self.whole is None else self.whole
        units = self.shared("units", lambda: dict(zip(matrix.columns, matrix.units, strict=True)))
        of_a_newcomer = next(iter(units.values()), 1.0)  # All players' scores have one unit.
        by_column = np.array([units.get(name, of_a_newcomer) for name in matrix.columns])
        return copy.copy(matrix).in_units(by_column)

    def sample(self, size: int = SAMPLE_SIZE) -> ModelMatrix:
        """Return the matrix of about ``size`` decisions, or of all if they are fewer."""
        is_at_hand = size == SAMPLE_SIZE if self.whole is None else size >= len(self.whole)
        return self.outline if is_at_hand else self._drawn(size).in_units(self.outline.units)

    def of(self, players: Ints, games: Ints | None = None) -> ModelMatrix:
        """Return the matrix of some players' decisions, in all their games or only some."""
        members = self._members(players)
        return self._build(self.shards.load(members, standings=self.standings, games=games))

    def is_giant(self, player: int) -> bool:
        """Whether a group has too many decisions to be loaded at once."""
        decisions = self._by_group(self.shards.decisions)[player]
        return self.whole is None and decisions > _MOST_AT_ONCE * self.shards.piece_size

    def pieces(self, player: int) -> Pieces:
        """Return the pieces of one group's decisions."""
        members = self._members(np.array([player]))
        visits = self.shards.visits(members)
        return Pieces(self.shards, members, visits, self._build, self.standings)

    def shared(self, step: Hashable, learn: Callable[[], Result]) -> Result:
        """As ``Memory.shared``, for figures of this model and these scores."""
        return self._memory.shared((self._scope, step), learn)

    def each_player(
        self,
        step: Hashable,
        work: Callable[..., Iterable[Result]],
        players: Ints | None = None,
        *,
        given: Callable[[int], Any] | None = None,
        still_holds: Callable[[int, Result], bool] = lambda *_: True,
        takes_giants: bool = False,
        effort: int = 1,
        with_records: bool = False,
    ) -> Iterator[tuple[int, Result]]:
        """Yield each player with their result, in order. Only those not remembered are worked out.

        Args:
            step: Names the work, and all that it depends on besides the model and the data.
            work: Takes a shard's matrix, and gives a result for each of its players in order.
            players: By default, all who moved.
            given: What else a player's work needs. ``work`` then also takes a list of those.
            still_holds: Whether a remembered result will do, now that ``given`` may have changed.
            takes_giants: Whether ``work`` knows what to do with a ``Giant``. That runs here, and
                its pieces go to the workers.
            effort: About how many times as long as the logit's the work takes.
            with_records: Whether it replays games. They are then numbered within each shard.
        """
        shards, memory = self.shards, self._memory
        names, fingerprints = self.outline.players, self._by_group(shards.fingerprints).tolist()
        wanted = (self.movers if players is None else players).tolist()
        keys = {at: (self._scope, step, names[at], fingerprints[at]) for at in wanted}
        kept = ((at, memory.get(keys[at])) for at in wanted)
        due = [at for at, result in kept if result is None or not still_holds(at, result)]
        giants = [at for at in due if takes_giants and self.is_giant(at)]
        for at in giants:
            [result] = work(Giant.of(self.pieces(at)), *([[given(at)]] if given else []))
            memory.update({keys[at]: result})
        cut = shards.cut(np.setdiff1d(due, giants).astype(np.int64), effort)
        tasks = (
            (
                self._loader(self._members(some), with_records),
                *([[*map(given, some.tolist())]] if given else []),
            )
            for some in cut
        )
        on_shard = partial(_on_shard, self._build, work)
        for some, results in zip(cut, shared_map(on_shard, tasks, len(cut)), strict=True):
            memory.update(dict(zip((keys[at] for at in some), results, strict=True)))
        return ((at, memory.get(keys[at])) for at in wanted)

    def _loader(self, players: Ints, with_records: bool) -> Callable[[], Choices]:
        if not with_records or self.outline.is_table:
            return self.shards.loader(players, standings=self.standings)
        part = self.shards.load(players, standings=self.standings)
        games, numbers = np.unique(part.game, return_inverse=True)
        sources = tuple(part.sources[game] for game in games)
        return part.replace(game=numbers, sources=sources, skipped=()).replace

    def _members(self, groups: Ints) -> Ints:
        return self.shards.movers if self.model.grouping == "everyone" else groups

    def _by_group(self, by_player: NDArray[np.integer]) -> NDArray[np.integer]:
        return by_player.sum(keepdims=True) if self.model.grouping == "everyone" else by_player

    @property
    def _build(self) -> Callable[[Choices], ModelMatrix]:
        model = self.model if self.whole is None else None
        return partial(_built, model, self.outline.units, self.outline.twin_seats)

    def _drawn(self, size: int) -> ModelMatrix:
        is_plain = size == SAMPLE_SIZE and not self.standings
        shards = self.shards
        choices = shards.sample if is_plain else shards.drawn(size, standings=self.standings)
        return self.model.matrix(choices) if self.whole is None else cast(ModelMatrix, choices)

    @cached_property
    def _memory(self) -> Memory:
        """A model that looks across decisions changes with each, so nothing of it is kept."""
        return self.memory if self.model.is_local else Memory()

    @cached_property
    def _scope(self) -> str:
        return repr((self.model, dict(self.data.sample.mix))) if self.model.is_local else ""


def _built(
    model: Model | None, units: Floats, twin_seats: list[list[int]], choices: Choices
) -> ModelMatrix:
    """Without a ``model``, the choices are a part of the whole matrix already."""
    matrix = model.matrix(choices) if model else cast(ModelMatrix, copy.copy(choices))
    vars(matrix)["twin_seats"] = twin_seats
    return matrix.in_units(units)


def _on_shard(
    build: Callable[[Choices], ModelMatrix],
    work: Callable[..., Iterable[Result]],
    task: tuple[Any, ...],
) -> list[Result]:
    load, *given = task
    return [*work(build(load()), *given)]

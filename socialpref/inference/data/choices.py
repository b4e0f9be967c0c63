"""The input of every estimator, and the ways to make one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from socialpref.base.arrays import Floats
from socialpref.base.errors import InputError
from socialpref.inference.data import from_games
from socialpref.inference.data.decisions import NOBODY, By, Decisions, View
from socialpref.inference.data.from_arrays import from_arrays
from socialpref.inference.data.renumbering import compact, concatenate
from socialpref.inference.data.roles import EVERYONE, OTHER, SELF
from socialpref.rules.state import State


class Choices(Decisions):
    """The options that players had, and the ones that they took.

    ``Decisions`` describes the arrays. Indexing picks decisions, so scikit-learn can split them.
    """

    @staticmethod
    def from_logs(
        logs: Any,
        *,
        by: By = "name",
        view: View = "full",
        game: Any = None,
        jobs: int | None = 1,
        scheduler: str | None = None,
        progress: Callable[[int], object] | None = None,
        measures: bool = False,
    ) -> "Choices":
        """Replay ``Logs``, records or a path, one batch of games at a time.

        Args:
            by: Whether a player is a ``name`` or a ``seat``.
            game: A game or its spec, for records that name none or one that no log may name.
            jobs: Processes to replay on; or give the address of a Dask ``scheduler``.
            progress: Called with the number of records that each batch held.
            measures: Work out the game's measures after every move now, and not anew for each
                estimator that learns their mix.
        """
        return from_games.from_logs(
            Choices, logs, by, view, game, jobs, scheduler, progress, measures
        )

    @staticmethod
    def from_move(
        state: State, move: str, players: Sequence[str] | None = None, *, game_index: int = 0
    ) -> "Choices":
        """One move of a game in progress; no decision if it is chance's or is no evidence."""
        return from_games.from_move(Choices, state, move, players, game_index)

    @staticmethod
    def from_arrays(
        values: ArrayLike,
        chosen: ArrayLike,
        *,
        sizes: ArrayLike | None = None,
        players: ArrayLike | None = None,
        games: ArrayLike | None = None,
        columns: Sequence[str] | None = None,
        extras: Mapping[str, ArrayLike] | None = None,
    ) -> "Choices":
        """Decisions in a game whose rules we do not have.

        Args:
            values: Payoffs, as ``(decisions, options, columns)``, or as ``(options, columns)``
                with the ``sizes`` of the decisions.
            chosen: For each decision, the index of the option taken.
            players: For each decision, a name. By default one player made them all.
            games: For each decision, a label.
            columns: Names. A player's own payoff is the column of their name, or else ``self``.
            extras: Further numbers for each option, by name.
        """
        return from_arrays(Choices, values, chosen, sizes, players, games, columns, extras or {})

    @staticmethod
    def concatenate(parts: Sequence["Choices"]) -> "Choices":
        """One after the other. Players are matched by name, and games by their source."""
        return concatenate(parts)

    def compact(self) -> "Choices":
        """Without the players and games that none of these decisions involves."""
        return compact(self)

    def with_columns(self, columns: Sequence[str], values: Floats) -> "Choices":
        """The same decisions, with other features ``(V, len(columns))`` in place of the scores."""
        if values.shape != (len(self.values), len(columns)):
            raise InputError(f"expected {len(columns)} features for each of the options")
        shape = len(self), len(columns)
        return replace(
            self,
            values=np.ascontiguousarray(values, dtype=np.float64),
            columns=tuple(columns),
            parties=np.broadcast_to(np.arange(len(columns)), shape),
            before=np.broadcast_to(np.nan, shape),
            own=np.full(len(self), columns.index(SELF) if SELF in columns else NOBODY),
            constant_sum=False,
        )

    def pooled(self) -> "Choices":
        """As if one player had made every decision. Players' scores become self and other."""
        choices = self
        if self.columns == self.players:
            own = self.values[np.arange(len(self.values)), np.repeat(self.own, self.sizes)]
            values = np.column_stack([own, self.values.sum(axis=1) - own])
            choices = self.with_columns((SELF, OTHER), values)
        return replace(
            choices,
            players=(EVERYONE,),
            player=np.zeros_like(self.player),
            constant_sum=self.constant_sum,
        )

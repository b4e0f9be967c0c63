"""One logged game, and what a reader of logs looks like."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from socialpref.files.places import Place, Skipped

if TYPE_CHECKING:
    from socialpref.rules.game import Game

ID_KEYS = ("id", "game_id", "match_id", "uuid")  # Any of these further keys may hold a game's id.


@dataclass(frozen=True, slots=True)
class GameRecord:
    """A game as it was logged. Nothing here is checked until it is replayed.

    Attributes:
        game: The game's registered name; empty for a move list that was read without one.
        moves: Every move in order, chance's too.
        options: The game's options.
        players: Names in seat order. None or an empty name stands for the seat's own name.
        setup: What was drawn before the first move, such as the deal: any JSON value.
        orientations: A simulated game's true rows by seat. Estimators never see them.
        extra: Any other keys of the record.
        place: Where it was read.
        moved_by: Who made each move, where a log names players by move and not by seat.
        rules: The game itself, if it was played in this process and no log may name it.
    """

    game: str
    moves: Sequence[str]
    options: Mapping[str, Any] = field(default_factory=dict)
    players: Sequence[str] | None = None
    setup: Any = None
    orientations: Sequence[Sequence[float] | None] | None = None
    extra: Mapping[str, Any] = field(default_factory=dict)
    place: Place | None = field(default=None, compare=False)
    moved_by: Sequence[str] | None = field(default=None, compare=False)
    rules: "Game | None" = field(default=None, compare=False, repr=False)


def logged_setup(setup: Any) -> Any:
    """A game that draws nothing has ``{}``, which a record leaves out. 0 and ``[]`` are setups."""
    return None if isinstance(setup, Mapping) and not setup else setup


class Reader(NamedTuple):
    """A log format. Its entry point, in ``socialpref.readers``, is named for its extension.

    Attributes:
        recognises: Whether a file that starts with this text is in the format. It is asked when
            the extension does not tell.
        read: From a file's lines and its name, one result for each record, as they are read.
        also_in: Extensions that many formats share, such as ``txt``. In a folder, such a file is
            read if it is recognised.
    """

    recognises: Callable[[str], bool]
    read: Callable[[Iterable[str], str], Iterator[GameRecord | Skipped]]
    also_in: tuple[str, ...] = ()

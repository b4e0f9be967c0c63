"""Where in a file something stands, and why it was left out."""

from dataclasses import dataclass
from typing import Any, NamedTuple


class Place(NamedTuple):
    """Where a record starts."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}"


@dataclass(frozen=True, slots=True)
class Skipped:
    """A record that was left out, and why. ``move`` counts from 1."""

    place: Place | None
    reason: str
    move: int | None = None

    def __str__(self) -> str:
        where = [str(self.place)] * bool(self.place) + [f"move {self.move}"] * bool(self.move)
        return f"{', '.join(where)}: {self.reason}" if where else self.reason

    def to_json(self) -> dict[str, Any]:
        file, line = self.place or (None, None)
        return {"file": file, "line": line, "move": self.move, "reason": self.reason}

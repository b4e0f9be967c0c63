"""The board: a six-pointed star, in cube coordinates."""

from string import ascii_lowercase

Point = tuple[int, int, int]  # right, down and up-left, which add up to 0

DIRECTIONS = ((0, -1, 1), (1, -1, 0), (1, 0, -1), (0, 1, -1), (-1, 1, 0), (-1, 0, 1))
CORNERS = 6


class Star:
    """Holes are numbered row by row from the top, and corners clockwise from the top.

    Attributes:
        names: A hole's row as a letter, and its place in that row from the left.
        corners: The holes of each corner's triangle, its tip first.
    """

    def __init__(self, side: int) -> None:
        span = range(-2 * side, 2 * side + 1)
        points = [(x, y, -x - y) for y in span for x in span]
        self.side = side
        self.points = [point for point in points if min(point) >= -side or max(point) <= side]
        self._holes = {point: hole for hole, point in enumerate(self.points)}
        rows = [y + 2 * side for _, y, _ in self.points]
        self.names = [
            f"{ascii_lowercase[row]}{hole - rows.index(row) + 1}" for hole, row in enumerate(rows)
        ]
        triangle = [point for point in self.points if point[1] < -side]
        self.corners = []
        for _ in range(CORNERS):
            self.corners.append([self._holes[point] for point in triangle])
            triangle = [(-y, -z, -x) for x, y, z in triangle]

    def along(self, hole: int, direction: Point, steps: int) -> int | None:
        x, y, z = (at + steps * by for at, by in zip(self.points[hole], direction, strict=True))
        return self._holes.get((x, y, z))

    def distance(self, first: int, second: int) -> int:
        return max(abs(a - b) for a, b in zip(self.points[first], self.points[second], strict=True))

    def draw(self, marks: dict[int, str]) -> str:
        lines = [[" "] * (6 * self.side + 1) for _ in range(4 * self.side + 1)]
        for hole, (x, y, z) in enumerate(self.points):
            lines[y + 2 * self.side][x - z + 3 * self.side] = marks.get(hole, "·")
        rows = zip(ascii_lowercase, lines, strict=False)
        return "\n".join(f"{letter}  {''.join(line)}".rstrip() for letter, line in rows)

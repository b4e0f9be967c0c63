"""The peer: four-player Quoridor on OpenSpiel's rules, with our evaluation in plain Python."""

from collections import deque

import pyspiel

SIZE, WIN = 9, 20
GAME = pyspiel.load_game("quoridor(players=4,wall_count=5)")


def scores(state) -> list[int]:
    return [-steps or WIN for steps in distances(str(state))]


def distances(board: str) -> list[int]:
    """Everyone's shortest route, read from OpenSpiel's drawing."""
    rows = [line[3:] for line in board.splitlines()[2 : 2 * SIZE + 1]]
    pawns = {rows[2 * r][4 * c]: (r, c) for r in range(SIZE) for c in range(SIZE)}
    goals = {"0": (0, 0), "#": (1, SIZE - 1), "@": (0, SIZE - 1), "%": (1, 0)}
    steps = []
    for pawn, (axis, edge) in goals.items():
        seen, queue = {pawns[pawn]: 0}, deque([pawns[pawn]])
        while (here := queue.popleft())[axis] != edge:
            row, column = here
            for there in (row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1):
                is_new = there not in seen and min(there) >= 0 and max(there) < SIZE
                if is_new and rows[row + there[0]][2 * (column + there[1])] == " ":
                    seen[there] = seen[here] + 1
                    queue.append(there)
        steps.append(seen[here])
    return steps

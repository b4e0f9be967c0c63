"""Where Quoridor keeps things in its constants, its states and its move codes.

A cell is ``row * STRIDE + column`` on every size of board, so that shifts are constants.
A wall is known by the one of its four cells that is nearest a1.
"""

STRIDE = 11
MAX_SIZE = STRIDE
MAX_PLAYERS = 4
MAX_DISTANCE = MAX_SIZE**2
MAX_PAWN_MOVES = 12
MAX_BRANCHING = MAX_PAWN_MOVES + 2 * (MAX_SIZE - 1) ** 2
WIN_BONUS = 20

# A move's code is its kind plus its cell.
PAWN, HORIZONTAL, VERTICAL, PASS = 0, 128, 256, 384
CELL_BITS = 127

# Constants. Sets of cells take two words each.
PLAYERS, MAX_MOVES, SCORES_LEAD, SIDE_STEPS_PAWNS = range(4)
HAS_NORTH, HAS_EAST, WALL_CELLS, GOALS = range(4, 12, 2)  # GOALS: a set for each seat

# A state.
HORIZONTALS, VERTICALS = 0, 2
MOVER, WINNER, MOVES_MADE = range(4, 7)
PAWNS = MOVES_MADE + 1
WALLS_LEFT = PAWNS + MAX_PLAYERS
STATE_SIZE = WALLS_LEFT + MAX_PLAYERS
NO_WINNER = -1

"""Where Quoridor keeps things in its constants, its states and its move codes.

A cell is ``row * STRIDE + column`` on every size of board, so that shifts are constants.
A wall is known by the one of its four cells that is nearest a1.
"""

from ..race import OWN_CONSTANTS, OWN_STATE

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
SCORES_LEAD, SIDE_STEPS_PAWNS, HAS_NORTH = range(OWN_CONSTANTS, OWN_CONSTANTS + 3)
HAS_EAST, WALL_CELLS, GOALS = range(HAS_NORTH + 2, HAS_NORTH + 8, 2)  # GOALS: a set for each seat

# A state.
HORIZONTALS, VERTICALS, PAWNS = range(OWN_STATE, OWN_STATE + 6, 2)
WALLS_LEFT = PAWNS + MAX_PLAYERS
STATE_SIZE = WALLS_LEFT + MAX_PLAYERS

"""How large an input may be. Past a limit, the input is refused before it costs much."""

MIB = 2**20

MAX_LINE_LENGTH = 16 * MIB  # characters
MAX_NESTING = 200  # levels, in JSON; specs get a tenth
MAX_DECOMPRESSED_BYTES = 2048 * MIB  # from gzip or a pipe; a plain file may be any size
MAX_DOCUMENT_BYTES = 1024 * MIB  # a log or a table that is parsed whole, such as a JSON array
MAX_TABLE_ROWS = 200_000_000
MAX_COLUMNS = 20_000
MAX_SHEET_CELLS = 50_000_000  # in a workbook, counting the gaps between filled ones
MAX_BROKEN_ROWS = 100_000  # in one table
MAX_BROKEN_RECORDS = 1_000_000  # in the logs of one fit
MAX_SEATS = 32
MAX_PLAYERS = 1_000_000  # names in one fit
MAX_GROUPS = 100
MAX_OPTIONS = 100_000  # in one decision
MAX_MADE_OPTIONS = 50_000_000  # by actions, from one table
MAX_MADE_CELLS = 500_000_000  # those options times the table's columns, which each option keeps
MAX_COVARIATES = 60  # columns that a formula makes
MAX_POPULATION_CELLS = 300_000  # pairs, or seatings of a player, under prior=population
MAX_POPULATION_OPTIONS = 10_000_000
MAX_POPULATION_COEFFICIENTS = 40
MAX_STUDIES = 100_000  # simulated, of one size, in a check of a design
MAX_GAME_LENGTH = 100_000  # moves
MAX_DEPTH = 1_000  # plies of search
MAX_SCORE = 1e100  # so that sums of products of scores stay finite

"""How probable the moves are under a row, and finding the row that makes them likeliest."""

"""``Choices``, and building it from games, tables and arrays."""

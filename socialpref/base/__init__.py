"""What every layer builds on: array types, limits, errors, specs and workers."""

"""Decisions on disk: those of a large fit while it lasts, and those of a cache between fits."""

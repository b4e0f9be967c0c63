"""Solvers for what nobody labelled: the types of players, and the sides of games."""

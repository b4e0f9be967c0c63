"""Trick-taking games: bridge, Hearts and Spades, on one engine."""

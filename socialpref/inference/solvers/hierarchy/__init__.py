"""Priors that are learned from all the players, and so shrink those seen rarely."""

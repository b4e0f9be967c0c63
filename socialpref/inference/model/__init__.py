"""What is assumed of the players: terms, priors, the design and the likelihood."""

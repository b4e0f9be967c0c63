"""What ``bayes`` is made of: a posterior for each player, and following its changes."""

"""An online posterior by sequential Monte Carlo, over rows, noise, depth and change."""

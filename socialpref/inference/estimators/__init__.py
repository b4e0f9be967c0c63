"""One thin file for each estimator: it turns its keys into a model, a solver and stages."""

"""Ways to fit a model. Each takes its matrix and its prior, and gives estimates."""

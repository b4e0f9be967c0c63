"""A fit in progress, and the stages that learn things around its solver."""

"""A model's embedding matrix, and what it says about each token."""

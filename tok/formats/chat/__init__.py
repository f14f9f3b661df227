"""Training sets of conversations."""

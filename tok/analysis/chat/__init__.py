"""A training set of conversations, as the model gets it."""

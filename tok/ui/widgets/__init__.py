"""The controls that several pages use."""

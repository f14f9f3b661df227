"""The controls and layout of the Special tokens page."""

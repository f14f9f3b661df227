"""The controls and layout of the Merge trees page."""

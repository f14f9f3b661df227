"""The controls and layout of the Learn page."""

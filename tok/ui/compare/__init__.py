"""The controls and layout of the Compare page."""

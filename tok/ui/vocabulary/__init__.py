"""The controls and layout of the Vocabulary page."""

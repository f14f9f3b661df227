"""Edits and trainings, which go on in the background. Every page shows their progress."""

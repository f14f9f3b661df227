"""The one exception that callers need to catch."""


class TokError(Exception):
    """An expected failure. Its message names the cause and the remedy."""

"""The one exception that callers need to catch."""


class TokError(Exception):
    """An expected failure. Its message names the cause and the remedy."""


class GuessWarning(UserWarning):
    """tok had to assume something that can change an id."""


class ConversionWarning(UserWarning):
    """The format that a tokenizer was saved in gives other ids to some text."""

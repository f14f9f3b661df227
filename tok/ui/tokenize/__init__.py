"""The controls and layout of the Tokenize page."""
